//! DSH's tools for Jiuwen, which calls them over MCP.

mod calls;
mod endpoint;
pub mod passthrough;
mod route;
mod server;

pub use self::{calls::Calls, endpoint::Endpoint, route::Route, server::Server};

//! DSH's tools for Jiuwen, which calls them over MCP.

mod calls;
mod endpoint;
pub mod passthrough;
mod server;

pub use self::{calls::Calls, endpoint::Endpoint, server::Server};

//! DSH's tools for Jiuwen, which calls them over MCP.

mod calls;
mod endpoint;
pub mod passthrough;
mod route;
mod server;

pub use self::{calls::ToolCallQueue, endpoint::McpEndpoint, route::McpRoute, server::ToolServer};

//! Serves DSH's tools to Jiuwen over MCP.
//!
//! [`passthrough`] selects the tools to offer. One [`ToolServer`] listens at the address that an
//! [`McpRoute`] gives, and each session has an [`McpEndpoint`] with its own token. When Jiuwen
//! calls a tool, the endpoint puts the call into the turn's [`ToolCallQueue`] and holds the HTTP
//! request open. The turn ends its stream with a `tool-call` chunk, so DSH runs the tool under its
//! own policy. DSH's next stream brings the result, which answers the HTTP request.

mod calls;
mod endpoint;
pub mod passthrough;
mod route;
mod server;

pub use self::{calls::ToolCallQueue, endpoint::McpEndpoint, route::McpRoute, server::ToolServer};

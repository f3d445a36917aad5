//! The MCP server of `dsh-uplink mcp`, which offers the tools to any client of the protocol.
//!
//! [`serve`] speaks the protocol over a stream of bytes, which the command joins to its standard
//! input and output. `server` lists the tools and runs them. A call may need the client's roots or
//! the person's approval, which `client` asks for, and `progress` reports on it meanwhile.
//!
//! The server through which Jiuwen calls DSH's own tools is another one, in `jiuwen`.

mod client;
mod progress;
mod server;

use std::sync::Arc;

use rmcp::{ServiceExt, service::ServerInitializeError};
use tokio::io::{AsyncRead, AsyncWrite};

use self::server::Server;
use crate::{
    fetch::file::Root,
    instance::{Circumstances, Instance},
    locale::{Phrase, phrase},
};

/// Serves one client, until it ends the stream or the instance is closed. `folders` are the values
/// of `--root`.
pub async fn serve(
    instance: Arc<Instance>,
    circumstances: Circumstances,
    folders: &[String],
    stream: impl AsyncRead + AsyncWrite + Send + 'static,
) -> Result<(), Phrase> {
    let root = |path: &String| Root::from_typed(path).ok_or_else(|| phrase!("mcp.noRoot", path));
    let closed = instance.tasks.token();
    let server = Server {
        roots: folders.iter().map(root).collect::<Result<_, _>>()?,
        instance,
        circumstances,
    };
    let broken = |detail: String| phrase!("mcp.broken", detail);
    match server.serve_with_ct(tokio::io::split(stream), closed).await {
        Ok(running) => match running.waiting().await {
            Ok(_) => Ok(()),
            Err(error) => Err(broken(error.to_string())),
        },
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
            Ok(())
        }
        Err(error) => Err(broken(error.to_string())),
    }
}

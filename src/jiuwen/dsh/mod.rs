//! DSH's side of a turn: its request, the chunks that it gets, and what it can be asked.

mod chunk;
mod host;
pub mod host_request;
pub mod markdown;
mod message;
mod reply;
mod request;

pub use self::{
    chunk::{Block, BlockType, Chunk, FinishReason, Usage},
    host::{Caller, Host, HostEvent},
    host_request::HostRequest,
    message::{Author, Message, PROVIDER},
    reply::{INTERRUPTED, Reply, letters},
    request::{Access, ChatRequest, SessionFacts, ToolSchema},
};

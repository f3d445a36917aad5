//! DSH's side of a turn: its request, the chunks that it gets, and what it can be asked.

mod chunk;
mod host;
pub mod host_request;
pub mod markdown;
mod message;
mod reply;
mod request;

pub use self::{
    chunk::{BlockType, Chunk, FinishReason, ReplyBlock, Usage},
    host::{Caller, Host, HostEvent},
    host_request::HostRequest,
    message::{Author, Message, PROVIDER},
    reply::{INTERRUPTED, Reply, visible_chars},
    request::{Access, ChatRequest, SessionFacts, ToolSchema},
};

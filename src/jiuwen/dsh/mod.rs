//! DSH's side of a turn, as types.
//!
//! A *stream* is one call of the provider's `stream()` method, and a [`Host`] represents it. The
//! host holds the [`ChatRequest`], with the session's [`Message`]s and [`SessionFacts`]. A turn
//! writes its output into a [`Reply`], which produces the [`Chunk`]s that the host passes to
//! JavaScript.
//!
//! The same channel carries each [`HostRequest`], such as a request to show an approval dialog. The
//! answers come back as [`HostEvent`]s, as do new messages and changes of permissions. The binding
//! holds the other ends of both channels in a [`Caller`].

mod chunk;
mod host;
pub mod host_request;
pub mod markdown;
mod message;
pub mod notice;
mod reply;
mod request;

pub use self::{
    chunk::{BlockType, Chunk, FinishReason, ReplyBlock, Usage},
    host::{Caller, Host, HostEvent},
    host_request::HostRequest,
    message::{Author, Message, PROVIDER},
    notice::NoticeKind,
    reply::{Reply, visible_chars},
    request::{Access, ChatRequest, SessionFacts, ToolSchema},
};

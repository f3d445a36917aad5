//! The gateway's protocol as types. No other module knows a field of it by name. Pure.
//!
//! Reading is tolerant: an unknown event or field is harmless, and a frame that makes no sense is
//! skipped.

mod event;
mod frame;
pub mod message;
pub mod payloads;
#[cfg(test)]
mod recorded;
mod refusal;
pub mod replies;
pub mod requests;

pub use self::{
    event::{EventKind, EventRole, GatewayEvent},
    frame::GatewayFrame,
    refusal::GatewayRefusal,
    requests::GatewayRequest,
};

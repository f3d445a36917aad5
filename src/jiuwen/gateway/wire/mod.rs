//! The gateway's protocol as types. This module does no I/O.
//!
//! Each function in [`requests`] builds a [`GatewayRequest`] that carries the type of its reply
//! from [`replies`]. Each incoming message is parsed into a [`GatewayFrame`], which is a response
//! or a [`GatewayEvent`]. An event's [`EventKind`] holds its data from [`payloads`], and a failure
//! is a [`GatewayRefusal`]. Apart from the `/jiuwen` catalog, other modules use these types and not
//! the gateway's field names.
//!
//! Decoding is tolerant: an unknown event or field is harmless, and a frame that makes no sense is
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

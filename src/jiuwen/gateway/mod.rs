//! The client of the JiuwenSwarm gateway.
//!
//! [`Gateway`] is one WebSocket connection. It sends the typed requests of [`wire`], matches each
//! response to its request, and hands out the other frames in order. [`History`] reads the
//! gateway's stored records of a turn, from which a reply is recovered after a lost connection.
//! [`restart_marker`] detects that the gateway has restarted.

mod connection;
mod handshake;
mod history;
pub mod restart_marker;
pub mod wire;

pub use self::{connection::Gateway, history::History};

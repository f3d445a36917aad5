//! The gateway's socket, and everything that is said on it.

mod connection;
mod handshake;
mod history;
pub mod restart_marker;
pub mod wire;

pub use self::{connection::Gateway, history::History};

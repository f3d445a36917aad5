//! Keeps the gateway in sync with DSH between turns, and undoes the changes afterwards.
//!
//! Some of what a session needs applies to the whole gateway: an MCP server for DSH's tools, the
//! [`permissions`] of Jiuwen's own tools, and disabled skills. A turn requests these through
//! [`Leases`], and the session keeps them until it has been idle for a while. Each lease is a claim
//! in the [`ledger`], which records a change before making it, so that it is undone even after a
//! crash.
//!
//! [`Notices`] forwards what happens in DSH outside a turn, such as a new title. [`Warnings`] keeps
//! the failures of that background work until a turn can show them.

mod leases;
pub mod ledger;
mod notices;
pub mod permissions;
mod warnings;

pub use self::{
    leases::{Leases, Registration, server_prefix},
    notices::{Notice, Notices},
    warnings::Warnings,
};

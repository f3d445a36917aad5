//! Keeps the gateway in step with DSH between turns, and undoes what that changed.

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

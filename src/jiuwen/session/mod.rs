//! Which Jiuwen session a DSH session has, and what it runs with.

pub mod choice;
mod handover;
mod mapping;
pub mod models;
mod store;

pub use self::{
    handover::{HandoverReason, Handovers},
    mapping::{Delivery, Digest, Mapping, SavedContext, Snapshot},
    store::{SessionLock, SessionStore},
};

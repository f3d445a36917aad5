//! Which Jiuwen session a DSH session has, and what it runs with.

pub mod choice;
mod handover;
mod mapping;
pub mod models;
mod store;

pub use self::{
    handover::{Awaited, Handovers},
    mapping::{Delivery, Digest, Holds, Mapping, Snapshot},
    store::{SessionLock, Sessions},
};

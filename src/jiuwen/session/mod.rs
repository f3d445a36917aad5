//! Maps each DSH session to a Jiuwen session, and chooses the model and mode of a turn.
//!
//! A [`Mapping`] is the stored entry of one DSH session. It names the Jiuwen session, and records
//! in a [`Delivery`] what that session has been sent. A turn locks the entry in the
//! [`SessionStore`], loads it, and saves it as the turn advances. [`choice`] resolves the model and
//! mode from the request, the entry and the settings, and [`models`] lists the models on offer.
//! [`Handovers`] passes DSH's next stream to a turn that is still running. [`ToolRounds`] tells
//! when the gateway has deleted messages as part of a loop.

pub mod choice;
mod handover;
mod mapping;
pub mod models;
mod store;
mod tool_rounds;

pub use self::{
    handover::{HandoverReason, Handovers},
    mapping::{Delivery, Digest, Mapping, SavedContext, Snapshot},
    store::{SessionLock, SessionStore},
    tool_rounds::ToolRounds,
};

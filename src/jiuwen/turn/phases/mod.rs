//! The code of each phase, listed in the order of a turn.
//!
//! A public module here runs one or two phases: it takes the `Turn`, and returns the next `Phase`.
//! The private modules are steps of those phases.
//!
//! 1. `start` gets a team approved, prepares the gateway, enforces the limits and sends the
//!    message.
//! 2. `follow` passes frames to the tracker until the request ends or something else needs
//!    attention.
//! 3. `prompt`, `interruption`, `reconnect` and `tool_calls` each handle one such event, and
//!    usually lead back to `follow`.
//! 4. `end` finishes the reply, or reports a failure.

pub mod start;

mod enforcement;
mod preparation;
mod team_approval;

pub mod follow;

mod events;
mod poll;

pub mod interruption;
pub mod prompt;
pub mod reconnect;
pub mod tool_calls;

pub mod end;

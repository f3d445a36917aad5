//! What each phase does, in the order of a turn.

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

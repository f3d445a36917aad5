//! What each phase does, in the order of a turn.

pub mod starting;

mod enforcing;
mod preparing;
mod team_approval;

pub mod following;

mod events;
mod polling;

pub mod asking;
pub mod making_way;
pub mod reconnecting;
pub mod running_tools;

pub mod ending;

//! A state machine that follows one gateway turn. It does no I/O.
//!
//! [`Tracker::on_frame`] takes a frame, writes any output into the reply, and returns the [`Step`]
//! that the turn must take next. After a lost socket there is a *gap* in the frames. The tracker
//! then holds text back until [`Tracker::catch_up`] has filled the gap from the gateway's history.
//!
//! `state` defines the tracker, and `live`, `output` and `catch_up` hold its transitions. They use
//! `transcript` to avoid repeating text, `activity` to render tool calls, `records` to read the
//! history, `call_log` to list the agent's calls, and `team` to tell when a team has finished.

mod activity;
mod call_log;
mod catch_up;
mod live;
mod output;
mod records;
mod state;
mod team;
#[cfg(test)]
mod tests;
mod transcript;

pub use self::{
    call_log::LoggedCall,
    records::LeaderState,
    state::{Step, Tracker},
};

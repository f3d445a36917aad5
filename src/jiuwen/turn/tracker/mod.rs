//! One gateway turn as a pure state machine: frames in, chunks and a next step out.

mod activity;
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
    records::LeaderState,
    state::{Step, Tracker},
};

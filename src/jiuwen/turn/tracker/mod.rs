//! One gateway turn as a pure state machine: frames in, chunks and a next step out.

mod activity;
mod machine;
mod records;
mod team;
#[cfg(test)]
mod tests;
mod transcript;

pub use self::{
    machine::{Step, Tracker},
    records::Leader,
};

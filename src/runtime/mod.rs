//! What lets one plugin instance share a process and a home: its tasks, its locks and its files.

pub mod lanes;
pub mod lock;
pub mod process;
pub mod queue;
pub mod store;
pub mod tasks;

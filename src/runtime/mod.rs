//! The tasks, child processes, locks and stored files of one plugin instance.
//!
//! An instance shares its process with the host, and its data folder with other processes. This
//! module keeps it from blocking, outliving or corrupting either.
//!
//! - [`tasks::Tasks`] runs every call. It turns a panic into an error, drops the work on abort, and
//!   waits for all work on close.
//! - [`lanes::Lanes`] queues the CPU work that `Tasks` runs on blocking threads.
//! - [`queue`] reports a timeout as our own when a call spent most of its time in one of our
//!   queues.
//! - [`process::Child`] starts, awaits and kills a child process.
//! - [`store`] reads and writes versioned JSON files, and locks files across processes.
//! - [`lock`] locks a mutex even after a panic has poisoned it.

pub mod lanes;
pub mod lock;
pub mod process;
pub mod queue;
pub mod store;
pub mod tasks;

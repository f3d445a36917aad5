//! The core of dsh-uplink. Modules are listed from the top layer down, and import only those below
//! them.

// Public, or test builds would see everything that only JavaScript calls as dead code.
pub mod binding;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

mod engine;

mod checks;

mod tools;

mod research;

mod fetch;
mod jiuwen;
mod search;

mod api;

mod secrets;

mod call;

mod config;

mod net;

mod input;
mod log;
mod runtime;

mod note;

mod error;

mod deadline;
mod diagnostic;
mod environment;
mod text;

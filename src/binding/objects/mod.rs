//! The objects that pass between Rust and JavaScript.
//!
//! Each object mirrors a type of the core, and its conversion stands beside it, so that the core's
//! types need not know napi. A field that is `None` is left out of the JavaScript object.

pub mod checks;
pub mod chunks;
pub mod commands;
pub mod files;
pub mod host;
pub mod models;
pub mod pages;
pub mod research;
pub mod search;
pub mod summary;
pub mod tools;
pub mod translations;

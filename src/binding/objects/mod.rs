//! The objects that cross the border, each with its conversion. A field that is `None` is left out.

pub mod checks;
pub mod chunks;
pub mod commands;
pub mod host;
pub mod models;
pub mod pages;
pub mod research;
pub mod search;
pub mod summary;
pub mod tools;

//! The core of dsh-uplink, a plugin that gives DeepSeek Harness (DSH) three capabilities: it
//! fetches pages and documents as Markdown, it searches the web, and it offers JiuwenSwarm as a
//! model provider. This crate is built as a Node addon. It makes the decisions, and the JavaScript
//! around it only talks to DSH.
//!
//! # The path of a call
//!
//! JavaScript calls into `binding`, the only module that knows napi. The binding asks the plugin's
//! `Instance` for a `Call`, which is a snapshot of the settings, the keys and the network. It then
//! passes the `Call` to a capability (`fetch`, `search`, `research` or `jiuwen`), either directly or
//! through one of the `tools` that a model is offered. Requests leave through `net`, and the
//! `document` crate turns the bytes that come back into Markdown. The outcome is a typed result
//! with its `Note`s, or an `Error`, and `diagnostic` words both for the caller's front end. What
//! a person reads is worded by `locale`, in their language. Outside DSH, `mcp` offers the same
//! tools to any MCP client.
//!
//! # Layers
//!
//! The modules below are listed in layers from the top down, with a blank line between two layers.
//! A module imports only from lower layers, so the modules of one layer, such as `fetch`, `jiuwen`
//! and `search`, never import each other. The test in `layers.rs` reads this list and enforces it.

#[cfg(test)]
mod layers;

// This module is public, or test builds would report all that only JavaScript calls as dead code.
pub mod binding;
#[cfg(any(test, fuzzing))]
pub mod fuzz;

mod mcp;

mod audience;
mod checks;
mod instance;

mod tools;

mod research;

mod fetch;
mod jiuwen;
mod search;

mod api;
mod site_index;

mod secrets;

mod call;

mod config;

mod input;

mod net;

mod log;
mod note;
mod runtime;

mod error;

mod deadline;
mod diagnostic;
mod environment;
mod locale;
mod text;

//! Connections: who may be reached, by which route, and what went wrong.

pub mod address;
pub mod body;
mod client;
mod failure;
pub mod guard;
pub mod proxy;
mod resolver;
mod tunnel;
pub mod websocket;

pub use client::{Network, Policy, Route, Trust};

/// The environment variables that [`Policy`] reads.
pub const VARIABLES: [&str; 9] = [
    "http_proxy",
    "HTTP_PROXY",
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "no_proxy",
    "NO_PROXY",
    "NODE_EXTRA_CA_CERTS",
];

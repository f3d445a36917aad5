//! Connections: who may be reached, by which route, and what went wrong.

pub mod address;
pub mod address_list;
pub mod body;
mod clients;
mod failure;
pub mod guard;
mod host_limit;
pub mod json;
mod network;
mod policy;
pub mod proxy;
mod proxy_screen;
pub mod rate_limit;
mod resolver;
mod route;
mod tls;
mod tunnel;
pub mod websocket;

pub use self::{
    network::{Network, Trust},
    policy::Policy,
    route::Route,
};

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

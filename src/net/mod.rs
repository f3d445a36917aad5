//! Makes every outgoing connection, and decides which hosts may be reached and by which route.
//!
//! A [`Network`] is built from a [`NetworkPolicy`], which holds the address [`guard`], the
//! [`proxy`] rules and any extra certificate authorities. An HTTP request goes through these steps:
//!
//! 1. The caller gives [`Network::route`] a URL and its [`Trust`]. The guard applies to a URL that
//!    a model or a page chose, and not to one that the user configured.
//! 2. The resulting [`Route`] sends the request. On a direct route, the `resolver` drops the DNS
//!    answers that the guard refuses. On a route through a proxy, `proxy_guard` checks the name
//!    first. A route follows no redirect, so the caller asks for a new route at each hop. If a
//!    server leaves out an intermediate certificate, the route downloads it for `issuers`.
//! 3. [`body`] reads and decompresses the response, up to a limit.
//! 4. If a step fails, `failure` turns the client's error into one of ours.
//!
//! [`websocket`] and the browser's `tunnel` use the same policy. The network also holds a
//! [`rate_limit`] for each service, a concurrency limit for each host, and a [`crawl_limit`] for
//! each host that is crawled. [`address`], [`address_list`], [`json`] and [`retry_after`] are
//! parsers that do no I/O.

pub mod address;
pub mod address_list;
mod approval;
pub mod body;
mod clients;
pub mod crawl_limit;
mod failure;
pub mod guard;
mod host_limit;
mod host_rule;
mod ip;
mod issuers;
pub mod json;
mod network;
mod policy;
mod private_name;
pub mod proxy;
mod proxy_guard;
pub mod rate_limit;
mod resolver;
pub mod retry_after;
mod route;
mod tls;
mod tunnel;
pub mod websocket;

pub use self::{
    host_rule::{AddressRange, HostRule},
    network::{Network, Trust},
    policy::NetworkPolicy,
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

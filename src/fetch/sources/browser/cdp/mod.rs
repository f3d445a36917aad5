//! Gets a connection to a browser, over the Chrome DevTools Protocol (CDP).
//!
//! `locate` finds a browser on this machine and `launch` starts it, while `remote` connects to the
//! one at `fetch.cdpEndpoint`. Either way the result is a [`connection::Connection`], which sends
//! commands, matches their replies, and routes events. Nothing here knows about pages.

pub mod connection;
pub mod launch;
pub mod locate;
pub mod remote;

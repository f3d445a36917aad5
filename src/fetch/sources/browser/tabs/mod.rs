//! Opens tabs, and controls what they may request.
//!
//! The [`pool::Pool`] keeps one browser running, and gives each fetch a [`tab::BrowserTab`] that
//! shares no cookies with another. Every request of a tab must pass the address guard. In a browser
//! that we launched, the tab's `proxy` applies the guard. In a remote one, each request is paused,
//! and the `responder` applies it.
//!
//! `sign_in` copies a saved login into a tab. The requests of that tab are paused too, so that the
//! `request_filter` can keep the login from hosts that may not have it.

pub mod pool;
pub mod proxy;
pub mod request_filter;
pub mod responder;
pub mod sign_in;
pub mod tab;

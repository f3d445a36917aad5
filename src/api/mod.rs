//! The HTTP client for the services that the user configured: the search engines, Tavily Extract
//! and GitHub.
//!
//! A caller looks up the service's [`Key`], and makes a [`Client`] with a [`RetryPolicy`]. It then
//! gives [`Client::execute`] two functions: one builds the request, and the other parses the
//! [`ApiResponse`]. The client sends the request through `net`, and repeats it after a transient
//! failure. A refusal becomes an error that has the service's own reason, with our secrets masked,
//! and a remedy.
//!
//! [`tavily`] holds the code that search and fetch share for Tavily, since those two modules do not
//! import each other.

mod client;
mod key;
pub mod last_use;
mod query;
pub mod tavily;

pub use self::{
    client::{ApiResponse, Client, RetryPolicy, endpoint, fault_of, quoted},
    key::Key,
    query::query_within,
};

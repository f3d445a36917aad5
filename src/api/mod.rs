//! Clients of the services that the user configured: keys, requests, retries and faults.

mod client;
mod key;
mod query;
pub mod tavily;

pub use self::{
    client::{ApiResponse, Client, RetryPolicy, endpoint, fault_of, quoted},
    key::Key,
    query::query_within,
};

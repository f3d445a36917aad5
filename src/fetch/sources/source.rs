//! What all the ways of getting a page have in common.

use futures_util::future::BoxFuture;

use crate::{
    call::Call,
    error::Result,
    fetch::{download::Download, job::Job},
};

pub trait Source: Send + Sync {
    /// The name that a result gives as its `source`.
    fn name(&self) -> &'static str;

    /// The error says why the source cannot be used. This makes no request, and starts nothing.
    fn available(&self, call: &Call) -> Result<()>;

    /// Whether the source can read this job's URL. Only the API of one site says no.
    fn serves(&self, _job: &Job) -> bool {
        true
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>>;
}

//! What every engine has.

use futures_util::future::BoxFuture;

use crate::{
    call::Call,
    error::Result,
    search::{request::SearchRequest, results::SearchResults},
};

pub trait Engine: Sync {
    fn name(&self) -> &'static str;

    /// Whether a search would be sent. Makes no request.
    fn is_available(&self, call: &Call) -> bool;

    fn search<'a>(
        &self,
        call: &'a Call,
        request: &'a SearchRequest,
    ) -> BoxFuture<'a, Result<SearchResults>>;
}

//! Web search: the engines of `search.engines` in their order, until one answers.

mod domains;
mod engines;
mod fallback;
mod request;
mod results;

pub use self::{
    fallback::{last_failure, search_among, try_engine},
    request::{MAX_RESULTS, SearchRequest},
    results::{SearchResults, Source},
};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{Error, Result},
};

/// An error says what the engine lacks. This makes no request.
pub fn readiness(call: &Call, engine: EngineId) -> Result<()> {
    engines::get(engine).key(call).map(drop)
}

pub async fn search(
    call: &Call,
    request: &SearchRequest,
    deadline: Deadline,
) -> Result<SearchResults> {
    let listed = call.settings.search.order();
    let outcome = search_among(call, &listed, request, deadline).await;
    outcome.map_err(|error| {
        let is_engines_fault = error.service_fault().is_some() || error.lacks_credential();
        if is_engines_fault && listed.len() == 1 {
            Error::OnlyEngineFailed(Box::new(error))
        } else {
            error
        }
    })
}

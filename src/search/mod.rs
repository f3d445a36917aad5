//! Web search: the engines of `search.engines` in their order, until one answers.

mod domains;
mod engines;
mod fallback;
mod request;
mod results;

use std::time::Duration;

pub use self::{
    fallback::{last_failure, search_among, try_engine},
    request::{MAX_RESULTS, SearchRequest},
    results::{SearchResults, Source},
};
use crate::{
    call::Call,
    config::EngineId,
    error::{Error, Result},
};

/// Under the 60 s at which DSH's `web_search` gives up, so that the model reads our reason.
pub const TIME_LIMIT: Duration = Duration::from_secs(55);

/// An error says what the engine lacks. This makes no request.
pub fn readiness(call: &Call, engine: EngineId) -> Result<()> {
    engines::get(engine).key(call).map(drop)
}

pub async fn search(call: &Call, request: &SearchRequest, time: Duration) -> Result<SearchResults> {
    let listed = call.settings.search.order();
    let outcome = search_among(call, &listed, request, time).await;
    let advice =
        " To have another engine answer then, the user can list it in the setting search.engines.";
    outcome.map_err(|mut error| {
        if let Error::Service { message, .. } | Error::CredentialMissing(message) = &mut error
            && listed.len() == 1
        {
            message.push_str(advice);
        }
        error
    })
}

//! Searches the web with the engines that the user listed in `search.engines`.
//!
//! [`search`] takes a [`SearchRequest`] and returns [`SearchResults`], in these steps:
//!
//! 1. `domains` parses the request's lists of domains into a filter.
//! 2. `fallback` tries one engine after another until one answers. It divides the deadline among
//!    them, keeps to each engine's rate limit, and puts an engine that failed on a cooldown, during
//!    which that engine is tried last.
//! 3. Each of the `engines` translates the request for its own API, sends it through `api`, and
//!    reads the reply into [`SearchHit`]s.
//! 4. `results` drops the hits that the domain filter excludes, and cuts the list to the requested
//!    number.
//!
//! Wherever the search differs from the request, as when a filter is not supported or another
//! engine answered, the results carry a note.

mod domains;
mod engines;
mod fallback;
mod request;
mod results;

pub use self::{
    fallback::{last_failure, search_among, try_engine, use_record},
    request::{MAX_RESULTS, SearchRequest, TimeRange},
    results::{SearchHit, SearchResults},
};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{Error, Result},
};

/// Checks that the engine has the key or the address that it needs. This makes no request.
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

/// The name of an engine, as a person writes it.
pub fn engine_name(engine: EngineId) -> &'static str {
    engines::get(engine).name()
}

//! Web search.

mod engines;
mod request;
mod results;

use tokio::time::Instant;
use tracing::info;

use self::engines::ENGINES;
pub use self::{
    request::SearchRequest,
    results::{SearchResults, Source},
};
use crate::{
    call::Call,
    error::{Family, Result},
};

/// Whether a search would be sent. Makes no request.
pub fn is_available(call: &Call) -> bool {
    ENGINES.iter().any(|engine| engine.is_available(call))
}

pub async fn search(call: &Call, request: &SearchRequest) -> Result<SearchResults> {
    let available = ENGINES.into_iter().find(|engine| engine.is_available(call));
    // With none, the first says what it lacks.
    let engine = available.unwrap_or(ENGINES[0]);
    let started = Instant::now();
    let outcome = engine.search(call, request).await;
    info!(
        engine = engine.name(),
        results = outcome.as_ref().ok().map(|results| results.sources.len()),
        error = outcome.as_ref().err().map(|error| error.code(Family::Web)),
        ms = started.elapsed().as_millis(),
        "searched"
    );
    outcome
}

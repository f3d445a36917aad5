//! Web search through Tavily.

mod request;
mod results;

use std::time::Duration;

use tokio::time::Instant;

pub use self::{request::SearchRequest, results::SearchResults};
use crate::{
    call::Call,
    error::{Error, Result},
    tavily::{self, Key},
};

/// Under the 60 s at which DSH's `web_search` gives up, so that the model reads our reason.
const TIMEOUT: Duration = Duration::from_secs(55);

/// Whether a search would be sent. Makes no request.
pub fn is_available(call: &Call) -> bool {
    call.settings.search.keyless || !matches!(Key::for_search(call), Ok(None))
}

pub async fn search(call: &Call, request: &SearchRequest) -> Result<SearchResults> {
    let settings = &call.settings.search;
    let key = Key::for_search(call)?;
    if key.is_none() && !settings.keyless {
        return Err(Error::CredentialMissing(
            "There is no Tavily key, and search.keyless is off. The user can store a key in DSH's credentials or \
             the environment, under the name in search.apiKeyEnv (TAVILY_API_KEY by default)."
                .into(),
        ));
    }
    let mut notes = Vec::new();
    let mut body = request.body(settings, key.is_some(), &mut notes)?;
    let (url, deadline) = (tavily::endpoint(settings.base_url.url(), "search"), Instant::now() + TIMEOUT);
    let limit = request.max_results.unwrap_or(settings.max_results);
    let mut results = SearchResults::from_reply(&tavily::post(call, &url, key.as_ref(), &body, deadline).await?, limit);
    // Tavily sometimes finds nothing in a time range although matching pages exist.
    if results.sources.is_empty() && body.as_object_mut().and_then(|body| body.remove("time_range")).is_some() {
        results = SearchResults::from_reply(&tavily::post(call, &url, key.as_ref(), &body, deadline).await?, limit);
        notes.push("Nothing was found within timeRange, so the search was repeated without that filter.".into());
    }
    results.notes = notes;
    Ok(results)
}

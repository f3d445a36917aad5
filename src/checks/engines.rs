//! How each listed search engine stands, in their order.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::finding::{Finding, Level};
use crate::{
    call::Call,
    config::{EngineId, SearchDepth},
    deadline::Deadline,
    search::{self, SearchRequest},
};

/// A person is waiting.
const TEST_TIME: Duration = Duration::from_secs(12);

pub fn state(call: &Call) -> Vec<Finding> {
    let of_engine = |id: EngineId| {
        // What it last did says more than that it has a key.
        let finding = match search::last_failure(call, id) {
            Some(error) => Finding::failure(&error),
            None => key_state(call, id),
        };
        finding.with("source", id.as_str())
    };
    call.settings
        .search
        .order()
        .into_iter()
        .map(of_engine)
        .collect()
}

fn key_state(call: &Call, id: EngineId) -> Finding {
    let search = &call.settings.search;
    let Some(name) = search.key_name(id) else {
        return match search::readiness(call, id) {
            Ok(()) => Level::Ok.of("engineReady"),
            Err(_) => Level::Error.of("addressMissing"),
        };
    };
    let is_tavily = id == EngineId::Tavily;
    match (call.environment.stored(name), call.environment.key(name)) {
        _ if is_tavily && search.api_key.expose().is_some() => Level::Warning.of("keyLiteral"),
        (Some(_), _) => Level::Ok.of("keyStored").with("name", name),
        (_, Some(_)) => Level::Ok.of("keyInEnvironment").with("name", name),
        _ if is_tavily && search.keyless => Level::Note.of("keyless"),
        _ if is_tavily => Level::Error.of("keyMissing"),
        _ => Level::Error.of("engineKeyMissing").with("name", name),
    }
}

pub async fn test(call: &Call) -> Vec<Finding> {
    let cheapest = SearchRequest {
        query: "DeepSeek".into(),
        max_results: Some(1),
        depth: Some(SearchDepth::Basic),
        ..SearchRequest::default()
    };
    let try_one = async |id: EngineId| {
        let started = Instant::now();
        let finding =
            match search::try_engine(call, id, &cheapest, Deadline::after(TEST_TIME)).await {
                Ok(_) => Level::Ok.of("searched").timed(started),
                Err(_) if search::readiness(call, id).is_err() => key_state(call, id),
                Err(error) => Finding::failure(&error),
            };
        finding.with("source", id.as_str())
    };
    join_all(call.settings.search.order().into_iter().map(try_one)).await
}

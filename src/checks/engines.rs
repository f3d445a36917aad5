//! Checks each search engine that the settings list, in the order in which they are tried.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::{
    finding::{Finding, Level, elapsed_ms},
    observation::Observation,
};
use crate::{
    call::Call,
    config::{EngineId, SearchDepth},
    deadline::Deadline,
    search::{self, SearchRequest},
};

/// The time limit of a test is short, because a person is waiting for the result.
const TEST_TIMEOUT: Duration = Duration::from_secs(12);

/// Reports the key or the last failure of each engine, without making a request.
pub fn state(call: &Call) -> Vec<Finding> {
    let engine_state = |id: EngineId| {
        // A recent failure tells the user more than the presence of a key does.
        let finding = match search::last_failure(call, id) {
            Some(error) => Finding::failure(&error),
            None => key_state(call, id),
        };
        finding.with_source(id.as_str())
    };
    call.settings
        .search
        .order()
        .into_iter()
        .map(engine_state)
        .collect()
}

fn key_state(call: &Call, id: EngineId) -> Finding {
    let search = &call.settings.search;
    let Some(name) = search.key_name(id) else {
        return match search::readiness(call, id) {
            Ok(()) => Level::Ok.of(Observation::EngineReady),
            Err(_) => Level::Error.of(Observation::AddressMissing),
        };
    };
    let is_tavily = id == EngineId::Tavily;
    match (call.environment.stored(name), call.environment.key(name)) {
        _ if is_tavily && search.api_key.expose().is_some() => {
            Level::Warning.of(Observation::KeyLiteral)
        }
        (Some(_), _) => Level::Ok.of(Observation::KeyStored { name: name.into() }),
        (_, Some(_)) => Level::Ok.of(Observation::KeyInEnvironment { name: name.into() }),
        _ if is_tavily && search.keyless => Level::Note.of(Observation::Keyless),
        _ if is_tavily => Level::Error.of(Observation::KeyMissing),
        _ => Level::Error.of(Observation::EngineKeyMissing { name: name.into() }),
    }
}

/// Sends the cheapest possible search to all the engines at once.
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
            match search::try_engine(call, id, &cheapest, Deadline::after(TEST_TIMEOUT)).await {
                Ok(_) => Level::Ok.of(Observation::Searched {
                    ms: elapsed_ms(started),
                }),
                Err(_) if search::readiness(call, id).is_err() => key_state(call, id),
                Err(error) => Finding::failure(&error),
            };
        finding.with_source(id.as_str())
    };
    join_all(call.settings.search.order().into_iter().map(try_one)).await
}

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
pub async fn state(call: &Call) -> Vec<Finding> {
    let of_engine = async |id: EngineId| {
        // A recent failure tells the user more than the presence of a key does.
        let failure = search::readiness(call, id)
            .err()
            .or_else(|| search::last_failure(call, id));
        let finding = match (
            failure,
            search::use_record(call, id).filter(|_| call.locale.has_card),
        ) {
            (Some(error), _) => Finding::failure(&error),
            (None, Some(record)) => {
                key_state(call, id).after_use(record.read().await, search::engine_name(id))
            }
            (None, None) => key_state(call, id),
        };
        finding.with_source(id.as_str())
    };
    join_all(call.settings.search.order().into_iter().map(of_engine)).await
}

/// Says where the key of an engine that is ready comes from.
fn key_state(call: &Call, id: EngineId) -> Finding {
    let search = &call.settings.search;
    let Some(name) = search.key_name(id) else {
        return Level::Note.of(Observation::EngineReady);
    };
    match (call.environment.stored(name), call.environment.key(name)) {
        _ if id == EngineId::Tavily && search.api_key.expose().is_some() => {
            Level::Warning.of(Observation::KeyLiteral)
        }
        (Some(_), _) => Level::Note.of(Observation::KeyStored { name: name.into() }),
        (_, Some(_)) => Level::Note.of(Observation::KeyInEnvironment { name: name.into() }),
        _ => Level::Note.of(Observation::Keyless),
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

                Err(error) => Finding::failure(&error),
            };
        finding.with_source(id.as_str())
    };
    join_all(call.settings.search.order().into_iter().map(try_one)).await
}

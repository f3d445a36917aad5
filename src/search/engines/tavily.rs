//! Tavily, with a key or without.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::engine::{Asking, Engine};
use crate::{
    api::{
        Key,
        tavily::{self, MAX_QUERY_CHARS, NAME},
    },
    call::Call,
    config::EngineId,
    error::{Error, MissingKey, Result},
    note::{Note, SearchNote},
    search::results::{Fields, Found, filled},
};

const FIELDS: Fields = Fields {
    title: "/title",
    snippets: &["/content"],
    date: "/published_date",
};

pub struct Tavily;

impl Engine for Tavily {
    fn id(&self) -> EngineId {
        EngineId::Tavily
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        Duration::ZERO
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        match tavily::search_key(call)? {
            None if !call.settings.search.keyless => {
                Err(Error::CredentialMissing(MissingKey::TavilySearch))
            }
            key => Ok(key),
        }
    }

    fn search<'a>(&'a self, asking: &'a Asking) -> BoxFuture<'a, Result<Found>> {
        Box::pin(search(asking))
    }
}

async fn search(asking: &Asking<'_>) -> Result<Found> {
    let mut notes = Vec::new();
    let mut body = body(asking, &mut notes);
    let url = tavily::endpoint(asking.call.settings.search.base_url.url(), "search");
    let mut reply = tavily::post(asking.call, &url, asking.key, &body, asking.patience).await?;
    // Tavily sometimes finds nothing in a time range although matching pages exist.
    if FIELDS.read(NAME, &reply["results"])?.is_empty()
        && body
            .as_object_mut()
            .and_then(|body| body.remove("time_range"))
            .is_some()
    {
        reply = tavily::post(asking.call, &url, asking.key, &body, asking.patience).await?;
        notes.push(SearchNote::TimeRangeDropped.into());
    }
    Ok(Found {
        answer: filled(&reply["answer"]).map(str::to_owned),
        sources: FIELDS.read(NAME, &reply["results"])?,
        notes,
        is_filtered: !asking.domains.has_paths(),
    })
}

fn body(asking: &Asking, notes: &mut Vec<Note>) -> Value {
    let Asking {
        call,
        request,
        domains,
        key,
        ..
    } = asking;
    let mut body = json!({
        "query": asking.query(NAME, MAX_QUERY_CHARS, notes),
        "search_depth": request.depth.unwrap_or(call.settings.search.search_depth),
        "max_results": asking.count(),
        "include_answer": true,
        // Keyless mode rejects this field.
        "include_published_date": key.map(|_| true),
        "topic": request.topic,
        "time_range": request.time_range,
        "include_domains": domains.included().collect::<Vec<_>>(),
        "exclude_domains": domains.excluded_hosts().collect::<Vec<_>>(),
    });
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    body
}

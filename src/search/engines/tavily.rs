//! Searches with Tavily, with a key or in keyless mode.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::engine::{SearchContext, SearchEngine};
use crate::{
    api::{
        Key,
        tavily::{self, MAX_QUERY_CHARS, NAME},
    },
    call::Call,
    config::EngineId,
    error::{Error, MissingKey, Result},
    note::{Note, SearchNote},
    search::results::{EngineReply, HitFields, non_blank},
};

const FIELDS: HitFields = HitFields {
    title: "/title",
    snippets: &["/content"],
    date: "/published_date",
};

pub struct TavilySearch;

impl SearchEngine for TavilySearch {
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

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<EngineReply> {
    let mut notes = Vec::new();
    let mut body = body(context, &mut notes);
    let url = tavily::endpoint(context.call.settings.search.base_url.url(), "search");
    let mut reply =
        tavily::post(context.call, &url, context.key, &body, context.retry_policy).await?;
    // Tavily sometimes finds nothing in a time range although matching pages exist.
    if FIELDS.read(NAME, &reply["results"])?.is_empty()
        && body
            .as_object_mut()
            .and_then(|body| body.remove("time_range"))
            .is_some()
    {
        reply = tavily::post(context.call, &url, context.key, &body, context.retry_policy).await?;
        notes.push(SearchNote::TimeRangeDropped.into());
    }
    read_reply(&reply, notes)
}

pub(super) fn read_reply(reply: &Value, notes: Vec<Note>) -> Result<EngineReply> {
    Ok(EngineReply {
        answer: non_blank(&reply["answer"]).map(str::to_owned),
        sources: FIELDS.read(NAME, &reply["results"])?,
        notes,
    })
}

pub(super) fn body(context: &SearchContext, notes: &mut Vec<Note>) -> Value {
    let SearchContext {
        call,
        request,
        domains,
        key,
        ..
    } = context;
    let mut body = json!({
        "query": context.query(NAME, MAX_QUERY_CHARS, notes),
        "search_depth": request.depth.unwrap_or(call.settings.search.search_depth),
        "max_results": context.count(),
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

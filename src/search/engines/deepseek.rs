//! Searches with DeepSeek's search API, which takes the same key as its chat API. Filters are
//! written as operators in the query.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::{Value, json};

use super::engine::{SearchContext, SearchEngine, required_key, unapplied_filter};
use crate::{
    api::{self, ApiResponse, Client, Key},
    call::Call,
    config::EngineId,
    error::Result,
    net::Route,
    note::Note,
    search::results::{EngineReply, HitFields, SearchHit},
};

const NAME: &str = "DeepSeek";
const FIELDS: HitFields = HitFields {
    title: "/title",
    snippets: &["/summary", "/snippet"],
    date: "/date",
};
/// The operators count towards this limit too.
const MAX_QUERY_CHARS: usize = 128;
const MAX_COUNT: usize = 50;

pub struct Deepseek;

impl SearchEngine for Deepseek {
    fn id(&self) -> EngineId {
        EngineId::Deepseek
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // DeepSeek allows five requests a second.
        Duration::from_millis(230)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.deepseek.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<EngineReply> {
    let mut notes = context.unapplied(NAME, &[]);
    let body = body(context, &mut notes);
    let url = api::endpoint(
        context.call.settings.search.deepseek.base_url.url(),
        "/v1/tools/search",
    );
    let request = |route: &Route| {
        route
            .request(Method::POST)
            .bearer_auth(context.secret())
            .json(&body)
    };
    let read = |response| read_response(context, &response);
    let sources = client(context).execute(&url, request, read).await?;
    Ok(EngineReply {
        sources,
        notes,
        ..EngineReply::default()
    })
}

fn client<'a>(context: &SearchContext<'a>) -> Client<'a> {
    context.client(NAME, "search.deepseek.baseURL")
}

pub(super) fn read_response(
    context: &SearchContext,
    response: &ApiResponse,
) -> Result<Vec<SearchHit>> {
    if let Some(fault) = api::fault_of(response.status.as_u16(), response) {
        return Err(client(context).refusal(response, fault));
    }
    let results = &response.json()["results"];
    if !results.is_array() {
        return Err(client(context).unexpected_reply());
    }
    FIELDS.read(NAME, results)
}

pub(super) fn body(context: &SearchContext, notes: &mut Vec<Note>) -> Value {
    let mut query = context.query(NAME, MAX_QUERY_CHARS, notes).to_owned();
    if let Some(range) = context.request.time_range {
        let after = format!("after:{}", range.start().strftime("%Y-%m-%d"));
        if !append(&mut query, &after) {
            notes.push(unapplied_filter(NAME, "timeRange"));
        }
    }
    // If the query has no room for the domains, we ask for as many results as DeepSeek gives, and
    // filter them ourselves.
    let has_domains =
        context.domains.is_empty() || append(&mut query, &context.domains.as_operators());
    let count = if has_domains {
        context.count()
    } else {
        MAX_COUNT
    };
    json!({ "query": query, "count": count, "need_content": false })
}

/// Appends the operators if the query has room for them, and returns whether it had.
fn append(query: &mut String, operators: &str) -> bool {
    let has_room = query.chars().count() + 1 + operators.chars().count() <= MAX_QUERY_CHARS;
    if has_room {
        query.extend([" ", operators]);
    }
    has_room
}

//! DeepSeek's search API, on the chat key. Its filters are operators in the query.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::json;

use super::engine::{Engine, SearchContext, required_key, unapplied_filter};
use crate::{
    api::{self, ApiResponse, Key},
    call::Call,
    config::EngineId,
    error::Result,
    net::Route,
    search::results::{Fields, Found},
};

const NAME: &str = "DeepSeek";
const FIELDS: Fields = Fields {
    title: "/title",
    snippets: &["/summary", "/snippet"],
    date: "/date",
};
/// Operators count too.
const MAX_QUERY_CHARS: usize = 128;
const MAX_COUNT: usize = 50;

pub struct Deepseek;

impl Engine for Deepseek {
    fn id(&self) -> EngineId {
        EngineId::Deepseek
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // Five a second.
        Duration::from_millis(230)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.deepseek.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<Found>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<Found> {
    let mut notes = context.unapplied(NAME, &[]);
    let mut query = context.query(NAME, MAX_QUERY_CHARS, &mut notes).to_owned();
    if let Some(range) = context.request.time_range {
        let after = format!("after:{}", range.start().strftime("%Y-%m-%d"));
        if !append(&mut query, &after) {
            notes.push(unapplied_filter(NAME, "timeRange"));
        }
    }
    // With no room for the domains, we pick them from as many results as it gives.
    let has_domains =
        context.domains.is_empty() || append(&mut query, &context.domains.as_operators());
    let count = if has_domains {
        context.count()
    } else {
        MAX_COUNT
    };
    let body = json!({ "query": query, "count": count, "need_content": false });

    let client = context.client(NAME, "search.deepseek.baseURL");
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
    let read = |answer: ApiResponse| {
        if let Some(fault) = api::fault_of(answer.status.as_u16(), &answer) {
            return Err(client.refusal(&answer, fault));
        }
        let results = &answer.json()["results"];
        if !results.is_array() {
            return Err(client.unexpected_reply());
        }
        FIELDS.read(NAME, results)
    };
    let sources = client.execute(&url, request, read).await?;
    Ok(Found {
        sources,
        notes,
        ..Found::default()
    })
}

/// Returns whether there was room.
fn append(query: &mut String, operators: &str) -> bool {
    let has_room = query.chars().count() + 1 + operators.chars().count() <= MAX_QUERY_CHARS;
    if has_room {
        query.extend([" ", operators]);
    }
    has_room
}

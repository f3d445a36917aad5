//! Searches with Exa.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::{Value, json};

use super::engine::{SearchContext, SearchEngine, required_key};
use crate::{
    api::{self, ApiResponse, Client, Key},
    call::Call,
    config::EngineId,
    error::Result,
    net::Route,
    search::{
        request::SearchTopic,
        results::{EngineReply, HitFields, SearchHit},
    },
};

const NAME: &str = "Exa";
const FIELDS: HitFields = HitFields {
    title: "/title",
    snippets: &["/highlights", "/text"],
    date: "/publishedDate",
};

pub struct Exa;

impl SearchEngine for Exa {
    fn id(&self) -> EngineId {
        EngineId::Exa
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // Exa allows ten requests a second.
        Duration::from_millis(115)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.exa.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<EngineReply> {
    let notes = context.unapplied(NAME, &[SearchTopic::News]);
    let body = body(context);
    let url = api::endpoint(context.call.settings.search.exa.base_url.url(), "/search");
    let request = |route: &Route| {
        route
            .request(Method::POST)
            .header("x-api-key", context.secret())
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
    context.client(NAME, "search.exa.baseURL")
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

pub(super) fn body(context: &SearchContext) -> Value {
    let mut body = json!({
        "query": context.request.query,
        "numResults": context.count(),
        "contents": { "highlights": true },
    });
    if context.is_for_news() {
        body["category"] = "news".into();
    }
    if let Some(range) = context.request.time_range {
        body["startPublishedDate"] = format!("{:.3}", range.start()).into();
    }
    for (field, domains) in [
        (
            "includeDomains",
            context.domains.included().collect::<Vec<_>>(),
        ),
        ("excludeDomains", context.domains.excluded_hosts().collect()),
    ] {
        if !domains.is_empty() {
            body[field] = json!(domains);
        }
    }
    body
}

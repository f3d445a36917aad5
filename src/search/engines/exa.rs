//! Exa.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::json;

use super::engine::{Engine, SearchContext, required_key};
use crate::{
    api::{self, ApiResponse, Key},
    call::Call,
    config::EngineId,
    error::Result,
    net::Route,
    search::{
        request::Topic,
        results::{Fields, Found},
    },
};

const NAME: &str = "Exa";
const FIELDS: Fields = Fields {
    title: "/title",
    snippets: &["/highlights", "/text"],
    date: "/publishedDate",
};

pub struct Exa;

impl Engine for Exa {
    fn id(&self) -> EngineId {
        EngineId::Exa
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // Ten a second.
        Duration::from_millis(115)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.exa.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<Found>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<Found> {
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

    let client = context.client(NAME, "search.exa.baseURL");
    let url = api::endpoint(context.call.settings.search.exa.base_url.url(), "/search");
    let request = |route: &Route| {
        route
            .request(Method::POST)
            .header("x-api-key", context.secret())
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
    Ok(Found {
        sources: client.execute(&url, request, read).await?,
        notes: context.unapplied(NAME, &[Topic::News]),
        ..Found::default()
    })
}

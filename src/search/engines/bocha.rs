//! Bocha, which can be reached from mainland China.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::{Value, json};

use super::engine::{Engine, SearchContext, required_key};
use crate::{
    api::{self, ApiResponse, Key},
    call::Call,
    config::EngineId,
    error::{Result, ServiceFault},
    net::Route,
    search::{
        request::TimeRange,
        results::{Fields, Found},
    },
};

const NAME: &str = "Bocha";
const FIELDS: Fields = Fields {
    title: "/name",
    snippets: &["/summary", "/snippet"],
    date: "/datePublished",
};
/// Its documents have said both 20 and 100.
const MAX_DOMAINS: usize = 20;
const MAX_COUNT: usize = 50;

pub struct Bocha;

impl Engine for Bocha {
    fn id(&self) -> EngineId {
        EngineId::Bocha
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // It publishes no rate.
        Duration::from_millis(230)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.bocha.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<Found>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<Found> {
    let body = body(context);
    let client = context.client(NAME, "search.bocha.baseURL");
    let url = api::endpoint(
        context.call.settings.search.bocha.base_url.url(),
        "/v1/web-search",
    );
    let request = |route: &Route| {
        route
            .request(Method::POST)
            .bearer_auth(context.secret())
            .json(&body)
    };
    let read = |answer: ApiResponse| {
        let reply = answer.json();
        if let Some(fault) = fault_of(&answer, &reply) {
            return Err(client.refusal(&answer, fault));
        }
        if reply.get("data").is_none() {
            return Err(client.unexpected_reply());
        }
        FIELDS.read(NAME, &reply["data"]["webPages"]["value"])
    };
    Ok(Found {
        sources: client.execute(&url, request, read).await?,
        notes: context.unapplied(NAME, &[]),
        ..Found::default()
    })
}

fn body(context: &SearchContext) -> Value {
    let mut body =
        json!({ "query": context.request.query, "count": context.count(), "summary": true });
    if let Some(range) = context.request.time_range {
        body["freshness"] = json!(match range {
            TimeRange::Day => "oneDay",
            TimeRange::Week => "oneWeek",
            TimeRange::Month => "oneMonth",
            TimeRange::Year => "oneYear",
        });
    }
    let included: Vec<_> = context.domains.included_hosts().collect();
    let excluded: Vec<_> = context.domains.excluded_hosts().collect();
    for (field, hosts) in [("include", included), ("exclude", excluded)] {
        match hosts.len() {
            0 => {}
            1..=MAX_DOMAINS => body[field] = hosts.join(",").into(),
            _ => body["count"] = MAX_COUNT.into(),
        }
    }
    body
}

/// A failure may come with status 200, and its own in `code`, as a number or as text.
fn fault_of(answer: &ApiResponse, reply: &Value) -> Option<ServiceFault> {
    let code = reply["code"].to_string().trim_matches('"').parse().ok();
    let code = code.filter(|_| answer.status.is_success());
    match code.unwrap_or(answer.status.as_u16()) {
        403 => Some(ServiceFault::NoCredit),
        status => api::fault_of(status, answer),
    }
}

//! Searches with Bocha, which can be reached from mainland China.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::{Value, json};

use super::engine::{SearchContext, SearchEngine, required_key};
use crate::{
    api::{self, ApiResponse, Client, Key},
    call::Call,
    config::EngineId,
    error::{Result, ServiceFault},
    net::Route,
    search::{
        request::TimeRange,
        results::{EngineReply, HitFields, SearchHit},
    },
};

const NAME: &str = "Bocha";
const FIELDS: HitFields = HitFields {
    title: "/name",
    snippets: &["/summary", "/snippet"],
    date: "/datePublished",
};
/// Bocha's documentation has given both 20 and 100 as the limit, so we keep to the lower one.
const MAX_DOMAINS: usize = 20;
const MAX_COUNT: usize = 50;

pub struct Bocha;

impl SearchEngine for Bocha {
    fn id(&self) -> EngineId {
        EngineId::Bocha
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // Bocha publishes no rate limit.
        Duration::from_millis(230)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.bocha.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<EngineReply> {
    let body = body(context);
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
    let notes = context.unapplied(NAME, &[]);
    let read = |response| read_response(context, &response);
    let sources = client(context).execute(&url, request, read).await?;
    Ok(EngineReply {
        sources,
        notes,
        ..EngineReply::default()
    })
}

fn client<'a>(context: &SearchContext<'a>) -> Client<'a> {
    context.client(NAME, "search.bocha.baseURL")
}

pub(super) fn read_response(
    context: &SearchContext,
    response: &ApiResponse,
) -> Result<Vec<SearchHit>> {
    let reply = response.json();
    if let Some(fault) = fault_of(response, &reply) {
        return Err(client(context).refusal(response, fault));
    }
    if reply.get("data").is_none() {
        return Err(client(context).unexpected_reply());
    }
    FIELDS.read(NAME, &reply["data"]["webPages"]["value"])
}

pub(super) fn body(context: &SearchContext) -> Value {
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
            // With too many domains to send, we ask for more results and filter them ourselves.
            _ => body["count"] = MAX_COUNT.into(),
        }
    }
    body
}

/// Classifies a failure. Bocha may answer with status 200 and put the real status in `code`, as a
/// number or as text.
fn fault_of(response: &ApiResponse, reply: &Value) -> Option<ServiceFault> {
    let code = reply["code"].to_string().trim_matches('"').parse().ok();
    let code = code.filter(|_| response.status.is_success());
    match code.unwrap_or(response.status.as_u16()) {
        403 => Some(ServiceFault::NoCredit),
        status => api::fault_of(status, response),
    }
}

//! Searches with Brave, whose response headers give the rate limit of the user's plan.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use url::Url;

use super::engine::{SearchContext, SearchEngine, required_key};
use crate::{
    api::{self, ApiResponse, Client, Key},
    call::Call,
    config::EngineId,
    error::{Result, ServiceFault},
    net::Route,
    note::Note,
    search::{
        request::TimeRange,
        results::{EngineReply, HitFields, SearchHit},
    },
};

const NAME: &str = "Brave";
const FIELDS: HitFields = HitFields {
    title: "/title",
    snippets: &["/description"],
    date: "/page_age",
};
const MAX_QUERY_CHARS: usize = 400;
const MAX_QUERY_WORDS: usize = 50;
/// One second with a margin, because requests do not arrive as evenly as they leave.
const SECOND: Duration = Duration::from_millis(1150);

pub struct Brave;

impl SearchEngine for Brave {
    fn id(&self) -> EngineId {
        EngineId::Brave
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // The slowest plan allows one request a second.
        SECOND
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        required_key(call, NAME, &call.settings.search.brave.api_key_env)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        Box::pin(search(context))
    }
}

async fn search(context: &SearchContext<'_>) -> Result<EngineReply> {
    let mut notes = context.unapplied(NAME, &[]);
    let url = address(context, &mut notes);
    let request = |route: &Route| {
        let request = route
            .request(Method::GET)
            .header("accept", "application/json");
        request.header("x-subscription-token", context.secret())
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
    context.client(NAME, "search.brave.baseURL")
}

pub(super) fn read_response(
    context: &SearchContext,
    response: &ApiResponse,
) -> Result<Vec<SearchHit>> {
    if let Some(per_second) = requests_per_second(response) {
        let limiter = context.call.network.rate_limiters.get(NAME);
        limiter.set_interval(SECOND / per_second);
    }
    let reply = response.json();
    if let Some(fault) = fault_of(response, reply["error"]["code"].as_str()) {
        return Err(client(context).refusal(response, fault));
    }
    let is_brave = reply["type"] == "search" || reply["web"].is_object();
    if !is_brave {
        return Err(client(context).unexpected_reply());
    }
    FIELDS.read(NAME, &reply["web"]["results"])
}

pub(super) fn address(context: &SearchContext, notes: &mut Vec<Note>) -> Url {
    let gaps = context
        .request
        .query
        .chars()
        .enumerate()
        .filter(|(_, c)| c.is_whitespace());
    let words_end = gaps.map(|(index, _)| index).nth(MAX_QUERY_WORDS - 1);
    let limit = words_end.map_or(MAX_QUERY_CHARS, |end| end.min(MAX_QUERY_CHARS));
    let query = context.query(NAME, limit, notes);

    let mut url = api::endpoint(
        context.call.settings.search.brave.base_url.url(),
        "/res/v1/web/search",
    );
    let mut parameters = url.query_pairs_mut();
    parameters.append_pair("q", query);
    parameters.append_pair("count", &context.count().to_string());
    parameters.append_pair("result_filter", "web");
    parameters.append_pair("text_decorations", "false");
    // Brave assumes English, so a Chinese query must name its language.
    let has_kana_or_hangul =
        query.contains(|c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}'));
    if query.contains(crate::text::is_cjk) && !has_kana_or_hangul {
        parameters.append_pair("search_lang", "zh-hans");
    }
    if let Some(range) = context.request.time_range {
        let freshness = match range {
            TimeRange::Day => "pd",
            TimeRange::Week => "pw",
            TimeRange::Month => "pm",
            TimeRange::Year => "py",
        };
        parameters.append_pair("freshness", freshness);
    }
    let rules = goggles(context);
    if !rules.is_empty() {
        parameters.append_pair("goggles", &rules.join("\n"));
    }
    drop(parameters);
    url
}

/// Writes the domain filter as Goggles, which are Brave's rules for ranking and discarding results.
fn goggles(context: &SearchContext) -> Vec<String> {
    let included = context
        .domains
        .included_hosts()
        .map(|host| format!("$site={host}"));
    let mut rules: Vec<_> = included.collect();
    if !rules.is_empty() {
        rules.insert(0, "$discard".into());
    }
    rules.extend(
        context
            .domains
            .excluded_hosts()
            .map(|host| format!("$discard,site={host}")),
    );
    rules
}

/// Reads the number of requests that the plan allows each second. The header lists that limit
/// first, and then the limit for a month.
fn requests_per_second(response: &ApiResponse) -> Option<u32> {
    let first = response.header("x-ratelimit-limit")?.split(',').next()?;
    first.trim().parse().ok().filter(|limit| *limit > 0)
}

fn fault_of(response: &ApiResponse, code: Option<&str>) -> Option<ServiceFault> {
    match code {
        Some("SUBSCRIPTION_TOKEN_INVALID") => Some(ServiceFault::BadKey),
        Some("QUOTA_LIMITED" | "USAGE_LIMIT_EXCEEDED") => Some(ServiceFault::NoCredit),
        Some("RATE_LIMITED") => Some(ServiceFault::RateLimit(
            response.retry_after().or(Some(SECOND)),
        )),
        _ => api::fault_of(response.status.as_u16(), response),
    }
}

//! Tavily, with a key or without. Its reply is read tolerantly: one odd result never costs the
//! others.

use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::{Timestamp, civil::DateTime, fmt::rfc2822::DateTimeParser, tz::Offset};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::engine::Engine;
use crate::{
    call::Call,
    config::SearchSettings,
    error::{Error, Result},
    search::{
        request::SearchRequest,
        results::{SearchResults, Source},
    },
    tavily::{self, Key, MAX_QUERY_CHARS},
    text,
};

/// Under the 60 s at which DSH's `web_search` gives up, so that the model reads our reason.
const TIMEOUT: Duration = Duration::from_secs(55);
const NO_KEY: &str = "There is no Tavily key, and search.keyless is off. The user can store a key in DSH's \
     credentials or the environment, under the name in search.apiKeyEnv (TAVILY_API_KEY by \
     default).";
const WITHOUT_TIME_RANGE: &str =
    "Nothing was found within timeRange, so the search was repeated without that filter.";

pub struct Tavily;

impl Engine for Tavily {
    fn name(&self) -> &'static str {
        "tavily"
    }

    fn is_available(&self, call: &Call) -> bool {
        call.settings.search.keyless || !matches!(Key::for_search(call), Ok(None))
    }

    fn search<'a>(
        &self,
        call: &'a Call,
        request: &'a SearchRequest,
    ) -> BoxFuture<'a, Result<SearchResults>> {
        Box::pin(search(call, request))
    }
}

async fn search(call: &Call, request: &SearchRequest) -> Result<SearchResults> {
    let settings = &call.settings.search;
    let key = Key::for_search(call)?;
    if key.is_none() && !settings.keyless {
        return Err(Error::CredentialMissing(NO_KEY.into()));
    }
    let mut notes = Vec::new();
    let mut body = body(request, settings, key.is_some(), &mut notes)?;
    let url = tavily::endpoint(settings.base_url.url(), "search");
    let deadline = Instant::now() + TIMEOUT;
    let mut reply = tavily::post(call, &url, key.as_ref(), &body, deadline).await?;
    // Tavily sometimes finds nothing in a time range although matching pages exist.
    if sources(&reply).next().is_none()
        && body
            .as_object_mut()
            .and_then(|body| body.remove("time_range"))
            .is_some()
    {
        reply = tavily::post(call, &url, key.as_ref(), &body, deadline).await?;
        notes.push(WITHOUT_TIME_RANGE.into());
    }
    let limit = request.max_results.unwrap_or(settings.max_results);
    let answer = filled(&reply["answer"]).map(str::to_owned);
    Ok(SearchResults {
        answer,
        sources: sources(&reply).take(limit).collect(),
        notes,
    })
}

fn body(
    request: &SearchRequest,
    settings: &SearchSettings,
    has_key: bool,
    notes: &mut Vec<String>,
) -> Result<Value> {
    let query = text::head(&request.query, MAX_QUERY_CHARS);
    if query.len() < request.query.len() {
        notes.push(format!(
            "The query was shortened to Tavily's limit of {MAX_QUERY_CHARS} characters."
        ));
    }
    let mut body = json!({
        "query": query,
        "search_depth": request.depth.unwrap_or(settings.search_depth),
        "max_results": request.max_results.unwrap_or(settings.max_results),
        "include_answer": true,
        // Keyless mode rejects this field.
        "include_published_date": has_key.then_some(true),
        "topic": request.topic,
        "time_range": request.time_range,
        "include_domains": domains("includeDomains", request.include_domains.as_deref(), 300)?,
        "exclude_domains": domains("excludeDomains", request.exclude_domains.as_deref(), 150)?,
    });
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Ok(body)
}

/// Domains as Tavily matches them, though they are often given as URLs.
fn domains(name: &str, typed: Option<&[String]>, limit: usize) -> Result<Option<Vec<String>>> {
    let Some(typed) = typed.filter(|typed| !typed.is_empty()) else {
        return Ok(None);
    };
    if typed.len() > limit {
        return Err(Error::InvalidArgument(format!(
            "{name} takes at most {limit} domains."
        )));
    }
    let bare = |typed: &String| {
        let rest = typed
            .split_once("://")
            .map_or(typed.as_str(), |(_, rest)| rest)
            .trim_end_matches('/');
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        host.to_lowercase() + path
    };
    Ok(Some(typed.iter().map(bare).collect()))
}

fn sources(reply: &Value) -> impl Iterator<Item = Source> {
    reply["results"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(source)
}

fn source(result: &Value) -> Option<Source> {
    let url = Url::parse(filled(&result["url"])?)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(Source {
        url: url.into(),
        title: filled(&result["title"]).map(text::one_line),
        snippet: filled(&result["content"]).map(str::to_owned),
        published_at: filled(&result["published_date"])
            .and_then(instant)
            .map(|instant| format!("{instant:.3}")),
    })
}

fn filled(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// Tavily writes RFC 2822 or ISO 8601. A date with no zone is taken as UTC.
fn instant(date: &str) -> Option<Timestamp> {
    let zoned = DateTimeParser::new()
        .relaxed_weekday(true)
        .parse_timestamp(date)
        .or_else(|_| date.parse());
    zoned
        .or_else(|_| Offset::UTC.to_timestamp(date.parse::<DateTime>()?))
        .ok()
}

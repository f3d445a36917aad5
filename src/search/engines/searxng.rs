//! Searches with the user's own SearXNG instance.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::Value;
use url::Url;

use super::engine::{SearchContext, SearchEngine};
use crate::{
    api::{self, ApiResponse, Client, Key},
    call::Call,
    config::EngineId,
    diagnostic::Remedy,
    error::{Error, Result, ServiceFault, ServiceProblem},
    net::Route,
    note::SearchNote,
    search::{
        request::SearchTopic,
        results::{EngineReply, HitFields},
    },
};

const NAME: &str = "SearXNG";
const FIELDS: HitFields = HitFields {
    title: "/title",
    snippets: &["/content"],
    date: "/publishedDate",
};

/// SearXNG's bot limiter refuses a request without the first two headers. It requires the others if
/// `fetch.userAgent` names a browser.
const HEADERS: [(&str, &str); 5] = [
    ("accept", "application/json, text/html;q=0.1"),
    ("accept-language", "*"),
    ("sec-fetch-mode", "cors"),
    ("sec-fetch-site", "none"),
    ("sec-fetch-dest", "empty"),
];

pub struct Searxng;

impl SearchEngine for Searxng {
    fn id(&self) -> EngineId {
        EngineId::Searxng
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // SearXNG passes each search on to every engine behind it, and those have rate limits.
        Duration::from_millis(230)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        base(call).map(|_| None)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<EngineReply>> {
        Box::pin(search(context))
    }
}

fn base(call: &Call) -> Result<&Url> {
    let base = call.settings.search.searxng.base_url.as_ref();
    let problem = ServiceProblem::NoAddress {
        address_setting: "search.searxng.baseURL",
    };
    Ok(base.ok_or_else(|| Error::service(NAME, problem))?.url())
}

async fn search(context: &SearchContext<'_>) -> Result<EngineReply> {
    let url = address(context)?;
    let request = |route: &Route| {
        let headers = HEADERS.into_iter();
        headers.fold(route.request(Method::GET), |request, (name, value)| {
            request.header(name, value)
        })
    };
    let read = |response| read_response(context, &url, &response);
    let reply = client(context).execute(&url, request, read).await?;
    read_reply(context, &reply)
}

fn client<'a>(context: &SearchContext<'a>) -> Client<'a> {
    context.client(NAME, "search.searxng.baseURL")
}

/// Checks the status and the shape of the response to a request for `url`, and returns its JSON.
pub(super) fn read_response(
    context: &SearchContext,
    url: &Url,
    response: &ApiResponse,
) -> Result<Value> {
    let client = client(context);
    match api::fault_of(response.status.as_u16(), response) {
        _ if response.status == 403 => Err(client.refusal_with(
            response,
            ServiceFault::Misconfigured,
            Remedy::OfferSearxngJson,
        )),
        _ if leads_to_start_page(response, url) => Err(client.refusal_with(
            response,
            ServiceFault::Misconfigured,
            Remedy::PassSearxngLimiter,
        )),
        Some(fault @ ServiceFault::RateLimit(_)) => {
            Err(client.refusal_with(response, fault, Remedy::PassSearxngLimiter))
        }
        Some(fault) => Err(client.refusal(response, fault)),
        None => Some(response.json())
            .filter(|reply| reply["results"].is_array())
            .ok_or_else(|| client.unexpected_reply()),
    }
}

pub(super) fn read_reply(context: &SearchContext, reply: &Value) -> Result<EngineReply> {
    let sources = FIELDS.read(NAME, &reply["results"])?;
    let mut notes = context.unapplied(NAME, &[SearchTopic::News]);
    match unresponsive(context.call, reply) {
        Some(engines) if sources.is_empty() => {
            return Err(Error::service(
                NAME,
                ServiceProblem::UpstreamsDown { engines },
            ));
        }
        Some(engines) => notes.push(SearchNote::UpstreamsDown { engines }.into()),
        None => {}
    }
    Ok(EngineReply {
        sources,
        notes,
        ..EngineReply::default()
    })
}

/// Whether the response redirects to the start page, where the bot limiter sends a client that it
/// suspects.
fn leads_to_start_page(response: &ApiResponse, search: &Url) -> bool {
    let target = response
        .header("location")
        .filter(|_| response.status == 302);
    target.is_some_and(|target| search.join(target) == search.join("."))
}

pub(super) fn address(context: &SearchContext) -> Result<Url> {
    // A word that starts with one of these would be a command to the instance.
    let as_text = |word: &str| {
        if word.starts_with(['!', ':', '<', '?']) {
            format!("\"{word}\"")
        } else {
            word.to_owned()
        }
    };
    let words: Vec<_> = context
        .request
        .query
        .split_whitespace()
        .map(as_text)
        .collect();
    let query = format!("{} {}", words.join(" "), context.domains.as_operators());

    let mut url = api::endpoint(base(context.call)?, "/search");
    let mut parameters = url.query_pairs_mut();
    parameters.append_pair("q", query.trim_end());
    parameters.append_pair("format", "json");
    if let Some(range) = context.request.time_range {
        parameters.append_pair("time_range", range.as_str());
    }
    if context.is_for_news() {
        parameters.append_pair("categories", "news");
    }
    drop(parameters);
    Ok(url)
}

/// Names the engines behind SearXNG that did not answer, if there are any.
fn unresponsive(call: &Call, reply: &Value) -> Option<String> {
    let failed = reply["unresponsive_engines"].as_array()?.iter();
    let names: Vec<_> = failed.filter_map(|engine| engine[0].as_str()).collect();
    (!names.is_empty()).then(|| api::quoted(call, &names.join(", ")))
}

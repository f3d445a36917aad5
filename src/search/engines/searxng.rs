//! The user's own SearXNG instance.

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde_json::Value;
use url::Url;

use super::engine::{Engine, SearchContext};
use crate::{
    api::{self, ApiResponse, Key},
    call::Call,
    config::EngineId,
    diagnostic::Remedy,
    error::{Error, Result, ServiceFault, ServiceProblem},
    net::Route,
    note::SearchNote,
    search::{
        request::Topic,
        results::{Fields, Found},
    },
};

const NAME: &str = "SearXNG";
const FIELDS: Fields = Fields {
    title: "/title",
    snippets: &["/content"],
    date: "/publishedDate",
};

/// Its limiter refuses a request without the first two. It asks for the others if
/// `fetch.userAgent` names a browser.
const HEADERS: [(&str, &str); 5] = [
    ("accept", "application/json, text/html;q=0.1"),
    ("accept-language", "*"),
    ("sec-fetch-mode", "cors"),
    ("sec-fetch-site", "none"),
    ("sec-fetch-dest", "empty"),
];

pub struct Searxng;

impl Engine for Searxng {
    fn id(&self) -> EngineId {
        EngineId::Searxng
    }

    fn name(&self) -> &'static str {
        NAME
    }

    fn interval(&self) -> Duration {
        // Each search becomes one at every engine behind it.
        Duration::from_millis(230)
    }

    fn key(&self, call: &Call) -> Result<Option<Key>> {
        base(call).map(|_| None)
    }

    fn search<'a>(&'a self, context: &'a SearchContext) -> BoxFuture<'a, Result<Found>> {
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

async fn search(context: &SearchContext<'_>) -> Result<Found> {
    let url = address(context)?;
    let client = context.client(NAME, "search.searxng.baseURL");
    let request = |route: &Route| {
        let headers = HEADERS.into_iter();
        headers.fold(route.request(Method::GET), |request, (name, value)| {
            request.header(name, value)
        })
    };
    let read = |answer: ApiResponse| match api::fault_of(answer.status.as_u16(), &answer) {
        _ if answer.status == 403 => Err(client.refusal_with(
            &answer,
            ServiceFault::Misconfigured,
            Remedy::OfferSearxngJson,
        )),
        _ if leads_to_start_page(&answer, &url) => Err(client.refusal_with(
            &answer,
            ServiceFault::Misconfigured,
            Remedy::PassSearxngLimiter,
        )),
        Some(fault @ ServiceFault::RateLimit(_)) => {
            Err(client.refusal_with(&answer, fault, Remedy::PassSearxngLimiter))
        }
        Some(fault) => Err(client.refusal(&answer, fault)),
        None => Some(answer.json())
            .filter(|reply| reply["results"].is_array())
            .ok_or_else(|| client.unexpected_reply()),
    };
    let reply = client.execute(&url, request, read).await?;
    let sources = FIELDS.read(NAME, &reply["results"])?;
    let mut notes = context.unapplied(NAME, &[Topic::News]);
    match unresponsive(context.call, &reply) {
        Some(engines) if sources.is_empty() => {
            return Err(Error::service(
                NAME,
                ServiceProblem::UpstreamsDown { engines },
            ));
        }
        Some(engines) => notes.push(SearchNote::UpstreamsDown { engines }.into()),
        None => {}
    }
    Ok(Found {
        sources,
        notes,
        ..Found::default()
    })
}

/// That is where the limiter sends a client that it suspects.
fn leads_to_start_page(answer: &ApiResponse, search: &Url) -> bool {
    let target = answer.header("location").filter(|_| answer.status == 302);
    target.is_some_and(|target| search.join(target) == search.join("."))
}

fn address(context: &SearchContext) -> Result<Url> {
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

fn unresponsive(call: &Call, reply: &Value) -> Option<String> {
    let failed = reply["unresponsive_engines"].as_array()?.iter();
    let names: Vec<_> = failed.filter_map(|engine| engine[0].as_str()).collect();
    (!names.is_empty()).then(|| api::quoted(call, &names.join(", ")))
}

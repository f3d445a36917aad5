//! Reads pages through Tavily: a URL with its Extract API, and a topic with a search that returns
//! whole pages.

use std::time::Duration;

use document::{
    MAX_TITLE_CHARS,
    view::{IndexedText, units},
};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use url::Url;

use crate::{
    api::last_use::UseRecord,
    api::{self, Key, RetryPolicy, tavily},
    call::Call,
    config::credentials,
    deadline::Deadline,
    error::{Error, MissingKey, Result, ServiceProblem, SetupFault},
    fetch::{download::Download, job::Job, sign_in, sources::source::Source},
    note::{FetchNote, Note},
    text,
};

/// The characters to reserve for the text around each page of a topic, besides its address and
/// title.
const LABEL_CHARS: usize = 120;

pub struct TavilyExtract;

/// The start of one page found for a topic.
pub struct Excerpt {
    pub url: Url,
    pub title: Option<String>,
    pub markdown: String,
    pub total_chars: usize,
}

pub struct TopPages {
    pub excerpts: Vec<Excerpt>,
    pub notes: Vec<Note>,
}

impl Source for TavilyExtract {
    fn name(&self) -> &'static str {
        "tavily"
    }

    fn available(&self, call: &Call) -> Result<()> {
        key(call).map(drop)
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>> {
        Box::pin(async {
            let outcome = extract(job).await;
            if job.call.locale.has_card
                && let Some(record) = use_record(job.call)
            {
                record.write(&outcome).await;
            }
            outcome
        })
    }
}

/// Returns the record of Extract's last use, or `None` if it is off or has no key.
pub fn use_record(call: &Call) -> Option<UseRecord> {
    let own_address = call.settings.fetch.tavily_endpoint.as_ref();
    let address = own_address.unwrap_or(&call.settings.search.base_url).url();
    Some(UseRecord::new(
        call,
        "tavily-extract",
        Some(&key(call).ok()?),
        address.as_str(),
    ))
}

fn key(call: &Call) -> Result<Key> {
    let settings = &call.settings.fetch;
    if !settings.tavily_enabled {
        return Err(Error::Unavailable(SetupFault::TavilyOff));
    }
    if let Some(own) = settings.tavily_api_key.expose() {
        return Key::new(tavily::NAME, own, "the setting fetch.tavilyApiKey".into());
    }
    if let Some((own, origin)) = call.environment.key(credentials::FETCH_KEY) {
        return Key::new(tavily::NAME, own, origin);
    }
    tavily::search_key(call)?.ok_or(Error::CredentialMissing(MissingKey::TavilyFetch))
}

fn endpoint(call: &Call, operation: &str) -> Url {
    let own = call.settings.fetch.tavily_endpoint.as_ref();
    tavily::endpoint(
        own.unwrap_or(&call.settings.search.base_url).url(),
        operation,
    )
}

async fn extract(job: &Job<'_>) -> Result<Download> {
    let call = job.call;
    let key = key(job.call)?;
    if sign_in::is_listed(call, &job.url) {
        return Err(Error::SignedInUrl);
    }
    let time = job.time_left(call.settings.fetch.tavily_timeout_ms);
    let deadline = Deadline::after(time);
    let is_public = deadline.run(call.network.is_public(&job.url)).await;
    if !is_public.ok_or_else(|| Error::timed_out("DNS", time))? {
        return Err(Error::PrivateUrl);
    }
    let mut reason = String::new();
    // A failed extraction costs no credit, so the advanced depth, which runs scripts, is tried
    // next.
    for depth in ["basic", "advanced"] {
        let request =
            json!({ "urls": [job.url.as_str()], "format": "markdown", "extract_depth": depth });
        let reply = match tavily::post(
            call,
            &endpoint(call, "extract"),
            Some(&key),
            &request,
            RetryPolicy::until(deadline),
        )
        .await
        {
            Err(_) if !reason.is_empty() => break,
            outcome => outcome?,
        };
        if let Some((result, markdown)) = pages(&reply).next() {
            let limit = call.settings.fetch.max_bytes;
            if markdown.len() > limit {
                return Err(Error::TooLarge { limit });
            }
            let url = web_url(result).unwrap_or_else(|| job.url.clone());
            return Ok(Download {
                title: title(result),
                ..Download::rendered(
                    TavilyExtract.name(),
                    url,
                    document::CONVERTED_MEDIA_TYPE,
                    markdown.into(),
                )
            });
        }
        reason = api::quoted(
            call,
            reply["failed_results"][0]["error"]
                .as_str()
                .unwrap_or("it found no text"),
        );
    }
    Err(Error::service(
        tavily::NAME,
        ServiceProblem::CouldNotExtract { reason },
    ))
}

/// Returns the top pages for a topic, cut so that they share `budget` characters.
pub async fn topic(call: &Call, query: &str, count: usize, budget: usize) -> Result<TopPages> {
    let deadline = Deadline::after(Duration::from_millis(call.settings.fetch.tavily_timeout_ms));
    let mut notes = Vec::new();
    let query = api::query_within(query, tavily::NAME, tavily::MAX_QUERY_CHARS, &mut notes);
    let request =
        json!({ "query": query, "max_results": count, "include_raw_content": "markdown" });
    let reply = tavily::post(
        call,
        &endpoint(call, "search"),
        Some(&key(call)?),
        &request,
        RetryPolicy::until(deadline),
    )
    .await?;
    let excerpt = |result: &Value| {
        let url = web_url(result)?;
        let whole = non_blank(&result["raw_content"]);
        notes.extend(whole.is_none().then(|| {
            FetchNote::OnlySnippet {
                url: url.to_string(),
            }
            .into()
        }));
        let markdown = whole
            .or_else(|| non_blank(&result["content"]))
            .unwrap_or("");
        Some(Excerpt {
            url,
            title: title(result),
            markdown: markdown.into(),
            total_chars: units(markdown),
        })
    };
    let mut excerpts: Vec<_> = reply["results"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(excerpt)
        .take(count)
        .collect();
    let labels: usize = excerpts
        .iter()
        .map(|page| LABEL_CHARS + page.url.as_str().len() + page.title.as_deref().map_or(0, units))
        .sum();
    // The share of the budget that a short page does not need goes to the longer pages.
    let mut by_size: Vec<_> = excerpts.iter_mut().collect();
    by_size.sort_by_key(|page| page.total_chars);
    let mut budget_left = budget.saturating_sub(labels);
    let pages = by_size.len();
    for (served, page) in by_size.into_iter().enumerate() {
        let whole = IndexedText::flat(std::mem::take(&mut page.markdown));
        page.markdown = whole.window(0, budget_left / (pages - served))?.text.into();
        budget_left = budget_left.saturating_sub(units(&page.markdown));
    }
    Ok(TopPages { excerpts, notes })
}

fn pages(reply: &Value) -> impl Iterator<Item = (&Value, &str)> {
    reply["results"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|result| Some((result, non_blank(&result["raw_content"])?)))
}

fn non_blank(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

fn title(result: &Value) -> Option<String> {
    non_blank(&result["title"]).map(|title| text::shorten(&text::one_line(title), MAX_TITLE_CHARS))
}

fn web_url(result: &Value) -> Option<Url> {
    Url::parse(result["url"].as_str()?)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
}

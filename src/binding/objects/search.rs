//! The results of a search. `lib/core.d.ts` documents the types that are public.

use napi_derive::napi;

use super::summary::Summary;
use crate::{audience::Audience, search, tools::web_search};

#[napi(object, object_from_js = false)]
pub struct SearchResult {
    pub answer: Option<String>,
    pub sources: Vec<SearchHit>,
    #[napi(ts_type = "'tavily' | 'searxng' | 'deepseek' | 'bocha' | 'brave' | 'exa'")]
    pub engine: String,
    pub notes: Option<Vec<String>>,
}

#[napi(object, object_from_js = false)]
pub struct SearchHit {
    pub url: String,
    pub title: Option<String>,
    pub snippet: Option<String>,
    pub published_at: Option<String>,
}

/// DSH 0.2.2 shows the model the summary, and the person the snippet.
#[napi(object, object_from_js = false)]
pub struct ProvidedSource {
    pub url: String,
    pub title: Option<String>,
    pub snippet: Option<String>,
    pub summary: Option<String>,
    pub published_at: Option<String>,
}

/// A result in the shape that DSH expects from a search provider.
#[napi(object, object_from_js = false)]
pub struct ProvidedSearch {
    pub sources: Vec<ProvidedSource>,
    pub truncated: bool,
    /// The summary for the tool's row in the chat. JavaScript removes it before DSH gets the result.
    pub summary: Summary,
    pub content: Option<String>,
}

impl SearchResult {
    pub fn new(results: search::SearchResults, audience: Audience) -> Self {
        Self {
            answer: results.answer,
            sources: results.sources.into_iter().map(SearchHit::from).collect(),
            engine: results.engine.as_str().into(),
            notes: Some(audience.notes(&results.notes)).filter(|notes| !notes.is_empty()),
        }
    }
}

impl From<search::SearchHit> for SearchHit {
    fn from(
        search::SearchHit {
            url,
            title,
            snippet,
            published_at,
        }: search::SearchHit,
    ) -> Self {
        Self {
            url: url.into(),
            title,
            snippet,
            published_at,
        }
    }
}

impl From<search::SearchHit> for ProvidedSource {
    fn from(source: search::SearchHit) -> Self {
        Self {
            summary: web_search::summary(&source),
            url: source.url.into(),
            title: source.title,
            snippet: source.snippet,
            published_at: source.published_at,
        }
    }
}

impl From<web_search::ProvidedSearch> for ProvidedSearch {
    fn from(provided: web_search::ProvidedSearch) -> Self {
        Self {
            sources: provided
                .sources
                .into_iter()
                .map(ProvidedSource::from)
                .collect(),
            truncated: false,
            summary: provided.summary.into(),
            content: provided.content,
        }
    }
}

//! What a search gives, from any engine. A reply is read tolerantly: one odd result never costs the
//! others.

use jiff::{Timestamp, civil::DateTime, fmt::rfc2822::DateTimeParser, tz::Offset};
use serde_json::Value;
use url::Url;

use super::domains::Domains;
use crate::{
    config::EngineId,
    error::{Error, Result, ServiceProblem},
    note::{Note, SearchNote},
    text,
};

pub struct SearchResults {
    pub engine: EngineId,
    pub answer: Option<String>,
    pub sources: Vec<Source>,
    pub notes: Vec<Note>,
}

pub struct Source {
    pub url: Url,
    pub title: Option<String>,
    pub snippet: Option<String>,
    /// ISO 8601.
    pub published_at: Option<String>,
}

/// What an engine replied.
#[derive(Default)]
pub struct Found {
    pub answer: Option<String>,
    pub sources: Vec<Source>,
    pub notes: Vec<Note>,
    /// The engine has applied the domains exactly, so we need not.
    pub is_filtered: bool,
}

/// Where an engine puts each part of a result, as JSON pointers.
pub struct Fields {
    pub title: &'static str,
    /// The first that is filled counts.
    pub snippets: &'static [&'static str],
    pub date: &'static str,
}

impl Found {
    pub fn into_results(
        mut self,
        engine: EngineId,
        domains: &Domains,
        count: usize,
    ) -> SearchResults {
        let given = self.sources.len();
        self.sources
            .retain(|source| self.is_filtered || domains.admit(&source.url));
        let dropped = given - self.sources.len();
        if dropped > 0 && self.sources.len() < count {
            self.notes
                .push(SearchNote::OtherDomainsDropped { dropped }.into());
        }
        self.sources.truncate(count);
        SearchResults {
            engine,
            answer: self.answer,
            sources: self.sources,
            notes: self.notes,
        }
    }
}

impl Fields {
    /// A result with no web address is no page. If all are so, "no results" would be untrue.
    pub fn read(&self, engine: &'static str, results: &Value) -> Result<Vec<Source>> {
        let results = results.as_array().map_or(&[][..], Vec::as_slice);
        let sources: Vec<_> = results.iter().filter_map(|one| self.source(one)).collect();
        if sources.is_empty() && !results.is_empty() {
            return Err(Error::service(engine, ServiceProblem::NoWebAddress));
        }
        Ok(sources)
    }

    fn source(&self, result: &Value) -> Option<Source> {
        let url = Url::parse(filled(&result["url"])?).ok();
        let at = |pointer: &str| filled(result.pointer(pointer)?);
        Some(Source {
            url: url.filter(|url| matches!(url.scheme(), "http" | "https"))?,
            title: at(self.title).map(text::one_line),
            snippet: self
                .snippets
                .iter()
                .find_map(|pointer| snippet(result.pointer(pointer)?)),
            published_at: at(self.date)
                .and_then(instant)
                .map(|instant| format!("{instant:.3}")),
        })
    }
}

/// One text, or several from different places of the page.
fn snippet(value: &Value) -> Option<String> {
    let parts = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let parts: Vec<_> = parts.iter().filter_map(filled).collect();
    (!parts.is_empty()).then(|| parts.join(" … "))
}

pub fn filled(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// RFC 2822 or ISO 8601. A date with no zone is taken as UTC.
fn instant(date: &str) -> Option<Timestamp> {
    let zoned = DateTimeParser::new()
        .relaxed_weekday(true)
        .parse_timestamp(date)
        .or_else(|_| date.parse());
    zoned
        .or_else(|_| Offset::UTC.to_timestamp(date.parse::<DateTime>()?))
        .ok()
}

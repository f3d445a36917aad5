//! The results of a search, in one form for all engines. An engine's reply is read tolerantly, so
//! that one malformed result never costs the others.

use jiff::{Timestamp, civil::DateTime, fmt::rfc2822::DateTimeParser, tz::Offset};
use serde_json::Value;
use url::Url;

use super::domains::DomainFilter;
use crate::{
    config::EngineId,
    error::{Error, Result, ServiceProblem},
    note::{Note, SearchNote},
    text,
};

pub struct SearchResults {
    pub engine: EngineId,
    pub answer: Option<String>,
    pub sources: Vec<SearchHit>,
    pub notes: Vec<Note>,
}

pub struct SearchHit {
    pub url: Url,
    pub title: Option<String>,
    pub snippet: Option<String>,
    /// The time of publication, in ISO 8601.
    pub published_at: Option<String>,
}

/// An engine's reply, before we apply the domain filter and the limit on results.
#[derive(Default)]
pub struct EngineReply {
    pub answer: Option<String>,
    pub sources: Vec<SearchHit>,
    pub notes: Vec<Note>,
}

/// The JSON pointers at which an engine puts each part of a result.
pub struct HitFields {
    pub title: &'static str,
    /// The first of these fields that is not blank is used.
    pub snippets: &'static [&'static str],
    pub date: &'static str,
}

impl EngineReply {
    pub fn into_results(
        mut self,
        engine: EngineId,
        domains: &DomainFilter,
        count: usize,
    ) -> SearchResults {
        let given = self.sources.len();
        self.sources.retain(|source| domains.admit(&source.url));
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

impl HitFields {
    /// Reads a list of results, and skips those that have no web address. If that skips them all,
    /// it is an error, because "no results" would be untrue.
    pub fn read(&self, engine: &'static str, results: &Value) -> Result<Vec<SearchHit>> {
        let results = results.as_array().map_or(&[][..], Vec::as_slice);
        let sources: Vec<_> = results.iter().filter_map(|one| self.hit(one)).collect();
        if sources.is_empty() && !results.is_empty() {
            return Err(Error::service(engine, ServiceProblem::NoWebAddress));
        }
        Ok(sources)
    }

    fn hit(&self, result: &Value) -> Option<SearchHit> {
        let url = Url::parse(non_blank(&result["url"])?).ok();
        let at = |pointer: &str| non_blank(result.pointer(pointer)?);
        Some(SearchHit {
            url: url.filter(|url| matches!(url.scheme(), "http" | "https"))?,
            title: at(self.title).map(text::one_line),
            snippet: self
                .snippets
                .iter()
                .find_map(|pointer| snippet(result.pointer(pointer)?)),
            published_at: at(self.date)
                .and_then(parse_date)
                .map(|instant| format!("{instant:.3}")),
        })
    }
}

/// Reads a snippet, which is one text or a list of texts from different places of the page.
fn snippet(value: &Value) -> Option<String> {
    let parts = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let parts: Vec<_> = parts.iter().filter_map(non_blank).collect();
    (!parts.is_empty()).then(|| parts.join(" … "))
}

pub fn non_blank(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// Parses a date in RFC 2822 or ISO 8601. A date with no zone is taken as UTC.
fn parse_date(date: &str) -> Option<Timestamp> {
    let zoned = DateTimeParser::new()
        .relaxed_weekday(true)
        .parse_timestamp(date)
        .or_else(|_| date.parse());
    zoned
        .or_else(|_| Offset::UTC.to_timestamp(date.parse::<DateTime>()?))
        .ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::search::SearchRequest;

    const FIELDS: HitFields = HitFields {
        title: "/title",
        snippets: &["/summary", "/text"],
        date: "/date",
    };

    #[test]
    fn a_malformed_result_is_skipped_unless_all_are_malformed() {
        let mut results = vec![
            json!(null),
            json!({ "url": "ftp://a.example/" }),
            json!({ "url": 7 }),
        ];
        let error = Error::service("Fake", ServiceProblem::NoWebAddress);
        assert_eq!(FIELDS.read("Fake", &json!(results)).err(), Some(error));
        results.push(
            json!({ "url": "https://a.example/", "title": 7, "summary": " ", "text": "Text" }),
        );
        let hits = FIELDS.read("Fake", &json!(results)).unwrap();
        let [hit] = &hits[..] else {
            panic!("{} hits", hits.len())
        };
        assert_eq!(
            (hit.title.as_deref(), hit.snippet.as_deref()),
            (None, Some("Text"))
        );
    }

    #[test]
    fn every_form_of_date_becomes_utc() {
        let read = |date| {
            FIELDS
                .hit(&json!({ "url": "https://a.example/", "date": date }))
                .unwrap()
                .published_at
        };
        for date in [
            "Sun, 01 Mar 2026 00:00:00 GMT",
            "2026-03-01T08:00:00+08:00",
            "2026-03-01T00:00:00",
            "2026-03-01",
        ] {
            assert_eq!(
                read(date).as_deref(),
                Some("2026-03-01T00:00:00.000Z"),
                "{date}"
            );
        }
        assert_eq!(read("3 days ago"), None);
    }

    #[test]
    fn dropped_hits_get_a_note_only_if_the_results_fall_short() {
        let request = SearchRequest {
            exclude_domains: Some(vec!["b.example".into()]),
            ..SearchRequest::default()
        };
        let domains = DomainFilter::read(&request).unwrap();
        let urls = ["a", "b", "c"].map(|name| json!({ "url": format!("https://{name}.example/") }));
        let outcome = |count| {
            let sources = FIELDS.read("Fake", &json!(urls)).unwrap();
            let reply = EngineReply {
                sources,
                ..EngineReply::default()
            };
            let results = reply.into_results(EngineId::Exa, &domains, count);
            let hosts = results
                .sources
                .iter()
                .map(|hit| &hit.url.host_str().unwrap()[..1]);
            (hosts.collect::<String>(), results.notes)
        };
        let note = SearchNote::OtherDomainsDropped { dropped: 1 }.into();
        assert_eq!(outcome(3), ("ac".into(), vec![note]));
        assert_eq!(outcome(2), ("ac".into(), vec![]));
    }
}

//! Tavily's reply, read tolerantly: one odd result never costs the others.

use jiff::{Timestamp, civil::DateTime, fmt::rfc2822::DateTimeParser, tz::Offset};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use crate::text;

#[derive(Serialize)]
pub struct SearchResults {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    pub sources: Vec<Source>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_at: Option<String>,
}

impl SearchResults {
    pub(super) fn from_reply(reply: &Value, limit: usize) -> Self {
        let results = reply["results"].as_array().into_iter().flatten();
        let sources = results.filter_map(source).take(limit).collect();
        Self { answer: filled(&reply["answer"]).map(str::to_owned), sources, notes: Vec::new() }
    }
}

fn source(result: &Value) -> Option<Source> {
    let url = Url::parse(filled(&result["url"])?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(Source {
        url: url.into(),
        title: filled(&result["title"]).map(text::one_line),
        snippet: filled(&result["content"]).map(str::to_owned),
        published_at: filled(&result["published_date"]).and_then(instant).map(|instant| format!("{instant:.3}")),
    })
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// Tavily writes RFC 2822 or ISO 8601. A date with no zone is taken as UTC.
fn instant(date: &str) -> Option<Timestamp> {
    let zoned = DateTimeParser::new().relaxed_weekday(true).parse_timestamp(date).or_else(|_| date.parse());
    zoned.or_else(|_| Offset::UTC.to_timestamp(date.parse::<DateTime>()?)).ok()
}

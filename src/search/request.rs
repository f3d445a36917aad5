//! A search as callers ask for it, and as Tavily wants it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    config::{SearchDepth, SearchSettings},
    error::{Error, Result},
    tavily::MAX_QUERY_CHARS,
    text,
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchRequest {
    pub query: String,
    #[schemars(range(min = 1, max = 20))]
    pub max_results: Option<usize>,
    /// advanced is slower and costs double.
    pub depth: Option<SearchDepth>,
    pub topic: Option<Topic>,
    pub time_range: Option<TimeRange>,
    pub include_domains: Option<Vec<String>>,
    pub exclude_domains: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    General,
    News,
    Finance,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TimeRange {
    Day,
    Week,
    Month,
    Year,
}

impl SearchRequest {
    pub(super) fn body(&self, settings: &SearchSettings, has_key: bool, notes: &mut Vec<String>) -> Result<Value> {
        let query = text::head(&self.query, MAX_QUERY_CHARS);
        if query.len() < self.query.len() {
            notes.push(format!("The query was shortened to Tavily's limit of {MAX_QUERY_CHARS} characters."));
        }
        let mut body = json!({
            "query": query,
            "search_depth": self.depth.unwrap_or(settings.search_depth),
            "max_results": self.max_results.unwrap_or(settings.max_results),
            "include_answer": true,
            // Keyless mode rejects this field.
            "include_published_date": has_key.then_some(true),
            "topic": self.topic,
            "time_range": self.time_range,
            "include_domains": domains("includeDomains", self.include_domains.as_deref(), 300)?,
            "exclude_domains": domains("excludeDomains", self.exclude_domains.as_deref(), 150)?,
        });
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        Ok(body)
    }
}

/// Domains as Tavily matches them, though they are often given as URLs.
fn domains(name: &str, typed: Option<&[String]>, limit: usize) -> Result<Option<Vec<String>>> {
    let Some(typed) = typed.filter(|typed| !typed.is_empty()) else { return Ok(None) };
    if typed.len() > limit {
        return Err(Error::InvalidArgument(format!("{name} takes at most {limit} domains.")));
    }
    let bare = |typed: &String| {
        let rest = typed.split_once("://").map_or(typed.as_str(), |(_, rest)| rest).trim_end_matches('/');
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        host.to_lowercase() + path
    };
    Ok(Some(typed.iter().map(bare).collect()))
}

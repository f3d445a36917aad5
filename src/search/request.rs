//! A search as callers ask for it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::SearchDepth;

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

//! The summary of a tool's result, which the tool's row in the chat shows.

use napi_derive::napi;

use super::checks::{Finding, findings};
use crate::{checks, tools};

#[napi(object, object_from_js = false)]
pub struct Summary {
    pub links: Vec<Link>,
    pub source: String,
    pub status: Option<u16>,
    pub total_chars: Option<f64>,
    /// The notes that matter to a person.
    pub notes: Vec<Finding>,
}

#[napi(object, object_from_js = false)]
pub struct Link {
    pub url: String,
    pub title: String,
}

impl From<tools::Summary> for Summary {
    fn from(summary: tools::Summary) -> Self {
        let links = summary.links.into_iter();
        Self {
            links: links
                .map(|tools::SummaryLink { url, title }| Link { url, title })
                .collect(),
            source: summary.source.into(),
            status: summary.status,
            notes: findings(checks::Finding::from_notes(&summary.notes)),
            total_chars: summary.total_chars.map(|count| count as f64),
        }
    }
}

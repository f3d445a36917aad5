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
    pub extent: Option<Extent>,
    /// The notes that matter to a person.
    pub notes: Vec<Finding>,
}

/// How much a call gave.
#[napi(
    discriminant = "kind",
    discriminant_case = "camelCase",
    object_from_js = false
)]
pub enum Extent {
    Window { from: f64, to: f64 },
    Lines { first: f64, last: f64, total: f64 },
    Passages { count: f64 },
    Entries { count: f64 },
    Image,
    Evidence { count: f64, pages: f64 },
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
            extent: summary.extent.map(Extent::from),
            notes: findings(checks::Finding::from_notes(&summary.notes)),
            total_chars: summary.total_chars.map(|count| count as f64),
        }
    }
}

impl From<tools::Extent> for Extent {
    fn from(extent: tools::Extent) -> Self {
        use tools::Extent as Own;
        match extent {
            Own::Window { from, to } => Self::Window {
                from: from as f64,
                to: to as f64,
            },
            Own::Lines(lines) => Self::Lines {
                first: lines.first as f64,
                last: lines.last as f64,
                total: lines.total as f64,
            },
            Own::Passages(count) => Self::Passages {
                count: count as f64,
            },
            Own::Entries(count) => Self::Entries {
                count: count as f64,
            },
            Own::Image => Self::Image,
            Own::Evidence { passages, pages } => Self::Evidence {
                count: passages as f64,
                pages: pages as f64,
            },
        }
    }
}

//! The result of `research()`. `lib/core.d.ts` documents it.

use napi_derive::napi;

use crate::{
    diagnostic::{self, Diagnostic, FrontEnd},
    research,
};

#[napi(object, object_from_js = false)]
pub struct ResearchResult {
    pub markdown: String,
    pub passages: Vec<Evidence>,
    pub pages: Vec<ResearchedPage>,
    pub notes: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct Evidence {
    pub url: String,
    pub title: Option<String>,
    pub offset: f64,
    pub headings: Vec<String>,
    pub markdown: String,
    pub anchor: Option<String>,
    pub page: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct ResearchedPage {
    pub url: String,
    pub title: Option<String>,
    pub error: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct ResearchProgress {
    pub pages: f64,
    pub done: f64,
}

impl ResearchResult {
    pub fn new(found: research::Research, front_end: FrontEnd) -> Self {
        Self {
            markdown: found.markdown,
            passages: found.evidence.into_iter().map(Evidence::from).collect(),
            pages: found
                .pages
                .into_iter()
                .map(|page| ResearchedPage::new(page, front_end))
                .collect(),
            notes: diagnostic::messages(&found.notes, front_end),
        }
    }
}

impl From<research::EvidencePassage> for Evidence {
    fn from(evidence: research::EvidencePassage) -> Self {
        let passage = evidence.passage;
        Self {
            url: evidence.url,
            title: evidence.title,
            offset: passage.offset as f64,
            headings: passage.headings,
            markdown: passage.markdown,
            anchor: passage.anchor,
            page: passage.page.map(|page| page as f64),
        }
    }
}

impl ResearchedPage {
    pub fn new(page: research::PageOutcome, front_end: FrontEnd) -> Self {
        Self {
            url: page.url,
            title: page.title,
            error: page.failure.map(|failure| failure.message(front_end)),
        }
    }
}

impl From<research::PageCounts> for ResearchProgress {
    fn from(stage: research::PageCounts) -> Self {
        Self {
            pages: stage.pages as f64,
            done: stage.done as f64,
        }
    }
}

//! The result of `research()`. `lib/core.d.ts` documents it.

use napi_derive::napi;

use crate::{audience::Audience, research, site_index::KeptSite};

#[napi(object, object_from_js = false)]
pub struct ResearchResult {
    pub markdown: String,
    pub passages: Vec<Evidence>,
    pub pages: Vec<ResearchedPage>,
    pub sites: Vec<SearchedSite>,
    pub notes: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct SearchedSite {
    pub url: String,
    pub indexed: f64,
    pub known: f64,
    pub complete: bool,
}

/// An index on disk. It has no `url` if it cannot be read.
#[napi(object, object_from_js = false)]
pub struct IndexedSite {
    pub url: Option<String>,
    pub indexed: f64,
    pub known: f64,
    pub complete: bool,
    pub bytes: f64,
    /// The time of the latest crawl, in milliseconds since 1970.
    pub crawled_at: f64,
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
    pub fn new(found: research::Research, audience: Audience) -> Self {
        Self {
            markdown: found.markdown,
            passages: found.evidence.into_iter().map(Evidence::from).collect(),
            pages: found
                .pages
                .into_iter()
                .map(|page| ResearchedPage::new(page, audience))
                .collect(),
            sites: found.sites.into_iter().map(SearchedSite::from).collect(),
            notes: audience.notes(&found.notes),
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

impl From<research::SiteOutcome> for SearchedSite {
    fn from(site: research::SiteOutcome) -> Self {
        Self {
            url: site.url,
            indexed: site.coverage.indexed as f64,
            known: site.coverage.known as f64,
            complete: site.coverage.is_complete,
        }
    }
}

impl From<KeptSite> for IndexedSite {
    fn from(site: KeptSite) -> Self {
        Self {
            url: site.folder.map(String::from),
            indexed: site.coverage.indexed as f64,
            known: site.coverage.known as f64,
            complete: site.coverage.is_complete,
            bytes: site.bytes as f64,
            crawled_at: site.crawled_at as f64,
        }
    }
}

impl ResearchedPage {
    pub fn new(page: research::PageOutcome, audience: Audience) -> Self {
        Self {
            url: page.url,
            title: page.title,
            error: page.failure.map(|failure| audience.page_failure(&failure)),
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

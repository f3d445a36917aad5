//! Finds the evidence for a question in several pages. No model is involved.
//!
//! [`research`] takes a [`ResearchRequest`] and returns a [`Research`], in three steps:
//!
//! 1. `candidates` chooses single pages: the URLs that the caller gave, or the hits of a web search.
//! 2. `pages` loads them concurrently through `fetch`. A page that fails is reported in its
//!    [`PageOutcome`], and does not fail the call. Meanwhile `site` crawls each site that the caller
//!    named, and takes the best pages from its index.
//! 3. `evidence` has the `document` crate rank the passages. It labels each [`EvidencePassage`] with
//!    its address, and with the call that reads the text around it.
//!
//! A [`ProgressTracker`] lets the caller see how many pages are done in the meantime.

mod addresses;
mod candidates;
mod evidence;
mod pages;
mod progress;
mod read_around;
mod request;
mod site;

use std::{sync::Arc, time::Duration};

use document::view::find::Query;
use futures_util::future::{join, join_all};
use url::Url;

pub use self::{
    evidence::EvidencePassage,
    pages::PageOutcome,
    progress::{PageCounts, ProgressTracker},
    request::{MAX_SITE_PAGES, ResearchRequest},
    site::SiteOutcome,
};
use self::{
    evidence::PageGroup,
    pages::{LoadedPage, TextOrigin},
    read_around::ReadAround,
    site::{SiteFindings, SiteTask},
};
use crate::{
    call::Call,
    config::EngineId,
    deadline::Deadline,
    error::{Error, Result},
    fetch::{self, Fetcher},
    note::{Note, PageFailure},
    runtime::lanes::Lane,
    site_index::{self, Coverage},
};

/// Reading the pages leaves this much of the call's time for ranking their passages.
const RANKING_TIME: Duration = Duration::from_millis(2500);
/// A crawl also leaves this much for its last write, and for loading the best pages.
const RETRIEVAL_TIME: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Research {
    pub markdown: String,
    /// The passages, best first. With several sites, those of one site follow each other.
    pub evidence: Vec<EvidencePassage>,
    /// Each single page. Of a site, the pages that are quoted and the first few that failed.
    pub pages: Vec<PageOutcome>,
    pub sites: Vec<SiteOutcome>,
    /// The search engine that found the pages, if there was a search.
    pub engine: Option<EngineId>,
    pub notes: Vec<Note>,
}

pub async fn research(
    call: &Call,
    fetcher: &Fetcher,
    request: &ResearchRequest,
    progress: &ProgressTracker,
    deadline: Deadline,
) -> Result<Research> {
    let reading_deadline = deadline.reserving(RANKING_TIME);
    let query = Arc::new(Query::with_keywords(&request.question, &request.keywords));
    let roots = request.sites()?;
    // Choosing the pages and reading them get half of the time each.
    let candidates =
        candidates::choose(call, request, roots.len(), deadline.shared_among(2)).await?;

    let downloads = request
        .max_pages
        .unwrap_or(MAX_SITE_PAGES)
        .saturating_sub(candidates.pages.len());
    let task_for = |(place, root): (usize, &Url)| SiteTask {
        call,
        fetcher,
        root: root.clone(),
        query: query.clone(),
        link_style: request.link_style.unwrap_or_default(),
        is_fresh: request.fresh == Some(true),
        // The first sites get the pages that do not divide evenly.
        downloads_left: (downloads - place).div_ceil(roots.len()).into(),
        deadline: reading_deadline.reserving(RETRIEVAL_TIME),
        started: site_index::now(),
        progress: progress.add_slot(0),
    };
    let tasks: Vec<_> = roots.iter().enumerate().map(task_for).collect();
    let (loaded, findings) = join(
        pages::load_all(
            call,
            fetcher,
            candidates.pages,
            request,
            reading_deadline,
            progress,
        ),
        join_all(tasks.iter().map(|task| Box::pin(site::search(task)))),
    )
    .await;
    let loaded = loaded?;

    let mut research = Research {
        engine: candidates.engine,
        notes: [candidates.notes, loaded.notes].concat(),
        pages: loaded.outcomes,
        ..Research::default()
    };
    let mut groups = vec![PageGroup {
        pages: loaded.pages,
        site: None,
    }];
    let is_one_source = roots.len() == 1 && research.pages.is_empty();
    for (root, findings) in roots.iter().zip(findings) {
        match findings {
            Ok(findings) => groups.extend(research.add_site(findings)),
            Err(error) if is_one_source || matches!(error, Error::Aborted | Error::Closed) => {
                return Err(error);
            }
            Err(error) => research.add_failed_site(root, error),
        }
    }
    research
        .notes
        .extend(query.shortening_note().map(Note::from));

    let limit = request.max_chars();
    let link_style = request.link_style.filter(|_| !request.is_link_style_fixed);
    let around = ReadAround::new(call.front_end, link_style, &call.settings);
    let select = move |token: &_| {
        evidence::select(groups, &query, limit, &around, &fetch::cancellation(token))
    };
    let selected = call.tasks.compute(Lane::SmallText, select).await?;
    research.markdown = selected.markdown;
    research.evidence = selected.evidence;
    research.notes.extend(selected.notes);
    for quoted in selected.quoted_site_pages {
        research.add_quoted_page(fetcher, request, &quoted).await;
    }
    Ok(research)
}

impl Research {
    /// Returns the site's pages, unless an earlier URL has led to the same site.
    fn add_site(&mut self, findings: SiteFindings) -> Option<PageGroup> {
        let SiteFindings {
            outcome,
            pages,
            statistics,
            failures,
            notes,
        } = findings;
        if self.sites.iter().any(|known| known.url == outcome.url) {
            return None;
        }
        self.pages.extend(failures);
        self.notes.extend(notes);
        let site = Some((outcome.url.clone(), statistics)).filter(|_| outcome.coverage.indexed > 0);
        self.sites.push(outcome);
        Some(PageGroup { pages, site })
    }

    fn add_failed_site(&mut self, root: &Url, error: Error) {
        self.sites.push(SiteOutcome {
            url: root.to_string(),
            coverage: Coverage::default(),
        });
        self.pages.push(PageOutcome {
            url: root.to_string(),
            title: None,
            failure: Some(PageFailure::Error(Box::new(error))),
        });
    }

    async fn add_quoted_page(
        &mut self,
        fetcher: &Fetcher,
        request: &ResearchRequest,
        quoted: &LoadedPage,
    ) {
        let url = quoted.page.url.to_string();
        if !matches!(quoted.origin, TextOrigin::SiteFile(_)) {
            let passages = self.evidence.iter().filter(|evidence| evidence.url == url);
            let offsets = passages.map(|evidence| evidence.passage.offset).collect();
            fetch::record_offsets(fetcher, &quoted.page, request.page_kind(), offsets).await;
        }
        if !self.pages.iter().any(|known| known.url == url) {
            let title = quoted.page.title.clone();
            self.pages.push(PageOutcome {
                url,
                title,
                failure: None,
            });
        }
    }
}

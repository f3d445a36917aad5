//! Reads the pages side by side. One that fails costs only itself.

use std::sync::Arc;

use document::{Content, Conversion, LinkStyle, Obstacle};
use futures_util::future::join_all;

use super::{candidates::CandidatePage, progress::Progress};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{Error, Result},
    fetch::{
        Fetcher, Page, PageKind, {self},
    },
    net::address,
    note::{Note, PageFailure},
    text,
};

/// What was given as a URL may be any text.
const MAX_FAILED_URL_CHARS: usize = 2000;

pub struct PageOutcome {
    /// The final one, if the page was read.
    pub url: String,
    pub title: Option<String>,
    pub failure: Option<PageFailure>,
}

pub struct ReadPage {
    /// The cache knows it by this, so offsets hold for a call with it.
    pub asked_url: String,
    pub page: Arc<Page>,
}

#[derive(Default)]
pub struct Read {
    pub pages: Vec<ReadPage>,
    pub outcomes: Vec<PageOutcome>,
    pub notes: Vec<Note>,
}

pub async fn read_all(
    call: &Call,
    fetcher: &Fetcher,
    candidates: Vec<CandidatePage>,
    style: LinkStyle,
    deadline: Deadline,
    progress: &Progress,
) -> Result<Read> {
    progress.start_reading(candidates.len());
    let reading = candidates.iter().map(async |candidate| {
        let outcome = read_one(call, fetcher, &candidate.url, style, deadline).await;
        progress.finish_page();
        outcome
    });
    let outcomes = join_all(reading).await;
    let mut read = Read::default();
    for (candidate, outcome) in candidates.into_iter().zip(outcomes) {
        // What stands in for a page is no evidence.
        match outcome {
            Ok(page) if matches!(page.obstacle, Some(Obstacle::LoginWall | Obstacle::Shell)) => {
                read.add_failure(candidate, PageFailure::StandIn(page.notes.clone()));
            }
            Ok(page) if page.is_stand_in() => read.add_failure(
                candidate,
                PageFailure::Error(Box::new(Error::BadStatus(page.status))),
            ),
            Ok(page) => read.add(candidate, page),
            Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
            Err(error) => read.add_failure(candidate, PageFailure::Error(Box::new(error))),
        }
    }
    Ok(read)
}

async fn read_one(
    call: &Call,
    fetcher: &Fetcher,
    typed: &str,
    style: LinkStyle,
    deadline: Deadline,
) -> Result<Arc<Page>> {
    let url = address::parse_typed(typed)?;
    let kind = PageKind::Converted(Conversion::new(Content::Main, style));
    let fetch = fetch::whole_page(call, fetcher, typed, kind, deadline);
    let host_limiter = &call.network.host_limiter;
    host_limiter
        .run(
            address::authority(&url),
            fetch::source_deadline(deadline),
            fetch,
        )
        .await
}

impl Read {
    fn add_failure(&mut self, candidate: CandidatePage, failure: PageFailure) {
        self.outcomes.push(PageOutcome {
            url: text::shorten(&text::one_line(&candidate.url), MAX_FAILED_URL_CHARS),
            title: candidate.title,
            failure: Some(failure),
        });
    }

    fn add(&mut self, candidate: CandidatePage, page: Arc<Page>) {
        let url = page.url.to_string();
        if self.pages.iter().any(|known| known.page.url == page.url) {
            return;
        }
        self.notes
            .extend(page.notes.iter().cloned().map(|note| Note::AboutPage {
                url: url.clone(),
                note: Box::new(note),
            }));
        self.outcomes.push(PageOutcome {
            url,
            title: page.title.clone().or(candidate.title),
            failure: None,
        });
        self.pages.push(ReadPage {
            asked_url: candidate.url,
            page,
        });
    }
}

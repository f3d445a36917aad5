//! Loads the candidate pages concurrently. A page that fails does not affect the others.

use std::sync::Arc;

use document::Obstacle;
use futures_util::future::join_all;
use url::Url;

use super::{candidates::CandidatePage, progress::ProgressTracker, request::ResearchRequest};
use crate::{
    call::Call,
    deadline::Deadline,
    error::{Error, Result},
    fetch::{self, Fetcher, Page},
    net::address,
    note::{Note, PageFailure},
    text,
};

/// A failed URL is cut to this length, because the caller may have given any text as a URL.
const MAX_FAILED_URL_CHARS: usize = 2000;

pub struct PageOutcome {
    /// The URL after redirects if the page was loaded, and otherwise the URL as it was given.
    pub url: String,
    pub title: Option<String>,
    pub failure: Option<PageFailure>,
}

pub struct LoadedPage {
    /// The URL as it was given. It is the cache key, so a later call must use it for the offsets to
    /// hold.
    pub requested_url: String,
    pub page: Arc<Page>,
    pub origin: TextOrigin,
}

/// Where the text of a page is from.
#[derive(PartialEq)]
pub enum TextOrigin {
    Page,
    /// The page is a Markdown file, which a person sees at this route of a docsify app.
    Docsify(Url),
    /// The text is from this file of the site, so its offsets do not hold for the page.
    SiteFile(Url),
}

#[derive(Default)]
pub struct LoadedPages {
    pub pages: Vec<LoadedPage>,
    pub outcomes: Vec<PageOutcome>,
    pub notes: Vec<Note>,
}

pub async fn load_all(
    call: &Call,
    fetcher: &Fetcher,
    candidates: Vec<CandidatePage>,
    request: &ResearchRequest,
    deadline: Deadline,
    progress: &ProgressTracker,
) -> Result<LoadedPages> {
    let progress = progress.add_slot(candidates.len());
    let loads = candidates.iter().map(async |candidate| {
        let outcome = load_one(call, fetcher, &candidate.url, request, deadline).await;
        progress.finish_page();
        outcome
    });
    let outcomes = join_all(loads).await;
    let mut loaded = LoadedPages::default();
    for (candidate, outcome) in candidates.into_iter().zip(outcomes) {
        loaded.record(candidate, outcome)?;
    }
    Ok(loaded)
}

async fn load_one(
    call: &Call,
    fetcher: &Fetcher,
    typed: &str,
    request: &ResearchRequest,
    deadline: Deadline,
) -> Result<Arc<Page>> {
    let url = address::typed_page(typed)?;
    let fetch = fetch::whole_page(
        call,
        fetcher,
        typed,
        request.page_kind(),
        request.fresh == Some(true),
        deadline,
    );
    let host_limiter = &call.network.host_limiter;
    host_limiter
        .run(
            address::authority(&url),
            fetch::source_deadline(deadline),
            fetch,
        )
        .await
}

impl LoadedPages {
    /// Records the outcome of loading one page. Only the end of the whole call is an error.
    fn record(&mut self, candidate: CandidatePage, outcome: Result<Arc<Page>>) -> Result<()> {
        // A login wall, an empty shell or an error page is not evidence, so it counts as a failure.
        match outcome {
            Ok(page) if matches!(page.obstacle, Some(Obstacle::LoginWall | Obstacle::Shell)) => {
                self.add_failure(candidate, PageFailure::StandIn(page.notes.clone()));
            }
            Ok(page) if page.is_stand_in() => self.add_failure(
                candidate,
                PageFailure::Error(Box::new(Error::BadStatus(page.status))),
            ),
            Ok(page) => self.add(candidate, page),
            Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
            Err(error) => self.add_failure(candidate, PageFailure::Error(Box::new(error))),
        }
        Ok(())
    }

    fn add_failure(&mut self, candidate: CandidatePage, failure: PageFailure) {
        self.outcomes.push(PageOutcome {
            url: text::shorten(&text::one_line(&candidate.url), MAX_FAILED_URL_CHARS),
            title: candidate.title,
            failure: Some(failure),
        });
    }

    fn add(&mut self, candidate: CandidatePage, page: Arc<Page>) {
        let url = page.url.to_string();
        // Two candidates may redirect to the same page.
        if self.pages.iter().any(|known| known.page.url == page.url) {
            return;
        }
        let notes = page.notes.iter().filter(|note| !note.is_about_pager());
        self.notes
            .extend(notes.cloned().map(|note| Note::AboutPage {
                url: url.clone(),
                note: Box::new(note),
            }));
        self.outcomes.push(PageOutcome {
            url,
            title: page.title.clone().or(candidate.title),
            failure: None,
        });
        self.pages.push(LoadedPage {
            requested_url: candidate.url,
            page,
            origin: TextOrigin::Page,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::FetchNote;

    const URL: &str = "https://a.example/final";

    fn page() -> Page {
        Page {
            notes: vec![FetchNote::NotRendered.into()],
            ..Page::of_text("http", URL.parse().unwrap())
        }
    }

    fn candidate(url: &str) -> CandidatePage {
        CandidatePage {
            url: url.into(),
            title: Some("From the search".into()),
        }
    }

    #[test]
    fn a_failure_or_a_stand_in_is_reported_and_gives_no_text() {
        let error = |error| PageFailure::Error(Box::new(error));
        let with_obstacle = |obstacle, status| Page {
            obstacle: Some(obstacle),
            status,
            ..page()
        };
        for (outcome, expected) in [
            (Err(Error::PrivateUrl), error(Error::PrivateUrl)),
            (
                Ok(Page {
                    status: 404,
                    ..page()
                }),
                error(Error::BadStatus(404)),
            ),
            (
                Ok(with_obstacle(Obstacle::LoginWall, 403)),
                PageFailure::StandIn(page().notes),
            ),
            (
                Ok(with_obstacle(Obstacle::Shell, 200)),
                PageFailure::StandIn(page().notes),
            ),
        ] {
            let mut loaded = LoadedPages::default();
            loaded
                .record(candidate("as\ntyped"), outcome.map(Arc::new))
                .unwrap();
            assert!(loaded.pages.is_empty() && loaded.notes.is_empty());
            assert_eq!(loaded.outcomes[0].url, "as typed");
            assert_eq!(loaded.outcomes[0].failure, Some(expected));
        }
    }

    #[test]
    fn cancellation_ends_the_whole_call() {
        for error in [Error::Aborted, Error::Closed] {
            assert_eq!(
                LoadedPages::default().record(candidate(URL), Err(error.clone())),
                Err(error)
            );
        }
    }

    #[test]
    fn candidates_that_redirect_to_one_page_count_once() {
        let mut loaded = LoadedPages::default();
        for url in ["a.example/old", "a.example/older"] {
            loaded.record(candidate(url), Ok(Arc::new(page()))).unwrap();
        }
        let requested: Vec<_> = loaded
            .pages
            .iter()
            .map(|page| &page.requested_url)
            .collect();
        assert_eq!(requested, ["a.example/old"]);
        let outcomes: Vec<_> = loaded
            .outcomes
            .iter()
            .map(|page| (page.url.as_str(), page.title.as_deref()))
            .collect();
        assert_eq!(outcomes, [(URL, Some("From the search"))]);
        let note = Box::new(FetchNote::NotRendered.into());
        assert_eq!(
            loaded.notes,
            [Note::AboutPage {
                url: URL.into(),
                note
            }]
        );
    }
}

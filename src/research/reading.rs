//! Reads the pages side by side. One that fails costs only itself.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use tokio::time::{Instant, timeout_at};

use super::{leads::Lead, progress::Progress};
use crate::{
    call::Call,
    document::{LinkStyle, Obstacle},
    error::{Error, Result},
    fetch::{self, FetchRequest, Fetcher, Page},
    net::address,
    note::Note,
    text,
};

/// A source that ends this much earlier can still say why.
const MARGIN: Duration = Duration::from_millis(700);

/// What was given as a URL may be any text.
const MAX_FAILED_URL_CHARS: usize = 2000;

pub struct PageOutcome {
    /// The final one, if the page was read.
    pub url: String,
    pub title: Option<String>,
    pub error: Option<Error>,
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
    leads: Vec<Lead>,
    style: LinkStyle,
    deadline: Instant,
    progress: &Progress,
) -> Result<Read> {
    progress.start_reading(leads.len());
    let reading = leads.iter().map(async |lead| {
        let outcome = read_one(call, fetcher, &lead.url, style, deadline).await;
        progress.finish_page();
        outcome
    });
    let outcomes = join_all(reading).await;
    let mut read = Read::default();
    for (lead, outcome) in leads.into_iter().zip(outcomes) {
        match outcome {
            Ok(page) => read.add(lead, page),
            Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
            Err(error) => read.outcomes.push(PageOutcome {
                url: text::shorten(&text::one_line(&lead.url), MAX_FAILED_URL_CHARS),
                title: lead.title,
                error: Some(error),
            }),
        }
    }
    Ok(read)
}

async fn read_one(
    call: &Call,
    fetcher: &Fetcher,
    typed: &str,
    style: LinkStyle,
    deadline: Instant,
) -> Result<Arc<Page>> {
    let url = address::parse_typed(typed)?;
    let sources_end = deadline - MARGIN;
    let fetch = async {
        let time = sources_end.saturating_duration_since(Instant::now());
        let request = FetchRequest {
            url: typed.into(),
            link_style: Some(style),
            budget: Some(time),
            ..FetchRequest::default()
        };
        timeout_at(
            deadline,
            Box::pin(fetch::whole_page(call, fetcher, &request)),
        )
        .await
        .unwrap_or(Err(Error::Overdue((time + MARGIN).as_secs())))
    };
    let manners = &call.network.manners;
    let page = manners
        .in_turn(address::authority(&url), sources_end, fetch)
        .await?;
    // What stands in for a page is no evidence.
    match (page.obstacle, page.status) {
        (Some(Obstacle::LoginWall | Obstacle::Shell), _) => {
            let reasons: Vec<_> = page.notes.iter().map(Note::to_string).collect();
            Err(Error::NoSource {
                was_challenged: false,
                reasons: reasons.join(" "),
            })
        }
        (_, status @ (202 | 400..)) => Err(Error::BadStatus(status)),
        _ => Ok(page),
    }
}

impl Read {
    fn add(&mut self, lead: Lead, page: Arc<Page>) {
        let url = page.url.to_string();
        if self.pages.iter().any(|known| known.page.url == page.url) {
            return;
        }
        self.notes
            .extend(page.notes.iter().cloned().map(|note| Note {
                text: format!("{url}: {}", note.text),
                ..note.with("about", &url)
            }));
        self.outcomes.push(PageOutcome {
            url,
            title: page.title.clone().or(lead.title),
            error: None,
        });
        self.pages.push(ReadPage {
            asked_url: lead.url,
            page,
        });
    }
}

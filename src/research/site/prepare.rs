//! Turns a converted page into what the index stores, on a thread of its own.

use std::{hash::BuildHasher, sync::Arc};

use document::{LinkStyle, Obstacle, markdown::syntax, view::find::chunk_tokens};
use foldhash::quality::FixedState;
use url::Url;

use super::links::{FoundLink, LinkFilter};
use crate::{
    call::Call,
    diagnostic::{Diagnostic, FrontEnd},
    error::{Error, Result},
    fetch::{Crawled, CrawledPage, Page},
    note::{Note, PageFailure, SignInNote},
    runtime::lanes::Lane,
    site_index::{PackedText, Validators},
    text,
};

/// The source of a larger file is not kept. Its links then stay in the style that it was indexed in.
const MAX_SOURCE_BYTES: usize = 8 << 20;
const MAX_PROBLEM_CHARS: usize = 600;

/// The outcome of asking for a page.
pub enum Visit {
    Unchanged,
    Moved(Url),
    Read(Box<PreparedPage>),
    /// The page does not exist, or is a kind of file that has no text.
    Absent,
    Failed {
        problem: String,
        may_pass: bool,
    },
}

pub struct PreparedPage {
    pub url: Url,
    pub title: Option<String>,
    pub links: Vec<FoundLink>,
    /// This is `None` if the page has no text.
    pub text: Option<PackedText>,
    pub tokens: Vec<String>,
    /// The hash of its words, and that of its words without their numbers.
    pub hashes: (u64, u64),
    pub validators: Validators,
    /// What the text lacks.
    pub gap: Option<String>,
    /// Asking again may give more.
    pub is_partial: bool,
}

/// Only the end of the whole call is an error.
pub async fn visit(
    call: &Call,
    links: &Arc<LinkFilter>,
    style: LinkStyle,
    outcome: Result<Crawled>,
) -> Result<Visit> {
    let crawled = match outcome {
        Ok(Crawled::Unchanged) => return Ok(Visit::Unchanged),
        Ok(Crawled::Moved(target)) => return Ok(Visit::Moved(target)),
        Ok(Crawled::Page(crawled)) => crawled,
        Err(error @ (Error::Aborted | Error::Closed)) => return Err(error),
        Err(Error::Document(document::Error::Binary { .. } | document::Error::Picture { .. })) => {
            return Ok(Visit::Absent);
        }
        Err(error) => return Ok(failure(may_pass(&error), &error, call.front_end)),
    };
    let page = &crawled.page;
    let stand_in = || PageFailure::StandIn(page.notes.clone());
    match (page.obstacle, page.status) {
        (Some(Obstacle::LoginWall), _) => Ok(failure(false, &stand_in(), call.front_end)),
        (_, 404 | 410) => Ok(Visit::Absent),
        (_, status @ (202 | 300..)) => {
            let error = Error::BadStatus(status);
            Ok(failure(may_pass(&error), &error, call.front_end))
        }
        (Some(Obstacle::Shell), _) if page.text.is_empty() && page.outgoing.links.is_empty() => {
            Ok(failure(false, &stand_in(), call.front_end))
        }
        _ => {
            let links = links.clone();
            let prepare = move |_: &_| of_crawled(*crawled, &links, style);
            Ok(Visit::Read(Box::new(
                call.tasks.compute(Lane::SmallText, prepare).await?,
            )))
        }
    }
}

/// Whether the same request may succeed soon.
pub fn may_pass(error: &Error) -> bool {
    match error {
        Error::BadStatus(status) => matches!(status, 202 | 408 | 425 | 500..),
        Error::Unreachable { .. }
        | Error::SiteBusy { .. }
        | Error::Queued { .. }
        | Error::NoSource { .. } => true,
        Error::SiteFile(fault) => *fault == crate::error::SiteFileFault::Cut,
        _ => false,
    }
}

/// Words a failure for the index, where it is kept as text.
pub fn problem(failure: &impl Diagnostic, front_end: FrontEnd) -> String {
    text::shorten(
        &text::one_line(&failure.message(front_end)),
        MAX_PROBLEM_CHARS,
    )
}

fn failure(may_pass: bool, failure: &impl Diagnostic, front_end: FrontEnd) -> Visit {
    let problem = problem(failure, front_end);
    Visit::Failed { problem, may_pass }
}

fn of_crawled(
    mut crawled: CrawledPage,
    links: &LinkFilter,
    style: LinkStyle,
) -> Result<PreparedPage> {
    let outgoing = std::mem::take(&mut crawled.page.outgoing);
    let (page, source) = (&crawled.page, crawled.source());
    let markdown = page.text.as_str();
    let depends_on_style = markdown.as_bytes() != source.bytes && markdown.contains("](");
    let source =
        Some(&source).filter(|source| depends_on_style && source.bytes.len() <= MAX_SOURCE_BYTES);
    Ok(PreparedPage {
        links: links.of_page(&page.url, outgoing, crawled.has_scripts()),
        validators: crawled.validators(),
        ..of_page(page, style, source)?
    })
}

pub fn of_page(
    page: &Page,
    style: LinkStyle,
    source: Option<&document::Input>,
) -> Result<PreparedPage> {
    let words = syntax::plain(page.text.as_str());
    let without_numbers = words.replace(|c: char| c.is_ascii_digit(), "");
    let hasher = FixedState::default();
    let has_text = !words.trim().is_empty();
    Ok(PreparedPage {
        url: page.url.clone(),
        title: page.title.clone().or_else(|| first_heading(page)),
        links: Vec::new(),
        text: has_text
            .then(|| PackedText::new(&page.text, style, source))
            .transpose()?,
        tokens: chunk_tokens(page.title.as_deref(), &page.text),
        hashes: (
            hasher.hash_one((&page.title, &words)),
            hasher.hash_one(without_numbers),
        ),
        validators: Validators::default(),
        gap: gap(page),
        is_partial: page.is_partial,
    })
}

fn first_heading(page: &Page) -> Option<String> {
    let first = page.text.contents.entries.first();
    first
        .filter(|entry| entry.kind == document::markdown::contents::EntryKind::Section)
        .map(|entry| entry.title.clone())
}

/// Returns the first note that says what the page's text lacks. What lies around the main content is
/// never searched, and the next page is crawled like any other.
fn gap(page: &Page) -> Option<String> {
    use document::Note as Own;
    let is_gap = |note: &&Note| {
        let is_harmless = matches!(
            note,
            Note::Document(
                Own::LeftOut { .. }
                    | Own::HiddenShown
                    | Own::HiddenCellsShown
                    | Own::LinksLeftOut
                    | Own::LongLinksLeftOut { .. }
                    | Own::DoubtfulTables { .. }
            ) | Note::SignIn(SignInNote::ReadSignedIn)
        );
        !is_harmless && !note.is_about_pager()
    };
    let of_obstacle = page.obstacle.map(|obstacle| Note::from(obstacle.note()));
    let note = of_obstacle
        .as_ref()
        .or_else(|| page.notes.iter().find(is_gap))?;
    Some(text::shorten(
        &note.describe(FrontEnd::Tools).fact,
        MAX_PROBLEM_CHARS,
    ))
}

//! The notes on what a search of a whole site did not cover.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact},
    error::Error,
};

/// `url` is the site's folder unless a variant says otherwise, and `urls` names the first few of
/// `count` pages.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum CrawlNote {
    #[serde(rename = "crawlUnfinished")]
    Unfinished {
        url: String,
        indexed: usize,
        known: usize,
    },
    #[serde(rename = "crawlPaused")]
    Paused {
        url: String,
        seconds: u64,
    },
    #[serde(rename = "crawlNotReached")]
    NotReached {
        url: String,
        #[serde(skip)]
        cause: Box<Error>,
    },
    #[serde(rename = "crawlTooLarge")]
    TooLarge {
        url: String,
    },
    NoOtherPage {
        url: String,
    },
    PagesStale {
        url: String,
        count: usize,
    },
    PagesFailed {
        url: String,
        count: usize,
    },
    /// `url` is the first of the pages, and `gap` is what it lacks.
    PagesPartial {
        count: usize,
        url: String,
        #[serde(skip)]
        gap: String,
    },
    /// `url` is the first of the files, and `problem` is its failure.
    FilesFailed {
        count: usize,
        url: String,
        #[serde(skip)]
        problem: String,
    },
    PagesDisallowed {
        count: usize,
        urls: String,
    },
    OtherEditions {
        count: usize,
        urls: String,
    },
    EndlessSeries {
        count: usize,
        urls: String,
    },
    PagesElsewhere {
        count: usize,
        urls: String,
    },
    ActionLinks {
        count: usize,
        urls: String,
    },
    /// A passage is quoted from the file at `url`, and not from its page.
    QuotedFromFile {
        url: String,
    },
    IndexFull {
        url: String,
    },
    IndexRebuilt,
    IndexNotKept {
        #[serde(skip)]
        cause: Box<Error>,
    },
}

impl Diagnostic for CrawlNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Unfinished { url, indexed, known } => fact!(
                "Only a part of {url} was searched: {indexed} of the {known} pages that are known so \
                 far, with those that fit the question read first."
            )
            .advice("Ask again to go on where this stopped."),
            Self::Paused { url, seconds } => fact!("{url} asks for a pause between requests.")
                .remedy(Remedy::TryAfter(Duration::from_secs(*seconds))),
            Self::NotReached { url, cause } => {
                fact!("{url} could not be asked, so this is from its kept index.").causes(" ", [cause.message(front_end)])
            }
            Self::TooLarge { url } => fact!("{url} has more pages or sitemaps than an index lists.").advice("Give a narrower URL."),
            Self::NoOtherPage { url } => fact!("No other page was found under {url}.")
                .advice("For the rest of the site, give a folder above it."),
            Self::PagesStale { url, count } => {
                fact!("Pages of {url} that were searched in a copy that may be out of date: {count}.")
                    .advice("Ask again to go on checking them.")
            }
            Self::PagesFailed { url, count } => fact!("Pages of {url} that could not be read, and were not searched: {count}."),
            Self::PagesPartial { count, url, gap } => {
                fact!("Pages of which only a part was searched: {count}. The first is {url}: {gap}")
            }
            Self::FilesFailed { count, url, problem } => {
                fact!("Pages that {url} leads to may be missing (files that failed: {count}). {problem}")
            }
            Self::PagesDisallowed { count, urls } => {
                fact!("Not searched, as the site's robots.txt forbids it: {count}, such as {urls} .").remedy(Remedy::NamePages)
            }
            Self::OtherEditions { count, urls } => {
                fact!("Not searched, as they are of another version or language: {count}, such as {urls} .").remedy(Remedy::NameSite)
            }
            Self::EndlessSeries { count, urls } => {
                fact!("Not followed, as they look like a series with no end: {count}, such as {urls} .").remedy(Remedy::NamePages)
            }
            Self::PagesElsewhere { count, urls } => {
                fact!("Not searched, as they redirect out of the site: {count}, such as {urls} .").remedy(Remedy::NamePages)
            }
            Self::ActionLinks { count, urls } => {
                fact!("Not opened signed in, as that might change something: {count}, such as {urls}")
            }
            Self::QuotedFromFile { url } => {
                fact!("Passages with offset 0 are quoted from {url}, the site's own copy of their pages.")
            }
            Self::IndexFull { url } => fact!(
                "The index of {url} has reached its limit, so the pages that were added are not kept."
            )
            .advice("Give a narrower URL, or raise the setting research.indexMaxBytes."),
            Self::IndexRebuilt => fact!("The kept index was damaged or of another version, so it was begun again."),
            Self::IndexNotKept { cause } => fact!("The index is kept only in memory.").causes(" ", [cause.message(front_end)]),
        }
    }
}

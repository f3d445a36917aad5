//! The note type, and the parts of it that hold other notes.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    browser::BrowserNote, crawl::CrawlNote, fetch::FetchNote, hint::CallerHint, search::SearchNote,
    sign_in::SignInNote, site::SiteNote,
};
use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact, messages},
    error::{Attempt, Error, Escalation},
};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Note {
    Document(document::Note),
    Fetch(FetchNote),
    /// Plain HTTP may not have given the page, so other sources were tried.
    Escalated(Escalation),
    /// Plain HTTP may not have given the page, and the caller asked for no other source.
    NotEscalated(Escalation),
    Attempt(Attempt),
    Browser(BrowserNote),
    SignIn(SignInNote),
    Site(SiteNote),
    Crawl(CrawlNote),
    Search(SearchNote),
    Research(ResearchNote),
    /// A note on one of the several pages that a result draws on.
    #[serde(skip)]
    AboutPage {
        url: String,
        note: Box<Note>,
    },
    #[serde(skip)]
    Hint(CallerHint),
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum ResearchNote {
    NothingFound,
    NoEvidence {
        #[serde(skip)]
        source: String,
        #[serde(skip)]
        has_keywords: bool,
    },
    /// `urls` names the first few of the pages.
    PagesUnread {
        count: usize,
        urls: String,
    },
    /// `source` names the pages that were searched.
    WeakMatch {
        #[serde(skip)]
        source: String,
        #[serde(skip)]
        has_keywords: bool,
    },
    UnknownWords {
        #[serde(skip)]
        source: String,
        #[serde(skip)]
        has_keywords: bool,
    },
    /// The caller gave filters for a search, and also the pages to read.
    FiltersUnused,
    /// The search for the question answered, and the one for the keywords did not.
    KeywordSearchFailed {
        #[serde(skip)]
        cause: Box<Error>,
    },
    PageFailed {
        url: String,
        #[serde(skip)]
        failure: PageFailure,
    },
}

/// The reasons why one of the pages of a research call gave no text.
#[derive(Debug, Clone, PartialEq)]
pub enum PageFailure {
    Error(Box<Error>),
    /// A login wall or an empty shell came in place of the page. These are its notes.
    StandIn(Vec<Note>),
    /// The message of a failure that the index of a site has kept.
    Recorded(String),
}

impl Note {
    /// Whether the note is of use only to a caller who can make another call.
    pub fn is_hint(&self) -> bool {
        match self {
            Self::AboutPage { note, .. } => note.is_hint(),
            other => matches!(
                other,
                Self::Hint(_) | Self::Document(document::Note::Hint(_))
            ),
        }
    }

    /// Whether the note says that a page goes on at a next one.
    pub fn is_about_pager(&self) -> bool {
        matches!(
            self,
            Self::Document(document::Note::NextPage { .. } | document::Note::NextPageUnnamed)
        )
    }

    /// The failure that led to the note.
    pub fn cause(&self) -> Option<&Error> {
        match self {
            Self::Fetch(note) => note.cause(),
            Self::Attempt(attempt) => attempt.cause(),
            Self::AboutPage { note, .. } => note.cause(),
            Self::SignIn(SignInNote::Unsaved { cause })
            | Self::Site(SiteNote::FileFailed { cause, .. })
            | Self::Crawl(CrawlNote::NotReached { cause, .. })
            | Self::Search(SearchNote::EngineFellBack { cause, .. })
            | Self::Research(
                ResearchNote::KeywordSearchFailed { cause }
                | ResearchNote::PageFailed {
                    failure: PageFailure::Error(cause),
                    ..
                },
            ) => Some(cause),
            _ => None,
        }
    }
}

impl Diagnostic for Note {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Document(note) => note.describe(front_end),
            Self::Fetch(note) => note.describe(front_end),
            Self::Escalated(reason) => reason.describe(front_end),
            Self::NotEscalated(reason) => reason.describe(front_end).remedy(Remedy::UseBrowser),
            Self::Attempt(attempt) => attempt.describe(front_end),
            Self::Browser(note) => note.describe(front_end),
            Self::SignIn(note) => note.describe(front_end),
            Self::Site(note) => note.describe(front_end),
            Self::Crawl(note) => note.describe(front_end),
            Self::Search(note) => note.describe(front_end),
            Self::Research(note) => note.describe(front_end),
            Self::AboutPage { url, note } => note.describe(front_end).after(&format!("{url}: ")),
            Self::Hint(hint) => hint.describe(front_end),
        }
    }
}

impl Diagnostic for ResearchNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let keywords = |has_keywords: &bool| {
            if *has_keywords {
                Remedy::PassOtherKeywords
            } else {
                Remedy::PassKeywords
            }
        };
        match self {
            Self::NothingFound => fact!("The search found no page.").advice("Try other words."),
            Self::NoEvidence { source, has_keywords } => {
                fact!("No passage of {source} has any of the question's words.").remedy(keywords(has_keywords))
            }
            Self::WeakMatch { source, has_keywords } => {
                fact!("The best passage of {source} shares little with the question, and may not answer it.")
                    .remedy(keywords(has_keywords))
            }
            Self::UnknownWords { source, has_keywords } => fact!(
                "Most of the question's words occur nowhere in {source}, so the passages may not answer it."
            )
            .remedy(keywords(has_keywords)),
            Self::FiltersUnused => {
                let [time, include, exclude] = ["timeRange", "includeDomains", "excludeDomains"].map(|name| front_end.argument(name));
                fact!("{time}, {include} and {exclude} filter a web search, and none was made.")
            }
            Self::KeywordSearchFailed { cause } => {
                fact!("The keywords did not widen the search.").causes(" ", [cause.message(front_end)])
            }
            Self::PagesUnread { count, urls } => {
                let limit = front_end.argument("maxPages");
                fact!("Not read, as they are past {limit}: {count}. They start with {urls}")
            }
            Self::PageFailed { url, failure } => failure.describe(front_end).after(&format!("{url} was not read: ")),
        }
    }
}

impl Diagnostic for PageFailure {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Error(error) => error.describe(front_end),
            Self::Recorded(message) => Description::new(message.clone()),
            Self::StandIn(notes) => {
                Error::no_source().causes("\n", [messages(notes, front_end).join(" ")])
            }
        }
    }
}

macro_rules! note_from {
    ($($variant:ident($kind:ty)),*) => {$(
        impl From<$kind> for Note {
            fn from(note: $kind) -> Self {
                Self::$variant(note)
            }
        }
    )*};
}

note_from! {
    Document(document::Note),
    Fetch(FetchNote),
    Attempt(Attempt),
    Browser(BrowserNote),
    SignIn(SignInNote),
    Site(SiteNote),
    Crawl(CrawlNote),
    Search(SearchNote),
    Research(ResearchNote),
    Hint(CallerHint)
}

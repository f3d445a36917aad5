//! The notes on how a page was downloaded.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, Remedy, fact},
    error::{Attempt, Error, Escalation},
};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum FetchNote {
    AnswerCut,
    /// The caller's offset is from an earlier copy of the page.
    PageChanged {
        #[serde(skip)]
        is_offset_past_end: bool,
    },
    /// The browser did no better than plain HTTP, whose page this is.
    BrowserNoHelp {
        #[serde(skip)]
        reason: Escalation,
        #[serde(skip)]
        attempt: Attempt,
    },
    /// The page does little but embed a file, whose text follows its own.
    EmbeddedFile {
        url: String,
    },
    EmbeddedFileFailed {
        #[serde(skip)]
        cause: Box<Error>,
    },
    /// The browser was asked for something that is no web page.
    NotRendered,
    OnlySnippet {
        url: String,
    },
    /// GitHub's API failed, so this is its web page.
    GithubPage {
        #[serde(skip)]
        cause: Box<Error>,
    },
    /// A list is cut at our limit, or where the API failed. `what` is a plural such as "comments".
    GithubCut {
        count: usize,
        what: String,
        #[serde(skip)]
        cause: Option<Box<Error>>,
    },
    /// The diffs of these files are too large for the API.
    GithubDiffsMissing {
        names: document::Names,
    },
    GithubFolderCut {
        count: usize,
    },
}

impl FetchNote {
    pub(super) fn cause(&self) -> Option<&Error> {
        match self {
            Self::BrowserNoHelp { attempt, .. } => attempt.cause(),
            Self::GithubPage { cause } | Self::EmbeddedFileFailed { cause } => Some(cause),
            Self::GithubCut { cause, .. } => cause.as_deref(),
            _ => None,
        }
    }
}

impl Diagnostic for FetchNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        let changed = "The page has changed since the earlier window was read.";
        let cause = self.cause().map(|error| error.message(front_end));
        match self {
            Self::AnswerCut => {
                fact!("The server's answer was cut short, so the end of the page is missing.")
                    .remedy(Remedy::FetchFresh)
            }
            Self::PageChanged {
                is_offset_past_end: true,
            } => fact!("{changed} It now ends before that offset, so this is its start."),
            Self::PageChanged { .. } => {
                fact!("{changed} Text may be repeated or skipped at the join.")
                    .remedy(Remedy::ReadFromStart)
            }
            Self::BrowserNoHelp { reason, attempt } => attempt.outcome(front_end).after(&format!(
                "{} What a person sees may be missing here. The browser did not help: ",
                reason.message(front_end)
            )),
            Self::EmbeddedFile { url } => {
                fact!("The page's own text is followed by that of the file that it embeds, {url}")
            }
            Self::EmbeddedFileFailed { .. } => {
                fact!("The page's content is an embedded file, of which only the link is here.")
                    .causes(" ", cause)
            }
            Self::NotRendered => {
                fact!("This is not a page that a browser renders, so it came over plain HTTP.")
            }
            Self::OnlySnippet { url } => {
                fact!("Tavily could not read {url}, so at most its snippet is here.")
                    .remedy(Remedy::FetchPage)
            }
            Self::GithubPage { .. } => fact!(
                "This is GitHub's page, which may hide part of a long thread or file, as its API \
                 did not serve."
            )
            .causes(" ", cause),
            Self::GithubCut { count, what, .. } => fact!("Only the first {count} {what} are here.")
                .remedy(Remedy::ReadGithubPage)
                .causes(" ", cause),
            Self::GithubDiffsMissing { names } => {
                fact!("GitHub gives no diff of these files, as it is too large: {names}.")
                    .advice("Read each file itself, before and after the change.")
            }
            Self::GithubFolderCut { count } => {
                fact!("GitHub lists only the first {count} entries of a folder.")
            }
        }
    }
}

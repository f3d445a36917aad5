//! The notes on what the list of a site's pages may lack.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    diagnostic::{Description, Diagnostic, FrontEnd, fact},
    error::Error,
};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "camelCase")]
pub enum SiteNote {
    SitemapsUnread {
        count: usize,
    },
    #[serde(rename = "siteFromLinks")]
    FromLinks,
    /// The index of the site knows `count` pages that it has not read.
    #[serde(rename = "siteCrawlUnfinished")]
    CrawlUnfinished {
        count: usize,
    },
    #[serde(rename = "siteCut")]
    Cut {
        count: usize,
    },
    /// The file at `url` is one of `count` that could not be read whole.
    #[serde(rename = "siteFileFailed")]
    FileFailed {
        url: String,
        count: usize,
        #[serde(skip)]
        cause: Box<Error>,
    },
}

impl Diagnostic for SiteNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::SitemapsUnread { count } => fact!(
                "The list is cut: sitemaps left unread at the limit of their number or of time: {count}."
            ).advice("Give a narrower URL, or search."),
            Self::FromLinks => fact!(
                "No llms.txt or sitemap lists pages under this URL, so these are only the ones that \
                 it links to."
            ),
            Self::CrawlUnfinished { count } => fact!(
                "The crawl of this site is not finished, so the list may lack what its unread pages \
                 link to. Unread: {count}."
            ),
            Self::Cut { count } => fact!("The list is cut at {count} pages.").advice("Give a narrower URL."),
            Self::FileFailed { url, count, cause } => fact!("Pages that {url} leads to may be missing (files that failed: {count}).")
                .advice("Ask again later for the whole list.")
                .causes(" ", [cause.message(front_end)]),
        }
    }
}

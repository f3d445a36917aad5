//! Tells whether an `llms-full.txt` has the whole text of its pages. Many are written by hand, and
//! have only a summary of each. Taking those for the pages would leave the site unsearched.

use document::markdown::syntax;

use super::Crawl;
use crate::{
    error::{Error, Result},
    fetch::{
        Crawled, PageRequest,
        site::{ListedPage, ListedText},
    },
    research::site::politeness,
};

/// A page may have this many bytes beyond one and a half times its copy, for its dates and captions.
const SLACK_BYTES: usize = 300;
const MAX_LABEL_CHARS: usize = 2000;

fn markdown_of(page: &ListedPage) -> Option<&str> {
    match &page.text {
        Some(ListedText::Markdown(text)) => Some(text),
        _ => None,
    }
}

impl Crawl<'_> {
    /// Downloads the pages of the longest, a middling and the shortest copy, and compares their sizes.
    /// If a copy is a summary, all that are not much longer lose their text, which then only serves as
    /// a label. Returns whether there was time and room for the comparison.
    pub(super) async fn drop_summaries(
        &mut self,
        pages: &mut [(String, ListedPage)],
    ) -> Result<bool> {
        let mut copies: Vec<_> = (pages.iter())
            .filter(|(_, page)| {
                self.rules.robots.allow(&page.url) && !page.url.path().ends_with("/llms-full.txt")
            })
            .filter_map(|(_, page)| Some((markdown_of(page)?, page.url.clone())))
            .collect();
        copies.sort_by_key(|(text, _)| text.len());
        let mut places = vec![copies.len().saturating_sub(1), copies.len() / 2, 0];
        places.dedup();
        let mut summary_bytes = None;
        for (text, url) in places.into_iter().filter_map(|place| copies.get(place)) {
            if !self.task.may_download() {
                return Ok(false);
            }
            self.task.count_download();
            let request = PageRequest {
                url: url.clone(),
                known_copy: None,
                is_root: false,
                may_use_browser: false,
            };
            let deadline = self.task.deadline;
            let crawled = match politeness::send(&self.rules.limiter, deadline, || {
                self.crawler.page(&request, deadline)
            })
            .await
            {
                None => return Ok(false),
                Some(Err(error @ (Error::Aborted | Error::Closed))) => return Err(error),
                Some(Ok(Crawled::Page(crawled))) if !crawled.page.is_stand_in() => crawled,
                // The copy is then all that there is of this page.
                Some(_) => continue,
            };
            let [own, in_file] =
                [crawled.page.text.as_str(), text].map(|text| syntax::plain(text).len());
            if own > in_file + in_file / 2 + SLACK_BYTES {
                summary_bytes = Some(2 * text.len());
                break;
            }
        }
        for (_, page) in pages {
            let is_summary = |text: &&str| summary_bytes.is_some_and(|bytes| text.len() <= bytes);
            if let Some(summary) = markdown_of(page).filter(is_summary) {
                page.summary = crate::text::head(summary, MAX_LABEL_CHARS).into();
                page.text = None;
            }
        }
        Ok(true)
    }
}

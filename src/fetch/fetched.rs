//! The result of a fetch: one window of a page, or the passages that were looked for.

use std::sync::Arc;

use super::{
    find::{self, Passage},
    image::Image,
    page::Page,
    readings::Continuity,
};
use crate::{call::Call, document, error::Result, runtime::tasks::Lane};

/// Searching this much takes about as long as converting a small page.
const SMALL_SEARCH_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Fetched {
    pub url: String,
    pub status: u16,
    pub title: Option<String>,
    pub markdown: String,
    pub source: &'static str,
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub total_chars: usize,
    pub notes: Vec<String>,
    pub passages: Option<Vec<Passage>>,
    pub pages: Option<usize>,
    pub image: Option<Image>,
    /// No earlier result is on record by which to tell whether the request's offset fits this copy.
    pub is_offset_unchecked: bool,
}

impl Fetched {
    pub(super) fn about(page: &Page) -> Self {
        Self {
            url: page.url.to_string(),
            status: page.status,
            title: page.title.clone(),
            source: page.source,
            total_chars: page.text.len(),
            notes: page.notes.clone(),
            pages: page.pages,
            ..Self::default()
        }
    }

    /// Where to go on, for an offset that may be from another copy.
    pub(super) fn resume(&mut self, page: &Page, offset: usize, continuity: &Continuity) -> usize {
        let is_past_end = offset >= page.text.len();
        if page.is_stand_in() && (is_past_end || *continuity == Continuity::OtherCopy) {
            let status = page.status;
            self.notes.push(format!(
                "This answer (HTTP {status}) is not the document that was being read, so it is \
                 shown from its start. Try offset {offset} again later."
            ));
            return 0;
        }
        self.is_offset_unchecked = *continuity == Continuity::Unknown && !page.is_stand_in();
        if *continuity != Continuity::OtherCopy {
            return offset;
        }
        let consequence = if is_past_end {
            "It now ends before that offset, so this is its start."
        } else {
            "Text may be repeated or skipped at the join. For one whole copy, read again from \
             offset 0."
        };
        self.notes.push(format!(
            "The page has changed since the earlier window was read. {consequence}"
        ));
        if is_past_end { 0 } else { offset }
    }

    pub(super) async fn search(
        &mut self,
        call: &Call,
        page: Arc<Page>,
        question: String,
        from: usize,
        limit: usize,
    ) -> Result<()> {
        let lane = if page.text.as_str().len() <= SMALL_SEARCH_BYTES {
            Lane::SmallText
        } else {
            Lane::LargeText
        };
        let search = move |cancel: &_| find::search(&page.text, &question, from, limit, cancel);
        let passages = call.tasks.compute(lane, search).await?;
        if passages.is_empty() {
            self.notes.push(
                "No passage has any of those words. Try others, in the page's language, or read \
                 without find."
                    .into(),
            );
        }
        self.offset = passages.first().map_or(0, |best| best.offset);
        self.markdown = find::show(&passages);
        self.passages = Some(passages);
        Ok(())
    }

    /// One window: from the offset, else from the section that the fragment names.
    pub(super) fn show(
        &mut self,
        page: &Page,
        offset: Option<usize>,
        fragment: Option<String>,
        limit: usize,
    ) -> Result<()> {
        let page_number = page
            .pages
            .and(fragment.as_deref().and_then(document::page_in));
        let fragment = page_number
            .map(|number| format!("page={number}"))
            .or(fragment);
        let section = fragment
            .filter(|name| !name.is_empty() && offset.is_none())
            .and_then(|name| {
                let start = page.text.section(&name);
                self.notes.extend(start.is_none().then(|| {
                    "The URL's #fragment names no section, so this starts at the top.".into()
                }));
                start
            });
        let window = page.text.window(offset.or(section).unwrap_or(0), limit)?;
        self.markdown = window.text.into();
        self.offset = window.offset;
        self.next_offset = window.next_offset;
        Ok(())
    }
}

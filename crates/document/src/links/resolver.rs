//! Resolves the addresses of links and images, and writes them in a form that Markdown can hold.

use std::cell::Cell;

use url::Url;

use super::style::{self, LinkStyle, Linking};
use crate::{document::Document, note::Note, text};

/// Most servers refuse a longer address. Signed links to downloads reach half of it.
const MAX_LINK_BYTES: usize = 8192;
/// Under a longer base, relative links are left as they are written.
const MAX_BASE_BYTES: usize = 2048;
/// The addresses of one page may take this many bytes, plus some for each byte of the page. Each
/// relative link repeats the base, so a small page could otherwise become a huge one.
const FREE_BYTES: usize = 2 << 20;
const BYTES_PER_PAGE_BYTE: usize = 4;

/// Resolves the links of one document, within a limit on the total length of their addresses.
pub struct LinkResolver<'a> {
    base: Option<&'a Url>,
    linking: Linking<'a>,
    bytes_left: Cell<usize>,
    has_relative: Cell<bool>,
    /// How many addresses were over [`MAX_LINK_BYTES`].
    too_long: Cell<usize>,
}

impl<'a> LinkResolver<'a> {
    pub fn new(base: Option<&'a Url>, linking: Linking<'a>, page_bytes: usize) -> Self {
        Self {
            base: base.filter(|base| base.as_str().len() <= MAX_BASE_BYTES),
            linking,
            has_relative: Cell::new(false),
            too_long: Cell::new(0),
            bytes_left: Cell::new(FREE_BYTES + BYTES_PER_PAGE_BYTE * page_bytes),
        }
    }

    /// Returns an empty document with the notes about the links that were resolved so far.
    pub fn document(&self) -> Document {
        let mut document = Document {
            has_relative_links: self.has_relative.get(),
            ..Document::default()
        };
        if self.ran_out() {
            document.notes.push(Note::LinksLeftOut);
        }
        let count = self.too_long.get();
        document
            .notes
            .extend((count > 0).then_some(Note::LongLinksLeftOut { count }));
        document
    }

    fn ran_out(&self) -> bool {
        self.bytes_left.get() == 0
    }

    /// Works like [`Self::address`], but also returns `None` if the link style omits addresses.
    pub(crate) fn destination(&self, reference: &str) -> Option<String> {
        if self.linking.style == LinkStyle::None {
            return None;
        }
        self.address(reference)
    }

    fn styled(&self, mut url: Url) -> String {
        if self.linking.style != LinkStyle::Short {
            return url.into();
        }
        style::drop_tracking(&mut url);
        let page = self.linking.page;
        let relative = page.and_then(|page| style::relative(page, &url));
        self.has_relative
            .set(self.has_relative.get() || relative.is_some());
        relative.unwrap_or_else(|| url.into())
    }

    /// Returns an address that a reader can follow, escaped so that it cannot end the parentheses
    /// of a Markdown link.
    pub fn address(&self, reference: &str) -> Option<String> {
        if matches!(reference, "" | "#") || self.ran_out() {
            return None;
        }
        if reference.len() > MAX_LINK_BYTES {
            let scheme = reference.trim_start().split(':').next().unwrap_or("");
            self.too_long
                .set(self.too_long.get() + usize::from(!leads_nowhere(scheme)));
            return None;
        }
        let mut url = match resolve(self.base, reference) {
            Some(url) if leads_nowhere(url.scheme()) => return None,
            Some(url) => self.styled(url),
            None if self.base.is_none() => text::one_line(reference),
            None => return None,
        };
        if url.contains([' ', '(', ')', '\\', '`']) {
            url = url
                .replace(' ', "%20")
                .replace('(', "%28")
                .replace(')', "%29")
                .replace('\\', "%5C")
                .replace('`', "%60");
        }
        self.bytes_left
            .set(self.bytes_left.get().saturating_sub(url.len()));
        Some(url)
    }
}

/// Parses a reference that may be relative to `base`.
pub fn resolve(base: Option<&Url>, reference: &str) -> Option<Url> {
    Url::options().base_url(base).parse(reference).ok()
}

fn leads_nowhere(scheme: &str) -> bool {
    ["javascript", "data", "blob", "vbscript", "about"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(scheme))
}

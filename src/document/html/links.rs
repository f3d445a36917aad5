//! The addresses of links and images, as Markdown can hold them.

use std::cell::Cell;

use url::Url;

use super::head;
use crate::text;

/// A longer address is tracking data.
const MAX_LINK_BYTES: usize = 2048;
/// Each relative link repeats the base, so a small page could otherwise become a huge one.
const FREE_BYTES: usize = 2 << 20;
const BYTES_PER_PAGE_BYTE: usize = 4;

pub struct Links<'a> {
    base: Option<&'a Url>,
    bytes_left: Cell<usize>,
}

impl<'a> Links<'a> {
    pub fn new(base: Option<&'a Url>, page_bytes: usize) -> Self {
        Self {
            base: base.filter(|base| base.as_str().len() <= MAX_LINK_BYTES),
            bytes_left: Cell::new(FREE_BYTES + BYTES_PER_PAGE_BYTE * page_bytes),
        }
    }

    pub fn ran_out(&self) -> bool {
        self.bytes_left.get() == 0
    }

    /// An address that a reader can follow, in a form that cannot end its parentheses.
    pub fn destination(&self, reference: &str) -> Option<String> {
        if matches!(reference, "" | "#") || reference.len() > MAX_LINK_BYTES || self.ran_out() {
            return None;
        }
        let mut url = match head::resolve(self.base, reference) {
            Some(url)
                if matches!(
                    url.scheme(),
                    "javascript" | "data" | "blob" | "vbscript" | "about"
                ) =>
            {
                return None;
            }
            Some(url) => url.into(),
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

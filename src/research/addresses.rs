//! Lists a few addresses for a note.

use crate::text;

const MAX_NAMED: usize = 10;
/// A note is not marked as untrusted content, so any text that a page can put into one is kept
/// short.
const MAX_ADDRESS_CHARS: usize = 200;

/// Joins the first few addresses with spaces.
pub fn listed_addresses<'a>(addresses: impl Iterator<Item = &'a str>) -> String {
    let named = addresses
        .take(MAX_NAMED)
        .map(|address| text::shorten(&text::one_line(address), MAX_ADDRESS_CHARS));
    named.collect::<Vec<_>>().join(" ")
}

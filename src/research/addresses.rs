//! Names a few addresses in a note. Pure.

use crate::text;

const MAX_NAMED: usize = 10;
/// A note stands outside the pages' text, so what a page can put in one is kept short.
const MAX_ADDRESS_CHARS: usize = 200;

/// The first few, with spaces between them.
pub fn listed_addresses<'a>(addresses: impl Iterator<Item = &'a str>) -> String {
    let named = addresses
        .take(MAX_NAMED)
        .map(|address| text::shorten(&text::one_line(address), MAX_ADDRESS_CHARS));
    named.collect::<Vec<_>>().join(" ")
}

//! Fuzz targets for windows and `find`, and for the browser's messages.

use tokio_util::sync::CancellationToken;

pub use super::cdp::fuzz::messages as cdp;
use super::{
    find::{self, Query},
    fragment::Fragment,
    overview,
    text::{Text, units},
};
use crate::document::Document;

/// The first line is the question, and its length sets the size of a window.
pub fn windows(bytes: &[u8]) {
    let given = String::from_utf8_lossy(bytes);
    let (question, body) = given.split_once('\n').unwrap_or(("", &given));
    let document = Document::verbatim(body.into());
    let limit = 1 + 3 * question.len();
    let text = Text::new(document.markdown, document.contents);
    let mut joined = String::new();
    let mut next = Some(0);
    while let Some(offset) = next {
        let window = text.window(offset, limit).unwrap();
        assert!(window.offset == offset && units(window.text) <= limit.max(2));
        joined.push_str(window.text);
        next = window.next_offset;
    }
    assert_eq!(joined, body);
    let query = Query::new(question);
    let found = find::search(&text, &query, 0, limit, &CancellationToken::new()).unwrap();
    find::show(&found.passages);
    overview::of(&text, &(0..body.len()));
    let named = Fragment::new(question).and_then(|fragment| fragment.locate(&text.contents));
    let offsets = found.passages.iter().map(|passage| passage.offset);
    for offset in offsets.chain(named.map(|bytes| text.offset_of(bytes.start))) {
        assert_eq!(text.window(offset, limit).unwrap().offset, offset);
    }
}

//! Fuzz targets for windows and `find`, and for the browser's messages.

use tokio_util::sync::CancellationToken;

pub use super::cdp::fuzz::messages as cdp;
use super::{
    find,
    text::{Text, units},
};
use crate::document::Document;

/// The first line is the question, and its length sets the size of a window.
pub fn windows(bytes: &[u8]) {
    let given = String::from_utf8_lossy(bytes);
    let (question, body) = given.split_once('\n').unwrap_or(("", &given));
    let document = Document::verbatim(body.into());
    let limit = 1 + 3 * question.len();
    let text = Text::new(document.markdown, document.anchors);
    let mut joined = String::new();
    let mut next = Some(0);
    while let Some(offset) = next {
        let window = text.window(offset, limit).unwrap();
        assert!(window.offset == offset && units(window.text) <= limit.max(2));
        joined.push_str(window.text);
        next = window.next_offset;
    }
    assert_eq!(joined, body);
    let passages =
        find::search(&text, question, 0, limit, &CancellationToken::new()).unwrap_or_default();
    find::show(&passages);
    for offset in passages
        .iter()
        .map(|passage| passage.offset)
        .chain(text.section(question))
    {
        assert_eq!(text.window(offset, limit).unwrap().offset, offset);
    }
}

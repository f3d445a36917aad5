//! The markup in which a browser source records what the browser shows of a page.
//!
//! Its attributes are read only in a decoded text of the type [`MEDIA_TYPE`]. No download over HTTP
//! is such a text, so a page cannot forge them.

use std::sync::LazyLock;

use regex::Regex;

pub const MEDIA_TYPE: &str = "text/html; styles=computed";

/// The element's computed style, in the syntax of a `style` attribute. A property that it lacks has
/// its initial value. An element of which the browser says nothing has no such attribute.
pub const STYLE: &str = "uplink-style";
/// The text that the element's `::before`, `::after` and `::marker` show.
pub const BEFORE: &str = "uplink-before";
pub const AFTER: &str = "uplink-after";
pub const MARKER: &str = "uplink-marker";
/// The browser's number for the element, by which it can be pressed.
pub const NODE: &str = "uplink-node";
/// The start of the names of all these attributes. They come first in a tag.
pub const PREFIX: &str = "uplink-";

/// The tag of the element that holds a frame's body, just before the frame's own element.
pub const FRAME_TAG: &str = "uplink-frame";

static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r#"(<[^\s<>]+)(?: {PREFIX}[a-z]+="[^"]*")+"#))
        .expect("the pattern is valid")
});

/// Returns the page's own markup.
pub fn without_attributes(html: &str) -> String {
    ATTRIBUTES.replace_all(html, "$1").into_owned()
}

//! The input of a text format's converter.

use url::Url;

use crate::{cancellation::Cancellation, links::style::Linking, reader::Reader};

pub struct TextSource<'a> {
    /// The text, which is already decoded.
    pub text: &'a str,
    /// Whether the text is a feed. This is detected from the first bytes, before decoding, since a
    /// feed may declare its own charset.
    pub is_feed: bool,
    pub url: Option<&'a Url>,
    pub linking: Linking<'a>,
    pub reader: Reader<'a>,
    pub cancel: &'a Cancellation,
}

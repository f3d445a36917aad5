//! What a format gets to read.

use url::Url;

use crate::{cancellation::Cancellation, link_style::Linking, reader::Reader};

pub struct Source<'a> {
    /// Decoded already.
    pub text: &'a str,
    /// A feed is known from its first bytes, since it may declare its own charset.
    pub is_feed: bool,
    pub url: Option<&'a Url>,
    pub linking: Linking<'a>,
    pub reader: Reader<'a>,
    pub cancel: &'a Cancellation,
}

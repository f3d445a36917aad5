//! Recognizes an RSS or Atom feed, and has the reader program read it.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::bytes::Regex;

use super::source::TextSource;
use crate::{
    document::Document,
    error::Result,
    reader::{self, Reply, Task},
};

/// Whether a text is a feed. `root` is the text from its root element on, in lower case.
pub fn is_feed(root: &str) -> bool {
    let is_named = |name: &str| {
        root.strip_prefix(name)
            .is_some_and(|rest| rest.starts_with([' ', '>', '\n', '\r', '\t']))
    };
    is_named("<rss") || is_named("<feed") || is_named("<rdf:rdf") && root.contains("purl.org/rss/")
}

pub fn declared_encoding(xml: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)"#).expect("the pattern is valid")
    });
    Encoding::for_label_no_replacement(&DECLARATION.captures(xml)?[1])
        .map(Encoding::output_encoding)
}

/// Converts a feed. Returns `None` for any other text, and for a feed that does not parse, whose
/// source is then the most that can be given.
pub fn convert(source: &TextSource) -> Result<Option<Document>> {
    if !source.is_feed {
        return Ok(None);
    }
    // The text is UTF-8 by now, whatever it declares.
    let xml = source.text.trim_start();
    let undeclared = xml
        .strip_prefix("<?xml ")
        .and_then(|rest| rest.split_once("?>"))
        .map_or(xml, |(_, rest)| rest);
    match (source.reader)(Task::ReadFeed, undeclared.as_bytes())? {
        Reply::Problem(_) => Ok(None),
        reply => {
            reader::document_of(reply, "feed", source.url, source.linking, source.cancel).map(Some)
        }
    }
}

//! What the API's replies have in common, as Markdown. Pure.

use document::markdown::syntax::{self, LineKind};
use serde_json::Value;

use crate::text;

/// On one line, and empty if it is absent.
pub fn line(value: &Value) -> String {
    text::one_line(value.as_str().unwrap_or(""))
}

/// GitHub's own name for a deleted account is "ghost".
pub fn author(user: &Value) -> String {
    Some(line(&user["login"]))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "ghost".into())
}

/// Someone's text. Its headings go below ours and its fences are closed, so that it can neither
/// pose as another post nor swallow one.
pub fn body(value: &Value) -> String {
    let written = value.as_str().unwrap_or("").replace("\r\n", "\n");
    let mut body = String::new();
    for line in syntax::lines(written.trim_matches('\n')) {
        let level = line.text.len() - line.text.trim_start_matches('#').len();
        if line.kind == LineKind::Heading && level <= 4 {
            body.push_str("##");
        }
        body.push_str(line.text);
    }
    syntax::close_fence(&mut body);
    body
}

pub fn fenced(language: &str, code: &str) -> String {
    let fence = text::fence_for(code, 3);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

/// Those that are filled, with a blank line between them.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let filled: Vec<_> = parts
        .into_iter()
        .filter(|part| !part.trim().is_empty())
        .collect();
    filled.join("\n\n")
}

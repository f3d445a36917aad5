//! Writes the parts that the API's replies have in common as Markdown.

use document::markdown::syntax::{self, LineKind};

use super::replies::User;
use crate::text::{self, one_line};

/// Returns the user's name. GitHub's own name for a deleted account is "ghost".
pub fn author(user: Option<&User>) -> String {
    user.map_or_else(|| "ghost".into(), |user| one_line(&user.login))
}

/// Returns " on " and the time, or nothing if there is no time.
pub fn on_date(time: Option<&str>) -> String {
    time.map(|time| format!(" on {}", one_line(time)))
        .unwrap_or_default()
}

/// Prepares a text that a user wrote. Its headings are moved below ours and its fences are closed,
/// so that it can neither pose as another post nor swallow one.
pub fn body(written: Option<&str>) -> String {
    let written = written.unwrap_or("").replace("\r\n", "\n");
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

/// Joins the parts that are not blank, with an empty line between them.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let filled: Vec<_> = parts
        .into_iter()
        .filter(|part| !part.trim().is_empty())
        .collect();
    filled.join("\n\n")
}

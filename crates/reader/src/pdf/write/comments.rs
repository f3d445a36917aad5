//! Writes the comments of a page, and the values that a form keeps out of sight.

use crate::{
    html::Html,
    pdf::{annotations::Comment, lines, page::PdfPage},
};

/// A comment quotes this much of the text that it is about.
const MAX_QUOTED_CHARS: usize = 120;

pub fn comments(html: &mut Html, page: &PdfPage) {
    for comment in &page.comments {
        let mut label = String::from("Comment");
        if !comment.author.is_empty() {
            label.extend([" by ", comment.author.trim()]);
        }
        let quoted = quoted(comment, page);
        if !quoted.is_empty() {
            label.extend([" on “", &quoted, "”"]);
        }
        quote(
            html,
            &format!("{label}: {}", comment.text.replace("\r\n", "\n")),
        );
    }
}

pub fn quote(html: &mut Html, text: &str) {
    html.open("blockquote");
    for line in text.split(['\r', '\n']) {
        html.text(line);
        html.open("br");
    }
    html.close("blockquote");
}

fn quoted(comment: &Comment, page: &PdfPage) -> String {
    let mut texts = Vec::new();
    for layer in &page.layers {
        let areas: Vec<_> = comment
            .areas
            .iter()
            .map(|area| area.unrotated(layer.angle))
            .collect();
        let words = layer
            .words
            .iter()
            .filter(|word| areas.iter().any(|area| area.contains_centre_of(word.rect)));
        texts.extend(
            lines::of_words(words)
                .iter()
                .map(|line| super::inline::plain_text(&line.words)),
        );
    }
    let mut text = texts.join(" ");
    if let Some((end, _)) = text.char_indices().nth(MAX_QUOTED_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}

//! A PDF's pages as one document, with a mark before each.

use std::fmt::Write;

use serde::Deserialize;

use super::Document;
use crate::{
    error::{Error, Result},
    text,
};

/// What the program `dsh-uplink-pdf` prints.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pdf {
    title: Option<String>,
    pages: Vec<String>,
    /// Ends the sentence "This PDF …".
    problem: Option<String>,
}

impl Pdf {
    pub fn unreadable(why: &str) -> Error {
        let why = text::shorten(&text::one_line(why), 200);
        Error::UnsupportedContent(format!("This PDF {why}. Look for another version of the document."))
    }

    pub(super) fn into_document(self) -> Result<Document> {
        if self.pages.is_empty() {
            return Err(Self::unreadable(self.problem.as_deref().unwrap_or("is broken (it has no pages)")));
        }
        let title = self.title.map(|title| text::shorten(&text::one_line(&title), 300));
        let mut document = Document { title: title.filter(|title| !title.is_empty()), ..Document::default() };
        let mut blank = Vec::new();
        for (number, page) in (1..).zip(&self.pages) {
            // Rules above and below a line are mistaken for underlining.
            let markdown = page.replace("<u>", "").replace("</u>", "");
            blank.extend(markdown.trim().is_empty().then(|| number.to_string()));
            document.anchors.push((format!("page={number}"), document.markdown.len()));
            let _ = write!(document.markdown, "<!-- Page {number} -->\n\n{}\n\n", markdown.trim());
        }
        if blank.len() == self.pages.len() {
            return Err(Self::unreadable("has no text that can be read: it is probably scanned, and would need OCR"));
        }
        if !blank.is_empty() {
            let pages = text::shorten(&blank.join(", "), 200);
            document.notes.push(format!("No text could be read on these pages, which may be scanned: {pages}."));
        }
        Ok(document)
    }
}

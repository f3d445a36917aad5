//! PDF to Markdown, with a mark before each page.

use std::{collections::HashMap, fmt::Write};

use pdf_inspector::{MarkdownOptions, PdfError, PdfOptions};

use super::Document;
use crate::{
    error::{Error, Result},
    text,
};

const PAGE_MARK: &str = "<!-- Page ";

pub fn convert(bytes: &[u8]) -> Result<Document> {
    let read = pdf_inspector::extract_pages_markdown_mem(bytes, None).map_err(|error| match error {
        PdfError::Encrypted => unreadable("is encrypted, and needs a password"),
        other => unreadable(&format!("is broken ({})", text::shorten(&text::one_line(&other.to_string()), 200))),
    })?;
    if read.pages.is_empty() {
        return Err(unreadable("is broken (it has no pages)"));
    }
    let (title, mut doubtful) = second_reading(bytes, &read.pages_needing_ocr);
    let mut document = Document { title, ..Document::default() };
    let mut blank = Vec::new();
    for (number, page) in (1..).zip(&read.pages) {
        let markdown = doubtful.remove(&number).unwrap_or_else(|| page.markdown.clone());
        // Rules above and below a line are mistaken for underlining.
        let markdown = markdown.replace("<u>", "").replace("</u>", "");
        blank.extend(markdown.trim().is_empty().then(|| number.to_string()));
        document.anchors.push((format!("page={number}"), document.markdown.len()));
        let _ = write!(document.markdown, "{PAGE_MARK}{number} -->\n\n{}\n\n", markdown.trim());
    }
    if blank.len() == read.pages.len() {
        return Err(unreadable("has no text that can be read: it is probably scanned, and would need OCR"));
    }
    if !blank.is_empty() {
        let pages = text::shorten(&blank.join(", "), 200);
        document.notes.push(format!("No text could be read on these pages, which may be scanned: {pages}."));
    }
    Ok(document)
}

/// The title, and the text of the pages that look scanned. Slides and scans with an OCR layer do have some.
fn second_reading(bytes: &[u8], pages: &[u32]) -> (Option<String>, HashMap<u32, String>) {
    let markdown = MarkdownOptions { include_page_numbers: true, ..MarkdownOptions::default() };
    let options = PdfOptions { markdown, page_filter: Some(pages.iter().copied().collect()), ..PdfOptions::default() };
    let options = if pages.is_empty() { PdfOptions::detect_only() } else { options };
    let Ok(read) = pdf_inspector::process_pdf_mem_with_options(bytes, options) else { return Default::default() };
    let title = read.title.map(|title| text::shorten(&text::one_line(&title), 300)).filter(|title| !title.is_empty());
    let page = |marked: &str| {
        let (number, text) = marked.split_once(" -->")?;
        Some((number.parse().ok().filter(|number| pages.contains(number))?, text.to_owned()))
    };
    (title, read.markdown.unwrap_or_default().split(PAGE_MARK).filter_map(page).collect())
}

fn unreadable(why: &str) -> Error {
    Error::UnsupportedContent(format!("This PDF {why}. Look for another version of the document."))
}

//! PDF to Markdown, with a mark before each page.

use pdf_inspector::{MarkdownOptions, PdfError, PdfOptions};

use super::Document;
use crate::{
    error::{Error, Result},
    text,
};

pub fn convert(bytes: &[u8]) -> Result<Document> {
    let markdown =
        MarkdownOptions { include_page_numbers: true, detect_underline: false, ..MarkdownOptions::default() };
    let read = pdf_inspector::process_pdf_mem_with_options(bytes, PdfOptions { markdown, ..PdfOptions::default() });
    let read = read.map_err(|error| match error {
        PdfError::Encrypted => unreadable("is encrypted, and needs a password"),
        other => unreadable(&format!("is broken ({})", text::shorten(&text::one_line(&other.to_string()), 200))),
    })?;
    let markdown = read.markdown.unwrap_or_default().trim().to_owned();
    if read.page_count == 0 {
        return Err(unreadable("is broken (it has no pages)"));
    }
    if markdown.lines().all(|line| line.trim().is_empty() || page_number(line).is_some()) {
        return Err(unreadable("has no text that can be read: it is probably scanned, and would need OCR"));
    }
    let mut notes = Vec::new();
    if !read.pages_needing_ocr.is_empty() {
        let pages: Vec<_> = read.pages_needing_ocr.iter().map(u32::to_string).collect();
        let pages = text::shorten(&pages.join(", "), 200);
        notes.push(format!("These pages are scanned or have unreadable fonts, so their text may be missing: {pages}."));
    }
    let anchors = markdown
        .match_indices(PAGE_MARK)
        .filter_map(|(at, _)| Some((format!("page={}", page_number(markdown[at..].lines().next()?)?), at)));
    let title = read.title.map(|title| text::shorten(&text::one_line(&title), 300)).filter(|title| !title.is_empty());
    Ok(Document { title, anchors: anchors.collect(), markdown, notes, ..Document::default() })
}

const PAGE_MARK: &str = "<!-- Page ";

fn page_number(line: &str) -> Option<u32> {
    line.strip_prefix(PAGE_MARK)?.strip_suffix(" -->")?.parse().ok()
}

fn unreadable(why: &str) -> Error {
    Error::UnsupportedContent(format!("This PDF {why}. Look for another version of the document."))
}

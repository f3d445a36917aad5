//! Reads a PDF from standard input, and prints `{ title, pages }` or `{ problem }` as JSON.
//!
//! The PDF library can be neither cancelled nor bounded, so it runs here, where its death harms nothing.

mod inflation;

use std::{
    alloc::System,
    collections::HashMap,
    io::{self, Read, Write},
    time::Duration,
};

use cap::Cap;
use pdf_inspector::{MarkdownOptions, PdfError, PdfOptions};
use serde_json::{Value, json};

const BASE_MEMORY: usize = 256 << 20;
const MEMORY_PER_BYTE: usize = 48;
const BASE_TIME: Duration = Duration::from_millis(1500);
const TIME_PER_BYTE: Duration = Duration::from_micros(20);
const MAX_TIME: Duration = Duration::from_mins(1);

#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let _ = MEMORY.set_limit(BASE_MEMORY + MEMORY_PER_BYTE * bytes.len());
    let time = (BASE_TIME + TIME_PER_BYTE * u32::try_from(bytes.len()).unwrap_or(u32::MAX)).min(MAX_TIME);
    std::thread::spawn(move || stop_after(if cfg!(debug_assertions) { 20 * time } else { time }));
    answer(&read(&bytes))
}

/// Counts CPU time, so that a busy machine fails no file. It also ends a reader whose host was killed.
fn stop_after(limit: Duration) -> io::Result<()> {
    while cpu_time::ProcessTime::try_now()?.as_duration() < limit {
        std::thread::sleep(Duration::from_millis(20));
    }
    answer(&json!({ "problem": "takes too long to read for its size" }))
}

fn answer(reply: &Value) -> io::Result<()> {
    let mut out = io::stdout().lock();
    std::process::exit(i32::from(writeln!(out, "{reply}").is_err()))
}

fn read(bytes: &[u8]) -> Value {
    if inflation::is_excessive(bytes) {
        return json!({ "problem": "inflates to far more than a file of its size should" });
    }
    let read = match pdf_inspector::extract_pages_markdown_mem(bytes, None) {
        Ok(read) => read,
        Err(PdfError::Encrypted) => return json!({ "problem": "is encrypted, and needs a password" }),
        Err(error) => return json!({ "problem": format!("is broken ({error})") }),
    };
    let (title, mut doubtful) = second_reading(bytes, &read.pages_needing_ocr);
    let pages = (1..).zip(read.pages).map(|(number, page)| doubtful.remove(&number).unwrap_or(page.markdown));
    json!({ "title": title, "pages": pages.collect::<Vec<_>>() })
}

/// The title, and the text of the pages that look scanned. Slides and scans with an OCR layer do have some.
fn second_reading(bytes: &[u8], pages: &[u32]) -> (Option<String>, HashMap<u32, String>) {
    let markdown = MarkdownOptions { include_page_numbers: true, ..MarkdownOptions::default() };
    let options = PdfOptions { markdown, page_filter: Some(pages.iter().copied().collect()), ..PdfOptions::default() };
    let options = if pages.is_empty() { PdfOptions::detect_only() } else { options };
    let Ok(read) = pdf_inspector::process_pdf_mem_with_options(bytes, options) else { return Default::default() };
    let page = |marked: &str| {
        let (number, text) = marked.split_once(" -->")?;
        Some((number.parse().ok().filter(|number| pages.contains(number))?, text.to_owned()))
    };
    (read.title, read.markdown.unwrap_or_default().split("<!-- Page ").filter_map(page).collect())
}

//! The best passages of all pages, each with its address and the call that reads around it.

use document::{
    Cancellation,
    view::find::{self, Passage, Query, TitledText},
};
use serde_json::json;

use super::{addresses::listed_addresses, pages::ReadPage};
use crate::{
    diagnostic::FrontEnd,
    error::Result,
    note::{CallerHint, Note, ResearchNote},
    text,
};

const TITLE_CHARS: usize = 60;
const HEADING_CHARS: usize = 40;
/// The call that reads around a passage asks for this many characters.
const AROUND_CHARS: usize = 5000;

/// A passage with the page that it is from.
pub struct Evidence {
    pub url: String,
    pub title: Option<String>,
    pub passage: Passage,
}

pub struct Quotations {
    /// The passages, best first.
    pub evidence: Vec<Evidence>,
    /// The passages with their labels, within the limit on characters.
    pub markdown: String,
    /// The notes say what matched and is not among the passages.
    pub notes: Vec<Note>,
}

pub fn quote(
    pages: &[ReadPage],
    query: &Query,
    limit: usize,
    front_end: FrontEnd,
    cancel: &Cancellation,
) -> Result<Quotations> {
    let documents: Vec<_> = pages
        .iter()
        .map(|read| TitledText {
            title: read.page.title.as_deref(),
            text: &read.page.text,
        })
        .collect();
    let render = |page: usize, passage: &Passage| show(&pages[page], passage, front_end);
    let found = find::across(&documents, query, limit, &render, cancel)?;

    let mut notes: Vec<Note> = Vec::new();
    if found.passages.is_empty() && found.left_out == 0 && !pages.is_empty() {
        notes.push(ResearchNote::NoEvidence.into());
    }
    notes.extend(found.is_cut.then(|| CallerHint::EvidenceCut.into()));
    let count = found.left_out;
    notes.extend((count > 0).then(|| CallerHint::MoreEvidence { count }.into()));
    notes.extend(repeats_note(pages, &found.repeats));

    let shown: Vec<_> = found
        .passages
        .iter()
        .map(|(page, passage)| render(*page, passage))
        .collect();
    let evidence = found.passages.into_iter().map(|(page, passage)| Evidence {
        url: pages[page].page.url.to_string(),
        title: pages[page].page.title.clone(),
        passage,
    });
    Ok(Quotations {
        evidence: evidence.collect(),
        markdown: shown.join("\n\n"),
        notes,
    })
}

fn repeats_note(pages: &[ReadPage], repeats: &[(usize, Passage)]) -> Option<Note> {
    let mut addresses = Vec::new();
    for (page, passage) in repeats {
        let address = address(&pages[*page], passage);
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    let count = addresses.len();
    let urls = listed_addresses(addresses.iter().map(String::as_str));
    (count > 0).then(|| CallerHint::RepeatedEvidence { count, urls }.into())
}

fn show(read: &ReadPage, passage: &Passage, front_end: FrontEnd) -> String {
    let offset = passage.offset;
    let arguments = json!({ "url": read.asked_url, "offset": offset, "maxChars": AROUND_CHARS });
    // The URL stays out of the command, since no quoting of it is safe in every shell.
    let read_around = front_end.pick(
        format!("web_read {arguments}"),
        format!("dsh-uplink fetch URL --offset {offset} --max-chars {AROUND_CHARS}"),
    );
    format!(
        "## {}\n{}\nMore: {read_around}\n\n{}",
        label(read, passage),
        address(read, passage),
        passage.markdown
    )
}

/// Gives the page's title, and the heading nearest to the passage.
fn label(read: &ReadPage, passage: &Passage) -> String {
    let first_heading = passage.headings.first().map(String::as_str);
    let title = read
        .page
        .title
        .as_deref()
        .or(first_heading)
        .unwrap_or("Untitled");
    let heading = passage
        .headings
        .last()
        .filter(|heading| !title.contains(*heading));
    let heading = heading.map(|heading| format!(" > {}", text::shorten(heading, HEADING_CHARS)));
    text::shorten(title, TITLE_CHARS) + &heading.unwrap_or_default()
}

fn address(read: &ReadPage, passage: &Passage) -> String {
    let url = read.page.url.as_str();
    let page = url.split('#').next().unwrap_or(url);
    passage
        .fragment()
        .map_or(url.into(), |fragment| format!("{page}{fragment}"))
}

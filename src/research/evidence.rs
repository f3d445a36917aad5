//! The best passages of all pages, within a number of characters. Pure.

use std::ops::Range;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{reading::ReadPage, repeats::Wording};
use crate::{
    error::Result,
    fetch::{Candidate, Passage, Query, rank, units},
    text,
};

/// A passage that scores under this share of the best is noise.
const WEAKEST: f32 = 0.35;
const MAX_CONSIDERED: usize = 200;
/// A passage grows to its whole entry only within this share of the result.
const GROWTH_SHARE: usize = 3;
const TITLE_CHARS: usize = 80;
const HEADING_CHARS: usize = 60;
/// What the call that reads around a passage asks for.
const AROUND_CHARS: usize = 5000;

pub struct Evidence {
    pub url: String,
    pub title: Option<String>,
    pub passage: Passage,
    asked_url: String,
}

#[derive(Default)]
pub struct Gathered {
    pub evidence: Vec<Evidence>,
    /// Those that match well, and found no room.
    pub left_out: usize,
}

struct Taken {
    document: usize,
    bytes: Range<usize>,
    wording: Wording,
}

pub fn gather(
    pages: &[ReadPage],
    query: &Query,
    limit: usize,
    cancel: &CancellationToken,
) -> Result<Gathered> {
    let texts: Vec<_> = pages.iter().map(|read| &read.page.text).collect();
    let ranked = rank(&texts, query, cancel)?;
    let best = ranked.iter().map(|one| one.score).fold(0.0, f32::max);
    let is_worthwhile = |one: &&Candidate| one.is_definition || one.score >= WEAKEST * best;
    let mut gathered = Gathered::default();
    let mut taken: Vec<Taken> = Vec::new();
    let mut room = limit;
    for candidate in ranked.iter().filter(is_worthwhile).take(MAX_CONSIDERED) {
        let document = candidate.document;
        let (passage, bytes) = candidate.passage(texts[document], room.min(limit / GROWTH_SHARE));
        let wording = Wording::of(&passage.markdown);
        let overlaps = |other: &Taken| {
            other.document == document
                && other.bytes.start < bytes.end
                && bytes.start < other.bytes.end
        };
        if taken
            .iter()
            .any(|other| overlaps(other) || wording.repeats(&other.wording))
        {
            continue;
        }
        let mut evidence = Evidence::new(&pages[document], passage);
        let label = units(&evidence.show()) - units(&evidence.passage.markdown) + 2;
        if label + units(&evidence.passage.markdown) > room && taken.is_empty() && label < room {
            evidence.passage = evidence.passage.excerpt(query, room - label);
        }
        match room.checked_sub(label + units(&evidence.passage.markdown)) {
            Some(left) => {
                room = left;
                gathered.evidence.push(evidence);
                taken.push(Taken {
                    document,
                    bytes,
                    wording,
                });
            }
            None => gathered.left_out += 1,
        }
    }
    Ok(gathered)
}

pub fn show(evidence: &[Evidence]) -> String {
    let shown: Vec<_> = evidence.iter().map(Evidence::show).collect();
    shown.join("\n\n")
}

impl Evidence {
    fn new(ReadPage { asked_url, page }: &ReadPage, passage: Passage) -> Self {
        Self {
            url: page.url.to_string(),
            title: page.title.clone(),
            passage,
            asked_url: asked_url.clone(),
        }
    }

    /// The page's title, and the nearest heading.
    fn place(&self) -> String {
        let title = self
            .title
            .as_deref()
            .or(self.passage.headings.first().map(String::as_str));
        let title = title.unwrap_or("Untitled");
        let heading = self
            .passage
            .headings
            .last()
            .filter(|heading| !title.contains(*heading));
        let heading =
            heading.map(|heading| format!(" > {}", text::shorten(heading, HEADING_CHARS)));
        text::shorten(title, TITLE_CHARS) + &heading.unwrap_or_default()
    }

    fn show(&self) -> String {
        let page = self.url.split('#').next().unwrap_or("");
        let address = self
            .passage
            .fragment()
            .map_or(self.url.clone(), |fragment| format!("{page}{fragment}"));
        let around = json!({ "url": self.asked_url, "offset": self.passage.offset, "maxChars": AROUND_CHARS });
        format!(
            "## {}\n{address}\nMore: web_read {around}\n\n{}",
            self.place(),
            self.passage.markdown
        )
    }
}

//! The best passages of all pages, within a number of characters. Pure.

use std::ops::Range;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{addresses::listed_addresses, reading::ReadPage, repeats::Wording};
use crate::{
    error::Result,
    fetch::{Candidate, Passage, Query, rank, units},
    note::Note,
    text,
};

/// A passage that scores under this share of the best is noise.
const WEAKEST: f32 = 0.35;
const ON_TOPIC: f32 = 1.2;
/// Weaker passages are only counted. A result of the largest size holds fewer than these.
const MAX_CONSIDERED: usize = 200;
/// A passage is kept to this share of the result where it can be, so that several fit.
const PASSAGE_SHARE: usize = 5;
const LEAST_SHARE: usize = 600;
const TITLE_CHARS: usize = 60;
const HEADING_CHARS: usize = 40;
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
    /// The addresses of the passages that were left out as repeats.
    pub repeats: Vec<String>,
    /// The best passage did not fit, and only a part of it is here.
    pub is_cut: bool,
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
    let mut ranked = rank(&texts, query, cancel)?;
    favour_pages_on_topic(&mut ranked, pages, query);
    let best = ranked.iter().map(|one| one.score).fold(0.0, f32::max);
    let is_worthwhile = |one: &&Candidate| one.is_definition || one.score >= WEAKEST * best;
    let mut gathered = Gathered::default();
    let mut taken: Vec<Taken> = Vec::new();
    let mut room = limit;
    let share = (limit / PASSAGE_SHARE).max(LEAST_SHARE);
    let mut worthwhile = ranked.iter().filter(is_worthwhile);
    for candidate in worthwhile.by_ref().take(MAX_CONSIDERED) {
        let document = candidate.document;
        let (passage, bytes) = candidate
            .narrowed(texts[document], query, share)
            .passage(texts[document], room.min(share));
        let wording = Wording::of(&passage);
        let overlaps = |other: &Taken| {
            other.document == document
                && other.bytes.start < bytes.end
                && bytes.start < other.bytes.end
        };
        if taken.iter().any(overlaps) {
            continue;
        }
        let mut evidence = Evidence::new(&pages[document], passage);
        if taken.iter().any(|other| other.wording == wording) {
            let address = evidence.address();
            if !gathered.repeats.contains(&address) {
                gathered.repeats.push(address);
            }
            continue;
        }
        let label = units(&evidence.show()) - units(&evidence.passage.markdown) + 2;
        if label + units(&evidence.passage.markdown) > room && taken.is_empty() && label < room {
            evidence.passage = evidence.passage.excerpt(query, room - label);
            gathered.is_cut = true;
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
    gathered.left_out += worthwhile.count();
    Ok(gathered)
}

/// A page whose title has a word of the question is about it, where another only mentions it.
fn favour_pages_on_topic(ranked: &mut [Candidate], pages: &[ReadPage], query: &Query) {
    let is_on_topic = |read: &ReadPage| {
        let title = read.page.title.as_deref().unwrap_or("").to_lowercase();
        query.matches(&title).next().is_some()
    };
    let on_topic: Vec<_> = pages.iter().map(is_on_topic).collect();
    for candidate in ranked.iter_mut().filter(|one| on_topic[one.document]) {
        candidate.score *= ON_TOPIC;
    }
    let definitions = ranked.partition_point(|one| one.is_definition);
    ranked[definitions..].sort_by(|one, other| other.score.total_cmp(&one.score));
}

impl Gathered {
    /// What matched, and is not in the result.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if self.is_cut {
            notes.push(
                "The passage is cut to fit maxChars. For the whole of it, pass a larger one."
                    .into(),
            );
        }
        if self.left_out > 0 {
            notes.push(format!(
                "More passages that match: {}. For them, pass a larger maxChars.",
                self.left_out
            ));
        }
        if !self.repeats.is_empty() {
            notes.push(format!(
                "Places that repeat a quoted passage word for word: {}. They start with {}",
                self.repeats.len(),
                listed_addresses(self.repeats.iter().map(String::as_str))
            ));
        }
        notes.into_iter().map(Note::hint).collect()
    }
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

    fn address(&self) -> String {
        let page = self.url.split('#').next().unwrap_or("");
        self.passage
            .fragment()
            .map_or(self.url.clone(), |fragment| format!("{page}{fragment}"))
    }

    fn show(&self) -> String {
        let address = self.address();
        let around = json!({ "url": self.asked_url, "offset": self.passage.offset, "maxChars": AROUND_CHARS });
        format!(
            "## {}\n{address}\nMore: web_read {around}\n\n{}",
            self.place(),
            self.passage.markdown
        )
    }
}

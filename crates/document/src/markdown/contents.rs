//! Holds a document's sections and other entries, and the part that each anchor names. All ranges
//! count bytes of the Markdown.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::syntax;
use crate::text_format::TextFormat;

/// The table of contents of a document.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// The entries in document order. Each comes before the entries inside it.
    pub entries: Vec<Entry>,
    /// Only a fragment needs the anchors, so contents that are stored for searching lack them.
    #[serde(skip)]
    pub anchors: Vec<Anchor>,
    /// The byte at which each page of a PDF starts.
    pub page_starts: Vec<usize>,
    #[serde(default)]
    pub format: TextFormat,
}

/// A named part of a document: a section, a term, a table row or a signature.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub kind: EntryKind,
    pub bytes: Range<usize>,
    /// The heading, term or signature, as plain text.
    pub title: String,
    pub anchor: Option<String>,
    /// Whether the title is a link with no anchor of its own, as in a table of contents.
    pub points_elsewhere: bool,
    /// The index of the entry that holds this one.
    pub parent: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum EntryKind {
    Section,
    Term,
    Row,
    Signature,
}

#[derive(Debug)]
pub struct Anchor {
    pub name: String,
    pub bytes: Range<usize>,
}

impl Entry {
    pub fn new(kind: EntryKind, bytes: Range<usize>, title: String) -> Self {
        Self {
            kind,
            bytes,
            title,
            anchor: None,
            points_elsewhere: false,
            parent: None,
        }
    }
}

impl Contents {
    /// Makes the contents from the headings of some Markdown, with the anchors that code hosts give
    /// them.
    pub fn of_markdown(markdown: &str) -> Self {
        let mut contents = Self::default();
        let mut open: Vec<(usize, usize)> = Vec::new();
        for heading in syntax::named_headings(markdown) {
            while let Some((_, ended)) = open.pop_if(|(level, _)| *level >= heading.level) {
                contents.entries[ended].bytes.end = heading.start;
            }
            open.push((heading.level, contents.entries.len()));
            let bytes = heading.start..markdown.len();
            contents.entries.push(Entry {
                anchor: Some(heading.slug).filter(|slug| !slug.is_empty()),
                ..Entry::new(EntryKind::Section, bytes, heading.title)
            });
        }
        let anchors = contents.entries.iter().filter_map(|entry| {
            Some(Anchor {
                name: entry.anchor.clone()?,
                bytes: entry.bytes.clone(),
            })
        });
        contents.anchors = anchors.collect();
        contents.nest();
        contents
    }

    /// Adds the entries and anchors of a part that starts at this byte.
    pub fn append(&mut self, part: Self, start: usize) {
        let shifted = |bytes: Range<usize>| bytes.start + start..bytes.end + start;
        self.entries
            .extend(part.entries.into_iter().map(|entry| Entry {
                bytes: shifted(entry.bytes.clone()),
                ..entry
            }));
        self.anchors
            .extend(part.anchors.into_iter().map(|anchor| Anchor {
                bytes: shifted(anchor.bytes),
                name: anchor.name,
            }));
    }

    /// Lets the sections of a document of several parts run on from one part into the next.
    pub fn join_parts(&mut self, markdown: &str) {
        let mut whole = Self::of_markdown(markdown);
        let place_of = |sections: &[Entry], start: usize| {
            sections.binary_search_by_key(&start, |section| section.bytes.start)
        };
        for anchor in &mut self.anchors {
            if let Ok(place) = place_of(&whole.entries, anchor.bytes.start) {
                anchor.bytes.end = anchor.bytes.end.max(whole.entries[place].bytes.end);
            }
        }
        self.entries.retain_mut(|entry| {
            let Ok(place) = place_of(&whole.entries, entry.bytes.start) else {
                return true;
            };
            let section = &mut whole.entries[place];
            section.anchor = entry.anchor.take().or(section.anchor.take());
            false
        });
        self.entries.append(&mut whole.entries);
        self.anchors.append(&mut whole.anchors);
        self.nest();
    }

    /// Sorts the entries, and gives each its parent.
    pub fn nest(&mut self) {
        let entries = &mut self.entries;
        entries.retain(|entry| !entry.bytes.is_empty());
        entries.sort_by_key(|entry| (entry.bytes.start, std::cmp::Reverse(entry.bytes.end)));
        entries.dedup_by(|later, earlier| {
            later.bytes == earlier.bytes
                && (later.title == earlier.title || later.kind != earlier.kind)
        });
        let mut open: Vec<usize> = Vec::new();
        for index in 0..entries.len() {
            let end = entries[index].bytes.end;
            while open
                .pop_if(|outer| entries[*outer].bytes.end < end)
                .is_some()
            {}
            entries[index].parent = open.last().copied();
            open.push(index);
        }
    }

    /// The index of the innermost entry that holds this byte.
    pub fn innermost(&self, byte: usize) -> Option<usize> {
        let started = self
            .entries
            .partition_point(|entry| entry.bytes.start <= byte);
        let mut outwards =
            std::iter::successors(started.checked_sub(1), |index| self.entries[*index].parent);
        outwards.find(|index| self.entries[*index].bytes.contains(&byte))
    }

    /// Returns the entries that hold this byte, from the innermost out.
    pub fn around(&self, byte: usize) -> impl Iterator<Item = &Entry> {
        let outwards =
            std::iter::successors(self.innermost(byte), |index| self.entries[*index].parent);
        outwards.map(|index| &self.entries[index])
    }

    /// Returns the number of the page that holds this byte. Pages count from 1.
    pub fn page_at(&self, byte: usize) -> Option<usize> {
        let started = self.page_starts.partition_point(|start| *start <= byte);
        (started > 0).then_some(started)
    }

    pub fn bytes_held(&self) -> usize {
        let of_entry = |entry: &Entry| {
            size_of::<Entry>() + entry.title.len() + entry.anchor.as_ref().map_or(0, String::len)
        };
        let of_anchor = |anchor: &Anchor| size_of::<Anchor>() + anchor.name.len();
        let entries: usize = self.entries.iter().map(of_entry).sum();
        entries + self.anchors.iter().map(of_anchor).sum::<usize>()
    }
}

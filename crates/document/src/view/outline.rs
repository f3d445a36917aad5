//! Writes a document's outline: a line for each section and entry, in under a tenth of the
//! document's length.

use std::{cmp::Reverse, collections::HashMap, ops::Range};

use super::indexed_text::{IndexedText, units};
use crate::{
    markdown::{
        contents::{Entry, EntryKind},
        syntax,
    },
    note::{Hint, Note},
    text::{self, MAX_TITLE_CHARS},
    text_format::TextFormat,
};

/// The outline of a short document may have this many characters, or it would say nothing.
const LEAST_CHARS: usize = 500;
/// Source code is mostly short definitions, and a list that lacks some is of little use.
const LEAST_SOURCE_CHARS: usize = 12_000;
const TITLE_CHARS: usize = 100;
const BRIEF_TITLE_CHARS: usize = 48;
const MAX_INDENT: usize = 6;
/// A title that this many sections share, such as "Examples", tells nothing.
const COMMON_TITLE_COUNT: usize = 4;

pub struct Outline {
    pub markdown: String,
    /// The note says that entries are missing, or that there are none.
    pub note: Option<Note>,
}

struct OutlineItem<'a> {
    entry: &'a Entry,
    depth: usize,
    size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Full,
    /// A title loses its parameters, and an offset takes the place of a long anchor.
    Brief,
}

/// Writes the outline of the entries within these bytes.
pub fn of(document: &IndexedText, within: &Range<usize>) -> Outline {
    let is_markdown = document.contents.format.is_markdown();
    let least = if is_markdown {
        LEAST_CHARS
    } else {
        LEAST_SOURCE_CHARS
    };
    let budget = (document.len() / 10).saturating_sub(1).max(least);
    let pages = pages_as_entries(document);
    let mut items = items(document, &pages, within);
    let count = items.len();
    let mut markdown = write(document, &items, Detail::Full);
    if units(&markdown) > budget {
        markdown = write(document, &items, Detail::Brief);
    }
    if units(&markdown) > budget {
        if is_markdown {
            drop_minor(&mut items);
        }
        keep_largest(document, &mut items, budget);
        markdown = write(document, &items, Detail::Brief);
    }
    let hint = match count - items.len() {
        _ if count == 0 => Some(Hint::NothingToOutline),
        0 => None,
        count => Some(Hint::OutlineShortened { count }),
    };
    Outline {
        markdown,
        note: hint.map(Note::Hint),
    }
}

/// Writes an outline with every entry, however many there are.
pub fn in_full(document: &IndexedText, within: &Range<usize>) -> String {
    let pages = pages_as_entries(document);
    write(document, &items(document, &pages, within), Detail::Full)
}

/// Makes an entry of each page, for a PDF that has no headings.
fn pages_as_entries(document: &IndexedText) -> Vec<Entry> {
    let starts = &document.contents.page_starts;
    let ends = starts
        .iter()
        .skip(1)
        .copied()
        .chain([document.as_str().len()]);
    let pages = starts.iter().zip(ends).map(|(start, end)| {
        let mut lines = document.as_str()[*start..end].lines().skip(1);
        let first = lines
            .find(|line| line.contains(char::is_alphanumeric))
            .unwrap_or("No text");
        Entry::new(
            EntryKind::Section,
            *start..end,
            syntax::plain(text::head(first, MAX_TITLE_CHARS)),
        )
    });
    pages
        .filter(|_| document.contents.entries.is_empty())
        .collect()
}

fn items<'a>(
    document: &'a IndexedText,
    pages: &'a [Entry],
    within: &Range<usize>,
) -> Vec<OutlineItem<'a>> {
    let entries = if pages.is_empty() {
        &document.contents.entries
    } else {
        pages
    };
    let mut depths: Vec<Option<usize>> = Vec::with_capacity(entries.len());
    let mut items = Vec::new();
    for entry in entries {
        let outer = entry.parent.and_then(|parent| depths[parent]);
        let depth = within
            .contains(&entry.bytes.start)
            .then(|| outer.map_or(0, |depth| depth + 1));
        depths.push(depth);
        items.extend(depth.map(|depth| OutlineItem {
            entry,
            depth,
            size: document.offset_of(entry.bytes.end) - document.offset_of(entry.bytes.start),
        }));
    }
    items
}

/// Drops parameters, the lines of a summary, and the parts that every entry has.
fn drop_minor(items: &mut Vec<OutlineItem>) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for item in items.iter() {
        *uses.entry(item.entry.title.clone()).or_default() += 1;
    }
    let is_minor = |item: &OutlineItem| {
        let Entry {
            kind,
            title,
            anchor,
            points_elsewhere,
            ..
        } = item.entry;
        let is_overload = anchor
            .as_ref()
            .is_some_and(|anchor| anchor.starts_with(&format!("{title}(")));
        let is_unnamed = *kind != EntryKind::Section && (anchor.is_none() || *points_elsewhere);
        is_unnamed || uses[title] >= COMMON_TITLE_COUNT && !is_overload
    };
    let has_children: Vec<_> = items
        .windows(2)
        .map(|pair| pair[1].depth > pair[0].depth)
        .collect();
    let mut has_children = has_children.into_iter();
    if 2 * items.iter().filter(|item| is_minor(item)).count() < 2 * items.len() - 1 {
        items.retain(|item| has_children.next().unwrap_or(false) || !is_minor(item));
    }
}

/// Keeps the largest items that fit. An entry is larger than those inside it, so what is kept is
/// still a tree.
fn keep_largest(document: &IndexedText, items: &mut Vec<OutlineItem>, budget: usize) {
    items.sort_by_key(|item| Reverse(item.size));
    let mut used = 0;
    let fitting = items.iter().take_while(|item| {
        used += units(&line(document, item, Detail::Brief));
        used <= budget
    });
    let count = fitting.count();
    items.truncate(count);
    items.sort_by_key(|item| (item.entry.bytes.start, item.depth));
}

fn write(document: &IndexedText, items: &[OutlineItem], detail: Detail) -> String {
    items
        .iter()
        .map(|item| line(document, item, detail))
        .collect()
}

fn line(
    document: &IndexedText,
    OutlineItem { entry, depth, size }: &OutlineItem,
    detail: Detail,
) -> String {
    let title = match detail {
        Detail::Full => text::shorten(&entry.title, TITLE_CHARS),
        // A long type before the name must not push the name out.
        Detail::Brief if document.contents.format == TextFormat::Source => {
            let name = entry
                .anchor
                .as_deref()
                .and_then(|path| path.rsplit('.').next());
            text::shorten(name.unwrap_or(&entry.title), TITLE_CHARS)
        }
        Detail::Brief => text::shorten(without_parameters(&entry.title), BRIEF_TITLE_CHARS),
    };
    let offset = || format!("offset {}", document.offset_of(entry.bytes.start));
    let anchor = entry.anchor.as_deref().map(syntax::fragment_for);
    let anchor =
        anchor.filter(|anchor| detail == Detail::Full || anchor.len() <= BRIEF_TITLE_CHARS);
    let lines = document
        .lines_in(&entry.bytes)
        .filter(|_| !document.contents.format.is_markdown());
    let place = match (document.contents.page_at(entry.bytes.start), lines) {
        (Some(page), _) => format!("#page={page}, {}", offset()),
        (None, Some(lines)) => lines.fragment(),
        (None, None) => anchor.unwrap_or_else(offset),
    };
    let indent = "  ".repeat(MAX_INDENT.min(*depth));
    format!("{indent}- {title} ({place}, {size})\n")
}

fn without_parameters(title: &str) -> &str {
    let mut brackets = title.match_indices('(').map(|(at, _)| &title[..at]);
    brackets
        .find(|name| name.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '>'))
        .unwrap_or(title)
}

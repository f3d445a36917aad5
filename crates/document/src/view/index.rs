//! Cuts a document into the chunks that are ranked, and prepares their words for searching.

use std::ops::Range;

use super::cut::best_cut;
use crate::markdown::{
    contents::{Contents, EntryKind},
    syntax::{self, MarkdownBlock},
};

/// Blocks of one entry are joined up to the first size, and a block is split above the second.
pub const JOINED_BYTES: usize = 700;
pub const SPLIT_BYTES: usize = 2400;
/// The title of an entry may lack the end of a longer heading.
const TITLE_BYTES: usize = 240;

pub struct Index {
    pub chunks: Vec<TextChunk>,
    /// The text of each chunk.
    pub bodies: LowercaseTexts,
    /// The title of each entry.
    pub titles: LowercaseTexts,
}

/// The unit of text that a search ranks. A chunk never crosses the start or the end of an entry.
pub struct TextChunk {
    pub bytes: Range<usize>,
    /// The index of the innermost entry that holds the chunk.
    pub entry: Option<usize>,
    /// The opening line of the fence in which the chunk starts. It is empty if there is no such
    /// fence.
    pub fence: Range<usize>,
    pub is_link_list: bool,
}

/// Many texts in one string, in lower case, so that one pass searches them all.
#[derive(Default)]
pub struct LowercaseTexts {
    pub text: String,
    starts: Vec<usize>,
}

impl LowercaseTexts {
    fn push(&mut self, text: &str) {
        self.starts.push(self.text.len());
        self.text.push_str(&crate::text::for_search(text));
        self.text.push('\n');
    }

    /// Returns the index of the text that holds this byte.
    pub fn index_of(&self, byte: usize) -> usize {
        self.starts.partition_point(|start| *start <= byte) - 1
    }

    pub fn get(&self, place: usize) -> &str {
        let end = self.starts.get(place + 1).copied();
        &self.text[self.starts[place]..end.unwrap_or(self.text.len())]
    }
}

impl Index {
    /// Indexes only the words that a person sees, so that a link's address never counts as a
    /// mention.
    pub fn new(markdown: &str, contents: &Contents) -> Self {
        Self::build(markdown, contents, syntax::plain)
    }

    pub fn with_addresses(markdown: &str, contents: &Contents) -> Self {
        Self::build(markdown, contents, str::to_owned)
    }

    fn build(markdown: &str, contents: &Contents, words_of: fn(&str) -> String) -> Self {
        let mut index = Self {
            chunks: chunks(markdown, contents),
            bodies: LowercaseTexts::default(),
            titles: LowercaseTexts::default(),
        };
        for chunk in &mut index.chunks {
            let text = &markdown[chunk.bytes.clone()];
            chunk.is_link_list = is_link_list(text);
            index.bodies.push(&words_of(text));
        }
        for entry in &contents.entries {
            index.titles.push(&entry.title);
        }
        index
    }

    /// Returns the indexes of the chunks that start in this range.
    pub fn chunks_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let before = |byte| {
            self.chunks
                .partition_point(|chunk| chunk.bytes.start < byte)
        };
        before(bytes.start)..before(bytes.end)
    }
}

fn chunks(markdown: &str, contents: &Contents) -> Vec<TextChunk> {
    let entries = contents.entries.iter();
    let mut edges: Vec<_> = entries
        .flat_map(|entry| [entry.bytes.start, entry.bytes.end])
        .collect();
    edges.extend(&contents.page_starts);
    edges.sort_unstable();
    let mut chunks = Vec::new();
    let mut blocks = syntax::blocks(markdown).peekable();
    while let Some(MarkdownBlock { bytes, heading }) = blocks.next() {
        // A heading is shown above its text, so it is a passage only if it has none.
        let has_text = blocks.peek().is_some_and(|next| next.heading.is_none());
        let is_title = || {
            let entry = contents.around(bytes.start).next();
            entry.is_some_and(|entry| entry.kind == EntryKind::Section)
        };
        let is_short = |text| syntax::plain(text).len() < TITLE_BYTES;
        if heading.is_some_and(|heading| has_text && is_title() && is_short(heading.text)) {
            continue;
        }
        let fence = opening_fence(markdown, &bytes);
        let mut start = bytes.start;
        while start < bytes.end {
            let next_edge = edges.get(edges.partition_point(|edge| *edge <= start));
            let end = next_edge.map_or(bytes.end, |edge| bytes.end.min(*edge));
            let rest = &markdown[start..end];
            let length = if rest.len() <= SPLIT_BYTES {
                rest.len()
            } else {
                best_cut(&rest[..rest.floor_char_boundary(SPLIT_BYTES / 2)])
            };
            let chunk = TextChunk {
                bytes: start..start + length,
                entry: contents.innermost(start),
                fence: if start == bytes.start {
                    0..0
                } else {
                    fence.clone()
                },
                is_link_list: false,
            };
            let is_whole_block = chunk.bytes == bytes && heading.is_none();
            let is_same_page =
                |last: &TextChunk| contents.page_at(last.bytes.start) == contents.page_at(start);
            match chunks.last_mut() {
                Some(last)
                    if is_whole_block
                        && is_same_page(last)
                        && goes_with(markdown, last, &chunk) =>
                {
                    last.bytes.end = bytes.end;
                }
                _ => chunks.push(chunk),
            }
            start += length;
        }
    }
    chunks
}

/// Whether most lines of a text are a link and nothing else.
fn is_link_list(text: &str) -> bool {
    let is_link = |line: &&str| line.trim_start().starts_with("- [") && line.ends_with(')');
    let links = text.lines().filter(is_link).count();
    links > 2 && 2 * links > text.lines().count()
}

fn goes_with(markdown: &str, last: &TextChunk, next: &TextChunk) -> bool {
    // The text that introduces a block of code stays with the code.
    let room = if markdown[next.bytes.clone()].starts_with("```") {
        SPLIT_BYTES
    } else {
        JOINED_BYTES
    };
    last.entry == next.entry
        && next.bytes.end - last.bytes.start <= room
        && markdown[last.bytes.end..next.bytes.start].trim().is_empty()
}

fn opening_fence(markdown: &str, block: &Range<usize>) -> Range<usize> {
    let text = &markdown[block.clone()];
    let is_fenced = text.starts_with("```") || text.starts_with("~~~");
    let head = &text[..text.floor_char_boundary(SPLIT_BYTES / 4)];
    match head.find('\n').filter(|_| is_fenced) {
        Some(end) => block.start..block.start + end + 1,
        None => 0..0,
    }
}

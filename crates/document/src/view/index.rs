//! A document cut into the pieces that are ranked, with their words ready to be searched.

use std::ops::Range;

use crate::{
    markdown::{
        contents::{Contents, EntryKind},
        syntax::{self, Block},
    },
    view::cut::best_cut,
};

/// Blocks of one entry are joined up to the first size, and a block is split above the second.
pub const JOINED_BYTES: usize = 700;
pub const SPLIT_BYTES: usize = 2400;
/// The title of an entry may lack the end of a longer heading.
const TITLE_BYTES: usize = 240;

pub struct Index {
    pub pieces: Vec<Piece>,
    /// One for each piece.
    pub bodies: Folded,
    /// One for each entry.
    pub titles: Folded,
}

/// It never crosses the start or the end of an entry.
pub struct Piece {
    pub bytes: Range<usize>,
    /// The index of the innermost entry that holds it.
    pub entry: Option<usize>,
    /// The line that opens the fence in which it starts.
    pub fence: Range<usize>,
    pub is_link_list: bool,
}

/// Many texts in one string, in lower case, so that one pass searches them all.
#[derive(Default)]
pub struct Folded {
    pub text: String,
    starts: Vec<usize>,
}

impl Folded {
    fn push(&mut self, text: &str) {
        self.starts.push(self.text.len());
        self.text.push_str(&text.to_lowercase());
        self.text.push('\n');
    }

    /// Which of the texts holds this byte.
    pub fn place_of(&self, byte: usize) -> usize {
        self.starts.partition_point(|start| *start <= byte) - 1
    }

    pub fn get(&self, place: usize) -> &str {
        let end = self.starts.get(place + 1).copied();
        &self.text[self.starts[place]..end.unwrap_or(self.text.len())]
    }
}

impl Index {
    /// Of the words that a person sees, so that an address never counts as a mention.
    pub fn new(markdown: &str, contents: &Contents) -> Self {
        Self::reading(markdown, contents, syntax::plain)
    }

    pub fn with_addresses(markdown: &str, contents: &Contents) -> Self {
        Self::reading(markdown, contents, str::to_owned)
    }

    fn reading(markdown: &str, contents: &Contents, words_of: fn(&str) -> String) -> Self {
        let mut index = Self {
            pieces: pieces(markdown, contents),
            bodies: Folded::default(),
            titles: Folded::default(),
        };
        for piece in &mut index.pieces {
            let text = &markdown[piece.bytes.clone()];
            piece.is_link_list = is_link_list(text);
            index.bodies.push(&words_of(text));
        }
        for entry in &contents.entries {
            index.titles.push(&entry.title);
        }
        index
    }

    /// Those that start in this range.
    pub fn pieces_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let before = |byte| {
            self.pieces
                .partition_point(|piece| piece.bytes.start < byte)
        };
        before(bytes.start)..before(bytes.end)
    }
}

fn pieces(markdown: &str, contents: &Contents) -> Vec<Piece> {
    let entries = contents.entries.iter();
    let mut edges: Vec<_> = entries
        .flat_map(|entry| [entry.bytes.start, entry.bytes.end])
        .collect();
    edges.extend(&contents.page_starts);
    edges.sort_unstable();
    let mut pieces = Vec::new();
    let mut blocks = syntax::blocks(markdown).peekable();
    while let Some(Block { bytes, heading }) = blocks.next() {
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
            let piece = Piece {
                bytes: start..start + length,
                entry: contents.innermost(start),
                fence: if start == bytes.start {
                    0..0
                } else {
                    fence.clone()
                },
                is_link_list: false,
            };
            let is_whole_block = piece.bytes == bytes && heading.is_none();
            let is_same_page =
                |last: &Piece| contents.page_at(last.bytes.start) == contents.page_at(start);
            match pieces.last_mut() {
                Some(last)
                    if is_whole_block
                        && is_same_page(last)
                        && goes_with(markdown, last, &piece) =>
                {
                    last.bytes.end = bytes.end;
                }
                _ => pieces.push(piece),
            }
            start += length;
        }
    }
    pieces
}

/// Whether most of its lines are a link and nothing else.
fn is_link_list(text: &str) -> bool {
    let is_link = |line: &&str| line.trim_start().starts_with("- [") && line.ends_with(')');
    let links = text.lines().filter(is_link).count();
    links > 2 && 2 * links > text.lines().count()
}

fn goes_with(markdown: &str, last: &Piece, next: &Piece) -> bool {
    // What introduces a block of code stays with it.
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

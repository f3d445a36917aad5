//! Headings: where bookmarks point, what tags name, and what stands out by its type.

use super::Body;
use crate::pdf::{
    block::{Block, Paragraph, Role},
    lines::Line,
    navigation::Bookmark,
};

const MAX_LINES: usize = 3;
const MAX_BYTES: usize = 200;
/// Type this many times the size of the body stands out by that alone.
const LARGE: f32 = 1.15;

pub fn mark(pages: &mut [Vec<Block>], bookmarks: Vec<Vec<Bookmark>>, body: &Body) {
    for (blocks, bookmarks) in pages.iter_mut().zip(bookmarks) {
        let mut from = 0;
        for bookmark in bookmarks {
            from = place(blocks, &bookmark, from) + 1;
        }
    }
    let mut paragraphs: Vec<_> = pages
        .iter_mut()
        .flatten()
        .filter_map(|block| match block {
            Block::Paragraph(paragraph) => Some(paragraph),
            _ => None,
        })
        .collect();
    // The level of each size that is already known to be a heading's.
    let mut known: Vec<_> = paragraphs
        .iter()
        .filter_map(|paragraph| match paragraph.role {
            Role::Heading(level) => Some((size_class(paragraph), level)),
            _ => None,
        })
        .collect();
    known.sort_unstable();
    known.dedup();
    paragraphs.retain(|paragraph| stands_out(paragraph, body));
    let mut sizes: Vec<_> = paragraphs
        .iter()
        .map(|paragraph| size_class(paragraph))
        .collect();
    sizes.sort_unstable();
    sizes.dedup();
    for paragraph in paragraphs {
        let size = size_class(paragraph);
        let alike = known
            .iter()
            .filter(|(own, _)| *own == size)
            .map(|(_, level)| *level)
            .max();
        let above = known
            .iter()
            .filter(|(own, _)| *own > size)
            .map(|(_, level)| level + 1)
            .max();
        let rank = sizes.len() - sizes.partition_point(|own| *own < size);
        paragraph.role = Role::Heading(alike.or(above).unwrap_or(if known.is_empty() {
            rank.min(4)
        } else {
            1
        }));
    }
}

#[expect(clippy::cast_possible_truncation, reason = "a font size")]
fn size_class(paragraph: &Paragraph) -> i32 {
    paragraph.lines[0].size.round() as i32
}

fn stands_out(paragraph: &Paragraph, body: &Body) -> bool {
    let Paragraph { lines, role, .. } = paragraph;
    if lines.len() > MAX_LINES || matches!(role, Role::Heading(_) | Role::Bullet) {
        return false;
    }
    let text: String = lines.iter().map(Line::text).collect();
    let is_title = text.len() <= MAX_BYTES
        && text.chars().filter(|c| c.is_alphabetic()).count() >= 2
        && !text.ends_with(['.', ',', ';', '。', '，', '；'])
        && !text.starts_with(char::is_lowercase)
        && !text.contains("...")
        && lines.iter().all(|line| line.phrases().count() <= 2);
    let is_bold =
        lines.len() <= 2 && lines.iter().all(Line::is_bold) && lines[0].size > 0.95 * body.size;
    is_title && (lines[0].size >= LARGE * body.size || is_bold)
}

/// Makes a heading of the bookmark's words on its page, or else adds one where it points. Returns
/// the heading's place.
fn place(blocks: &mut Vec<Block>, bookmark: &Bookmark, from: usize) -> usize {
    let title = letters(&bookmark.title);
    let is_below = |block: &Block| bookmark.top.is_none_or(|top| block.rect().bottom > top);
    let matches = |index: usize| Some((index, title_lines(&blocks[index], &title)?));
    let mut candidates = (from..blocks.len()).chain(0..from).filter_map(matches);
    let found = candidates
        .clone()
        .find(|(index, _)| is_below(&blocks[*index]))
        .or_else(|| candidates.next());
    if let Some((index, count)) = found
        && let Block::Paragraph(paragraph) = &mut blocks[index]
    {
        let rest = Paragraph {
            lines: paragraph.lines.split_off(count),
            role: Role::Text,
            margin: paragraph.margin,
        };
        paragraph.role = Role::Heading(bookmark.level);
        if !rest.lines.is_empty() {
            blocks.insert(index + 1, Block::Paragraph(rest));
        }
        return index;
    }
    let index = (from..blocks.len())
        .find(|&index| is_below(&blocks[index]))
        .unwrap_or(blocks.len());
    blocks.insert(
        index,
        Block::Bookmark {
            title: bookmark.title.clone(),
            level: bookmark.level,
        },
    );
    index
}

/// How many of a paragraph's first lines say the title. One of the two may have a number or a
/// "Chapter" before it.
fn title_lines(block: &Block, title: &str) -> Option<usize> {
    let Block::Paragraph(paragraph) = block else {
        return None;
    };
    let mut said = String::new();
    let is_title = |line: &Line| {
        said.push_str(&letters(&line.text()));
        let (shorter, longer) = if said.len() < title.len() {
            (&*said, title)
        } else {
            (title, &*said)
        };
        !shorter.is_empty()
            && longer.ends_with(shorter)
            && longer.len() - shorter.len() <= shorter.len().clamp(4, 12)
    };
    paragraph
        .lines
        .iter()
        .take(MAX_LINES + 1)
        .position(is_title)
        .map(|last| last + 1)
}

fn letters(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

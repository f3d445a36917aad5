//! Decides which paragraphs are headings, from bookmarks, tags, and the size and weight of the
//! font.

use super::BodyStyle;
use crate::pdf::{
    block::{Paragraph, ParagraphRole, PdfBlock},
    lines::TextLine,
    navigation::Bookmark,
};

const MAX_LINES: usize = 3;
const MAX_BYTES: usize = 200;
/// Text that is this many times the size of the body text can be a heading without being bold.
const LARGE: f32 = 1.15;
/// A line with one of these is a formula, which is often set larger or in a heavier font.
const RELATIONS: [char; 7] = ['=', '≤', '≥', '≈', '∈', '∑', '∫'];

pub fn mark(pages: &mut [Vec<PdfBlock>], bookmarks: Vec<Vec<Bookmark>>, body: &BodyStyle) {
    for (blocks, bookmarks) in pages.iter_mut().zip(bookmarks) {
        let mut from = 0;
        for bookmark in bookmarks {
            from = apply_bookmark(blocks, &bookmark, from) + 1;
        }
    }
    let mut paragraphs: Vec<_> = pages
        .iter_mut()
        .flatten()
        .filter_map(|block| match block {
            PdfBlock::Paragraph(paragraph) => Some(paragraph),
            _ => None,
        })
        .collect();
    // Bookmarks and tags have already named some headings, which gives a level for their font
    // sizes.
    let mut known: Vec<_> = paragraphs
        .iter()
        .filter_map(|paragraph| match paragraph.role {
            ParagraphRole::Heading(level) => Some((size_class(paragraph), level)),
            _ => None,
        })
        .collect();
    known.sort_unstable();
    known.dedup();
    paragraphs.retain(|paragraph| looks_like_heading(paragraph, body));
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
        paragraph.role = ParagraphRole::Heading(alike.or(above).unwrap_or(if known.is_empty() {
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

fn looks_like_heading(paragraph: &Paragraph, body: &BodyStyle) -> bool {
    let Paragraph { lines, role, .. } = paragraph;
    if lines.len() > MAX_LINES || matches!(role, ParagraphRole::Heading(_) | ParagraphRole::Bullet)
    {
        return false;
    }
    let text: String = lines.iter().map(TextLine::text).collect();
    let words = || lines.iter().flat_map(|line| &line.words);
    if words().any(|word| word.is_running || word.is_formula) || text.contains(RELATIONS) {
        return false;
    }
    let is_title = text.len() <= MAX_BYTES
        && text.chars().filter(|c| c.is_alphabetic()).count() >= 2
        && !text.ends_with(['.', ',', ';', '。', '，', '；'])
        && !text.starts_with(char::is_lowercase)
        && !text.contains("...")
        && lines.iter().all(|line| line.phrases().count() <= 2);
    let is_bold =
        lines.len() <= 2 && lines.iter().all(TextLine::is_bold) && lines[0].size > 0.95 * body.size;
    is_title && (lines[0].size >= LARGE * body.size || is_bold)
}

/// Turns the paragraph that has the bookmark's title into a heading, or else inserts a heading at
/// the bookmark's target. Returns the index of the heading.
fn apply_bookmark(blocks: &mut Vec<PdfBlock>, bookmark: &Bookmark, from: usize) -> usize {
    let title = letters(&bookmark.title);
    let is_below = |block: &PdfBlock| bookmark.top.is_none_or(|top| block.rect().bottom > top);
    let matches = |index: usize| Some((index, title_lines(&blocks[index], &title)?));
    let mut candidates = (from..blocks.len()).chain(0..from).filter_map(matches);
    let found = candidates
        .clone()
        .find(|(index, _)| is_below(&blocks[*index]))
        .or_else(|| candidates.next());
    if let Some((index, count)) = found
        && let PdfBlock::Paragraph(paragraph) = &mut blocks[index]
    {
        let rest = Paragraph {
            lines: paragraph.lines.split_off(count),
            role: ParagraphRole::Text,
            margin: paragraph.margin,
        };
        paragraph.role = ParagraphRole::Heading(bookmark.level);
        if !rest.lines.is_empty() {
            blocks.insert(index + 1, PdfBlock::Paragraph(rest));
        }
        return index;
    }
    let index = (from..blocks.len())
        .find(|&index| is_below(&blocks[index]))
        .unwrap_or(blocks.len());
    blocks.insert(
        index,
        PdfBlock::Bookmark {
            title: bookmark.title.clone(),
            level: bookmark.level,
        },
    );
    index
}

/// Returns how many of a paragraph's first lines spell the title. Either the title or the paragraph
/// may have a prefix, such as a number or "Chapter".
fn title_lines(block: &PdfBlock, title: &str) -> Option<usize> {
    let PdfBlock::Paragraph(paragraph) = block else {
        return None;
    };
    if paragraph.lines[0].words[0].is_running {
        return None;
    }
    let mut printed = String::new();
    let is_title = |line: &TextLine| {
        printed.push_str(&letters(&line.text()));
        let (shorter, longer) = if printed.len() < title.len() {
            (&*printed, title)
        } else {
            (title, &*printed)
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

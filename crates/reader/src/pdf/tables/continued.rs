//! Repeats the header of a table that continues after a page break, so that each number still
//! stands under its heading.

use crate::pdf::{
    block::{CellWords, ParagraphRole, PdfBlock, PdfTable},
    geometry::{Rect, share},
    lines,
};

const MAX_HEADER_ROWS: usize = 3;
/// The number of blocks at the top or bottom of a page that are checked for a continued table.
const EDGE_BLOCKS: usize = 2;

pub fn repeat_headers(pages: &mut [Vec<PdfBlock>]) {
    // A page header or footer that was not removed may stand between the two halves of the table.
    let is_single_line = |block: &PdfBlock| {
        let PdfBlock::Paragraph(paragraph) = block else {
            return false;
        };
        paragraph.lines.len() == 1 && paragraph.role == ParagraphRole::Text
    };
    for index in 1..pages.len() {
        let (before, after) = pages.split_at_mut(index);
        let mut last = before[index - 1]
            .iter()
            .rev()
            .take(EDGE_BLOCKS)
            .skip_while(|block| is_single_line(block));
        let mut first = after[0]
            .iter_mut()
            .take(EDGE_BLOCKS)
            .skip_while(|block| is_single_line(block));
        if let (Some(PdfBlock::Table(start)), Some(PdfBlock::Table(rest))) =
            (last.next(), first.next())
            && is_continuation(start, rest)
        {
            rest.insert_header(header_of(start));
        }
    }
}

fn text_of(cell: &CellWords) -> String {
    lines::of_words(cell.iter().copied())
        .iter()
        .map(lines::TextLine::text)
        .collect()
}

fn has_number(row: &[CellWords]) -> bool {
    row[1..]
        .iter()
        .any(|cell| !cell.is_empty() && lines::is_value(&text_of(cell)))
}

fn is_bold(row: &[CellWords]) -> bool {
    row.iter().flatten().all(|word| word.is_bold)
}

/// Whether the second table has the columns of the first, and starts with a row like those of its
/// body.
fn is_continuation(start: &PdfTable, rest: &PdfTable) -> bool {
    if start.width() != rest.width() {
        return false;
    }
    let column = |table: &PdfTable, index: usize| {
        Rect::around(
            table
                .rows
                .iter()
                .flat_map(|row| &row[index])
                .map(|word| word.rect),
        )
    };
    let is_aligned = share(0..start.width(), |index| {
        column(start, index).overlap_x(column(rest, index)) > 0.0
    }) > 0.7;
    let head = &start.rows[0];
    let last = &start.rows[start.rows.len() - 1];
    let first = &rest.rows[0];
    let repeats_head = share(head.iter().zip(first), |(above, below)| {
        !above.is_empty() && text_of(above) == text_of(below)
    }) >= 0.5;
    let is_like_body = if has_number(last) {
        has_number(first)
    } else {
        !is_bold(first) && !has_number(&rest.rows[rest.rows.len() - 1])
    };
    let is_own_head = is_bold(first) && !is_bold(last);
    is_aligned
        && is_like_body
        && !repeats_head
        && !is_own_head
        && head
            .iter()
            .zip(first)
            .any(|(a, b)| text_of(a) != text_of(b))
}

/// Returns the header: the first row, and the rows under it that subdivide its spanning headings.
fn header_of<'t, 'a>(table: &'t PdfTable<'a>) -> &'t [Vec<CellWords<'a>>] {
    let divides =
        |row: &&Vec<CellWords>| row[0].is_empty() && table.rows[0][1..].iter().any(Vec::is_empty);
    &table.rows[..=table.rows[1..]
        .iter()
        .take(MAX_HEADER_ROWS - 1)
        .take_while(divides)
        .count()]
}

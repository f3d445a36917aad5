//! A table that goes on over a page break gets its head again, so that each number still stands
//! under its heading.

use crate::pdf::{
    block::{Block, Cell, Role, Table},
    geometry::{Rect, share},
    lines,
};

const MAX_HEAD_ROWS: usize = 3;
/// How many blocks at a page's edge are examined for a table that goes on.
const EDGE_BLOCKS: usize = 2;

pub fn repeat_headers(pages: &mut [Vec<Block>]) {
    // A running line that was kept may stand between the two halves.
    let is_aside = |block: &Block| {
        let Block::Paragraph(paragraph) = block else {
            return false;
        };
        paragraph.lines.len() == 1 && paragraph.role == Role::Text
    };
    for index in 1..pages.len() {
        let (before, after) = pages.split_at_mut(index);
        let mut last = before[index - 1]
            .iter()
            .rev()
            .take(EDGE_BLOCKS)
            .skip_while(|block| is_aside(block));
        let mut first = after[0]
            .iter_mut()
            .take(EDGE_BLOCKS)
            .skip_while(|block| is_aside(block));
        if let (Some(Block::Table(start)), Some(Block::Table(rest))) = (last.next(), first.next())
            && goes_on(start, rest)
        {
            rest.rows.splice(0..0, head_of(start).iter().cloned());
        }
    }
}

fn text_of(cell: &Cell) -> String {
    lines::of_words(cell.iter().copied())
        .iter()
        .map(lines::Line::text)
        .collect()
}

fn has_number(row: &[Cell]) -> bool {
    row[1..]
        .iter()
        .any(|cell| !cell.is_empty() && lines::is_value(&text_of(cell)))
}

fn is_bold(row: &[Cell]) -> bool {
    row.iter().flatten().all(|word| word.is_bold)
}

/// Whether the second table has the columns of the first, and starts with a row like those of its
/// body.
fn goes_on(start: &Table, rest: &Table) -> bool {
    if start.width() != rest.width() {
        return false;
    }
    let column = |table: &Table, index: usize| {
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

/// The first row, and those under it that divide its spanning headings.
fn head_of<'t, 'a>(table: &'t Table<'a>) -> &'t [Vec<Cell<'a>>] {
    let divides =
        |row: &&Vec<Cell>| row[0].is_empty() && table.rows[0][1..].iter().any(Vec::is_empty);
    &table.rows[..=table.rows[1..]
        .iter()
        .take(MAX_HEAD_ROWS - 1)
        .take_while(divides)
        .count()]
}

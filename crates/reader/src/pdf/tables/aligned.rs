//! Infers the columns of a table from how its entries line up.

use super::{CellText, TableLine, header, rows};
use crate::pdf::{
    block::{PdfBlock, PdfTable},
    geometry::{Rect, share},
    lines::{TextLine, gap_between, is_number, rect_around},
    rules::Rules,
};

/// Text with more columns than this is something else, such as the labels of a map.
const MAX_COLUMNS: usize = 80;

/// Returns the table that these lines form, or their preformatted layout if its structure is in
/// doubt.
pub fn read<'a>(lines: &[TextLine<'a>], rules: &Rules) -> PdfBlock<'a> {
    let rect = rect_around(lines);
    if rules.is_drawing(rect) || is_formula(lines) {
        return PdfBlock::Figure(lines.to_vec());
    }
    let mut table_lines: Vec<_> = lines
        .iter()
        .map(|line| TableLine::of(line, rules))
        .collect();
    let columns = find_columns(&table_lines);
    if !(2..=MAX_COLUMNS).contains(&columns.len()) {
        return PdfBlock::Layout(lines.to_vec());
    }
    let mut clashes = Vec::new();
    for table_line in &mut table_lines {
        clashes.push(assign_columns(table_line, &columns));
    }
    let header_length = header::length(&table_lines, rules, rect);
    let (head, body) = table_lines.split_at(header_length);
    let mut cells = header::rows(head, body.first(), &columns, rules);
    let body_rows = rows::group(body, rules, rect, columns.len());
    let body_table = PdfTable::new(body_rows.clone());
    cells.extend(body_rows);
    let table = PdfTable::new(cells);
    let spans_columns = |entry: &CellText| entry.has_digits() && entry.first != entry.last;
    let misaligned_lines = body
        .iter()
        .filter(|table_line| {
            table_line.entries.len() > 1 && table_line.entries.iter().any(spans_columns)
        })
        .count();
    let is_certain = misaligned_lines == 0
        && !clashes[header_length..].contains(&true)
        && body_table.density() >= 0.4
        && table.full_rows() >= 2;
    if is_certain {
        PdfBlock::Table(table)
    } else {
        PdfBlock::Layout(lines.to_vec())
    }
}

/// Whether the lines are an equation, whose brackets, limits and fractions stand on lines that
/// overlap.
fn is_formula(lines: &[TextLine]) -> bool {
    let words = || lines.iter().flat_map(|line| &line.words);
    words().any(|word| word.text == "=")
        && share(words(), |word| word.text.chars().count() <= 2) > 0.6
        && share(lines.windows(2), |pair| {
            pair[1].rect.top < pair[0].rect.bottom
        }) > 0.25
}

/// Returns the extent of each column. The narrowest entries create the columns, and wider entries
/// widen them. An entry that overlaps two columns spans them, and changes neither.
fn find_columns(table_lines: &[TableLine]) -> Vec<Rect> {
    let full: Vec<_> = table_lines
        .iter()
        .filter(|table_line| table_line.entries.len() > 1)
        .collect();
    let has_values =
        |table_line: &TableLine| table_line.entries[1..].iter().any(|entry| entry.is_value);
    let most = full
        .iter()
        .map(|table_line| table_line.entries.len())
        .max()
        .unwrap_or(0);
    // Headings and lines with few entries are the least reliable, so they are considered last.
    let rank = |table_line: &TableLine| {
        u8::from(!has_values(table_line)) + 2 * u8::from(table_line.entries.len() * 3 < most * 2)
    };
    let mut entries: Vec<_> = full
        .iter()
        .flat_map(|table_line| {
            table_line
                .entries
                .iter()
                .map(|entry| (rank(table_line), entry.rect))
        })
        .collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.width().total_cmp(&b.1.width())));
    let mut columns: Vec<Rect> = Vec::new();
    for (_, rect) in entries {
        let overlapped = overlapped_columns(&columns, rect);
        match overlapped.len() {
            0 => columns.insert(overlapped.start, rect),
            1 => columns[overlapped.start] = columns[overlapped.start].union(rect),
            _ => {}
        }
    }
    while let Some(index) = (columns.len() <= 2 * MAX_COLUMNS)
        .then(|| weakest_gutter(&columns, table_lines))
        .flatten()
    {
        let right = columns.remove(index + 1);
        columns[index] = columns[index].union(right);
    }
    columns
}

/// Returns the columns that a rectangle overlaps.
fn overlapped_columns(columns: &[Rect], rect: Rect) -> std::ops::Range<usize> {
    let start = columns.partition_point(|column| column.right <= rect.left);
    start
        ..columns
            .partition_point(|column| column.left < rect.right)
            .max(start)
}

/// Returns the narrowest gutter whose two columns should be merged. Two columns are one if hardly
/// any line has an entry in both: a heading may stand to the left of its numbers, and labels may be
/// indented.
fn weakest_gutter(columns: &[Rect], table_lines: &[TableLine]) -> Option<usize> {
    let mut separated = vec![0; columns.len()];
    let mut bridged = vec![0; columns.len()];
    for table_line in table_lines {
        let overlaps: Vec<_> = table_line
            .entries
            .iter()
            .map(|entry| overlapped_columns(columns, entry.rect))
            .collect();
        for pair in overlaps
            .windows(2)
            .filter(|pair| pair[0].end == pair[1].start && pair[0].end > 0)
        {
            separated[pair[0].end - 1] += 1;
        }
        for (entry, overlapped) in table_line
            .entries
            .iter()
            .zip(overlaps)
            .filter(|(_, overlapped)| overlapped.len() > 1)
        {
            // A line with a single entry that starts in the first column is the title of a section,
            // and says nothing about gutters.
            if !entry.is_value && (table_line.entries.len() > 1 || overlapped.start > 0) {
                (overlapped.start..overlapped.end - 1).for_each(|gutter| bridged[gutter] += 1);
            }
        }
    }
    let is_weak = |&index: &usize| {
        separated[index] == 0
            || separated[index] * 2 < bridged[index] && separated[index] * 3 < table_lines.len()
    };
    let width = |index: usize| columns[index + 1].left - columns[index].right;
    (0..columns.len().saturating_sub(1))
        .filter(is_weak)
        .min_by(|&a, &b| width(a).total_cmp(&width(b)))
}

/// Assigns each entry to its columns, and returns whether two numbers fell into the same cell.
fn assign_columns(table_line: &mut TableLine, columns: &[Rect]) -> bool {
    let mut has_clash = false;
    let is_alone = table_line.entries.len() == 1;
    for whole in std::mem::take(&mut table_line.entries) {
        for mut entry in cut_at_gutters(whole, columns, is_alone) {
            let overlapped = overlapped_columns(columns, entry.rect);
            let nearest = || {
                let distance = |index: &usize| -columns[*index].overlap_x(entry.rect);
                let neighbours =
                    overlapped.start.saturating_sub(1)..(overlapped.start + 1).min(columns.len());
                neighbours
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    .unwrap_or(0)
            };
            (entry.first, entry.last) = if overlapped.is_empty() {
                (nearest(), nearest())
            } else {
                (overlapped.start, overlapped.end - 1)
            };
            match table_line.entries.last_mut() {
                Some(last) if last.last >= entry.first && last.first < entry.first => {
                    last.last = entry.first - 1;
                    table_line.entries.push(entry);
                }
                Some(last) if last.last >= entry.first && entry.last > last.last => {
                    entry.first = last.last + 1;
                    table_line.entries.push(entry);
                }
                Some(last) if last.last >= entry.first => {
                    has_clash |= last.has_digits()
                        && entry.has_digits()
                        && entry.first > 0
                        && !entry.is_note_mark();
                    last.join(&entry);
                }
                _ => table_line.entries.push(entry),
            }
        }
    }
    has_clash
}

/// Splits an entry at the gutters that it crosses. In a crowded table, two cells may be only a
/// space apart.
fn cut_at_gutters<'a>(entry: CellText<'a>, columns: &[Rect], is_alone: bool) -> Vec<CellText<'a>> {
    if overlapped_columns(columns, entry.rect).len() < 2 || is_alone && !entry.is_value {
        return vec![entry];
    }
    let pieces = entry.words.chunk_by(|before, after| {
        let left = overlapped_columns(columns, before.rect);
        let right = overlapped_columns(columns, after.rect);
        let is_at_gutter = left.end <= right.start && !left.is_empty() && !right.is_empty();
        let is_flush = || (after.rect.left - columns[right.start].left).abs() < 0.5;
        let gap = gap_between(before, after);
        !(is_at_gutter
            && gap > 0.1
            && (gap > 0.45 || is_flush() || is_number(&after.text) && is_number(&before.text)))
    });
    pieces.map(|words| CellText::new(words, 0)).collect()
}

/// Whether most lines have their gaps at the same positions. That holds for a table, but not for
/// loosely spaced text.
pub fn is_regular(table_lines: &[TableLine]) -> bool {
    let columns = find_columns(table_lines);
    let entries = || {
        table_lines
            .iter()
            .filter(|table_line| table_line.entries.len() > 1)
            .flat_map(|table_line| &table_line.entries)
    };
    columns.len() >= 2
        && share(entries(), |entry| {
            overlapped_columns(&columns, entry.rect).len() == 1
        }) > 0.7
}

//! Finds a table's columns in how its entries line up.

use super::{Entry, Strip, header, rows};
use crate::pdf::{
    block::{Block, Table},
    geometry::{Rect, share},
    lines::{Line, gap_between, is_number, rect_around},
    rules::Rules,
};

/// More would be the labels of a map.
const MAX_COLUMNS: usize = 80;

/// The table that these lines make, or their layout if that is in doubt.
pub fn read<'a>(lines: &[Line<'a>], rules: &Rules) -> Block<'a> {
    let rect = rect_around(lines);
    if rules.is_drawing(rect) || is_formula(lines) {
        return Block::Figure(lines.to_vec());
    }
    let mut strips: Vec<_> = lines.iter().map(|line| Strip::of(line, rules)).collect();
    let columns = find_columns(&strips);
    if !(2..=MAX_COLUMNS).contains(&columns.len()) {
        return Block::Layout(lines.to_vec());
    }
    let mut clashes = Vec::new();
    for strip in &mut strips {
        clashes.push(place(strip, &columns));
    }
    let header_length = header::length(&strips, rules, rect);
    let (head, body) = strips.split_at(header_length);
    let mut cells = header::rows(head, body.first(), &columns, rules);
    let body_rows = rows::group(body, rules, rect, columns.len());
    let body_table = Table::new(body_rows.clone());
    cells.extend(body_rows);
    let table = Table::new(cells);
    let is_astray = |entry: &Entry| entry.has_digits() && entry.first != entry.last;
    let strays = body
        .iter()
        .filter(|strip| strip.entries.len() > 1 && strip.entries.iter().any(is_astray))
        .count();
    let is_sure = strays == 0
        && !clashes[header_length..].contains(&true)
        && body_table.density() >= 0.4
        && table.full_rows() >= 2;
    if is_sure {
        Block::Table(table)
    } else {
        Block::Layout(lines.to_vec())
    }
}

/// The brackets, limits and fractions of an equation stand on lines that overlap.
fn is_formula(lines: &[Line]) -> bool {
    let words = || lines.iter().flat_map(|line| &line.words);
    words().any(|word| word.text == "=")
        && share(words(), |word| word.text.chars().count() <= 2) > 0.6
        && share(lines.windows(2), |pair| {
            pair[1].rect.top < pair[0].rect.bottom
        }) > 0.25
}

/// Narrow entries found the columns and wider ones widen them. One that reaches into two is a
/// spanning one.
fn find_columns(strips: &[Strip]) -> Vec<Rect> {
    let full: Vec<_> = strips
        .iter()
        .filter(|strip| strip.entries.len() > 1)
        .collect();
    let has_values = |strip: &Strip| strip.entries[1..].iter().any(|entry| entry.is_value);
    let most = full
        .iter()
        .map(|strip| strip.entries.len())
        .max()
        .unwrap_or(0);
    // Headings, and lines with few entries, have the last word only.
    let rank = |strip: &Strip| {
        u8::from(!has_values(strip)) + 2 * u8::from(strip.entries.len() * 3 < most * 2)
    };
    let mut entries: Vec<_> = full
        .iter()
        .flat_map(|strip| strip.entries.iter().map(|entry| (rank(strip), entry.rect)))
        .collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.width().total_cmp(&b.1.width())));
    let mut columns: Vec<Rect> = Vec::new();
    for (_, rect) in entries {
        let reached = reach(&columns, rect);
        match reached.len() {
            0 => columns.insert(reached.start, rect),
            1 => columns[reached.start] = columns[reached.start].union(rect),
            _ => {}
        }
    }
    while let Some(index) = (columns.len() <= 2 * MAX_COLUMNS)
        .then(|| weakest_gutter(&columns, strips))
        .flatten()
    {
        let right = columns.remove(index + 1);
        columns[index] = columns[index].union(right);
    }
    columns
}

/// The columns that a box overlaps.
fn reach(columns: &[Rect], rect: Rect) -> std::ops::Range<usize> {
    let start = columns.partition_point(|column| column.right <= rect.left);
    start
        ..columns
            .partition_point(|column| column.left < rect.right)
            .max(start)
}

/// Two neighbours are one column if no line, or hardly any, has an entry in each: a heading may
/// stand left of its numbers, and labels may be indented.
fn weakest_gutter(columns: &[Rect], strips: &[Strip]) -> Option<usize> {
    let mut parted = vec![0; columns.len()];
    let mut bridged = vec![0; columns.len()];
    for strip in strips {
        let reaches: Vec<_> = strip
            .entries
            .iter()
            .map(|entry| reach(columns, entry.rect))
            .collect();
        for pair in reaches
            .windows(2)
            .filter(|pair| pair[0].end == pair[1].start && pair[0].end > 0)
        {
            parted[pair[0].end - 1] += 1;
        }
        for (entry, reached) in strip
            .entries
            .iter()
            .zip(reaches)
            .filter(|(_, reached)| reached.len() > 1)
        {
            // A lone line from the left names a section of the table.
            if !entry.is_value && (strip.entries.len() > 1 || reached.start > 0) {
                (reached.start..reached.end - 1).for_each(|gutter| bridged[gutter] += 1);
            }
        }
    }
    let is_weak = |&index: &usize| {
        parted[index] == 0 || parted[index] * 2 < bridged[index] && parted[index] * 3 < strips.len()
    };
    let width = |index: usize| columns[index + 1].left - columns[index].right;
    (0..columns.len().saturating_sub(1))
        .filter(is_weak)
        .min_by(|&a, &b| width(a).total_cmp(&width(b)))
}

/// Gives each entry its columns. Returns whether two numbers fell into one.
fn place(strip: &mut Strip, columns: &[Rect]) -> bool {
    let mut has_clash = false;
    let is_alone = strip.entries.len() == 1;
    for whole in std::mem::take(&mut strip.entries) {
        for mut entry in cut_at_gutters(whole, columns, is_alone) {
            let reached = reach(columns, entry.rect);
            let nearest = || {
                let distance = |index: &usize| -columns[*index].overlap_x(entry.rect);
                let neighbours =
                    reached.start.saturating_sub(1)..(reached.start + 1).min(columns.len());
                neighbours
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    .unwrap_or(0)
            };
            (entry.first, entry.last) = if reached.is_empty() {
                (nearest(), nearest())
            } else {
                (reached.start, reached.end - 1)
            };
            match strip.entries.last_mut() {
                Some(last) if last.last >= entry.first && last.first < entry.first => {
                    last.last = entry.first - 1;
                    strip.entries.push(entry);
                }
                Some(last) if last.last >= entry.first && entry.last > last.last => {
                    entry.first = last.last + 1;
                    strip.entries.push(entry);
                }
                Some(last) if last.last >= entry.first => {
                    has_clash |= last.has_digits()
                        && entry.has_digits()
                        && entry.first > 0
                        && !entry.is_note_mark();
                    last.join(&entry);
                }
                _ => strip.entries.push(entry),
            }
        }
    }
    has_clash
}

/// In a crowded table, no more than a space may part two cells.
fn cut_at_gutters<'a>(entry: Entry<'a>, columns: &[Rect], is_alone: bool) -> Vec<Entry<'a>> {
    if reach(columns, entry.rect).len() < 2 || is_alone && !entry.is_value {
        return vec![entry];
    }
    let pieces = entry.words.chunk_by(|before, after| {
        let left = reach(columns, before.rect);
        let right = reach(columns, after.rect);
        let is_at_gutter = left.end <= right.start && !left.is_empty() && !right.is_empty();
        let is_flush = || (after.rect.left - columns[right.start].left).abs() < 0.5;
        let gap = gap_between(before, after);
        !(is_at_gutter
            && gap > 0.1
            && (gap > 0.45 || is_flush() || is_number(&after.text) && is_number(&before.text)))
    });
    pieces.map(|words| Entry::new(words, 0)).collect()
}

/// Whether most lines are cut at the same places, as those of a table are and those of loosely set
/// text are not.
pub fn is_regular(strips: &[Strip]) -> bool {
    let columns = find_columns(strips);
    let entries = || {
        strips
            .iter()
            .filter(|strip| strip.entries.len() > 1)
            .flat_map(|strip| &strip.entries)
    };
    columns.len() >= 2 && share(entries(), |entry| reach(&columns, entry.rect).len() == 1) > 0.7
}

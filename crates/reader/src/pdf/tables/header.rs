//! Finds the header of a table without a full grid: which lines belong to it, and which columns
//! each heading spans.

use super::{CellText, TableLine, rows};
use crate::pdf::{block::CellWords, geometry::Rect, rules::Rules};

const MAX_LINES: usize = 10;

/// Returns the number of lines in the header.
pub fn length(table_lines: &[TableLine], rules: &Rules, table: Rect) -> usize {
    let is_year = |entry: &CellText| {
        entry.text.len() >= 4
            && (entry.text.starts_with("19") || entry.text.starts_with("20"))
            && !entry.text.contains(['.', ','])
    };
    let is_record = |table_line: &TableLine| {
        let values = table_line
            .values()
            .filter(|entry| entry.has_digits() && !is_year(entry))
            .count();
        table_line.stub().is_some()
            && values > 0
            && table_line.values().count() * 2 >= table_line.entries.len() - 1
    };
    let records = || {
        table_lines
            .iter()
            .enumerate()
            .filter(|(_, table_line)| is_record(table_line))
            .map(|(index, _)| index)
    };
    // The first line that looks like a data row may really be the last line of the header.
    let limit = records()
        .nth(1)
        .unwrap_or(table_lines.len() - 1)
        .min(MAX_LINES);
    let is_ruled_above = |&index: &usize| {
        rows::is_ruled_between(&table_lines[index - 1], &table_lines[index], rules, table)
    };
    let Some(first_record) = records().next() else {
        return (1..=limit.min(4)).find(is_ruled_above).unwrap_or(0);
    };
    let has_headings =
        |table_line: &TableLine| table_line.entries.iter().any(|entry| entry.first > 0);
    let last_heading = table_lines[..first_record]
        .iter()
        .rposition(has_headings)
        .map_or(0, |last| last + 1);
    let closed_at = (1..=limit)
        .filter(is_ruled_above)
        .find(|&index| index >= last_heading || table_lines[index].entries.len() == 1);
    closed_at
        .filter(|&index| index <= first_record || first_record == last_heading)
        .unwrap_or(if last_heading <= MAX_LINES {
            last_heading
        } else {
            0
        })
}

struct ColumnHeading<'a> {
    entry: CellText<'a>,
    row: usize,
    /// The baseline of the heading's last line.
    baseline: f32,
}

/// Builds the header rows. The lines of a wrapped heading are joined into one cell, and a heading
/// that spans several columns gets a row above their own headings.
pub fn rows<'a>(
    head: &[TableLine<'a>],
    first_of_body: Option<&TableLine<'a>>,
    columns: &[Rect],
    rules: &Rules,
) -> Vec<Vec<CellWords<'a>>> {
    let mut headings: Vec<ColumnHeading> = Vec::new();
    for (index, table_line) in head.iter().enumerate() {
        let below = head.get(index + 1).or(first_of_body);
        for entry in with_full_spans(table_line, &head[index + 1..], below, columns, rules) {
            let is_above = |heading: &&mut ColumnHeading| {
                heading.entry.first <= entry.last && heading.entry.last >= entry.first
            };
            let above = headings
                .iter_mut()
                .filter(is_above)
                .max_by_key(|heading| heading.row);
            let is_ruled = |heading: &ColumnHeading| {
                rules
                    .horizontal_between(heading.baseline, entry.rect.middle_y())
                    .iter()
                    .any(|rule| rule.covers(entry.rect.middle_x()))
            };
            // The first line of a wrapped heading may be too short to show its span.
            let is_same = |heading: &ColumnHeading| {
                heading.entry.first >= entry.first && heading.entry.last <= entry.last
            };
            match above {
                Some(heading) if is_same(heading) && !is_ruled(heading) => {
                    heading.entry.words.extend(entry.words);
                    heading.entry.first = entry.first;
                    heading.entry.last = entry.last;
                    heading.baseline = table_line.baseline;
                }
                _ => {
                    let row = above.map_or(0, |heading| heading.row + 1);
                    headings.push(ColumnHeading {
                        entry,
                        row,
                        baseline: table_line.baseline,
                    });
                }
            }
        }
    }
    let count = headings
        .iter()
        .map(|heading| heading.row + 1)
        .max()
        .unwrap_or(0);
    let mut rows = vec![vec![Vec::new(); columns.len()]; count];
    for ColumnHeading { entry, row, .. } in headings {
        rows[row][entry.first].extend(entry.words);
    }
    rows
}

/// Returns the entries of a header line with their full spans. A heading is often narrower than the
/// columns that it spans, so its span is inferred from a short rule under it, from repeated
/// subheadings, or from its being centred.
fn with_full_spans<'a>(
    table_line: &TableLine<'a>,
    lower: &[TableLine],
    below: Option<&TableLine>,
    columns: &[Rect],
    rules: &Rules,
) -> Vec<CellText<'a>> {
    let mut entries = table_line.entries.clone();
    let Some(below) = below.filter(|_| !lower.is_empty()) else {
        return entries;
    };
    let underlines = rules.horizontal_between(table_line.baseline, below.rect.middle_y());
    let group = lower.iter().find_map(repeating_group);
    for index in 0..entries.len() {
        let lowest = if index == 0 {
            1
        } else {
            entries[index - 1].last + 1
        };
        let highest = entries
            .get(index + 1)
            .map_or(columns.len(), |next| next.first)
            .saturating_sub(1);
        let entry = &entries[index];
        if entry.first < lowest || entry.last > highest {
            continue;
        }
        let middle = entry.rect.middle_x();
        let underline = underlines.iter().find(|rule| {
            let over = table_line
                .entries
                .iter()
                .filter(|other| rule.covers(other.rect.middle_x()));
            rule.covers(middle) && over.count() == 1 && !rule.covers(columns[0].middle_x())
        });
        let by_rule = underline.and_then(|rule| {
            let mut covered =
                (lowest..=highest).filter(|&column| rule.covers(columns[column].middle_x()));
            let first = covered.next()?;
            Some((first, covered.next_back().unwrap_or(first)))
        });
        let grouped = group.and_then(|ColumnGroup { start, size }| {
            let first = start + entry.first.checked_sub(start)? / size * size;
            let last = first + size - 1;
            let is_sparse = table_line
                .entries
                .iter()
                .filter(|other| other.first >= start)
                .count()
                * size
                <= columns.len() - start;
            (is_sparse && first >= lowest && last <= highest && last >= entry.last)
                .then_some((first, last))
        });
        let own = columns[entry.first];
        let is_spanning = entry.last > entry.first || !(own.left..own.right).contains(&middle);
        let centred = || {
            let spans = (lowest..=entry.first)
                .flat_map(|first| (entry.last..=highest).map(move |last| (first, last)));
            let is_centred = |&(first, last): &(usize, usize)| {
                (columns[first].left.midpoint(columns[last].right) - middle).abs() < table_line.size
            };
            let is_nearest = |&(first, last): &(usize, usize)| {
                // A heading may claim only the columns that are no nearer to a neighbouring
                // heading.
                let others = table_line
                    .entries
                    .iter()
                    .filter(|other| other.first > 0 && other.first != entry.first);
                [first, last].iter().all(|&end| {
                    let x = columns[end].middle_x();
                    others
                        .clone()
                        .all(|other| (other.rect.middle_x() - x).abs() >= (middle - x).abs())
                })
            };
            spans
                .filter(is_centred)
                .filter(is_nearest)
                .max_by_key(|(first, last)| last - first)
        };
        if let Some(span) = by_rule
            .or(grouped)
            .or_else(|| is_spanning.then(centred).flatten())
        {
            (entries[index].first, entries[index].last) = span;
        }
    }
    entries
}

/// A repeating group of columns. In "Number", "Share", "Number", "Share", each pair belongs under
/// one wider heading.
#[derive(Clone, Copy)]
struct ColumnGroup {
    start: usize,
    size: usize,
}

fn repeating_group(table_line: &TableLine) -> Option<ColumnGroup> {
    let entries = &table_line.entries;
    let last = entries.last()?;
    let repetition = entries
        .iter()
        .rev()
        .skip(1)
        .find(|entry| entry.text == last.text)?;
    let size = last.first - repetition.first;
    let recurs = |entry: &&CellText| {
        entries
            .iter()
            .any(|later| later.first == entry.first + size && later.text == entry.text)
    };
    let repeated: Vec<_> = entries.iter().filter(recurs).collect();
    (size > 1 && repeated.len() >= size).then(|| ColumnGroup {
        start: repeated[0].first,
        size,
    })
}

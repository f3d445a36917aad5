//! Groups the lines of a table into rows, by deciding whether each line starts a row or continues a
//! wrapped cell.

use super::{CellText, TableLine};
use crate::pdf::{
    block::CellWords,
    geometry::{Rect, quantile, share},
    graphics::unicode::is_cjk,
    rules::Rules,
};

/// A label that ends in one of these words continues on the next line.
const LINKING_WORDS: [&str; 12] = [
    "and", "or", "of", "for", "to", "in", "the", "with", "by", "from", "on", "&",
];

pub fn is_ruled_between(above: &TableLine, below: &TableLine, rules: &Rules, table: Rect) -> bool {
    let between =
        rules.horizontal_between(above.baseline - 0.1 * above.size, below.rect.middle_y());
    between
        .chunk_by(|a, b| a.at.total_cmp(&b.at).is_eq())
        .any(|pieces| {
            pieces
                .iter()
                .map(|rule| rule.share_of(table.left, table.right).max(0.0))
                .sum::<f32>()
                > 0.85
        })
}

pub fn group<'a>(
    table_lines: &[TableLine<'a>],
    rules: &Rules,
    table: Rect,
    width: usize,
) -> Vec<Vec<CellWords<'a>>> {
    let style = RowStyle::of(table_lines, rules, table);
    let mut rows: Vec<Vec<CellWords>> = Vec::new();
    let mut start = 0;
    for (index, table_line) in table_lines.iter().enumerate() {
        let is_ruled =
            index > 0 && is_ruled_between(&table_lines[index - 1], table_line, rules, table);
        if index == 0
            || is_ruled
            || !style.is_same_row(
                &table_lines[start..index],
                table_line,
                table_lines.get(index + 1),
            )
        {
            start = index;
            rows.push(vec![Vec::new(); width]);
        }
        let last = rows.len() - 1;
        for entry in &table_line.entries {
            rows[last][entry.first].extend(&entry.words);
        }
    }
    rows
}

/// The way in which a table separates its rows.
struct RowStyle {
    /// The distance between the baselines within a cell, or between rows if no cell wraps.
    leading: f32,
    /// Whether rows are further apart than the lines of a cell.
    is_spaced: bool,
    is_ruled: bool,
    has_numbers: bool,
    stub_right: f32,
}

fn step(above: &TableLine, below: &TableLine) -> f32 {
    (below.baseline - above.baseline) / above.size.max(below.size)
}

/// Whether both lines have a value in the same column. A cell holds only one number, so such lines
/// are in different rows.
fn have_values_in_same_column(above: &TableLine, below: &TableLine) -> bool {
    above
        .values()
        .any(|upper| below.values().any(|lower| lower.first == upper.first))
}

impl RowStyle {
    fn of(table_lines: &[TableLine], rules: &Rules, table: Rect) -> Self {
        let pairs = || {
            table_lines
                .windows(2)
                .map(|pair| (&pair[0], &pair[1]))
                .filter(|(above, below)| step(above, below) > 0.85)
        };
        let leading = quantile(pairs().map(|(above, below)| step(above, below)), 0.0);
        let is_tight =
            |(above, below): (&TableLine, &TableLine)| step(above, below) < leading + 0.15;
        let is_spaced = leading < 1.45
            && share(pairs(), |pair| !is_tight(pair)) > 0.2
            && share(
                pairs().filter(|(above, below)| have_values_in_same_column(above, below)),
                is_tight,
            ) < 0.1;
        let rule_count = table_lines
            .windows(2)
            .filter(|pair| is_ruled_between(&pair[0], &pair[1], rules, table))
            .count();
        let records = table_lines.iter().filter(|table_line| {
            table_line.entries.len() > 1
                && table_line
                    .stub()
                    .is_some_and(|stub| !starts_mid_sentence(stub))
        });
        let stubs = table_lines
            .iter()
            .filter_map(TableLine::stub)
            .filter(|stub| stub.last == 0);
        Self {
            leading,
            is_spaced,
            is_ruled: rule_count >= 2 && (rule_count + 1) * 10 >= records.count() * 7,
            has_numbers: share(table_lines, |table_line| {
                table_line.values().next().is_some()
            }) > 0.3,
            stub_right: stubs.map(|stub| stub.rect.right).fold(table.left, f32::max),
        }
    }

    fn is_same_row(&self, row: &[TableLine], next: &TableLine, after: Option<&TableLine>) -> bool {
        let last = &row[row.len() - 1];
        if row
            .iter()
            .any(|table_line| have_values_in_same_column(table_line, next))
            && (self.has_numbers || next.stub().is_some())
        {
            return false;
        }
        // Lines that overlap are one row, since a number may be centred vertically beside a label
        // of two lines.
        if step(last, next) <= 0.85 || self.is_ruled {
            return true;
        }
        if step(last, next) >= (self.leading + 0.15).min(1.7) {
            return false;
        }
        if self.is_spaced {
            return true;
        }
        let label = row.iter().rev().find_map(TableLine::stub);
        let has_values = row
            .iter()
            .any(|table_line| table_line.values().next().is_some());
        let Some((label, stub)) = label.zip(next.stub()) else {
            let is_heading = next.entries.iter().any(|entry| entry.last > entry.first);
            return next.stub().is_none()
                && !is_heading
                && (!has_values || next.values().next().is_none());
        };
        let is_complete = |table_line: &TableLine| table_line.entries.len() > 1;
        if row.iter().any(is_complete) && is_complete(next) {
            return !self.has_numbers
                && next.entries.iter().all(starts_mid_sentence)
                && !row[0].entries.iter().all(starts_mid_sentence)
                || has_values && next.values().next().is_none() && starts_mid_sentence(stub);
        }
        let is_full = label.rect.right + stub.words[0].rect.width() > self.stub_right
            && label.rect.width() > 6.0 * next.size;
        let is_hanging = stub.rect.left > label.rect.left + 0.3 * next.size
            && after
                .and_then(TableLine::stub)
                .is_none_or(|later| later.rect.left < stub.rect.left - 0.3 * next.size);
        let is_open = label.text.ends_with([',', '-', '/'])
            || label
                .text
                .rsplit(' ')
                .next()
                .is_some_and(|word| LINKING_WORDS.contains(&word));
        !label.text.ends_with([':', '：'])
            && (is_open
                || starts_mid_sentence(stub) && !(starts_mid_sentence(label) && row.len() == 1)
                || is_full && (is_hanging || stub.text.starts_with(is_cjk)))
    }
}

fn starts_mid_sentence(entry: &CellText) -> bool {
    entry
        .text
        .starts_with(|c: char| c.is_lowercase() || c == '(')
}

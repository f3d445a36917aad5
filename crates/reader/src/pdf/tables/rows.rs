//! Tells the lines that start a row from those in which a cell wraps.

use super::{Entry, Strip};
use crate::pdf::{
    block::Cell,
    geometry::{Rect, quantile, share},
    ink::unicode::is_cjk,
    rules::Rules,
};

/// A label that ends in one of these goes on in the next line.
const LINKING_WORDS: [&str; 12] = [
    "and", "or", "of", "for", "to", "in", "the", "with", "by", "from", "on", "&",
];

pub fn is_ruled_between(above: &Strip, below: &Strip, rules: &Rules, table: Rect) -> bool {
    let between = rules.level_between(above.baseline - 0.1 * above.size, below.rect.middle_y());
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
    strips: &[Strip<'a>],
    rules: &Rules,
    table: Rect,
    width: usize,
) -> Vec<Vec<Cell<'a>>> {
    let style = Style::of(strips, rules, table);
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut start = 0;
    for (index, strip) in strips.iter().enumerate() {
        let is_ruled = index > 0 && is_ruled_between(&strips[index - 1], strip, rules, table);
        if index == 0
            || is_ruled
            || !style.is_same_row(&strips[start..index], strip, strips.get(index + 1))
        {
            start = index;
            rows.push(vec![Vec::new(); width]);
        }
        let last = rows.len() - 1;
        for entry in &strip.entries {
            rows[last][entry.first].extend(&entry.words);
        }
    }
    rows
}

/// How a table sets its rows apart.
struct Style {
    /// From one baseline to the next within a cell, or between rows if no cell wraps.
    leading: f32,
    /// Rows are further apart than the lines of a cell.
    is_spaced: bool,
    is_ruled: bool,
    has_numbers: bool,
    stub_right: f32,
}

fn step(above: &Strip, below: &Strip) -> f32 {
    (below.baseline - above.baseline) / above.size.max(below.size)
}

/// A cell holds one number.
fn clash(above: &Strip, below: &Strip) -> bool {
    above
        .values()
        .any(|upper| below.values().any(|lower| lower.first == upper.first))
}

impl Style {
    fn of(strips: &[Strip], rules: &Rules, table: Rect) -> Self {
        let pairs = || {
            strips
                .windows(2)
                .map(|pair| (&pair[0], &pair[1]))
                .filter(|(above, below)| step(above, below) > 0.85)
        };
        let leading = quantile(pairs().map(|(above, below)| step(above, below)), 0.0);
        let is_tight = |(above, below): (&Strip, &Strip)| step(above, below) < leading + 0.15;
        let is_spaced = leading < 1.45
            && share(pairs(), |pair| !is_tight(pair)) > 0.2
            && share(
                pairs().filter(|(above, below)| clash(above, below)),
                is_tight,
            ) < 0.1;
        let rule_count = strips
            .windows(2)
            .filter(|pair| is_ruled_between(&pair[0], &pair[1], rules, table))
            .count();
        let records = strips.iter().filter(|strip| {
            strip.entries.len() > 1 && strip.stub().is_some_and(|stub| !goes_on(stub))
        });
        let stubs = strips
            .iter()
            .filter_map(Strip::stub)
            .filter(|stub| stub.last == 0);
        Self {
            leading,
            is_spaced,
            is_ruled: rule_count >= 2 && (rule_count + 1) * 10 >= records.count() * 7,
            has_numbers: share(strips, |strip| strip.values().next().is_some()) > 0.3,
            stub_right: stubs.map(|stub| stub.rect.right).fold(table.left, f32::max),
        }
    }

    fn is_same_row(&self, row: &[Strip], next: &Strip, after: Option<&Strip>) -> bool {
        let last = &row[row.len() - 1];
        if row.iter().any(|strip| clash(strip, next)) && (self.has_numbers || next.stub().is_some())
        {
            return false;
        }
        // A number may stand level with the middle of its label.
        if step(last, next) <= 0.85 || self.is_ruled {
            return true;
        }
        if step(last, next) >= (self.leading + 0.15).min(1.7) {
            return false;
        }
        if self.is_spaced {
            return true;
        }
        let label = row.iter().rev().find_map(Strip::stub);
        let has_values = row.iter().any(|strip| strip.values().next().is_some());
        let Some((label, stub)) = label.zip(next.stub()) else {
            let is_heading = next.entries.iter().any(|entry| entry.last > entry.first);
            return next.stub().is_none()
                && !is_heading
                && (!has_values || next.values().next().is_none());
        };
        let is_complete = |strip: &Strip| strip.entries.len() > 1;
        if row.iter().any(is_complete) && is_complete(next) {
            return !self.has_numbers
                && next.entries.iter().all(goes_on)
                && !row[0].entries.iter().all(goes_on)
                || has_values && next.values().next().is_none() && goes_on(stub);
        }
        let is_full = label.rect.right + stub.words[0].rect.width() > self.stub_right
            && label.rect.width() > 6.0 * next.size;
        let is_hanging = stub.rect.left > label.rect.left + 0.3 * next.size
            && after
                .and_then(Strip::stub)
                .is_none_or(|later| later.rect.left < stub.rect.left - 0.3 * next.size);
        let is_open = label.text.ends_with([',', '-', '/'])
            || label
                .text
                .rsplit(' ')
                .next()
                .is_some_and(|word| LINKING_WORDS.contains(&word));
        !label.text.ends_with([':', '：'])
            && (is_open
                || goes_on(stub) && !(goes_on(label) && row.len() == 1)
                || is_full && (is_hanging || stub.text.starts_with(is_cjk)))
    }
}

fn goes_on(entry: &Entry) -> bool {
    entry
        .text
        .starts_with(|c: char| c.is_lowercase() || c == '(')
}

//! Finds the runs of lines that make a table although no grid frames them.

use std::ops::Range;

use super::{Entry, Strip, aligned};
use crate::pdf::{
    block::Block,
    geometry::{Rect, median, share},
    lines::Line,
    rules::Rules,
    text::{Body, paragraphs::is_marker},
};

/// So many lines of a single entry may stand between two rows.
const MAX_LONE_LINES: usize = 5;
/// How many earlier rows a line is compared with.
const RECENT_ROWS: usize = 4;
/// After this many rows of numbers, a row of words heads another table.
const NUMBER_ROWS: usize = 2;
const CAPTION_STARTS: [&str; 14] = [
    "table ",
    "tab. ",
    "tableau ",
    "tabelle ",
    "exhibit ",
    "figure ",
    "fig. ",
    "chart ",
    "source:",
    "sources:",
    "note:",
    "notes:",
    "注：",
    "资料来源",
];

pub fn find<'a>(lines: &[Line<'a>], rules: &Rules, body: &Body) -> Vec<(Range<usize>, Block<'a>)> {
    let strips: Vec<_> = lines.iter().map(|line| Strip::of(line, rules)).collect();
    let is_row: Vec<_> = strips.iter().map(is_row).collect();
    let is_code = |index: usize| {
        let numbers = strips[index]
            .entries
            .iter()
            .filter(|entry| entry.has_digits())
            .count();
        !body.is_monospace && lines[index].is_monospace() && numbers < 2
    };
    let finder = Finder {
        strips: &strips,
        is_row: &is_row,
        rules,
    };
    let mut tables = Vec::new();
    let mut start = 0;
    let mut taken = 0;
    while start < strips.len() {
        if !is_row[start] {
            start += 1;
            continue;
        }
        let core = start..finder.end_of_rows(start);
        start = core.end;
        if share(core.clone(), is_code) < 0.6 && finder.is_table(core.clone()) {
            let whole = finder.start_of_head(&core, taken)..finder.end_of_last_row(&core);
            start = whole.end;
            taken = whole.end;
            tables.push((whole.clone(), aligned::read(&lines[whole], rules)));
        }
    }
    tables
}

fn is_row(strip: &Strip) -> bool {
    match &strip.entries[..] {
        [] | [_] => false,
        _ if is_caption(strip) => false,
        // An entry of a bibliography.
        [key, rest @ ..] if key.text.starts_with('[') && key.text.ends_with(']') => {
            rest.iter().any(Entry::has_digits)
        }
        // An item of a list, a numbered heading or a note.
        [first, second] if !second.is_value => {
            let is_near = second.rect.left - first.rect.right < 4.0 * strip.size;
            let is_number = first.has_digits()
                && first.text.len() <= 8
                && second.rect.width() > 20.0 * strip.size;
            !(is_near
                && (is_marker(&first.text) || is_number || first.words[0].size < 0.8 * strip.size))
        }
        _ => true,
    }
}

fn is_caption(strip: &Strip) -> bool {
    let text = strip.entries[0].text.to_lowercase();
    let is_numbered = |mark: char| {
        text.strip_prefix(mark)
            .is_some_and(|rest| rest.trim_start().starts_with(char::is_numeric))
    };
    strip.entries.len() <= 2
        && (CAPTION_STARTS.iter().any(|start| text.starts_with(start))
            || is_numbered('表')
            || is_numbered('图'))
}

struct Finder<'a> {
    strips: &'a [Strip<'a>],
    is_row: &'a [bool],
    rules: &'a Rules,
}

impl<'a> Finder<'a> {
    fn rows(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &'a Strip<'a>> + Clone {
        let strips = self.strips;
        let is_row = self.is_row;
        range
            .filter(move |&index| is_row[index])
            .map(move |index| &strips[index])
    }

    fn rect_of(&self, range: &Range<usize>) -> Rect {
        Rect::around(self.strips[range.clone()].iter().map(|strip| strip.rect))
    }

    /// The blank above a line, in multiples of its size.
    fn gap_above(&self, index: usize) -> f32 {
        (self.strips[index].rect.top - self.strips[index - 1].rect.bottom) / self.strips[index].size
    }

    fn end_of_rows(&self, start: usize) -> usize {
        let mut end = start + 1;
        let mut rect = self.strips[start].rect;
        for index in start + 1..self.strips.len() {
            let strip = &self.strips[index];
            let recent = || self.rows(start..end).rev().take(RECENT_ROWS);
            if self.gap_above(index) > 3.0 || index - end > MAX_LONE_LINES || is_caption(strip) {
                break;
            }
            if self.is_row[index] {
                let is_apart = self.gap_above(index) > 1.2 || index > end;
                // Words over columns of numbers are the head of another table.
                let has_numbers = |row: &Strip| row.entries[1..].iter().any(Entry::has_digits);
                let is_new_head = self.gap_above(index) > 1.2
                    && !has_numbers(strip)
                    && recent().take(NUMBER_ROWS).all(has_numbers);
                if is_apart && !recent().any(|row| shares_gaps(row, strip))
                    || is_new_head && end > start + 1
                {
                    break;
                }
                end = index + 1;
                rect = rect.union(strip.rect);
            } else if is_running_text(strip, recent(), rect)
                || strip.size > 1.25 * self.strips[start].size
            {
                break;
            }
        }
        end
    }

    fn is_table(&self, core: Range<usize>) -> bool {
        let rows = self.rows(core.clone());
        let count = rows.clone().count();
        let width = median(rows.clone().map(|row| row.entries.len() as f32));
        let has_values = rows
            .clone()
            .any(|row| row.entries[1..].iter().any(Entry::has_digits));
        let is_enough = count >= 3 || count == 2 && width >= 3.0 && has_values;
        // Contents are read as lines: a title, a leader, and a page that is no lower than the last.
        let pages: Vec<_> = rows
            .clone()
            .filter_map(|row| row.entries.last()?.text.parse::<u16>().ok())
            .collect();
        let is_contents = pages.len() * 10 >= count * 7
            && share(pages.windows(2), |pair| pair[0] <= pair[1]) > 0.9
            && share(rows.clone(), |row| {
                row.entries[1..]
                    .iter()
                    .filter(|entry| entry.has_digits())
                    .count()
                    <= 1
            }) > 0.9
            && share(rows, |row| {
                row.entries
                    .iter()
                    .any(|entry| entry.text.contains("...") || entry.text.contains(". . ."))
            }) > 0.3;
        is_enough && !is_contents && aligned::is_regular(&self.strips[core])
    }

    /// Lines above the first row that head some of its columns.
    fn start_of_head(&self, core: &Range<usize>, limit: usize) -> usize {
        let rect = self.rect_of(core);
        let has_rule_above = |index: usize| {
            let top = if index > 0 {
                self.strips[index - 1].baseline
            } else {
                self.strips[index].rect.top - 2.0 * self.strips[index].size
            };
            let rules = self
                .rules
                .level_between(top, self.strips[index].rect.middle_y());
            rules
                .iter()
                .any(|rule| rule.share_of(rect.left, rect.right) > 0.9)
        };
        let mut start = core.start;
        while start > limit && core.start - start < MAX_LONE_LINES && self.gap_above(start) < 1.3 {
            let above = &self.strips[start - 1];
            let is_over_columns = above.rect.left > rect.left + 0.15 * rect.width()
                && above.rect.right < rect.right + 2.0 * above.size;
            let is_title = (above.rect.middle_x() - rect.middle_x()).abs() < above.size
                || above.size > 1.15 * self.strips[start].size;
            let is_framed = (limit.max(start.saturating_sub(3))..start).any(has_rule_above);
            if is_caption(above)
                || !is_over_columns
                || (has_rule_above(start) || is_title) && !is_framed
            {
                break;
            }
            start -= 1;
        }
        start
    }

    /// Lines below the last row in which one of its cells wraps.
    fn end_of_last_row(&self, core: &Range<usize>) -> usize {
        let rect = self.rect_of(core);
        let last = &self.strips[core.end - 1];
        let wraps = |&index: &usize| {
            let strip = &self.strips[index];
            let [entry] = &strip.entries[..] else {
                return false;
            };
            let under = last
                .entries
                .iter()
                .filter(|cell| cell.rect.overlap_x(entry.rect) > 0.0)
                .count();
            let is_in_stub = entry.rect.left < last.entries[0].rect.right;
            self.gap_above(index) < 0.5
                && under == 1
                && (strip.size / last.size - 1.0).abs() < 0.05
                && !super::rows::is_ruled_between(&self.strips[index - 1], strip, self.rules, rect)
                && (!is_in_stub || entry.text.starts_with(char::is_lowercase))
        };
        core.end + (core.end..self.strips.len()).take_while(wraps).count()
    }
}

/// Whether a lone line runs from the table's left across its columns.
fn is_running_text<'a>(
    strip: &Strip,
    rows: impl Iterator<Item = &'a Strip<'a>>,
    table: Rect,
) -> bool {
    let second_column = median(rows.map(|row| {
        row.entries[usize::from(row.rect.left < table.left + 0.3 * table.width())]
            .rect
            .left
    }));
    strip.rect.left < second_column - 2.0 * strip.size
        && strip.rect.right > second_column + strip.size
        && strip.rect.width() > 0.65 * table.width()
}

/// Whether most gaps of the line that has fewer lie where the other has one too.
fn shares_gaps(one: &Strip, other: &Strip) -> bool {
    let (fewer, more) = if one.entries.len() <= other.entries.len() {
        (one, other)
    } else {
        (other, one)
    };
    let gaps = |strip: &Strip| {
        strip
            .entries
            .windows(2)
            .map(|pair| (pair[0].rect.right, pair[1].rect.left))
            .collect::<Vec<_>>()
    };
    let others = gaps(more);
    share(gaps(fewer), |(from, to)| {
        others
            .iter()
            .any(|(left, right)| right.min(to) > left.max(from))
    }) >= 0.6
}

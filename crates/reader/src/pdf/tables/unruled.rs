//! Detects the runs of lines that form a table although no grid frames them.

use std::ops::Range;

use super::{CellText, TableLine, aligned};
use crate::pdf::{
    block::PdfBlock,
    geometry::{Rect, median, share},
    lines::TextLine,
    rules::Rules,
    text::{BodyStyle, paragraphs::is_marker},
};

/// At most this many lines with a single entry may stand between two rows.
const MAX_LONE_LINES: usize = 5;
/// The number of earlier rows with which a line is compared.
const RECENT_ROWS: usize = 4;
/// After this many rows of numbers, a row of words is the header of another table.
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

pub fn find<'a>(
    lines: &[TextLine<'a>],
    rules: &Rules,
    body: &BodyStyle,
) -> Vec<(Range<usize>, PdfBlock<'a>)> {
    let table_lines: Vec<_> = lines
        .iter()
        .map(|line| TableLine::of(line, rules))
        .collect();
    let is_row: Vec<_> = table_lines.iter().map(is_row).collect();
    let is_code = |index: usize| {
        let numbers = table_lines[index]
            .entries
            .iter()
            .filter(|entry| entry.has_digits())
            .count();
        !body.is_monospace
            && lines[index].is_monospace()
            && (numbers < 2 || lines[index].comment_start().is_some())
    };
    let detector = TableDetector {
        table_lines: &table_lines,
        is_row: &is_row,
        rules,
    };
    let mut tables = Vec::new();
    let mut start = 0;
    let mut taken = 0;
    while start < table_lines.len() {
        if !is_row[start] {
            start += 1;
            continue;
        }
        let core = start..detector.end_of_rows(start);
        start = core.end;
        // The rows of a program's output stand among the other lines of its code.
        let is_in_code = share(&lines[core.clone()], TextLine::is_monospace) > 0.9
            && core.start > taken
            && is_code(core.start - 1)
            && detector.gap_above(core.start) < 0.6
            && lines[core.start - 1]
                .words
                .iter()
                .any(|word| word.text.contains(['(', '=', '<', '>', '$']));
        if share(core.clone(), is_code) < 0.6 && !is_in_code && detector.is_table(core.clone()) {
            let whole = detector.start_of_header(&core, taken)..detector.end_of_last_row(&core);
            start = whole.end;
            taken = whole.end;
            tables.push((whole.clone(), aligned::read(&lines[whole], rules)));
        }
    }
    tables
}

fn is_row(table_line: &TableLine) -> bool {
    match &table_line.entries[..] {
        [] | [_] => false,
        _ if is_caption(table_line) => false,
        // A key in square brackets starts an entry of a bibliography, unless numbers follow it.
        [key, rest @ ..] if key.text.starts_with('[') && key.text.ends_with(']') => {
            rest.iter().any(CellText::has_digits)
        }
        // A marker with text close after it is a list item, a numbered heading or a note.
        [first, second] if !second.is_value => {
            let is_near = second.rect.left - first.rect.right < 4.0 * table_line.size;
            let is_number = first.has_digits()
                && first.text.len() <= 8
                && second.rect.width() > 20.0 * table_line.size;
            !(is_near
                && (is_marker(&first.text)
                    || is_number
                    || first.words[0].size < 0.8 * table_line.size))
        }
        _ => true,
    }
}

fn is_caption(table_line: &TableLine) -> bool {
    let text = table_line.entries[0].text.to_lowercase();
    let is_numbered = |mark: char| {
        text.strip_prefix(mark)
            .is_some_and(|rest| rest.trim_start().starts_with(char::is_numeric))
    };
    table_line.entries.len() <= 2
        && (CAPTION_STARTS.iter().any(|start| text.starts_with(start))
            || is_numbered('表')
            || is_numbered('图'))
}

struct TableDetector<'a> {
    table_lines: &'a [TableLine<'a>],
    is_row: &'a [bool],
    rules: &'a Rules,
}

impl<'a> TableDetector<'a> {
    fn rows(
        &self,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &'a TableLine<'a>> + Clone {
        let table_lines = self.table_lines;
        let is_row = self.is_row;
        range
            .filter(move |&index| is_row[index])
            .map(move |index| &table_lines[index])
    }

    fn rect_of(&self, range: &Range<usize>) -> Rect {
        Rect::around(
            self.table_lines[range.clone()]
                .iter()
                .map(|table_line| table_line.rect),
        )
    }

    /// Returns the space above a line, in multiples of its font size.
    fn gap_above(&self, index: usize) -> f32 {
        (self.table_lines[index].rect.top - self.table_lines[index - 1].rect.bottom)
            / self.table_lines[index].size
    }

    fn end_of_rows(&self, start: usize) -> usize {
        let mut end = start + 1;
        let mut rect = self.table_lines[start].rect;
        for index in start + 1..self.table_lines.len() {
            let table_line = &self.table_lines[index];
            let recent = || self.rows(start..end).rev().take(RECENT_ROWS);
            if self.gap_above(index) > 3.0 || index - end > MAX_LONE_LINES || is_caption(table_line)
            {
                break;
            }
            if self.is_row[index] {
                let is_apart = self.gap_above(index) > 1.2 || index > end;
                // A row of words after rows of numbers is the header of another table.
                let has_numbers =
                    |row: &TableLine| row.entries[1..].iter().any(CellText::has_digits);
                let is_new_head = self.gap_above(index) > 1.2
                    && !has_numbers(table_line)
                    && recent().take(NUMBER_ROWS).all(has_numbers);
                if is_apart && !recent().any(|row| shares_gaps(row, table_line))
                    || is_new_head && end > start + 1
                {
                    break;
                }
                end = index + 1;
                rect = rect.union(table_line.rect);
            } else if is_running_text(table_line, recent(), rect)
                || table_line.size > 1.25 * self.table_lines[start].size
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
            .any(|row| row.entries[1..].iter().any(CellText::has_digits));
        let is_enough = count >= 3 || count == 2 && width >= 3.0 && has_values;
        // A table of contents is left as lines of text. Each of its lines has a title, a dot
        // leader, and a page number that is no lower than the previous one.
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
        is_enough && !is_contents && aligned::is_regular(&self.table_lines[core])
    }

    /// Returns the start of the table, including the lines above its first row that are headings of
    /// some columns.
    fn start_of_header(&self, core: &Range<usize>, limit: usize) -> usize {
        let rect = self.rect_of(core);
        let has_rule_above = |index: usize| {
            let top = if index > 0 {
                self.table_lines[index - 1].baseline
            } else {
                self.table_lines[index].rect.top - 2.0 * self.table_lines[index].size
            };
            let rules = self
                .rules
                .horizontal_between(top, self.table_lines[index].rect.middle_y());
            rules
                .iter()
                .any(|rule| rule.share_of(rect.left, rect.right) > 0.9)
        };
        let mut start = core.start;
        while start > limit && core.start - start < MAX_LONE_LINES && self.gap_above(start) < 1.3 {
            let above = &self.table_lines[start - 1];
            let is_over_columns = above.rect.left > rect.left + 0.15 * rect.width()
                && above.rect.right < rect.right + 2.0 * above.size;
            let is_title = (above.rect.middle_x() - rect.middle_x()).abs() < above.size
                || above.size > 1.15 * self.table_lines[start].size;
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

    /// Returns the end of the table, including the lines below its last row into which a cell
    /// wraps.
    fn end_of_last_row(&self, core: &Range<usize>) -> usize {
        let rect = self.rect_of(core);
        let last = &self.table_lines[core.end - 1];
        let wraps = |&index: &usize| {
            let table_line = &self.table_lines[index];
            let [entry] = &table_line.entries[..] else {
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
                && (table_line.size / last.size - 1.0).abs() < 0.05
                && !super::rows::is_ruled_between(
                    &self.table_lines[index - 1],
                    table_line,
                    self.rules,
                    rect,
                )
                && (!is_in_stub || entry.text.starts_with(char::is_lowercase))
        };
        core.end + (core.end..self.table_lines.len()).take_while(wraps).count()
    }
}

/// Whether a line with a single entry runs from the left of the table across its columns, as prose
/// does.
fn is_running_text<'a>(
    table_line: &TableLine,
    rows: impl Iterator<Item = &'a TableLine<'a>>,
    table: Rect,
) -> bool {
    let second_column = median(rows.map(|row| {
        row.entries[usize::from(row.rect.left < table.left + 0.3 * table.width())]
            .rect
            .left
    }));
    table_line.rect.left < second_column - 2.0 * table_line.size
        && table_line.rect.right > second_column + table_line.size
        && table_line.rect.width() > 0.65 * table.width()
}

/// Whether two lines have their gaps at mostly the same positions, counted on the line with fewer
/// gaps.
fn shares_gaps(one: &TableLine, other: &TableLine) -> bool {
    let (fewer, more) = if one.entries.len() <= other.entries.len() {
        (one, other)
    } else {
        (other, one)
    };
    let gaps = |table_line: &TableLine| {
        table_line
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

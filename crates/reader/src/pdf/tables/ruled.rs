//! Detects the tables that are framed by a grid of rules. The grid may lack some rules between rows
//! or between columns.

use std::collections::BTreeMap;

use super::{
    CellText, DetectedTable, TableLine, aligned,
    lattice::{self, Lattice},
    row_spans, rows,
};
use crate::pdf::{
    block::{CellWords, PdfBlock, PdfTable},
    geometry::{Rect, share},
    lines::{self, TextLine},
    rules::Rules,
    words::Word,
};

/// In a grid of few rows, a cell with more lines than this is really a column of the page.
const LONG_CELL: usize = 14;

pub fn find<'a>(words: &[&'a Word], rules: &Rules) -> Vec<DetectedTable<'a>> {
    let mut found: Vec<DetectedTable> = Vec::new();
    for lattice in lattice::find(rules) {
        let rect = lattice.rect();
        // A grid that contains another table is only a frame.
        if found
            .iter()
            .any(|inner| rect.contains_centre_of(inner.rect) || inner.rect.contains_centre_of(rect))
        {
            continue;
        }
        let is_free = |word: &&Word| {
            !found
                .iter()
                .any(|other| other.rect.contains_centre_of(word.rect))
        };
        let inside: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| rect.contains_centre_of(word.rect))
            .filter(is_free)
            .collect();
        if inside.len() >= 4 && !continues_below(&lattice, words, rules) {
            found.extend(read(&lattice, inside, rules));
        }
    }
    found
}

/// Whether the grid frames only the header of a table, whose rows of numbers follow below it.
fn continues_below(lattice: &Lattice, words: &[&Word], rules: &Rules) -> bool {
    let rect = lattice.rect();
    let below = Rect {
        top: rect.bottom,
        bottom: rect.bottom + 36.0,
        ..rect
    };
    let lines = lines::of_words(
        words
            .iter()
            .copied()
            .filter(|word| below.contains_centre_of(word.rect)),
    );
    let is_record = |line: &TextLine| {
        let is_framed = rules
            .vertical_between(rect.left + 5.0, rect.right - 5.0)
            .iter()
            .any(|divider| divider.covers(line.baseline));
        let values = TableLine::of(line, rules)
            .entries
            .iter()
            .filter(|entry| entry.has_digits())
            .count();
        !is_framed && values >= 2 && values * 2 >= lattice.width()
    };
    lattice.height() <= 4 && lines.iter().any(is_record)
}

fn read<'a>(
    lattice: &Lattice,
    mut words: Vec<&'a Word>,
    rules: &Rules,
) -> Option<DetectedTable<'a>> {
    let rect = without_captions(lattice, &words, rules)?;
    words.retain(|word| rect.contains_centre_of(word.rect));
    let lines = lines::of_words(words.iter().copied());
    let is_cut = |word: &&Word| {
        let dividers = rules.vertical_between(
            word.rect.left + 0.4 * word.size,
            word.rect.right - 0.4 * word.size,
        );
        dividers
            .iter()
            .any(|divider| divider.covers(word.rect.middle_y()))
    };
    if rules.is_drawing(rect) || share(&words, is_cut) > 0.1 {
        return None;
    }
    let cells = fill(lattice, &words, rules);
    let framed = PdfTable::new(cells.clone());
    let longest = framed
        .rows
        .iter()
        .flatten()
        .map(|cell| lines::of_words(cell.iter().copied()))
        .max_by_key(Vec::len)?;
    let is_page_column = longest.len() > LONG_CELL
        && framed.rows.len() <= 3
        && share(&words, |word| lines::is_value(&word.text)) < 0.2;
    if is_page_column || framed.full_rows() == 0 {
        return None;
    }
    if hides_columns(&cells, rules) {
        return Some(DetectedTable {
            rect,
            block: aligned::read(&lines, rules),
        });
    }
    let has_few_rows = framed.rows.len() <= 3;
    let rows = cells
        .into_iter()
        .enumerate()
        .flat_map(|(index, row)| split_records(row, index > 0 && has_few_rows, rules, rect));
    let mut table = PdfTable::new(rows.collect());
    table.covered = row_spans::covered(&table, lattice);
    // A chart also makes a grid with its bars and grid lines, but leaves most cells empty.
    let is_table = table.full_rows() >= 2 && table.density() >= 0.3
        || table.full_rows() >= 1 && is_blank_form(lattice, &table);
    is_table.then_some(DetectedTable {
        rect,
        block: PdfBlock::Table(table),
    })
}

/// Whether this is a form that is not filled in yet. It has few values, but nearly all its headings
/// and labels.
fn is_blank_form(lattice: &Lattice, table: &PdfTable) -> bool {
    table.rows.len() >= 2
        && table.width() * 10 >= lattice.width() * 8
        && share(&table.rows[0], |cell| !cell.is_empty()) > 0.7
        && share(&table.rows, |row| !row[0].is_empty()) > 0.7
}

/// Returns the bounds of the grid without its captions. A title above the header and notes below
/// the body may be inside the frame, each in a row that is a single cell.
fn without_captions(lattice: &Lattice, words: &[&Word], rules: &Rules) -> Option<Rect> {
    let is_caption = |&row: &usize| {
        let is_one_cell =
            (0..lattice.width()).all(|column| lattice.origin_of((row, column)) == (row, 0));
        let lines = || {
            lines::of_words(
                words
                    .iter()
                    .copied()
                    .filter(|word| lattice.position_of(word.rect).0 == row),
            )
        };
        is_one_cell
            && lines().iter().all(|line| {
                matches!(
                    &TableLine::of(line, rules).entries[..],
                    [_] | [
                        _,
                        CellText {
                            is_value: false,
                            ..
                        }
                    ]
                )
            })
    };
    let first = (0..lattice.height()).find(|row| !is_caption(row))?;
    let last = (0..lattice.height()).rfind(|row| !is_caption(row))?;
    Some(Rect {
        top: lattice.ys[first],
        bottom: lattice.ys[last + 1],
        ..lattice.rect()
    })
}

/// Assigns each word to a position of the grid. Positions with no rule between them are one merged
/// cell, unless their words line up with the separate positions.
fn fill<'a>(lattice: &Lattice, words: &[&'a Word], rules: &Rules) -> Vec<Vec<CellWords<'a>>> {
    let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &word in words {
        cells
            .entry(lattice.origin_of(lattice.position_of(word.rect)))
            .or_default()
            .push(word);
    }
    let mut grid = vec![vec![Vec::new(); lattice.width()]; lattice.height()];
    for ((top, left), words) in cells {
        if words
            .iter()
            .all(|word| lattice.position_of(word.rect) == (top, left))
        {
            grid[top][left].extend(words);
            continue;
        }
        let table_lines: Vec<_> = lines::of_words(words)
            .iter()
            .map(|line| TableLine::of(line, rules))
            .collect();
        let column_of = |entry: &CellText| lattice.position_of(entry.rect).1;
        let keeps_columns = table_lines.iter().any(|table_line| {
            let is_spaced_out = table_line
                .entries
                .iter()
                .all(|entry| entry.text.chars().count() == 1 && !entry.is_value);
            !is_spaced_out
                && table_line
                    .entries
                    .windows(2)
                    .any(|pair| column_of(&pair[0]) != column_of(&pair[1]))
        });
        let keeps_rows = keeps_rows(lattice, &table_lines, (top, left));
        for table_line in table_lines {
            let row = if keeps_rows || keeps_columns {
                lattice.position_of(table_line.rect).0
            } else {
                top
            };
            for entry in table_line.entries {
                let start = lattice.position_of(entry.words[0].rect).1;
                let column = if entry.is_value {
                    column_of(&entry)
                } else {
                    start
                };
                grid[row][if keeps_columns { column } else { left }].extend(entry.words);
            }
        }
    }
    grid
}

/// Whether a cell that spans several rows has a separate text in each of them.
fn keeps_rows(lattice: &Lattice, table_lines: &[TableLine], origin: (usize, usize)) -> bool {
    let row_of = |table_line: &TableLine| lattice.position_of(table_line.rect).0;
    let texts: Vec<_> = table_lines
        .chunk_by(|above, below| row_of(above) == row_of(below))
        .collect();
    let height = (origin.0..lattice.height())
        .take_while(|&row| lattice.origin_of((row, origin.1)) == origin)
        .count();
    let starts_new_text = |text: &&[TableLine]| {
        text[0].entries[0]
            .text
            .starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
    };
    let is_within = |table_line: &TableLine| {
        let row = row_of(table_line);
        let slack = 0.25 * table_line.size;
        table_line.rect.top + slack > lattice.ys[row]
            && table_line.rect.bottom - slack < lattice.ys[row + 1]
    };
    let are_values = table_lines
        .iter()
        .all(|table_line| table_line.entries.iter().all(CellText::has_digits));
    texts.len() >= 2
        && table_lines.iter().all(is_within)
        && (are_values
            || origin.0 > 0 && texts.len() * 4 >= height * 3 && texts.iter().all(starts_new_text))
}

/// Whether a column of the grid is really several columns. That is so if many of its lines hold
/// several entries, with a number after the first.
fn hides_columns(cells: &[Vec<CellWords>], rules: &Rules) -> bool {
    (0..cells[0].len()).any(|column| {
        let lines: Vec<_> = cells
            .iter()
            .flat_map(|row| lines::of_words(row[column].iter().copied()))
            .collect();
        let is_separated = |line: &&TextLine| {
            TableLine::of(line, rules)
                .entries
                .iter()
                .skip(1)
                .any(CellText::has_digits)
        };
        let separated = lines.iter().filter(is_separated).count();
        separated >= 2 && separated * 5 >= lines.len() * 2
    })
}

/// Splits the text between two horizontal rules into rows, if it holds several records.
fn split_records<'a>(
    row: Vec<CellWords<'a>>,
    may_be_all_rows: bool,
    rules: &Rules,
    table: Rect,
) -> Vec<Vec<CellWords<'a>>> {
    let columns: BTreeMap<_, _> = row
        .iter()
        .enumerate()
        .flat_map(|(column, cell)| cell.iter().map(move |word| (word.order, column)))
        .collect();
    let table_line_of = |line: &TextLine<'a>| {
        let cells = line
            .words
            .chunk_by(|a, b| columns[&a.order] == columns[&b.order]);
        let entries = cells
            .map(|words| CellText::new(words, columns[&words[0].order]))
            .collect();
        TableLine {
            entries,
            rect: line.rect,
            baseline: line.baseline,
            size: line.size,
        }
    };
    let table_lines: Vec<_> = lines::of_words(row.iter().flatten().copied())
        .iter()
        .map(table_line_of)
        .collect();
    let is_record = |table_line: &&TableLine| {
        table_line.entries.len() >= 2 && table_line.values().any(CellText::has_digits)
    };
    let in_column = |column: usize| {
        table_lines
            .iter()
            .filter(is_record)
            .filter(|table_line| table_line.values().any(|entry| entry.first == column))
            .count()
    };
    let records = (1..row.len()).map(in_column).max().unwrap_or(0);
    let is_cut_short = |entry: &CellText| {
        entry.has_digits()
            && entry.text.len() > 4
            && entry.text.ends_with(['-', '/', ',', '年', '月'])
    };
    let labelled = table_lines
        .iter()
        .filter(is_record)
        .filter(|table_line| table_line.stub().is_some())
        .count();
    let is_whole = |table_line: &&TableLine| {
        table_line.entries.len() >= 2
            && table_line
                .stub()
                .is_some_and(|stub| stub.text.starts_with(char::is_uppercase))
    };
    let is_wrapped =
        |cell: &CellWords| lines::is_one_number(&lines::of_words(cell.iter().copied()));
    let has_wrapped_number = || {
        row.iter().any(is_wrapped)
            || table_lines.len() <= 3
                && table_lines
                    .iter()
                    .flat_map(TableLine::values)
                    .any(is_cut_short)
    };
    let holds_records = (labelled >= 2 || records >= 3) && !has_wrapped_number();
    if holds_records || may_be_all_rows && table_lines.iter().filter(is_whole).count() >= 4 {
        rows::group(&table_lines, rules, table, row.len())
    } else {
        vec![row]
    }
}

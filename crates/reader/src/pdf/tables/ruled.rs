//! Tables that a grid of rules frames. The grid may leave out rules between rows, or between
//! columns.

use std::collections::BTreeMap;

use super::{
    Entry, Found, Strip, aligned,
    lattice::{self, Lattice},
    rows,
};
use crate::pdf::{
    block::{Block, Cell, Table},
    geometry::{Rect, share},
    lines::{self, Line},
    rules::Rules,
    words::Word,
};

/// A cell of more lines than this, in a grid of few rows, is a column of the page.
const LONG_CELL: usize = 14;

pub fn find<'a>(words: &[&'a Word], rules: &Rules) -> Vec<Found<'a>> {
    let mut found: Vec<Found> = Vec::new();
    for lattice in lattice::find(rules) {
        let rect = lattice.rect();
        // What holds a table is a frame.
        if found
            .iter()
            .any(|inner| rect.holds_middle_of(inner.rect) || inner.rect.holds_middle_of(rect))
        {
            continue;
        }
        let is_free = |word: &&Word| {
            !found
                .iter()
                .any(|other| other.rect.holds_middle_of(word.rect))
        };
        let inside: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| rect.holds_middle_of(word.rect))
            .filter(is_free)
            .collect();
        if inside.len() >= 4 && !goes_on_outside(&lattice, words, rules) {
            found.extend(read(&lattice, inside, rules));
        }
    }
    found
}

/// Whether the grid frames only the head of a table, whose rows of numbers follow below it.
fn goes_on_outside(lattice: &Lattice, words: &[&Word], rules: &Rules) -> bool {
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
            .filter(|word| below.holds_middle_of(word.rect)),
    );
    let is_record = |line: &Line| {
        let is_framed = rules
            .upright_between(rect.left + 5.0, rect.right - 5.0)
            .iter()
            .any(|wall| wall.covers(line.baseline));
        let values = Strip::of(line, rules)
            .entries
            .iter()
            .filter(|entry| entry.has_digits())
            .count();
        !is_framed && values >= 2 && values * 2 >= lattice.width()
    };
    lattice.height() <= 4 && lines.iter().any(is_record)
}

fn read<'a>(lattice: &Lattice, mut words: Vec<&'a Word>, rules: &Rules) -> Option<Found<'a>> {
    let rect = without_captions(lattice, &words, rules)?;
    words.retain(|word| rect.holds_middle_of(word.rect));
    let lines = lines::of_words(words.iter().copied());
    let is_cut = |word: &&Word| {
        let walls = rules.upright_between(
            word.rect.left + 0.4 * word.size,
            word.rect.right - 0.4 * word.size,
        );
        walls.iter().any(|wall| wall.covers(word.rect.middle_y()))
    };
    if rules.is_drawing(rect) || share(&words, is_cut) > 0.1 {
        return None;
    }
    let cells = fill(lattice, &words, rules);
    let framed = Table::new(cells.clone());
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
        return Some(Found {
            rect,
            block: aligned::read(&lines, rules),
        });
    }
    let has_few_rows = framed.rows.len() <= 3;
    let rows = cells
        .into_iter()
        .enumerate()
        .flat_map(|(index, row)| split_records(row, index > 0 && has_few_rows, rules, rect));
    let table = Table::new(rows.collect());
    // The bars and grid lines of a chart leave most places empty.
    let is_table = table.full_rows() >= 2 && table.density() >= 0.3
        || table.full_rows() >= 1 && is_blank_form(lattice, &table);
    is_table.then_some(Found {
        rect,
        block: Block::Table(table),
    })
}

/// A table that is yet to be filled in has all its headings and labels.
fn is_blank_form(lattice: &Lattice, table: &Table) -> bool {
    table.rows.len() >= 2
        && table.width() * 10 >= lattice.width() * 8
        && share(&table.rows[0], |cell| !cell.is_empty()) > 0.7
        && share(&table.rows, |row| !row[0].is_empty()) > 0.7
}

/// A title above the head and notes below the body may be inside the frame, each in a row that is
/// one cell.
fn without_captions(lattice: &Lattice, words: &[&Word], rules: &Rules) -> Option<Rect> {
    let is_caption = |&row: &usize| {
        let is_one_cell =
            (0..lattice.width()).all(|column| lattice.origin_of((row, column)) == (row, 0));
        let lines = || {
            lines::of_words(
                words
                    .iter()
                    .copied()
                    .filter(|word| lattice.place_of(word.rect).0 == row),
            )
        };
        is_one_cell
            && lines().iter().all(|line| {
                matches!(
                    &Strip::of(line, rules).entries[..],
                    [_] | [
                        _,
                        Entry {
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

/// Where no rule parts two places they are one cell, unless their words keep to the places anyway.
fn fill<'a>(lattice: &Lattice, words: &[&'a Word], rules: &Rules) -> Vec<Vec<Cell<'a>>> {
    let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &word in words {
        cells
            .entry(lattice.origin_of(lattice.place_of(word.rect)))
            .or_default()
            .push(word);
    }
    let mut grid = vec![vec![Vec::new(); lattice.width()]; lattice.height()];
    for ((top, left), words) in cells {
        if words
            .iter()
            .all(|word| lattice.place_of(word.rect) == (top, left))
        {
            grid[top][left].extend(words);
            continue;
        }
        let strips: Vec<_> = lines::of_words(words)
            .iter()
            .map(|line| Strip::of(line, rules))
            .collect();
        let column_of = |entry: &Entry| lattice.place_of(entry.rect).1;
        let keeps_columns = strips.iter().any(|strip| {
            let is_spaced_out = strip
                .entries
                .iter()
                .all(|entry| entry.text.chars().count() == 1 && !entry.is_value);
            !is_spaced_out
                && strip
                    .entries
                    .windows(2)
                    .any(|pair| column_of(&pair[0]) != column_of(&pair[1]))
        });
        let keeps_rows = keeps_rows(lattice, &strips, (top, left));
        for strip in strips {
            let row = if keeps_rows || keeps_columns {
                lattice.place_of(strip.rect).0
            } else {
                top
            };
            for entry in strip.entries {
                let start = lattice.place_of(entry.words[0].rect).1;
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

/// Whether each row of a tall cell has a text of its own.
fn keeps_rows(lattice: &Lattice, strips: &[Strip], origin: (usize, usize)) -> bool {
    let row_of = |strip: &Strip| lattice.place_of(strip.rect).0;
    let texts: Vec<_> = strips
        .chunk_by(|above, below| row_of(above) == row_of(below))
        .collect();
    let height = (origin.0..lattice.height())
        .take_while(|&row| lattice.origin_of((row, origin.1)) == origin)
        .count();
    let starts_anew = |text: &&[Strip]| {
        text[0].entries[0]
            .text
            .starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
    };
    let is_within = |strip: &Strip| {
        let row = row_of(strip);
        let slack = 0.25 * strip.size;
        strip.rect.top + slack > lattice.ys[row] && strip.rect.bottom - slack < lattice.ys[row + 1]
    };
    let are_values = strips
        .iter()
        .all(|strip| strip.entries.iter().all(Entry::has_digits));
    texts.len() >= 2
        && strips.iter().all(is_within)
        && (are_values
            || origin.0 > 0 && texts.len() * 4 >= height * 3 && texts.iter().all(starts_anew))
}

/// Whether many lines of some column hold several entries, with a number among the later ones.
fn hides_columns(cells: &[Vec<Cell>], rules: &Rules) -> bool {
    (0..cells[0].len()).any(|column| {
        let lines: Vec<_> = cells
            .iter()
            .flat_map(|row| lines::of_words(row[column].iter().copied()))
            .collect();
        let is_parted = |line: &&Line| {
            Strip::of(line, rules)
                .entries
                .iter()
                .skip(1)
                .any(Entry::has_digits)
        };
        let parted = lines.iter().filter(is_parted).count();
        parted >= 2 && parted * 5 >= lines.len() * 2
    })
}

/// The rows that stand between two rules.
fn split_records<'a>(
    row: Vec<Cell<'a>>,
    may_be_all_rows: bool,
    rules: &Rules,
    table: Rect,
) -> Vec<Vec<Cell<'a>>> {
    let columns: BTreeMap<_, _> = row
        .iter()
        .enumerate()
        .flat_map(|(column, cell)| cell.iter().map(move |word| (word.order, column)))
        .collect();
    let strip_of = |line: &Line<'a>| {
        let cells = line
            .words
            .chunk_by(|a, b| columns[&a.order] == columns[&b.order]);
        let entries = cells
            .map(|words| Entry::new(words, columns[&words[0].order]))
            .collect();
        Strip {
            entries,
            rect: line.rect,
            baseline: line.baseline,
            size: line.size,
        }
    };
    let strips: Vec<_> = lines::of_words(row.iter().flatten().copied())
        .iter()
        .map(strip_of)
        .collect();
    let is_record =
        |strip: &&Strip| strip.entries.len() >= 2 && strip.values().any(Entry::has_digits);
    let in_column = |column: usize| {
        strips
            .iter()
            .filter(is_record)
            .filter(|strip| strip.values().any(|entry| entry.first == column))
            .count()
    };
    let records = (1..row.len()).map(in_column).max().unwrap_or(0);
    let is_cut_short = |entry: &Entry| {
        entry.has_digits()
            && entry.text.len() > 4
            && entry.text.ends_with(['-', '/', ',', '年', '月'])
    };
    let labelled = strips
        .iter()
        .filter(is_record)
        .filter(|strip| strip.stub().is_some())
        .count();
    let is_whole = |strip: &&Strip| {
        strip.entries.len() >= 2
            && strip
                .stub()
                .is_some_and(|stub| stub.text.starts_with(char::is_uppercase))
    };
    let is_wrapped = |cell: &Cell| lines::is_one_number(&lines::of_words(cell.iter().copied()));
    let has_wrapped_number = || {
        row.iter().any(is_wrapped)
            || strips.len() <= 3 && strips.iter().flat_map(Strip::values).any(is_cut_short)
    };
    let holds_records = (labelled >= 2 || records >= 3) && !has_wrapped_number();
    if holds_records || may_be_all_rows && strips.iter().filter(is_whole).count() >= 4 {
        rows::group(&strips, rules, table, row.len())
    } else {
        vec![row]
    }
}

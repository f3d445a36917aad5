//! The head of a table without a full grid: which lines it has, and which columns each heading
//! spans.

use super::{Entry, Strip, rows};
use crate::pdf::{block::Cell, geometry::Rect, rules::Rules};

const MAX_LINES: usize = 10;

/// How many lines it has.
pub fn length(strips: &[Strip], rules: &Rules, table: Rect) -> usize {
    let is_year = |entry: &Entry| {
        entry.text.len() >= 4
            && (entry.text.starts_with("19") || entry.text.starts_with("20"))
            && !entry.text.contains(['.', ','])
    };
    let is_record = |strip: &Strip| {
        let values = strip
            .values()
            .filter(|entry| entry.has_digits() && !is_year(entry))
            .count();
        strip.stub().is_some()
            && values > 0
            && strip.values().count() * 2 >= strip.entries.len() - 1
    };
    let records = || {
        strips
            .iter()
            .enumerate()
            .filter(|(_, strip)| is_record(strip))
            .map(|(index, _)| index)
    };
    // The first line that looks like a record may be the last of the head.
    let limit = records().nth(1).unwrap_or(strips.len() - 1).min(MAX_LINES);
    let is_ruled_above =
        |&index: &usize| rows::is_ruled_between(&strips[index - 1], &strips[index], rules, table);
    let Some(first_record) = records().next() else {
        return (1..=limit.min(4)).find(is_ruled_above).unwrap_or(0);
    };
    let has_headings = |strip: &Strip| strip.entries.iter().any(|entry| entry.first > 0);
    let last_heading = strips[..first_record]
        .iter()
        .rposition(has_headings)
        .map_or(0, |last| last + 1);
    let closed_at = (1..=limit)
        .filter(is_ruled_above)
        .find(|&index| index >= last_heading || strips[index].entries.len() == 1);
    closed_at
        .filter(|&index| index <= first_record || first_record == last_heading)
        .unwrap_or(if last_heading <= MAX_LINES {
            last_heading
        } else {
            0
        })
}

struct Heading<'a> {
    entry: Entry<'a>,
    row: usize,
    /// Of its last line.
    baseline: f32,
}

/// The lines of one heading are stacked into a cell, and a heading over several columns gets a row
/// above theirs.
pub fn rows<'a>(
    head: &[Strip<'a>],
    first_of_body: Option<&Strip<'a>>,
    columns: &[Rect],
    rules: &Rules,
) -> Vec<Vec<Cell<'a>>> {
    let mut headings: Vec<Heading> = Vec::new();
    for (index, strip) in head.iter().enumerate() {
        let below = head.get(index + 1).or(first_of_body);
        for entry in widened(strip, &head[index + 1..], below, columns, rules) {
            let is_above = |heading: &&mut Heading| {
                heading.entry.first <= entry.last && heading.entry.last >= entry.first
            };
            let above = headings
                .iter_mut()
                .filter(is_above)
                .max_by_key(|heading| heading.row);
            let is_ruled = |heading: &Heading| {
                rules
                    .level_between(heading.baseline, entry.rect.middle_y())
                    .iter()
                    .any(|rule| rule.covers(entry.rect.middle_x()))
            };
            // The first line of a wrapped heading may be too short to show its span.
            let is_same = |heading: &Heading| {
                heading.entry.first >= entry.first && heading.entry.last <= entry.last
            };
            match above {
                Some(heading) if is_same(heading) && !is_ruled(heading) => {
                    heading.entry.words.extend(entry.words);
                    heading.entry.first = entry.first;
                    heading.entry.last = entry.last;
                    heading.baseline = strip.baseline;
                }
                _ => {
                    let row = above.map_or(0, |heading| heading.row + 1);
                    headings.push(Heading {
                        entry,
                        row,
                        baseline: strip.baseline,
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
    for Heading { entry, row, .. } in headings {
        rows[row][entry.first].extend(entry.words);
    }
    rows
}

/// A heading is often narrower than the columns that it spans. A short rule under it, or its being
/// centred, tells.
fn widened<'a>(
    strip: &Strip<'a>,
    lower: &[Strip],
    below: Option<&Strip>,
    columns: &[Rect],
    rules: &Rules,
) -> Vec<Entry<'a>> {
    let mut entries = strip.entries.clone();
    let Some(below) = below.filter(|_| !lower.is_empty()) else {
        return entries;
    };
    let underlines = rules.level_between(strip.baseline, below.rect.middle_y());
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
            let over = strip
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
        let grouped = group.and_then(|Group { start, size }| {
            let first = start + entry.first.checked_sub(start)? / size * size;
            let last = first + size - 1;
            let is_sparse = strip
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
                (columns[first].left.midpoint(columns[last].right) - middle).abs() < strip.size
            };
            let is_fair = |&(first, last): &(usize, usize)| {
                // Half of the way to each neighbour is its own.
                let others = strip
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
                .filter(is_fair)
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

/// Headings such as "Number", "Share", "Number", "Share" each belong to a wider one.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    size: usize,
}

fn repeating_group(strip: &Strip) -> Option<Group> {
    let entries = &strip.entries;
    let last = entries.last()?;
    let twin = entries
        .iter()
        .rev()
        .skip(1)
        .find(|entry| entry.text == last.text)?;
    let size = last.first - twin.first;
    let recurs = |entry: &&Entry| {
        entries
            .iter()
            .any(|later| later.first == entry.first + size && later.text == entry.text)
    };
    let repeated: Vec<_> = entries.iter().filter(recurs).collect();
    (size > 1 && repeated.len() >= size).then(|| Group {
        start: repeated[0].first,
        size,
    })
}

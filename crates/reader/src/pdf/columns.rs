//! Reading order: finds the gutters between columns of text, and tells them from those of a table.

use super::{
    geometry::{Rect, median, quantile, share},
    ink::unicode,
    lines::{self, Words},
    rules::Rules,
    tables::Found,
    words::Word,
};

/// No real page has more columns within columns.
const MAX_DEPTH: usize = 24;
/// A phrase this many times as wide as it is high can be a line of running text.
const PROSE_WIDTH: f32 = 8.0;

/// What is never cut: a phrase, or a table that lines or tags have shown.
pub struct Item<'a> {
    pub rect: Rect,
    pub content: Content<'a>,
    baseline: f32,
    size: f32,
    order: usize,
    is_prose: bool,
    /// Whether it starts in the middle of a sentence.
    goes_on: bool,
}

pub enum Content<'a> {
    Phrase(Vec<&'a Word>),
    Table(Found<'a>),
}

impl<'a> Item<'a> {
    pub fn phrase(words: &Words<'a>) -> Self {
        let rect = lines::rect_of(words);
        let first = words[0];
        let text = lines::text_of(words);
        Self {
            rect,
            content: Content::Phrase(words.to_vec()),
            baseline: first.baseline,
            size: first.size,
            order: first.order,
            is_prose: rect.width() >= PROSE_WIDTH * first.size
                && share(text.chars(), char::is_alphabetic) > 0.55,
            goes_on: text.starts_with(|c: char| c.is_lowercase() || unicode::is_cjk(c)),
        }
    }

    pub fn table(table: Found<'a>) -> Self {
        let rect = table.rect;
        let order = table
            .block
            .words()
            .map(|word| word.order)
            .min()
            .unwrap_or(0);
        Self {
            rect,
            content: Content::Table(table),
            baseline: rect.top,
            size: 0.0,
            order,
            is_prose: false,
            goes_on: false,
        }
    }

    fn is_table(&self) -> bool {
        matches!(self.content, Content::Table(_))
    }
}

/// The stretches of a page that are each read from top to bottom, in order.
pub fn split<'a>(mut items: Vec<Item<'a>>, rules: &Rules) -> Vec<Vec<Item<'a>>> {
    items.sort_by(|a, b| a.rect.top.total_cmp(&b.rect.top));
    let mut regions = Vec::new();
    let mut waiting = vec![(items, 0)];
    while let Some((mut items, depth)) = waiting.pop() {
        let Some(gutter) = (depth < MAX_DEPTH)
            .then(|| longest_gutter(&items, rules))
            .flatten()
        else {
            regions.push(items);
            continue;
        };
        let below = items.split_off(gutter.items.end);
        let (left, right) = items
            .split_off(gutter.items.start)
            .into_iter()
            .partition(|item| item.rect.left < gutter.x);
        waiting.extend(
            [below, right, left, items]
                .into_iter()
                .filter(|part| !part.is_empty())
                .map(|part| (part, depth + 1)),
        );
    }
    regions
}

struct Gutter {
    x: f32,
    /// The items that stand on either side of it.
    items: std::ops::Range<usize>,
}

fn longest_gutter(items: &[Item], rules: &Rules) -> Option<Gutter> {
    let size = median(
        items
            .iter()
            .filter(|item| !item.is_table())
            .map(|item| item.size),
    );
    let mut best: Option<Gutter> = None;
    for x in shared_left_edges(items) {
        let crosses = |item: &Item| item.rect.left < x && item.rect.right > x - 0.5 * size;
        let is_ruled_off = |above: &Item, below: &Item| {
            let rules = rules.level_between(above.rect.top, below.rect.top);
            rules
                .iter()
                .any(|rule| rule.from < x - 4.0 * size && rule.to > x + 4.0 * size)
        };
        let mut start = 0;
        for run in items.chunk_by(|above, below| {
            !crosses(above) && !crosses(below) && !is_ruled_off(above, below)
        }) {
            let is_longer =
                |length: usize| best.as_ref().is_none_or(|best| length > best.items.len());
            if run.len() >= 4 && is_longer(run.len()) {
                let inner = without_tabular_ends(run, x, size);
                if is_longer(inner.len()) && are_columns(&run[inner.clone()], x) {
                    best = Some(Gutter {
                        x,
                        items: start + inner.start..start + inner.end,
                    });
                }
            }
            start += run.len();
        }
    }
    best
}

/// A column starts just right of one of these.
fn shared_left_edges(items: &[Item]) -> Vec<f32> {
    let tables = items.iter().filter(|item| item.is_table());
    let mut edges: Vec<_> = items
        .iter()
        .chain(tables)
        .map(|item| item.rect.left)
        .collect();
    edges.sort_by(f32::total_cmp);
    let groups = edges
        .chunk_by(|a, b| b - a < 1.0)
        .filter(|group| group.len() >= 2);
    groups
        .map(|group| group[0] - 0.5)
        .filter(|x| *x > edges[0])
        .collect()
}

/// A table above or below two columns may have a gap just where they have their gutter.
fn without_tabular_ends(run: &[Item], x: f32, size: f32) -> std::ops::Range<usize> {
    let mut lowest = f32::MIN;
    let bands: Vec<_> = run
        .chunk_by(|above, below| {
            lowest = lowest.max(above.rect.bottom);
            below.rect.top - lowest < size
        })
        .collect();
    let is_tabular = |band: &&&[Item]| {
        let (left, right) = Side::both(band, x);
        left.shared_baselines(&right) > 0.7
            && !left.is_prose()
            && !right.is_prose()
            && !is_drawn_in_turn(band, x, band.len())
    };
    let before: usize = bands
        .iter()
        .take_while(is_tabular)
        .map(|band| band.len())
        .sum();
    let after: usize = bands
        .iter()
        .rev()
        .take_while(is_tabular)
        .map(|band| band.len())
        .sum();
    before..(run.len() - after).max(before)
}

/// Whether the page draws one side and then the other, as it does columns. It draws a table row by
/// row.
fn is_drawn_in_turn(items: &[Item], x: f32, rows: usize) -> bool {
    let mut sides: Vec<_> = items
        .iter()
        .map(|item| (item.order, item.rect.left < x))
        .collect();
    sides.sort_unstable();
    let changes = sides
        .windows(2)
        .filter(|pair| pair[0].1 != pair[1].1)
        .count();
    changes <= 1 + rows / 4
}

fn are_columns(items: &[Item], x: f32) -> bool {
    let (left, right) = Side::both(items, x);
    let rows = left.rows().min(right.rows());
    if rows < 2 {
        return false;
    }
    let is_in_turn = is_drawn_in_turn(items, x, rows);
    let are_rows_shared = left.shared_baselines(&right) >= 0.6;
    if left.is_prose() && right.is_prose() {
        let widths = left.line_width() / right.line_width();
        let are_alike = rows >= 6
            && (0.7..1.4).contains(&widths)
            && left.rows().max(right.rows()) <= rows + rows / 3;
        return is_in_turn
            || left.flows() && right.flows()
            || are_alike && !left.has_gaps() && !right.has_gaps();
    }
    if left.flows() || right.flows() || left.has_table() || right.has_table() {
        return is_in_turn
            || !are_rows_shared
                && left.flows() != right.flows()
                && rows >= 4
                && left.line_width().min(right.line_width()) > 100.0;
    }
    // An index, or labelled figures side by side.
    is_in_turn
        && rows >= 4
        && (left.shared_baselines(&right) < 0.4 || rows >= 20 && left.is_text() && right.is_text())
}

struct Side<'a>(Vec<&'a Item<'a>>);

impl<'a> Side<'a> {
    fn both(items: &'a [Item<'a>], x: f32) -> (Self, Self) {
        let (left, right) = items.iter().partition(|item| item.rect.left < x);
        (Self(left), Self(right))
    }

    fn baselines(&self) -> Vec<f32> {
        let mut baselines: Vec<_> = self.0.iter().map(|item| item.baseline).collect();
        baselines.sort_by(f32::total_cmp);
        baselines.dedup_by(|a, b| (*a - *b).abs() < 1.5);
        baselines
    }

    /// A table counts as several.
    fn rows(&self) -> usize {
        self.baselines().len() + 4 * self.0.iter().filter(|item| item.is_table()).count()
    }

    /// Of the side with fewer lines, the share that are level with one of the other.
    fn shared_baselines(&self, other: &Self) -> f32 {
        let mut sides = [self.baselines(), other.baselines()];
        sides.sort_by_key(Vec::len);
        let [fewer, more] = sides;
        share(fewer, |y| {
            more.get(more.partition_point(|other| *other < y - 1.5))
                .is_some_and(|other| *other < y + 1.5)
        })
    }

    fn prose(&self) -> impl Iterator<Item = &&Item<'a>> {
        self.0.iter().filter(|item| item.is_prose)
    }

    fn is_prose(&self) -> bool {
        let all: f32 = self
            .0
            .iter()
            .filter(|item| !item.is_table())
            .map(|item| item.rect.width())
            .sum();
        self.prose().count() >= 2
            && self.prose().map(|item| item.rect.width()).sum::<f32>() > 0.7 * all
    }

    /// Whether it has words, where a table would have numbers.
    fn is_text(&self) -> bool {
        let is_value = |item: &&Item| {
            let Content::Phrase(words) = &item.content else {
                return false;
            };
            lines::is_value(&lines::text_of(words))
        };
        share(&self.0, is_value) < 0.15
    }

    fn has_table(&self) -> bool {
        self.0.iter().any(|item| item.is_table())
    }

    fn line_width(&self) -> f32 {
        quantile(self.prose().map(|item| item.rect.width()), 0.75)
    }

    /// Whether sentences run from one full line into the next.
    fn flows(&self) -> bool {
        let full = 0.85 * self.line_width();
        self.prose().count() >= 4
            && share(self.prose(), |item| item.rect.width() > full) > 0.5
            && share(self.prose(), |item| item.goes_on) > 0.35
    }

    /// Whether blank lines part many of its lines, as they do the rows of a table.
    fn has_gaps(&self) -> bool {
        let steps: Vec<_> = self
            .baselines()
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect();
        let least = quantile(steps.iter().copied(), 0.1);
        share(steps, |step| step > 1.3 * least) > 0.25
    }
}

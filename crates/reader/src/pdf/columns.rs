//! Determines the reading order. It finds the gutters between columns of text, and distinguishes
//! them from the gaps between the columns of a table.

use super::{
    geometry::{Rect, median, quantile, share},
    graphics::unicode,
    lines::{self, Words},
    reading_order,
    rules::Rules,
    tables::DetectedTable,
    words::Word,
};

/// The deepest nesting of columns within columns. No real page has more.
const MAX_DEPTH: usize = 24;
/// A phrase can be a line of prose if it is at least this many times as wide as it is high.
const PROSE_WIDTH: f32 = 8.0;

/// A unit that is never divided between columns: a phrase, or a table that was detected from rules
/// or tags.
pub struct LayoutItem<'a> {
    pub rect: Rect,
    pub content: LayoutContent<'a>,
    baseline: f32,
    size: f32,
    order: usize,
    is_prose: bool,
    /// Whether it starts in the middle of a sentence.
    starts_mid_sentence: bool,
}

pub enum LayoutContent<'a> {
    Phrase(Vec<&'a Word>),
    Table(DetectedTable<'a>),
}

impl<'a> LayoutItem<'a> {
    pub fn phrase(words: &Words<'a>) -> Self {
        let rect = lines::rect_of(words);
        let first = words[0];
        let text = lines::text_of(words);
        Self {
            rect,
            content: LayoutContent::Phrase(words.to_vec()),
            baseline: first.baseline,
            size: first.size,
            order: first.order,
            is_prose: rect.width() >= PROSE_WIDTH * first.size
                && share(text.chars(), char::is_alphabetic) > 0.55,
            starts_mid_sentence: text.starts_with(|c: char| c.is_lowercase() || unicode::is_cjk(c)),
        }
    }

    pub fn table(table: DetectedTable<'a>) -> Self {
        let rect = table.rect;
        let order = table
            .block
            .words()
            .map(|word| word.order)
            .min()
            .unwrap_or(0);
        Self {
            rect,
            content: LayoutContent::Table(table),
            baseline: rect.top,
            size: 0.0,
            order,
            is_prose: false,
            starts_mid_sentence: false,
        }
    }

    fn is_table(&self) -> bool {
        matches!(self.content, LayoutContent::Table(_))
    }
}

/// Splits a page into regions that are each read from top to bottom, and returns them in reading
/// order.
pub fn split<'a>(mut items: Vec<LayoutItem<'a>>, rules: &Rules) -> Vec<Vec<LayoutItem<'a>>> {
    items.sort_by(|a, b| a.rect.top.total_cmp(&b.rect.top));
    let mut regions = Vec::new();
    let mut pending = vec![(items, 0)];
    while let Some((mut items, depth)) = pending.pop() {
        let Some(gutter) = (depth < MAX_DEPTH)
            .then(|| longest_gutter(&items, rules))
            .flatten()
        else {
            regions.push(items);
            continue;
        };
        let below = items.split_off(gutter.items.end);
        let (mut left, mut right): (Vec<_>, Vec<_>) = items
            .split_off(gutter.items.start)
            .into_iter()
            .partition(|item| item.rect.left < gutter.x);
        let words = left
            .iter()
            .chain(&right)
            .flat_map(|item| match &item.content {
                LayoutContent::Phrase(words) => &words[..],
                LayoutContent::Table(_) => &[],
            });
        if reading_order::is_mostly_right_to_left(words.map(|word| &*word.text)) {
            std::mem::swap(&mut left, &mut right);
        }
        pending.extend(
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
    /// The indexes of the items to the left and right of the gutter.
    items: std::ops::Range<usize>,
}

fn longest_gutter(items: &[LayoutItem], rules: &Rules) -> Option<Gutter> {
    let size = median(
        items
            .iter()
            .filter(|item| !item.is_table())
            .map(|item| item.size),
    );
    let mut best: Option<Gutter> = None;
    for x in shared_left_edges(items) {
        let crosses = |item: &LayoutItem| item.rect.left < x && item.rect.right > x - 0.5 * size;
        let is_ruled_off = |above: &LayoutItem, below: &LayoutItem| {
            let rules = rules.horizontal_between(above.rect.top, below.rect.top);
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

/// Returns the candidates for a gutter: the x positions just left of an edge at which several items
/// start.
fn shared_left_edges(items: &[LayoutItem]) -> Vec<f32> {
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

/// Returns the range of `run` without any table rows at its top and bottom. A table above or below
/// two columns of text may have a gap exactly where their gutter is.
fn without_tabular_ends(run: &[LayoutItem], x: f32, size: f32) -> std::ops::Range<usize> {
    let mut lowest = f32::MIN;
    let bands: Vec<_> = run
        .chunk_by(|above, below| {
            lowest = lowest.max(above.rect.bottom);
            below.rect.top - lowest < size
        })
        .collect();
    let is_tabular = |band: &&&[LayoutItem]| {
        let (left, right) = GutterSide::both(band, x);
        left.shared_baselines(&right) > 0.7
            && !left.is_prose()
            && !right.is_prose()
            && !is_drawn_by_column(band, x, band.len())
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

/// Whether the page draws all of one side and then the other side. Columns of text are drawn that
/// way, whereas a table is drawn row by row.
fn is_drawn_by_column(items: &[LayoutItem], x: f32, rows: usize) -> bool {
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

fn are_columns(items: &[LayoutItem], x: f32) -> bool {
    let (left, right) = GutterSide::both(items, x);
    let rows = left.rows().min(right.rows());
    if rows < 2 {
        return false;
    }
    let is_by_column = is_drawn_by_column(items, x, rows);
    let are_rows_shared = left.shared_baselines(&right) >= 0.6;
    if left.is_prose() && right.is_prose() {
        let widths = left.line_width() / right.line_width();
        let are_alike = rows >= 6
            && (0.7..1.4).contains(&widths)
            && left.rows().max(right.rows()) <= rows + rows / 3;
        return is_by_column
            || left.has_wrapped_sentences() && right.has_wrapped_sentences()
            || are_alike && !left.has_gaps() && !right.has_gaps();
    }
    if left.has_wrapped_sentences()
        || right.has_wrapped_sentences()
        || left.has_table()
        || right.has_table()
    {
        return is_by_column
            || !are_rows_shared
                && left.has_wrapped_sentences() != right.has_wrapped_sentences()
                && rows >= 4
                && left.line_width().min(right.line_width()) > 100.0;
    }
    // Neither side is prose, but the two may still be the columns of an index, or labelled figures
    // side by side.
    is_by_column
        && rows >= 4
        && (left.shared_baselines(&right) < 0.4 || rows >= 20 && left.is_text() && right.is_text())
}

struct GutterSide<'a>(Vec<&'a LayoutItem<'a>>);

impl<'a> GutterSide<'a> {
    fn both(items: &'a [LayoutItem<'a>], x: f32) -> (Self, Self) {
        let (left, right) = items.iter().partition(|item| item.rect.left < x);
        (Self(left), Self(right))
    }

    fn baselines(&self) -> Vec<f32> {
        let mut baselines: Vec<_> = self.0.iter().map(|item| item.baseline).collect();
        baselines.sort_by(f32::total_cmp);
        baselines.dedup_by(|a, b| (*a - *b).abs() < 1.5);
        baselines
    }

    /// Returns the number of lines on this side. A table counts as several lines.
    fn rows(&self) -> usize {
        self.baselines().len() + 4 * self.0.iter().filter(|item| item.is_table()).count()
    }

    /// Returns the share of lines that have the same baseline as a line of the opposite side,
    /// counted on the side with fewer lines.
    fn shared_baselines(&self, other: &Self) -> f32 {
        let mut sides = [self.baselines(), other.baselines()];
        sides.sort_by_key(Vec::len);
        let [fewer, more] = sides;
        share(fewer, |y| {
            more.get(more.partition_point(|other| *other < y - 1.5))
                .is_some_and(|other| *other < y + 1.5)
        })
    }

    fn prose(&self) -> impl Iterator<Item = &&LayoutItem<'a>> {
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

    /// Whether this side holds words, where a table would hold numbers.
    fn is_text(&self) -> bool {
        let is_value = |item: &&LayoutItem| {
            let LayoutContent::Phrase(words) = &item.content else {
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
    fn has_wrapped_sentences(&self) -> bool {
        let full = 0.85 * self.line_width();
        self.prose().count() >= 4
            && share(self.prose(), |item| item.rect.width() > full) > 0.5
            && share(self.prose(), |item| item.starts_mid_sentence) > 0.35
    }

    /// Whether many lines are separated by extra space, as the rows of a table are.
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

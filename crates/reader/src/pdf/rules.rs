//! Finds the rules of a page: the horizontal and vertical lines that a person sees. A rule is
//! either a drawn line or the edge of a shaded box.

use std::cmp::Ordering;

use super::{
    geometry::Rect,
    graphics::{ShadedBox, Shapes},
};

/// Parallel lines within this many points are one rule, as in a double rule. Ends within this
/// distance count as touching.
pub const TOLERANCE: f32 = 2.5;
const MIN_LENGTH: f32 = 4.0;
/// A page with more shaded boxes than this shows a picture and not a table.
const MAX_SHADES: usize = 3000;

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// The y coordinate of a horizontal rule, or the x coordinate of a vertical one.
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

/// The rules and drawings of one text layer. Both lists of rules are sorted by `at`.
#[derive(Default)]
pub struct Rules {
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
    pub drawings: Vec<Rect>,
}

impl Rule {
    pub fn covers(self, position: f32) -> bool {
        (self.from..=self.to).contains(&position)
    }

    pub fn length(self) -> f32 {
        self.to - self.from
    }

    /// Returns the share of the interval from `from` to `to` that the rule covers.
    pub fn share_of(self, from: f32, to: f32) -> f32 {
        (self.to.min(to) - self.from.max(from)) / (to - from)
    }
}

impl Rules {
    pub fn of(shapes: Shapes) -> Self {
        let mut horizontal = Vec::new();
        let mut vertical = Vec::new();
        for line in shapes
            .lines
            .iter()
            .copied()
            .chain(shade_edges(&shapes.shades))
        {
            if line.width() >= line.height() {
                horizontal.push(Rule {
                    at: line.middle_y(),
                    from: line.left,
                    to: line.right,
                });
            } else {
                vertical.push(Rule {
                    at: line.middle_x(),
                    from: line.top,
                    to: line.bottom,
                });
            }
        }
        let drawings = [bars(&shapes.shades), shapes.drawings].concat();
        Self {
            horizontal: join(horizontal),
            vertical: join(vertical),
            drawings,
        }
    }

    pub fn horizontal_between(&self, top: f32, bottom: f32) -> &[Rule] {
        between(&self.horizontal, top, bottom)
    }

    pub fn vertical_between(&self, left: f32, right: f32) -> &[Rule] {
        between(&self.vertical, left, right)
    }

    /// Whether the curves and slanted lines of a chart or a diagram fill much of a box.
    pub fn is_drawing(&self, rect: Rect) -> bool {
        let inside = || {
            self.drawings
                .iter()
                .filter(|drawing| rect.grown(TOLERANCE).contains_centre_of(**drawing))
        };
        let is_large = |drawing: &&Rect| {
            drawing.width().max(drawing.height()) > 14.0 && drawing.area() < rect.area()
        };
        let large = || inside().filter(is_large);
        Rect::around(large().copied()).area() > 0.2 * rect.area()
    }
}

pub fn between(rules: &[Rule], from: f32, to: f32) -> &[Rule] {
    let start = rules.partition_point(|rule| rule.at < from);
    &rules[start..rules.partition_point(|rule| rule.at <= to).max(start)]
}

/// Returns the sides of the shaded boxes at which the colour changes.
fn shade_edges(all: &[ShadedBox]) -> Vec<Rect> {
    let shades: Vec<_> = all.iter().filter(|shade| shade.is_coloured()).collect();
    if shades.len() > MAX_SHADES {
        return Vec::new();
    }
    let mut edges = Vec::new();
    for shade in &shades {
        let rect = shade.rect;
        let outer = rect.grown(0.6);
        let sides = [
            (
                Rect {
                    bottom: rect.top,
                    ..rect
                },
                rect.middle_x(),
                outer.top,
            ),
            (
                Rect {
                    top: rect.bottom,
                    ..rect
                },
                rect.middle_x(),
                outer.bottom,
            ),
            (
                Rect {
                    right: rect.left,
                    ..rect
                },
                outer.left,
                rect.middle_y(),
            ),
            (
                Rect {
                    left: rect.right,
                    ..rect
                },
                outer.right,
                rect.middle_y(),
            ),
        ];
        // A word processor shades each line of text in a shaded cell again. Those inner boxes have
        // no visible edges.
        let surrounds = |other: &&ShadedBox| {
            let around = other.rect.grown(0.6);
            other.colour == shade.colour
                && other.rect.area() > rect.area()
                && around.union(rect) == around
        };
        if shades.iter().any(surrounds) {
            continue;
        }
        for (side, x, y) in sides {
            if !shades
                .iter()
                .any(|other| other.colour == shade.colour && other.rect.contains(x, y))
            {
                edges.push(side);
            }
        }
    }
    edges
}

/// Finds the bars of bar charts: boxes of equal thickness that start from one axis and have many
/// different lengths.
fn bars(shades: &[ShadedBox]) -> Vec<Rect> {
    let mut bars = Vec::new();
    let horizontal_bar = |rect: Rect| [rect.left, rect.height(), rect.width()];
    let vertical_bar = |rect: Rect| [rect.bottom, rect.width(), rect.height()];
    for measure in [horizontal_bar, vertical_bar] {
        let coloured = shades.iter().filter(|shade| shade.is_coloured());
        let mut boxes: Vec<_> = coloured
            .map(|shade| (measure(shade.rect).map(f32::round), shade.rect))
            .collect();
        boxes.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        for alike in boxes.chunk_by(|a, b| a.0[..2] == b.0[..2]) {
            let lengths = alike.chunk_by(|a, b| b.0[2] - a.0[2] < 2.0).count();
            if lengths >= 4 && lengths * 2 > alike.len() {
                bars.extend(alike.iter().map(|(_, rect)| *rect));
            }
        }
    }
    bars
}

/// Joins the segments and dashes of each line into one rule.
fn join(mut segments: Vec<Rule>) -> Vec<Rule> {
    segments.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    let mut rest = &mut segments[..];
    while let Some(first) = rest.first().map(|segment| segment.at) {
        let count = rest
            .partition_point(|segment| segment.at <= first + TOLERANCE)
            .max(1);
        let (row, later) = rest.split_at_mut(count);
        rest = later;
        let at = row[row.len() / 2].at;
        row.sort_by(|a, b| a.from.total_cmp(&b.from));
        let start = rules.len();
        for segment in row {
            match rules[start..].last_mut() {
                Some(rule) if segment.from <= rule.to + TOLERANCE => {
                    rule.to = rule.to.max(segment.to);
                }
                _ => rules.push(Rule { at, ..*segment }),
            }
        }
    }
    rules.retain(|rule| rule.length() >= MIN_LENGTH);
    rules
}

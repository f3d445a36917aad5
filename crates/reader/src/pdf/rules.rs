//! The level and upright lines that a reader sees: those that are drawn, and the edges of shading.

use std::cmp::Ordering;

use super::{
    geometry::Rect,
    ink::{Shade, Shapes},
};

/// Lines this close are one, such as a double rule, and ends this close meet.
pub const TOLERANCE: f32 = 2.5;
const LEAST_LENGTH: f32 = 4.0;
/// More boxes than this make a picture, not a table.
const MAX_SHADES: usize = 3000;

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// Its y if it is level, else its x.
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

/// Each list is sorted by `at`.
#[derive(Default)]
pub struct Rules {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
    pub drawings: Vec<Rect>,
}

impl Rule {
    pub fn covers(self, position: f32) -> bool {
        (self.from..=self.to).contains(&position)
    }

    pub fn length(self) -> f32 {
        self.to - self.from
    }

    /// The share of a stretch that it runs along.
    pub fn share_of(self, from: f32, to: f32) -> f32 {
        (self.to.min(to) - self.from.max(from)) / (to - from)
    }
}

impl Rules {
    pub fn of(shapes: Shapes) -> Self {
        let mut level = Vec::new();
        let mut upright = Vec::new();
        for line in shapes
            .lines
            .iter()
            .copied()
            .chain(shade_edges(&shapes.shades))
        {
            if line.width() >= line.height() {
                level.push(Rule {
                    at: line.middle_y(),
                    from: line.left,
                    to: line.right,
                });
            } else {
                upright.push(Rule {
                    at: line.middle_x(),
                    from: line.top,
                    to: line.bottom,
                });
            }
        }
        let drawings = [bars(&shapes.shades), shapes.drawings].concat();
        Self {
            level: join(level),
            upright: join(upright),
            drawings,
        }
    }

    pub fn level_between(&self, top: f32, bottom: f32) -> &[Rule] {
        between(&self.level, top, bottom)
    }

    pub fn upright_between(&self, left: f32, right: f32) -> &[Rule] {
        between(&self.upright, left, right)
    }

    /// Whether the curves and slanted lines of a chart or a diagram fill much of a box.
    pub fn is_drawing(&self, rect: Rect) -> bool {
        let inside = || {
            self.drawings
                .iter()
                .filter(|drawing| rect.grown(TOLERANCE).holds_middle_of(**drawing))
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

/// The sides of each shaded box at which the colour changes.
fn shade_edges(all: &[Shade]) -> Vec<Rect> {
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
        // A word processor shades each line of a shaded cell again.
        let surrounds = |other: &&Shade| {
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

/// Boxes of one thickness that rise from one line to many different lengths.
fn bars(shades: &[Shade]) -> Vec<Rect> {
    let mut bars = Vec::new();
    let lying = |rect: Rect| [rect.left, rect.height(), rect.width()];
    let standing = |rect: Rect| [rect.bottom, rect.width(), rect.height()];
    for measure in [lying, standing] {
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

/// Joins the pieces and dashes of each line.
fn join(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    let mut rest = &mut pieces[..];
    while let Some(first) = rest.first().map(|piece| piece.at) {
        let count = rest
            .partition_point(|piece| piece.at <= first + TOLERANCE)
            .max(1);
        let (row, later) = rest.split_at_mut(count);
        rest = later;
        let at = row[row.len() / 2].at;
        row.sort_by(|a, b| a.from.total_cmp(&b.from));
        let start = rules.len();
        for piece in row {
            match rules[start..].last_mut() {
                Some(rule) if piece.from <= rule.to + TOLERANCE => rule.to = rule.to.max(piece.to),
                _ => rules.push(Rule { at, ..*piece }),
            }
        }
    }
    rules.retain(|rule| rule.length() >= LEAST_LENGTH);
    rules
}

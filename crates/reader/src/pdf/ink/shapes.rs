//! Sorts a page's paths into lines, shaded boxes and drawings.

use hayro::{
    hayro_interpret::{DrawMode, DrawProps, Paint},
    kurbo::{BezPath, PathEl, Point},
};

use crate::pdf::geometry::{Angle, Rect, narrow};

/// A box no thicker than this is a line.
const LINE_THICKNESS: f32 = 3.0;
/// A line may lean by this much and still be level or upright.
const LEAN: f32 = 1.0;

#[derive(Default)]
pub struct Shapes {
    pub lines: Vec<Rect>,
    pub shades: Vec<Shade>,
    /// Curves and slanted lines, which charts have and tables do not.
    pub drawings: Vec<Rect>,
}

#[derive(Clone, Copy)]
pub struct Shade {
    pub rect: Rect,
    pub colour: [u8; 4],
}

impl Shade {
    pub fn is_coloured(&self) -> bool {
        self.colour[..3].iter().any(|&part| part < 250)
    }
}

/// One step of a path.
struct Edge {
    rect: Rect,
    is_square: bool,
}

pub fn is_thin(rect: Rect) -> bool {
    rect.width().min(rect.height()) <= LINE_THICKNESS
}

impl Shapes {
    pub(super) fn add(&mut self, path: &BezPath, props: &DrawProps, mode: &DrawMode, clip: Rect) {
        let colour = match &props.paint {
            Paint::Color(colour) => colour.to_rgba().to_rgba8(),
            Paint::Pattern(_) => [128, 128, 128, 255],
        };
        if colour[3] == 0 {
            return;
        }
        let visible = |rect: Rect| rect.intersection(clip.grown(LEAN));
        for edges in outlines(path, props) {
            let Some(whole) = visible(Rect::around(edges.iter().map(|edge| edge.rect))) else {
                continue;
            };
            if is_thin(whole) {
                self.lines.push(whole);
                continue;
            }
            if matches!(mode, DrawMode::Stroke(_) | DrawMode::FillAndStroke(..)) {
                self.lines.extend(
                    edges
                        .iter()
                        .filter(|edge| edge.is_square)
                        .filter_map(|edge| visible(edge.rect)),
                );
            }
            let bent = edges.iter().filter(|edge| !edge.is_square).count();
            // Four bends may be the round corners of a frame.
            let is_box = bent == 0 || bent == 4 && edges.len() >= 8 && edges.len() <= 10;
            if !is_box {
                self.drawings.push(whole);
            } else if matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..)) {
                self.shades.push(Shade {
                    rect: whole,
                    colour,
                });
            }
        }
    }

    pub fn levelled(&self, angle: Angle) -> Self {
        if !angle.is_square() {
            return Self::default();
        }
        let level = |rects: &[Rect]| rects.iter().map(|rect| rect.levelled(angle)).collect();
        let shades = self.shades.iter().map(|shade| Shade {
            rect: shade.rect.levelled(angle),
            ..*shade
        });
        Self {
            lines: level(&self.lines),
            shades: shades.collect(),
            drawings: level(&self.drawings),
        }
    }
}

/// The edges of each part of a path.
fn outlines(path: &BezPath, props: &DrawProps) -> Vec<Vec<Edge>> {
    let mut outlines: Vec<Vec<Edge>> = Vec::new();
    let mut start = Rect::default();
    let mut last = Rect::default();
    let place = |point: Point| {
        let Point { x, y } = props.transform * point;
        Rect::point(narrow(x), narrow(y))
    };
    for step in path.elements() {
        let end = step.end_point().map_or(start, place);
        let rect = match *step {
            PathEl::CurveTo(one, other, _) => Rect::around([last, place(one), place(other), end]),
            _ => last.union(end),
        };
        let is_straight = matches!(step, PathEl::LineTo(_) | PathEl::ClosePath);
        match outlines.last_mut() {
            Some(edges) if !matches!(step, PathEl::MoveTo(_)) => {
                edges.push(Edge {
                    rect,
                    is_square: is_straight && rect.width().min(rect.height()) <= LEAN,
                });
            }
            _ => {
                start = end;
                outlines.push(Vec::new());
            }
        }
        last = end;
    }
    outlines.retain(|edges| !edges.is_empty());
    outlines
}

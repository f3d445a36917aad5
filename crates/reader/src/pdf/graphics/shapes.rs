//! Sorts a page's paths into lines, shaded boxes and drawings.

use hayro::{
    hayro_interpret::{DrawMode, DrawProps, Paint},
    kurbo::{BezPath, PathEl, Point},
};

use crate::pdf::geometry::{Angle, Rect, to_f32};

/// A box that is at most this many points thick is a line.
const LINE_THICKNESS: f32 = 3.0;
/// A line may deviate by this many points and still count as horizontal or vertical.
const MAX_SKEW: f32 = 1.0;

#[derive(Default)]
pub struct Shapes {
    pub lines: Vec<Rect>,
    pub shades: Vec<ShadedBox>,
    /// The bounding boxes of curves and slanted lines, which charts have and tables do not.
    pub drawings: Vec<Rect>,
}

#[derive(Clone, Copy)]
pub struct ShadedBox {
    pub rect: Rect,
    pub colour: [u8; 4],
}

impl ShadedBox {
    pub fn is_coloured(&self) -> bool {
        self.colour[..3].iter().any(|&part| part < 250)
    }
}

/// One segment of a path.
struct PathSegment {
    rect: Rect,
    is_axis_aligned: bool,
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
        let visible = |rect: Rect| rect.intersection(clip.grown(MAX_SKEW));
        for segments in subpaths(path, props) {
            let Some(whole) = visible(Rect::around(segments.iter().map(|segment| segment.rect)))
            else {
                continue;
            };
            if is_thin(whole) {
                self.lines.push(whole);
                continue;
            }
            if matches!(mode, DrawMode::Stroke(_) | DrawMode::FillAndStroke(..)) {
                self.lines.extend(
                    segments
                        .iter()
                        .filter(|segment| segment.is_axis_aligned)
                        .filter_map(|segment| visible(segment.rect)),
                );
            }
            let curved = segments
                .iter()
                .filter(|segment| !segment.is_axis_aligned)
                .count();
            // Four curved segments may be the rounded corners of a frame.
            let is_box = curved == 0 || curved == 4 && segments.len() >= 8 && segments.len() <= 10;
            if !is_box {
                self.drawings.push(whole);
            } else if matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..)) {
                self.shades.push(ShadedBox {
                    rect: whole,
                    colour,
                });
            }
        }
    }

    pub fn unrotated(&self, angle: Angle) -> Self {
        if !angle.is_axis_aligned() {
            return Self::default();
        }
        let unrotate = |rects: &[Rect]| rects.iter().map(|rect| rect.unrotated(angle)).collect();
        let shades = self.shades.iter().map(|shade| ShadedBox {
            rect: shade.rect.unrotated(angle),
            ..*shade
        });
        Self {
            lines: unrotate(&self.lines),
            shades: shades.collect(),
            drawings: unrotate(&self.drawings),
        }
    }
}

/// Returns the segments of each subpath.
fn subpaths(path: &BezPath, props: &DrawProps) -> Vec<Vec<PathSegment>> {
    let mut subpaths: Vec<Vec<PathSegment>> = Vec::new();
    let mut start = Rect::default();
    let mut last = Rect::default();
    let place = |point: Point| {
        let Point { x, y } = props.transform * point;
        Rect::point(to_f32(x), to_f32(y))
    };
    for step in path.elements() {
        let end = step.end_point().map_or(start, place);
        let rect = match *step {
            PathEl::CurveTo(one, other, _) => Rect::around([last, place(one), place(other), end]),
            _ => last.union(end),
        };
        let is_straight = matches!(step, PathEl::LineTo(_) | PathEl::ClosePath);
        match subpaths.last_mut() {
            Some(segments) if !matches!(step, PathEl::MoveTo(_)) => {
                segments.push(PathSegment {
                    rect,
                    is_axis_aligned: is_straight && rect.width().min(rect.height()) <= MAX_SKEW,
                });
            }
            _ => {
                start = end;
                subpaths.push(Vec::new());
            }
        }
        last = end;
    }
    subpaths.retain(|segments| !segments.is_empty());
    subpaths
}

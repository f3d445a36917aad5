//! Corrects the glyphs of a page before they are joined into words.

mod overlays;
mod strikes;
mod vertical;

use super::{formulas, geometry::Rect, graphics::PageGraphics};

/// `strikes` are the lines that annotations draw through text.
pub fn correct(graphics: &mut PageGraphics, strikes: &[Rect]) {
    overlays::combine(&mut graphics.glyphs);
    formulas::set_roots_apart(&mut graphics.glyphs, &graphics.shapes.lines);
    vertical::turn(&mut graphics.glyphs);
    strikes::mark(&mut graphics.glyphs, &mut graphics.shapes.lines, strikes);
}

//! Finds the text that a line strikes out.

use crate::pdf::{
    geometry::{Angle, Rect},
    graphics::Glyph,
};

/// A line that strikes text is this far above the baseline, in shares of the font size.
const HEIGHTS: std::ops::Range<f32> = 0.15..0.5;
/// A page with more lines at one height than this shows a drawing.
const MAX_LINES: usize = 64;

/// Marks the glyphs, and removes their lines, which would otherwise be taken for a table's rules.
pub fn mark(glyphs: &mut [Glyph], lines: &mut Vec<Rect>, annotated: &[Rect]) {
    let is_horizontal = |line: &Rect| line.width() > 2.0 * line.height();
    let mut candidates: Vec<_> = (0..lines.len())
        .filter(|index| is_horizontal(&lines[*index]))
        .collect();
    candidates.sort_by(|a, b| lines[*a].middle_y().total_cmp(&lines[*b].middle_y()));
    let mut crossed = vec![Vec::new(); lines.len()];
    for (index, glyph) in glyphs
        .iter_mut()
        .enumerate()
        .filter(|(_, own)| own.angle == Angle::default())
    {
        let (middle, height) = (glyph.x + glyph.advance / 2.0, |share: f32| {
            glyph.y - share * glyph.size
        });
        let first =
            candidates.partition_point(|line| lines[*line].middle_y() < height(HEIGHTS.end));
        let near = candidates[first..]
            .iter()
            .take_while(|line| lines[**line].middle_y() < height(HEIGHTS.start));
        for &line in near.take(MAX_LINES) {
            if (lines[line].left..lines[line].right).contains(&middle)
                && lines[line].height() < 0.2 * glyph.size
            {
                crossed[line].push(index);
            }
        }
        glyph.is_struck = annotated
            .iter()
            .any(|area| area.contains(middle, height(0.3)));
    }
    // The grid of a chart crosses labels too, but only a strike starts and ends with its text.
    let uprights: Vec<_> = lines
        .iter()
        .filter(|line| line.height() > 4.0)
        .copied()
        .collect();
    let is_in_frame = |line: &Rect| {
        uprights
            .iter()
            .any(|own| own.grown(1.0).contains(line.left, line.middle_y()))
    };
    let mut crossed = crossed.into_iter();
    lines.retain(|line| {
        let own = crossed.next().unwrap_or_default();
        let all = || own.iter().map(|index| &glyphs[*index]);
        let text = Rect::around(all().map(|glyph| Rect {
            right: glyph.x + glyph.advance,
            ..Rect::point(glyph.x, glyph.y)
        }));
        let is_strike = all().next().is_some_and(|first| {
            (text.left - line.left).max(line.right - text.right) < 0.7 * first.size
                && all().map(|glyph| glyph.advance).sum::<f32>() > 0.55 * line.width()
                && all().any(|glyph| {
                    glyph
                        .text
                        .as_ref()
                        .is_some_and(|text| text.contains(char::is_alphanumeric))
                })
                && !is_in_frame(line)
        });
        for index in own.into_iter().filter(|_| is_strike) {
            glyphs[index].is_struck = true;
        }
        !is_strike
    });
}

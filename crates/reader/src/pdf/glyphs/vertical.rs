//! Recognises Chinese and Japanese that is set in columns with a horizontal font, by placing each
//! glyph below the last.

use std::collections::HashMap;

use hayro::kurbo::Vec2;

use crate::pdf::{
    geometry::{Angle, median, share},
    graphics::{Glyph, unicode::is_cjk},
};

/// The glyphs of a column or a line are at most this many font sizes apart.
const MAX_PITCH: f32 = 1.45;
/// Fewer characters than this may be the heading of a narrow column of a table.
const MIN_CHARACTERS: usize = 8;
const MAX_PER_SQUARE: usize = 16;

fn is_character(glyph: &Glyph) -> bool {
    glyph.angle == Angle::default()
        && glyph
            .text
            .as_ref()
            .is_some_and(|text| text.starts_with(is_cjk))
}

/// Gives such glyphs the direction and the origin that they would have in a vertical font.
pub fn turn(glyphs: &mut [Glyph]) {
    let characters: Vec<_> = glyphs.iter().filter(|glyph| is_character(glyph)).collect();
    let is_next_in_line = |pair: &[&Glyph]| {
        (pair[0].y - pair[1].y).abs() < 0.1 && (pair[1].x - pair[0].x).abs() < 1.1 * pair[0].size
    };
    if characters.len() < MIN_CHARACTERS.max(glyphs.len() / 2)
        || share(characters.windows(2), is_next_in_line) > 0.5
    {
        return;
    }
    let side = 2.0 * MAX_PITCH * median(characters.iter().map(|glyph| glyph.size));
    #[expect(
        clippy::cast_possible_truncation,
        reason = "the number of a square on the page"
    )]
    let square = |glyph: &Glyph| ((glyph.x / side) as i64, (glyph.y / side) as i64);
    let mut squares: HashMap<_, Vec<&Glyph>> = HashMap::new();
    for glyph in glyphs.iter() {
        squares.entry(square(glyph)).or_default().push(glyph);
    }
    let is_in_column = |glyph: &Glyph| {
        let (x, y) = square(glyph);
        let around = (-1..=1)
            .flat_map(|dx| (-1..=1).map(move |dy| (x.saturating_add(dx), y.saturating_add(dy))));
        let near = around
            .filter_map(|own| squares.get(&own))
            .flat_map(|own| own.iter().take(MAX_PER_SQUARE));
        let offsets = near.map(|other| {
            (
                (other.x - glyph.x).abs() / glyph.size,
                (other.y - glyph.y).abs() / glyph.size,
            )
        });
        let nearest = |distances: &mut dyn Iterator<Item = f32>| {
            distances.filter(|own| *own > 0.3).fold(f32::MAX, f32::min)
        };
        let below = nearest(&mut offsets.clone().filter(|own| own.0 < 0.6).map(|own| own.1));
        let beside = nearest(&mut offsets.filter(|own| own.1 < 0.3).map(|own| own.0));
        glyph.angle == Angle::default() && below < MAX_PITCH && below < beside
    };
    if share(characters, is_in_column) < 0.7 {
        return;
    }
    let is_turned: Vec<_> = glyphs.iter().map(is_in_column).collect();
    for (glyph, _) in glyphs
        .iter_mut()
        .zip(is_turned)
        .filter(|(_, is_turned)| *is_turned)
    {
        glyph.angle = Angle::of(Vec2::new(0.0, 1.0));
        glyph.x += 0.2 * glyph.size;
        glyph.y -= 0.88 * glyph.size;
        glyph.advance = glyph.size;
    }
}

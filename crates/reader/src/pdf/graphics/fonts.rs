//! Finds the text of glyphs, and the weight and pitch of fonts. A font is judged by the glyphs that
//! the document draws with it, since font names are often meaningless.

use std::collections::{HashMap, HashSet};

use hayro::{
    hayro_interpret::{
        font::{Glyph, GlyphRun, OutlineGlyph},
        hayro_cmap::BfString,
    },
    kurbo::{BezPath, Line, Shape},
};
use skrifa::MetadataProvider;

use super::unicode;
use crate::pdf::geometry::{median, share, to_f32};

/// The number of distinct letters that are measured to find a font's weight and pitch.
const SAMPLE_SIZE: usize = 24;
/// These three are in thousandths of the font size.
const MIN_STEM_HEIGHT: f64 = 200.0;
const MEASURED_HEIGHT: f64 = 190.0;
const MIN_BOLD_STEM: f32 = 104.0;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct FontId(usize);

#[derive(Default)]
pub struct Fonts {
    ids: HashMap<Option<u128>, FontId>,
    fonts: Vec<Font>,
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
struct Font {
    sampled: HashSet<char>,
    stroke_widths: Vec<f32>,
    /// How far each stem of the sampled letters leans to the right, for each unit of its height.
    slants: Vec<f32>,
    stem_widths: Vec<f32>,
    latin_advances: Vec<f32>,
    has_cjk: bool,
    /// Whether the font is neither of Type 1 nor named as one for code.
    may_be_cjk: bool,
    is_stretched: bool,
    is_symbol: bool,
    is_type3: bool,
    /// The character of each glyph ID, from the font file's `cmap` table. It is read when first
    /// needed.
    characters: Option<HashMap<u32, char>>,
}

/// The properties of a font that layout analysis needs.
#[derive(Default, Clone, Copy)]
pub struct Face {
    /// The typical width of a stroke in thousandths of the font size, or 0 if it is not known.
    pub stroke_width: f32,
    pub is_monospace: bool,
    /// Whether the font is italic, and its stems are those of a regular weight.
    pub is_regular_italic: bool,
}

impl Fonts {
    pub(super) fn id_of(&mut self, glyph: &Glyph) -> FontId {
        let outline = outline_of(glyph);
        *self
            .ids
            .entry(outline.map(|outline| outline.identifier().font_key()))
            .or_insert_with(|| {
                let name = outline
                    .and_then(OutlineGlyph::font_data)
                    .and_then(|data| data.postscript_name);
                let is_symbol = name.as_ref().is_some_and(|name| name.starts_with("Symbol"));
                let is_for_code = |name: &str| {
                    ["Mono", "onsol", "Iosevka"]
                        .iter()
                        .any(|own| name.contains(own))
                };
                self.fonts.push(Font {
                    is_symbol,
                    may_be_cjk: name.is_some_and(|name| !is_for_code(&name)),
                    is_type3: outline.is_none(),
                    ..Font::default()
                });
                FontId(self.fonts.len() - 1)
            })
    }

    /// Returns a plain font for the values of a form's fields, which are not drawn with any.
    pub(super) fn id_for_fields(&mut self) -> FontId {
        *self.ids.entry(Some(0)).or_insert_with(|| {
            self.fonts.push(Font::default());
            FontId(self.fonts.len() - 1)
        })
    }

    /// Whether the font's glyphs are scaled one by one. The substitute for a missing font has each
    /// glyph stretched to the declared width, so a glyph's scale is not the scale of the text.
    pub(super) fn is_stretched(&mut self, id: FontId, run: &GlyphRun) -> bool {
        let scale = |index: usize| run.glyphs()[index].transform().determinant();
        let font = &mut self.fonts[id.0];
        font.is_stretched = font.is_stretched
            || (1..run.glyphs().len()).any(|index| (scale(index) / scale(0) - 1.0).abs() > 0.02);
        font.is_stretched
    }

    /// Returns the text of a glyph if it is known, and samples the glyph for its font's
    /// measurements.
    pub(super) fn read(&mut self, id: FontId, glyph: &Glyph) -> Option<String> {
        let font = &mut self.fonts[id.0];
        let declared = glyph.as_unicode().map(|text| match text {
            BfString::Char(character) => character.to_string(),
            BfString::String(text) => text,
        });
        let text = declared.and_then(|text| unicode::clean(text, font.is_symbol));
        let Some(outline) = outline_of(glyph) else {
            return text;
        };
        let text =
            text.or_else(|| unicode::clean(font.look_up(outline)?.to_string(), font.is_symbol));
        // A glyph with neither text nor an outline is a space.
        let text = text.or_else(|| {
            (outline.glyph_id().to_u32() != 0 && outline.outline().is_empty()).then(|| " ".into())
        })?;
        if let Some(letter) = text.chars().next().filter(|c| c.is_alphanumeric()) {
            font.sample(letter, outline);
        }
        Some(text)
    }

    /// Whether this is a Type 3 font. Such a font has its own units, so its real size is not the
    /// size that the page sets.
    pub fn is_type3(&self, id: FontId) -> bool {
        self.fonts[id.0].is_type3
    }

    pub fn faces(&self) -> Faces {
        let has_cjk = self.fonts.iter().any(|font| font.has_cjk);
        Faces(self.fonts.iter().map(|font| font.face(has_cjk)).collect())
    }
}

pub struct Faces(Vec<Face>);

impl Faces {
    pub fn of(&self, id: FontId) -> Face {
        self.0[id.0]
    }
}

impl Font {
    fn look_up(&mut self, glyph: &OutlineGlyph) -> Option<char> {
        let read_table = || {
            let file = glyph.font_data()?.data;
            let table = skrifa::FontRef::new((*file).as_ref()).ok()?.charmap();
            // The table of a subset font may only number its glyphs, and its codes are then no
            // characters.
            let mappings: Vec<_> = table.mappings().collect();
            let is_numbering =
                mappings.iter().any(|&(code, _)| (1..8).contains(&code)) || table.is_symbol();
            let characters = mappings
                .iter()
                .rev()
                .filter_map(|(code, id)| Some((id.to_u32(), char::from_u32(*code)?)));
            (!is_numbering).then(|| characters.collect())
        };
        self.characters
            .get_or_insert_with(|| read_table().unwrap_or_default())
            .get(&glyph.glyph_id().to_u32())
            .copied()
    }

    fn sample(&mut self, letter: char, glyph: &OutlineGlyph) {
        self.has_cjk |= unicode::is_cjk(letter);
        if self.sampled.len() >= SAMPLE_SIZE || !self.sampled.insert(letter) {
            return;
        }
        let outline = glyph.outline();
        if !outline.is_empty() {
            // A stroke's area is its length times its width, and its perimeter is about twice its
            // length.
            self.stroke_widths
                .push(to_f32(2.0 * outline.area().abs() / outline.perimeter(20.0)));
        }
        let stems = outline.segments().filter_map(|segment| segment.as_line());
        let stems = stems
            .map(|line| line.p1 - line.p0)
            .filter(|run| run.y.abs() > MIN_STEM_HEIGHT);
        self.slants.extend(stems.map(|run| to_f32(run.x / run.y)));
        self.stem_widths.extend(stem_width(&outline));
        self.latin_advances.extend(
            glyph
                .advance_width()
                .filter(|_| letter.is_ascii_alphabetic()),
        );
    }

    fn face(&self, is_document_cjk: bool) -> Face {
        let usual = median(self.latin_advances.iter().copied());
        let is_even = share(&self.latin_advances, |advance| {
            (advance - usual).abs() < 2.0
        }) >= 1.0;
        // The Latin letters of a Chinese font are all half a character wide, but they are not meant
        // as monospace. A file may embed them as a TrueType font of their own.
        let is_half_width =
            self.has_cjk || is_document_cjk && self.may_be_cjk && (usual - 500.0).abs() < 2.0;
        Face {
            stroke_width: median(self.stroke_widths.iter().copied()),
            is_regular_italic: median(self.slants.iter().copied()) > 0.1
                && median(self.stem_widths.iter().copied()) < MIN_BOLD_STEM,
            is_monospace: self.latin_advances.len() >= 6 && is_even && !is_half_width,
        }
    }
}

/// Returns the width of a letter's first stroke from the left, below the middle of a small letter.
fn stem_width(outline: &BezPath) -> Option<f32> {
    let across = Line::new((-1000.0, MEASURED_HEIGHT), (2000.0, MEASURED_HEIGHT));
    let crossings = outline
        .segments()
        .flat_map(|segment| segment.intersect_line(across));
    let mut places: Vec<_> = crossings.map(|own| own.line_t * across.length()).collect();
    places.sort_by(f64::total_cmp);
    Some(to_f32(places.get(1)? - places[0]))
}

fn outline_of<'a>(glyph: &'a Glyph) -> Option<&'a OutlineGlyph> {
    if let Glyph::Outline(outline) = glyph {
        Some(outline)
    } else {
        None
    }
}

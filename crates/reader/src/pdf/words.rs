//! Joins a page's glyphs into words.

use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::{
    geometry::{Angle, Rect, median, share},
    graphics::{
        Glyph,
        fonts::{FontId, Fonts},
        unicode,
    },
};

/// A gap wider than this share of the font size is a space.
pub const SPACE: f32 = 0.14;
const ASCENT: f32 = 0.75;
const DESCENT: f32 = 0.2;
/// The number of short rules at the height of a gap that are checked for being an underscore in
/// that gap.
const MAX_DASHES: usize = 200;

#[derive(Debug, Default, Clone)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Word {
    pub text: String,
    /// The word's bounding box, after the page is rotated so that the word is horizontal.
    pub rect: Rect,
    pub baseline: f32,
    pub size: f32,
    pub font: FontId,
    pub is_bold: bool,
    pub is_monospace: bool,
    pub is_struck: bool,
    /// Whether the text is TeX.
    pub is_formula: bool,
    /// Whether the word is in a running head or a watermark, and so in no heading.
    pub is_running: bool,
    /// Whether the page draws a space before it.
    pub follows_space: bool,
    /// The word's position in the drawing order, which is unique within its page.
    pub order: usize,
    pub mark: Option<i32>,
    pub link: Option<String>,
    /// Whether the word runs up or down in a table's cell. Its `rect` is then in the coordinates of
    /// the table.
    pub is_rotated: bool,
}

/// The direction of some words, and whether they are a watermark, which lies across other text.
pub type LayerKey = (Angle, bool);

/// Text of this many points is a watermark if it is faint or slanted.
const WATERMARK_SIZE: f32 = 28.0;
const MAX_WATERMARK_WORDS: usize = 100;

fn layer_of(glyph: &Glyph) -> LayerKey {
    let signs = [
        glyph.is_faint,
        glyph.size >= WATERMARK_SIZE,
        !glyph.angle.is_axis_aligned(),
    ];
    (
        glyph.angle,
        signs.into_iter().filter(|sign| *sign).count() >= 2,
    )
}

/// Joins glyphs into words, and groups the words by their layer.
pub fn of_glyphs(mut glyphs: Vec<Glyph>, fonts: &Fonts) -> BTreeMap<LayerKey, Vec<Word>> {
    correct_type3(&mut glyphs, fonts);
    drop_overprint(&mut glyphs);
    let mut layers: BTreeMap<LayerKey, Vec<Word>> = BTreeMap::new();
    let mut follows_space = false;
    for (order, glyph) in glyphs.into_iter().enumerate() {
        let layer = layer_of(&glyph);
        let text = glyph.text.unwrap_or_else(|| unicode::UNKNOWN.into());
        if text.trim().is_empty() {
            follows_space |= !text.is_empty();
            continue;
        }
        let (left, baseline) = glyph.angle.unrotate(glyph.x, glyph.y);
        let top = baseline - ASCENT * glyph.size;
        let bottom = baseline + DESCENT * glyph.size;
        let next = Word {
            text,
            rect: Rect {
                left,
                top,
                right: left + glyph.advance,
                bottom,
            },
            baseline,
            size: glyph.size,
            font: glyph.font,
            is_bold: glyph.is_stroked,
            is_struck: glyph.is_struck,
            is_running: layer.1,
            follows_space: std::mem::take(&mut follows_space) || glyph.is_field_value,
            order,
            mark: glyph.mark,
            ..Word::default()
        };
        let words = layers.entry(layer).or_default();
        if !words
            .last_mut()
            .is_some_and(|word| word.take_accent(&next) || !glyph.starts_word && word.extend(&next))
        {
            words.push(next);
        }
    }
    restore_light_titles(&mut layers);
    for words in layers.values_mut() {
        raise_drop_caps(words);
    }
    layers
}

/// Large, light and level text is a watermark only where it lies across other text.
fn restore_light_titles(layers: &mut BTreeMap<LayerKey, Vec<Word>>) {
    let level = Angle::default();
    let Some(light) = layers.remove(&(level, true)) else {
        return;
    };
    let text = layers.entry((level, false)).or_default();
    let covers_text = |mark: &Word| {
        text.iter()
            .any(|word| mark.rect.contains_centre_of(word.rect))
    };
    if light.iter().take(MAX_WATERMARK_WORDS).any(covers_text) {
        layers.insert((level, true), light);
    } else {
        text.extend(light.into_iter().map(|word| Word {
            is_running: false,
            ..word
        }));
        text.sort_by_key(|word| word.order);
    }
}

impl Word {
    fn extend(&mut self, next: &Self) -> bool {
        let gap = (next.rect.left - self.rect.right) / self.size;
        let is_adjacent = (-0.5..if next.follows_space { 0.05 } else { SPACE }).contains(&gap)
            && (next.baseline - self.baseline).abs() < 0.1 * self.size
            && (next.size / self.size - 1.0).abs() < 0.1
            && next.mark == self.mark
            && next.is_struck == self.is_struck;
        if is_adjacent {
            self.text.push_str(&next.text);
            self.rect = self.rect.union(next.rect);
        }
        is_adjacent
    }

    /// Combines an accent at the end of this word with the letter `next`, and returns whether it
    /// did. TeX draws an accent, steps back, and draws the letter under it.
    fn take_accent(&mut self, next: &Self) -> bool {
        let is_under = next.rect.left < self.rect.right - 0.15 * self.size
            && next.rect.right > self.rect.right - 0.3 * self.size
            && (next.baseline - self.baseline).abs() < 0.4 * self.size;
        let last = self.text.floor_char_boundary(self.text.len() - 1);
        let Some(accent) = is_under
            .then(|| unicode::combining_accent(&self.text[last..]))
            .flatten()
        else {
            return false;
        };
        self.text.truncate(last);
        self.text
            .extend(next.text.replace('ı', "i").chars().chain([accent]).nfc());
        self.rect.right = next.rect.right;
        self.baseline = next.baseline;
        true
    }
}

/// Corrects the size and the text of Type 3 glyphs. The real size of such a font shows only in its
/// widths. The bitmap fonts of old TeX have no glyph names, but their codes follow ASCII.
fn correct_type3(glyphs: &mut [Glyph], fonts: &Fonts) {
    let mut drawn: Vec<_> = glyphs
        .iter_mut()
        .filter(|glyph| fonts.is_type3(glyph.font))
        .collect();
    let pitch = median(drawn.iter().map(|glyph| glyph.advance / glyph.size));
    let codes = || {
        drawn
            .iter()
            .filter(|glyph| glyph.text.is_none())
            .map(|glyph| u8::try_from(glyph.code).unwrap_or(0))
    };
    let is_ascii = share(codes(), |code| code.is_ascii_lowercase()) > 0.5
        && share(codes(), |code| b"aeiou".contains(&code)) > 0.22;
    // TeX takes single signs from a bitmap font where its text fonts lack them.
    let are_signs = codes().all(|code| b"'`{|}~".contains(&code));
    for glyph in &mut drawn {
        if pitch > 0.0 && !(0.25..1.2).contains(&pitch) {
            glyph.size *= 2.0 * pitch;
        }
        if are_signs && glyph.text.is_none() {
            glyph.text = char::from_u32(glyph.code).map(String::from);
        } else if is_ascii && glyph.text.is_none() {
            glyph.text = match u8::try_from(glyph.code) {
                Ok(code @ b'!'..=b'z') => Some(char::from(code).into()),
                Ok(code @ 11..=15) => {
                    Some(["ff", "fi", "fl", "ffi", "ffl"][usize::from(code - 11)].into())
                }
                _ => None,
            };
        }
    }
}

/// Keeps only one copy of a glyph that is drawn repeatedly in almost the same place, which is how
/// bold text and shadows are faked.
#[expect(
    clippy::cast_possible_truncation,
    reason = "the number of a square on the page"
)]
fn drop_overprint(glyphs: &mut Vec<Glyph>) {
    const SQUARE: f32 = 8.0;
    /// A square with more glyphs of one code than this holds no legible text.
    const MAX_PER_SQUARE: usize = 32;
    let square = |at: f32| (at / SQUARE).floor() as i32;
    let mut drawn: HashMap<(u32, i32, i32), Vec<usize>> = HashMap::with_capacity(glyphs.len());
    let mut is_copy = vec![false; glyphs.len()];
    for index in 0..glyphs.len() {
        let glyph = &glyphs[index];
        let reach = (0.1 * glyph.size)
            .min(0.4 * glyph.advance)
            .min(SQUARE / 2.0);
        let columns = square(glyph.x - reach)..=square(glyph.x + reach);
        let squares = columns
            .flat_map(|x| (square(glyph.y - reach)..=square(glyph.y + reach)).map(move |y| (x, y)));
        let near = squares
            .filter_map(|(x, y)| drawn.get(&(glyph.code, x, y)))
            .flat_map(|near| near.iter().take(MAX_PER_SQUARE));
        let original = near.copied().find(|&other| {
            let other = &glyphs[other];
            other.text == glyph.text
                && (other.x - glyph.x).abs() <= reach
                && (other.y - glyph.y).abs() <= reach
        });
        if let Some(original) = original {
            glyphs[original].is_stroked = true;
            is_copy[index] = true;
        } else {
            drawn
                .entry((glyph.code, square(glyph.x), square(glyph.y)))
                .or_default()
                .push(index);
        }
    }
    let mut is_copy = is_copy.into_iter();
    glyphs.retain(|_| is_copy.next() == Some(false));
}

/// Restores the underscores that TeX draws as short rules on the baseline, so that `max_size` does
/// not come out as two words.
pub fn add_underscores(words: &mut [Word], lines: &[Rect]) {
    let mut dashes: Vec<_> = lines
        .iter()
        .filter(|line| line.height() < 1.0 && (1.5..9.0).contains(&line.width()))
        .collect();
    dashes.sort_by(|a, b| a.top.total_cmp(&b.top));
    for index in 1..words.len() {
        let word = &words[index - 1];
        let next = &words[index];
        let gap = Rect {
            left: word.rect.right,
            right: next.rect.left,
            ..word.rect
        }
        .grown(0.05 * word.size);
        if !(0.3..0.9).contains(&(gap.width() / word.size))
            || (next.baseline - word.baseline).abs() > 0.5
        {
            continue;
        }
        let first = dashes.partition_point(|dash| dash.top < word.baseline - 0.1 * word.size);
        let mut at_baseline = dashes[first..]
            .iter()
            .take_while(|dash| dash.top < gap.bottom)
            .take(MAX_DASHES);
        if at_baseline.any(|dash| {
            dash.left >= gap.left && dash.right <= gap.right && dash.width() > 0.5 * gap.width()
        }) {
            words[index - 1].rect.right = next.rect.left;
            words[index - 1].text.push('_');
        }
    }
}

/// Moves each drop cap up to the word that it starts. A drop cap is a paragraph's large first
/// letter, whose baseline is that of a later line.
fn raise_drop_caps(words: &mut [Word]) {
    for index in 1..words.len() {
        let (before, after) = words.split_at_mut(index);
        let initial = &mut before[index - 1];
        let rest = &after[0];
        let is_initial = initial.size > 2.0 * rest.size
            && initial.text.chars().count() == 1
            && initial.text.starts_with(char::is_alphabetic)
            && (rest.rect.left - initial.rect.right).abs() < rest.size
            && (initial.rect.top..initial.baseline - 0.5 * rest.size).contains(&rest.baseline);
        if is_initial {
            initial.rect = Rect {
                left: initial.rect.left,
                right: rest.rect.left,
                ..rest.rect
            };
            initial.baseline = rest.baseline;
            initial.size = rest.size;
        }
    }
}

//! Combines glyphs that are drawn on top of each other to make one character.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::pdf::graphics::{
    Glyph,
    unicode::{combining_accent, is_right_to_left},
};

const NEGATION: char = '\u{338}';
const RELATIONS: &str = "=<>∈∋≡≈∼≃≅≤≥⊂⊃⊆⊇∃∣∥→←⇒⇔";
/// A vowel sign is drawn within this many glyphs of its letter.
const REACH: usize = 12;

pub fn combine(glyphs: &mut [Glyph]) {
    let mut has_right_to_left = false;
    for index in 0..glyphs.len() {
        match text(&glyphs[index]) {
            "/" | "\u{338}" => negate_relation(glyphs, index),
            own if combining_accent(own).is_some() => accent_letter_before(glyphs, index),
            own if own.is_ascii() || !own.contains(is_right_to_left) => {}
            own => {
                has_right_to_left = true;
                if own.trim().chars().all(is_combining_mark) {
                    attach_mark(glyphs, index);
                }
            }
        }
    }
    // Words are built from the left, and reversed later. The letters of a ligature are in their
    // reading order already, so they are reversed twice.
    for text in glyphs
        .iter_mut()
        .filter(|_| has_right_to_left)
        .filter_map(|own| own.text.as_mut())
    {
        if text.contains(is_right_to_left) {
            *text = text.chars().rev().collect();
        }
    }
}

fn text(glyph: &Glyph) -> &str {
    glyph.text.as_deref().unwrap_or("")
}

fn middle(glyph: &Glyph) -> f32 {
    glyph.x + glyph.advance / 2.0
}

/// TeX draws `∉` and `≠` as a slash over the relation, before it or after it.
fn negate_relation(glyphs: &mut [Glyph], slash: usize) {
    let own = &glyphs[slash];
    let is_under = |index: &usize| {
        glyphs.get(*index).is_some_and(|other| {
            let is_relation = text(other).chars().count() == 1 && RELATIONS.contains(text(other));
            let across = other.x - 0.1 * other.size..other.x + other.advance;
            is_relation
                && across.contains(&middle(own))
                && (own.y - other.y).abs() < 0.3 * other.size
        })
    };
    if let Some(relation) = [slash + 1, slash.wrapping_sub(1)]
        .into_iter()
        .find(is_under)
    {
        let negated = text(&glyphs[relation])
            .chars()
            .chain([NEGATION])
            .nfc()
            .collect();
        glyphs[relation].text = Some(negated);
        glyphs[slash].text = Some(String::new());
    }
}

/// Some typesetters draw a letter, step back, and draw its accent.
fn accent_letter_before(glyphs: &mut [Glyph], accent: usize) {
    let [.., letter, own] = &mut glyphs[..=accent] else {
        return;
    };
    let is_over = (letter.x..letter.x + letter.advance).contains(&middle(own))
        && (letter.y - own.y).abs() < 0.5 * letter.size;
    if is_over && text(letter).ends_with(char::is_alphabetic) {
        let plain = text(letter).replace('ı', "i");
        letter.text = Some(
            plain
                .chars()
                .chain(combining_accent(text(own)))
                .nfc()
                .collect(),
        );
        own.text = Some(String::new());
    }
}

/// Gives an Arabic or Hebrew vowel sign to the letter over which it stands.
fn attach_mark(glyphs: &mut [Glyph], mark: usize) {
    let own = &glyphs[mark];
    let distance = |index: &usize| (middle(&glyphs[*index]) - middle(own)).abs();
    let is_letter = |index: &usize| {
        let other = &glyphs[*index];
        text(other).starts_with(|c| is_right_to_left(c) && !is_combining_mark(c))
            && (other.y - own.y).abs() < other.size
            && distance(index) < other.size
    };
    let near = mark.saturating_sub(REACH)..glyphs.len().min(mark + REACH);
    if let Some(letter) = near
        .filter(is_letter)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    {
        let sign = glyphs[mark].text.replace(String::new()).unwrap_or_default();
        glyphs[letter]
            .text
            .get_or_insert_default()
            .push_str(sign.trim());
    }
}

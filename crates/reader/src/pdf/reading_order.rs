//! Puts Arabic and Hebrew into the order in which it is read. A page draws such text from the left,
//! so its last letter comes first.

use super::graphics::unicode::is_right_to_left;

const BRACKETS: [(char, char); 5] = [('(', ')'), ('[', ']'), ('{', '}'), ('«', '»'), ('<', '>')];

pub fn has_right_to_left(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_right_to_left)
}

/// Whether most letters of some texts are read from the right.
pub fn is_mostly_right_to_left<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let letters = texts.flat_map(str::chars).filter(|c| c.is_alphabetic());
    letters
        .map(|c| if is_right_to_left(c) { 1 } else { -1 })
        .sum::<i64>()
        > 0
}

/// Reverses a word. Numbers and Latin letters in it are read from the left, and keep their order.
pub fn reversed(word: &str) -> String {
    let characters: Vec<_> = word.chars().collect();
    let is_forward = |index: usize| {
        let at = |index: usize| characters.get(index).copied().unwrap_or(' ');
        let is_plain = |c: char| c.is_alphanumeric() && !is_right_to_left(c);
        let is_joint = ".,:/-٫٬".contains(at(index))
            && is_plain(at(index.wrapping_sub(1)))
            && is_plain(at(index + 1));
        is_plain(at(index)) || is_joint
    };
    let indices: Vec<_> = (0..characters.len()).collect();
    let runs = indices.chunk_by(|a, b| is_forward(*a) && is_forward(*b));
    runs.rev()
        .flatten()
        .map(|index| characters[*index])
        .collect()
}

/// Returns a text that is in its reading order as a page would draw it.
pub fn as_drawn(text: &str) -> String {
    if has_right_to_left(text) {
        reversed(text)
    } else {
        text.to_owned()
    }
}

/// Turns the brackets of a reversed line around, if it then closes one before it opens any. Some
/// fonts name a bracket by its shape, and others by its meaning.
pub fn mend_brackets<'a>(texts: impl Iterator<Item = &'a mut String>) {
    let texts: Vec<_> = texts.collect();
    let is_bracket = |c: &char| {
        BRACKETS[..4]
            .iter()
            .any(|pair| pair.0 == *c || pair.1 == *c)
    };
    let first = texts.iter().flat_map(|text| text.chars()).find(is_bracket);
    if !BRACKETS.iter().any(|pair| Some(pair.1) == first) {
        return;
    }
    let mirrored = |c: char| {
        let mut both_ways = BRACKETS
            .iter()
            .flat_map(|&(open, close)| [(open, close), (close, open)]);
        both_ways.find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
    };
    for text in texts {
        *text = text.chars().map(mirrored).collect();
    }
}

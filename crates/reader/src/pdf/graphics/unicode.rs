//! Normalises the characters that fonts give into those that a person would type.

use unicode_normalization::UnicodeNormalization;

use crate::symbols::SymbolFont;

/// The character that replaces a glyph whose text is not known.
pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// Normalises the text of a glyph. Returns `None` if it is empty, or has a control or private-use
/// character of unknown meaning.
pub fn clean(text: String, is_symbol_font: bool) -> Option<String> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Some(text).filter(|text| !text.is_empty());
    }
    let mut cleaned = String::new();
    for c in text.chars() {
        match c {
            // Ligatures are decomposed. So are CJK radicals, which some fonts give in place of the
            // characters that look the same.
            '\u{fb00}'..='\u{fb06}' | '\u{2e80}'..='\u{2fdf}' | '\u{fb50}'..='\u{fefc}'
                if !is_cjk(c) =>
            {
                cleaned.extend(c.nfkc());
            }
            '\u{ad}' => cleaned.push('-'),
            '\u{200b}' | '\u{feff}' => {}
            '\u{f020}'..='\u{f0ff}' => cleaned.push(pictograph(c, is_symbol_font)?),
            _ if c.is_whitespace() => cleaned.push(' '),
            '\u{e000}'..='\u{f8ff}' | UNKNOWN => return None,
            _ if c.is_control() => return None,
            _ => cleaned.push(c),
        }
    }
    Some(cleaned)
}

/// Decodes the private-use code points that Microsoft Word gives to the glyphs of Symbol and
/// Wingdings.
fn pictograph(private: char, is_symbol_font: bool) -> Option<char> {
    match private as u32 & 0xff {
        _ if is_symbol_font => {
            Some(SymbolFont::Symbol.translate(private)).filter(|own| *own != private)
        }
        0x20 => Some(' '),
        0x6c | 0x6e | 0x75 | 0x76 | 0x9f | 0xa7 | 0xb7 | 0xd8 => Some('•'),
        0x6f | 0x71 | 0xa3 | 0xa8 => Some('☐'),
        0x52 | 0xfe => Some('☑'),
        0x78 | 0xfd => Some('☒'),
        0xe0 | 0xe8 => Some('→'),
        0xfb => Some('✗'),
        0xfc => Some('✓'),
        _ => None,
    }
}

/// Whether this is a Chinese or Japanese character or punctuation mark. Those scripts put no spaces
/// between words. Korean does, so it is not included.
pub fn is_cjk(c: char) -> bool {
    matches!(
        c,
        '\u{3001}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{f900}'..='\u{faff}'
            | '\u{fe30}'..='\u{fe4f}'
            | '\u{ff01}'..='\u{ff9f}'
            | '\u{20000}'..='\u{323af}'
    )
}

pub fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}') && !c.is_numeric()
}

/// Returns the combining form of an accent that TeX draws as a separate glyph.
pub fn combining_accent(text: &str) -> Option<char> {
    let accents = ["´", "`", "¨", "ˆ", "˜", "¯", "˘", "˙", "˚", "˝", "ˇ", "¸"];
    let combining =
        "\u{301}\u{300}\u{308}\u{302}\u{303}\u{304}\u{306}\u{307}\u{30a}\u{30b}\u{30c}\u{327}";
    combining
        .chars()
        .nth(accents.iter().position(|accent| *accent == text)?)
}

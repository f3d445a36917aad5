//! Finds words in a text however they are escaped there: as in a URL, a script or HTML, or in
//! several of these at once.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;
use html5ever::data::NAMED_ENTITIES;
use regex::bytes::Regex;

/// The most layers of escapes to undo. Four cover a URL inside another URL, in JSON, in an
/// attribute.
const MAX_LAYERS: usize = 4;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"%[[:xdigit:]]{2}",
        r"\\(?:u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|x[[:xdigit:]]{2}|[[:punct:]])",
        r"&(?:#[0-9]+;?|#[xX][[:xdigit:]]+;?|[[:alnum:]]+;)",
        r"<wbr ?/?>",
    ];
    Regex::new(&shapes.join("|")).expect("the pattern is valid")
});

/// A text with one layer of escapes undone.
struct UnescapedLayer {
    text: Vec<u8>,
    /// For each escape, the offset at which it ends in this text and in the source text.
    ends: Vec<(usize, usize)>,
}

/// Returns the forms of a word to search for: the word itself, and the word with each further layer
/// of its own escapes undone.
pub fn variants(word: &str) -> Vec<Vec<u8>> {
    let unescaped = layers(word.as_bytes()).into_iter().map(|layer| layer.text);
    let mut variants: Vec<_> = std::iter::once(word.into()).chain(unescaped).collect();
    // In a form's data, a plus sign stands for a space.
    for (from, to) in [(b'+', b' '), (b' ', b'+')] {
        let swap = |byte: &u8| if *byte == from { to } else { *byte };
        let affected = variants.iter().filter(|variant| variant.contains(&from));
        let swapped: Vec<_> = affected.map(|own| own.iter().map(swap).collect()).collect();
        variants.extend(swapped);
    }
    variants
}

/// Returns the byte ranges of `text` that hold one of the words, in order and with no overlap.
pub fn find(words: &AhoCorasick, text: &[u8]) -> Vec<Range<usize>> {
    let matches_in = |text| words.find_iter(text).map(|found| found.range());
    let layers = layers(text);
    let mut found: Vec<Range<usize>> = Vec::new();
    for layer in layers.iter().rev() {
        found.extend(matches_in(&layer.text[..]));
        for range in &mut found {
            *range = layer.source_of(range.start)..layer.source_of(range.end);
        }
    }
    found.extend(matches_in(text));
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

fn layers(text: &[u8]) -> Vec<UnescapedLayer> {
    let next = |layer: &UnescapedLayer| UnescapedLayer::unescape(&layer.text);
    std::iter::successors(UnescapedLayer::unescape(text), next)
        .take(MAX_LAYERS)
        .collect()
}

impl UnescapedLayer {
    /// Undoes one layer of escapes. The result is `None` if the text has no escape.
    fn unescape(source: &[u8]) -> Option<Self> {
        let mut text = Vec::new();
        let mut ends = Vec::new();
        let mut copied = 0;
        for escape in ESCAPE.find_iter(source) {
            if let Some(decoded) = decode(escape.as_bytes()) {
                text.extend(&source[copied..escape.start()]);
                text.extend(decoded);
                copied = escape.end();
                ends.push((text.len(), copied));
            }
        }
        (!ends.is_empty()).then(|| {
            text.extend(&source[copied..]);
            Self { text, ends }
        })
    }

    fn source_of(&self, byte: usize) -> usize {
        let earlier = &self.ends[..self.ends.partition_point(|(end, _)| *end <= byte)];
        let (own, source) = earlier.last().copied().unwrap_or((0, 0));
        source + (byte - own)
    }
}

/// Returns the bytes that an escape stands for, or `None` if it only looks like an escape.
fn decode(escape: &[u8]) -> Option<Vec<u8>> {
    let number = |digits: &[u8], radix| {
        let digits = str::from_utf8(digits).ok()?.trim_matches(['{', '}', ';']);
        u32::from_str_radix(digits, radix).ok()
    };
    let code = match escape {
        [b'%', digits @ ..] => return Some(vec![number(digits, 16)?.try_into().ok()?]),
        [b'\\', sign] => (*sign).into(),
        [b'\\', _, digits @ ..] | [b'&', b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
        [b'&', b'#', digits @ ..] => number(digits, 10)?,
        [b'&', name @ ..] => NAMED_ENTITIES.get(str::from_utf8(name).ok()?)?.0,
        // This is `<wbr>`, which marks where a long word may break and shows nothing.
        _ => return Some(Vec::new()),
    };
    Some(char::from_u32(code)?.to_string().into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_under_any_mix_of_escapes() {
        let mut random = fastrand::Rng::with_seed(12);
        let word = "k9+Zx/Q=é7";
        let finder = AhoCorasick::new(variants(word)).unwrap();
        let escape = |style: u8, c: char| match style {
            0 => c
                .to_string()
                .bytes()
                .map(|byte| format!("%{byte:02x}"))
                .collect::<Vec<_>>()
                .concat(),
            1 => format!("\\u{:04X}", u32::from(c)),
            2 => format!("&#{};", u32::from(c)),
            _ => format!("&#x{:x};", u32::from(c)),
        };
        for _ in 0..500 {
            let mut escaped = word.to_owned();
            for _ in 0..random.usize(..=3) {
                let style = random.u8(..4);
                let escape_symbol = |c: char| match c {
                    _ if c.is_ascii_alphanumeric() => c.to_string(),
                    _ => escape(style, c),
                };
                escaped = escaped.chars().map(escape_symbol).collect();
            }
            let text = format!("a&amp;b%20{escaped} &lt;");
            let found = find(&finder, text.as_bytes());
            let found: Vec<_> = found.into_iter().map(|range| &text[range]).collect();
            assert_eq!(found, [&escaped]);
        }
    }
}

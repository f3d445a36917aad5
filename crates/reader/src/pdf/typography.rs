//! Measures the type of a whole document.

use super::{
    geometry::{median, share},
    ink::fonts::Faces,
    page::Page,
    text::Body,
};

/// Strokes this many times as wide as those of the body are bold.
const BOLD: f32 = 1.22;

/// Also tells each word whether it is bold or monospaced, which is only known once all pages are
/// drawn.
pub fn measure(pages: &mut [Page], faces: &Faces) -> Body {
    // Numbers are mostly in tables, whose type is smaller.
    let layers = || pages.iter().flat_map(|page| &page.layers);
    let words = || {
        layers()
            .flat_map(|layer| &layer.words)
            .filter(|word| word.text.contains(char::is_alphabetic))
    };
    let by_length =
        || words().flat_map(|word| std::iter::repeat_n(word, word.text.len().div_ceil(6)));
    let size = median(by_length().map(|word| word.size));
    let stroke_width = median(by_length().map(|word| faces.of(word.font).stroke_width));
    let is_monospace = share(words(), |word| faces.of(word.font).is_monospace) > 0.6;
    for word in pages
        .iter_mut()
        .flat_map(|page| &mut page.layers)
        .flat_map(|layer| &mut layer.words)
    {
        let face = faces.of(word.font);
        word.is_bold |= stroke_width > 0.0 && face.stroke_width > (BOLD * stroke_width).max(70.0);
        word.is_monospace = face.is_monospace;
    }
    Body {
        size: if size > 0.0 { size } else { 10.0 },
        is_monospace,
    }
}

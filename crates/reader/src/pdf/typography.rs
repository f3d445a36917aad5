//! Measures the font size and weight of a document's body text.

use super::{
    geometry::{median, share},
    graphics::fonts::Faces,
    page::PdfPage,
    text::BodyStyle,
};

/// A font is bold if its strokes are this many times as wide as those of the body text.
const BOLD: f32 = 1.22;

/// Returns the style of the body text. It also marks each word as bold or monospaced, which can be
/// decided only after all pages are interpreted.
pub fn measure(pages: &mut [PdfPage], faces: &Faces) -> BodyStyle {
    // Numbers are ignored, since most of them are in tables, which use a smaller font.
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
        // Italics and the letters of formulas often come from a heavier family than the text.
        let is_heavier = stroke_width > 0.0 && face.stroke_width > (BOLD * stroke_width).max(70.0);
        word.is_bold |= is_heavier && !face.is_regular_italic;
        word.is_monospace = face.is_monospace;
    }
    BodyStyle {
        size: if size > 0.0 { size } else { 10.0 },
        is_monospace,
    }
}

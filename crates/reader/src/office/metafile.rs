//! Reads the text that a Windows metafile draws. A table or a chart that was pasted as a picture is
//! such a file, and so is the preview of an embedded object.

use std::collections::BTreeMap;

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use super::model::Block;
use crate::{
    bytes::{Bytes, encoding_of_charset},
    symbols::SymbolFont,
};

const PLACEABLE_HEADER: &[u8] = b"\xd7\xcd\xc6\x9a";
/// In EMF, the text is then the numbers of a font's glyphs.
const GLYPH_INDICES: u32 = 0x10;

#[derive(Clone, Copy)]
struct Font {
    height: i64,
    encoding: &'static Encoding,
    symbols: Option<SymbolFont>,
}

struct Piece {
    left: i64,
    /// The right edge, if the file gives the widths of the characters.
    right: Option<i64>,
    baseline: i64,
    height: i64,
    text: String,
}

struct Canvas {
    /// A slot is `None` for an object that is no font.
    objects: BTreeMap<usize, Option<Font>>,
    font: Font,
    position: (i64, i64),
    /// Whether text starts at the current position, whatever its own coordinates are.
    follows_position: bool,
    pieces: Vec<Piece>,
}

/// Returns the lines of a picture's text as a quote. There are none in any other kind of picture.
pub fn text_blocks(picture: &[u8]) -> Vec<Block> {
    // The signs of a formula are placed one by one, and would read as another formula.
    if picture.windows(8).any(|window| window == b"MathType") {
        return Vec::new();
    }
    let mut canvas = Canvas {
        objects: BTreeMap::new(),
        font: font(0, 0, ""),
        position: (0, 0),
        follows_position: false,
        pieces: Vec::new(),
    };
    if picture.slice(40, 4) == b" EMF" {
        canvas.play_emf(picture);
    } else {
        let header = if picture.starts_with(PLACEABLE_HEADER) {
            22
        } else {
            0
        };
        if picture.u16_at(header + 2) == 9 {
            canvas.play_wmf(picture.tail(header + 18));
        }
    }
    let lines = lines(&canvas.pieces);
    if lines.trim().is_empty() {
        return Vec::new();
    }
    vec![Block::Quote(vec![Block::plain(&format!(
        "Text in the picture:\n{lines}"
    ))])]
}

fn font(height: i32, charset: u8, name: &str) -> Font {
    Font {
        height: i64::from(height).abs(),
        encoding: encoding_of_charset(charset).unwrap_or(WINDOWS_1252),
        symbols: SymbolFont::named(name),
    }
}

impl Canvas {
    fn play_emf(&mut self, mut rest: &[u8]) {
        while rest.size32_at(4) >= 8 {
            let record = rest.slice(0, rest.size32_at(4));
            rest = rest.tail(record.len());
            let point = |at| (record.i32_at(at).into(), record.i32_at(at + 4).into());
            match record.u32_at(0) {
                22 => self.follows_position = record.u8_at(8) & 1 != 0,
                27 => self.position = point(8),
                37 => self.select(record.size32_at(8)),
                40 => drop(self.objects.remove(&record.size32_at(8))),
                82 => {
                    let name = record.slice(40, 64).decode_to_null(UTF_16LE);
                    let font = font(record.i32_at(12), record.u8_at(35), &name);
                    self.objects.insert(record.size32_at(8), Some(font));
                }
                kind @ (83 | 84) if record.u32_at(52) & GLYPH_INDICES == 0 => {
                    let (count, start) = (record.size32_at(44), record.size32_at(48));
                    let text = match kind {
                        83 => record.slice(start, count).decode(self.font.encoding),
                        _ => record.slice(start, 2 * count).utf16(),
                    };
                    let widths = Some(record.size32_at(72)).filter(|at| *at > 0);
                    let widths = widths.map(|at| record.slice(at, 4 * count).chunks(4));
                    let width = widths.map(|all| all.map(|own| i64::from(own.i32_at(0))).sum());
                    self.draw(point(36), &text, width);
                }
                _ => {}
            }
        }
    }

    fn play_wmf(&mut self, mut rest: &[u8]) {
        while rest.size32_at(0) >= 3 {
            let (kind, record) = (rest.u16_at(4), rest.slice(6, 2 * rest.size32_at(0) - 6));
            rest = rest.tail(6 + record.len());
            let point = |at| (record.i16_at(at + 2).into(), record.i16_at(at).into());
            match kind {
                0x012e => self.follows_position = record.u8_at(0) & 1 != 0,
                0x0214 => self.position = point(0),
                0x012d => self.select(record.size16_at(0)),
                0x01f0 => drop(self.objects.remove(&record.size16_at(0))),
                // Each new font, pen, brush, palette or region takes the first free slot.
                0x02fb | 0x02fa | 0x02fc | 0x00f7 | 0x0142 | 0x01f9 | 0x06ff => {
                    let name = record.slice(18, 32).decode_to_null(WINDOWS_1252);
                    let font = font(record.i16_at(0).into(), record.u8_at(13), &name);
                    let used = self.objects.keys().enumerate();
                    let slot = used.take_while(|(index, slot)| index == *slot).count();
                    self.objects
                        .insert(slot, Some(font).filter(|_| kind == 0x02fb));
                }
                0x0521 => {
                    let count = record.size16_at(0);
                    let text = record.slice(2, count).decode(self.font.encoding);
                    self.draw(point(2 + count.next_multiple_of(2)), &text, None);
                }
                0x0a32 => {
                    let count = record.size16_at(4);
                    let start = if record.u16_at(6) & 6 == 0 { 8 } else { 16 };
                    let text = record.slice(start, count).decode(self.font.encoding);
                    let widths = record.slice(start + count.next_multiple_of(2), 2 * count);
                    let width = widths.chunks(2).map(|own| i64::from(own.i16_at(0))).sum();
                    self.draw(point(0), &text, Some(width).filter(|width| *width > 0));
                }
                _ => {}
            }
        }
    }

    fn select(&mut self, slot: usize) {
        if let Some(Some(font)) = self.objects.get(&slot) {
            self.font = *font;
        }
    }

    fn draw(&mut self, point: (i64, i64), text: &str, width: Option<i64>) {
        let (left, baseline) = if self.follows_position {
            self.position
        } else {
            point
        };
        self.position.0 += width.filter(|_| self.follows_position).unwrap_or(0);
        let translate = |c| self.font.symbols.map_or(c, |font| font.translate(c));
        self.pieces.push(Piece {
            left,
            right: width.map(|width| left + width),
            baseline,
            height: self.font.height,
            text: text
                .chars()
                .filter(|c| !c.is_control())
                .map(translate)
                .collect(),
        });
    }
}

/// Joins the pieces in the order of their drawing. Only pieces that touch are parts of one word.
fn lines(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if let Some(before) = index.checked_sub(1).map(|before| &pieces[before]) {
            let drop = (piece.baseline - before.baseline).abs();
            let gap = before.right.map(|right| (piece.left - right).abs());
            // A shadow is the same text, drawn again close by.
            let is_close = |distance: i64| distance * 4 <= piece.height;
            let is_shadow = piece.text.len() > 1 && piece.text == before.text;
            if is_shadow && is_close(drop) && is_close((piece.left - before.left).abs()) {
                continue;
            }
            if drop * 2 > piece.height || piece.left < before.left {
                text.push('\n');
            } else if drop > 0 || gap.is_none_or(|gap| gap * 6 > piece.height) {
                text.push(' ');
            }
        }
        text.push_str(&piece.text);
    }
    let lines: Vec<_> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    lines.join("\n")
}

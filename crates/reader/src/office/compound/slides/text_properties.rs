//! Reads PowerPoint's formatting of text. Each set of properties starts with a mask that says which
//! fields follow.

use crate::bytes::Bytes;

/// A field's bits in the mask, and its size in bytes, in the order of the fields.
type Layout = [(u32, usize)];

/// The size of this field is given in its first two bytes.
const TAB_STOPS: u32 = 0x10_0000;
#[rustfmt::skip]
const PARAGRAPH: &Layout = &[
    (0xf, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2),
    (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2), (TAB_STOPS, 0), (0x1_0000, 2), (0xe_0000, 2),
    (0x20_0000, 2),
];
#[rustfmt::skip]
const CHARACTER: &Layout = &[
    (0xffff, 2), (0x1_0000, 2), (0x20_0000, 2), (0x40_0000, 2), (0x80_0000, 2), (0x2_0000, 2),
    (0x4_0000, 4), (0x8_0000, 2),
];
/// These three are the additions of PowerPoint 2000, which follow each other.
const NEWER_PARAGRAPH: &Layout = &[(0x80_0000, 2), (0x200_0000, 2), (0x100_0000, 4)];
const NEWER_CHARACTER: &Layout = &[(0x10_0000, 4)];
const LANGUAGE: &Layout = &[(1, 2), (2, 2), (4, 2), (0x40, 2), (0x20, 4)];

/// The schemes of automatic numbers, by their codes, under the names that PPTX has for them.
#[rustfmt::skip]
const SCHEMES: [&str; 30] = [
    "alphaLcPeriod", "alphaUcPeriod", "arabicParenR", "arabicPeriod", "romanLcParenBoth",
    "romanLcParenR", "romanLcPeriod", "romanUcPeriod", "alphaLcParenBoth", "alphaLcParenR",
    "alphaUcParenBoth", "alphaUcParenR", "arabicParenBoth", "arabicPlain", "romanUcParenBoth",
    "romanUcParenR", "ea1ChsPlain", "ea1ChsPeriod", "circleNumDbPlain", "circleNumWdWhitePlain",
    "circleNumWdBlackPlain", "ea1ChtPlain", "ea1ChtPeriod", "arabic1Minus", "arabic2Minus",
    "hebrew2Minus", "ea1JpnKorPlain", "ea1JpnKorPeriod", "arabicDbPlain", "arabicDbPeriod",
];

#[derive(Clone, Copy, Default)]
pub struct ParagraphFormat {
    pub level: usize,
    pub has_bullet: Option<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct CharacterFormat {
    pub is_bold: bool,
    pub is_italic: bool,
    pub font: Option<usize>,
    pub symbol_font: Option<usize>,
    /// The distance above the baseline, in percent.
    pub position: i16,
    /// Which of the text's automatic numberings its paragraph has, modulo 16.
    pub numbering: usize,
}

/// The fields of one set of properties.
struct Fields<'a> {
    mask: u32,
    values: Vec<(u32, &'a [u8])>,
}

impl<'a> Fields<'a> {
    fn read(rest: &mut &'a [u8], layout: &Layout) -> Self {
        let mask = rest.u32_at(0);
        let mut bytes = rest.tail(4);
        let mut values = Vec::new();
        for (bits, size) in layout.iter().filter(|(bits, _)| mask & bits != 0) {
            let size = if *size == 0 {
                2 + 4 * bytes.size16_at(0)
            } else {
                *size
            };
            values.push((*bits, bytes.slice(0, size)));
            bytes = bytes.tail(size);
        }
        *rest = bytes;
        Self { mask, values }
    }

    fn get(&self, bits: u32) -> Option<&'a [u8]> {
        self.values
            .iter()
            .find(|own| own.0 == bits)
            .map(|own| own.1)
    }

    fn has_bullet(&self) -> Option<bool> {
        self.get(0xf)
            .filter(|_| self.mask & 1 != 0)
            .map(|flags| flags.u8_at(0) & 1 != 0)
    }
}

/// A format, and the offset at which the text that has it ends.
pub type Runs<T> = Vec<(usize, T)>;

/// Reads the formats of a text of this many characters. They cover one more, for its end.
pub fn runs(mut rest: &[u8], length: usize) -> (Runs<ParagraphFormat>, Runs<CharacterFormat>) {
    let (mut paragraphs, mut characters) = (Vec::new(), Vec::new());
    let mut end = 0;
    while end <= length && !rest.is_empty() {
        end += rest.size32_at(0);
        let level = rest.size16_at(4);
        rest = rest.tail(6);
        let has_bullet = Fields::read(&mut rest, PARAGRAPH).has_bullet();
        paragraphs.push((end, ParagraphFormat { level, has_bullet }));
    }
    end = 0;
    while end <= length && !rest.is_empty() {
        end += rest.size32_at(0);
        rest = rest.tail(4);
        let fields = Fields::read(&mut rest, CHARACTER);
        let flags = fields.get(0xffff).unwrap_or_default().u16_at(0);
        let is_set = |bit: u16| flags & bit != 0 && fields.mask & u32::from(bit) != 0;
        let format = CharacterFormat {
            is_bold: is_set(1),
            is_italic: is_set(2),
            font: fields.get(0x1_0000).map(|own| own.size16_at(0)),
            symbol_font: fields.get(0x80_0000).map(|own| own.size16_at(0)),
            position: fields.get(0x8_0000).unwrap_or_default().i16_at(0),
            numbering: usize::from(flags >> 10 & 0xf),
        };
        characters.push((end, format));
    }
    (paragraphs, characters)
}

/// Returns whether each level of a master's text style has bullets.
pub fn master_bullets(style: &[u8], has_level_numbers: bool) -> Vec<Option<bool>> {
    let mut rest = style.tail(2);
    let level = |_| {
        rest = rest.tail(if has_level_numbers { 2 } else { 0 });
        let has_bullet = Fields::read(&mut rest, PARAGRAPH).has_bullet();
        Fields::read(&mut rest, CHARACTER);
        has_bullet
    };
    (0..style.size16_at(0).min(5)).map(level).collect()
}

/// Returns the scheme and the start of each automatic numbering of a text.
pub fn numberings(mut rest: &[u8]) -> Vec<Option<(&'static str, u32)>> {
    let mut all = Vec::new();
    while !rest.is_empty() {
        let fields = Fields::read(&mut rest, NEWER_PARAGRAPH);
        Fields::read(&mut rest, NEWER_CHARACTER);
        if Fields::read(&mut rest, LANGUAGE).mask & 0x200 != 0 {
            rest = rest.tail(4 + 4 * rest.size32_at(0));
        }
        let is_numbered = fields.get(0x200_0000).is_some_and(|own| own.u16_at(0) != 0);
        let scheme = fields.get(0x100_0000).unwrap_or(&[3, 0, 1, 0]);
        let name = SCHEMES.get(scheme.size16_at(0)).unwrap_or(&"");
        all.push(is_numbered.then_some((*name, scheme.u16_at(2).into())));
    }
    all
}

//! Writes a number in one of the counter styles of CSS.

const LATIN: &str = "abcdefghijklmnopqrstuvwxyz";
const GREEK: &str = "αβγδεζηθικλμνξοπρστυφχψω";
const CHINESE_DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
const STEMS: &str = "甲乙丙丁戊己庚辛壬癸";
#[rustfmt::skip]
const ROMAN: [(usize, &str); 13] = [
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Numerals {
    Decimal,
    TwoDigits,
    LowerLatin,
    UpperLatin,
    LowerRoman,
    UpperRoman,
    Greek,
    Chinese,
    Stems,
}

impl Numerals {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "decimal" => Self::Decimal,
            "decimal-leading-zero" => Self::TwoDigits,
            "lower-alpha" | "lower-latin" => Self::LowerLatin,
            "upper-alpha" | "upper-latin" => Self::UpperLatin,
            "lower-roman" => Self::LowerRoman,
            "upper-roman" => Self::UpperRoman,
            "lower-greek" => Self::Greek,
            "cjk-ideographic"
            | "cjk-decimal"
            | "simp-chinese-informal"
            | "trad-chinese-informal"
            | "japanese-informal" => Self::Chinese,
            "cjk-heavenly-stem" => Self::Stems,
            _ => return None,
        })
    }

    /// Reads the `type` of a list or of an item.
    pub fn of_type(value: &str) -> Option<Self> {
        Some(match value.trim() {
            "1" => Self::Decimal,
            "a" => Self::LowerLatin,
            "A" => Self::UpperLatin,
            "i" => Self::LowerRoman,
            "I" => Self::UpperRoman,
            _ => return None,
        })
    }

    /// A number that the style has no sign for is written in digits, as a browser does.
    pub fn write(self, number: i32) -> String {
        match (self, usize::try_from(number).unwrap_or(0)) {
            (Self::TwoDigits, _) => format!("{number:02}"),
            (Self::LowerLatin, count @ 1..) => alphabetic(count, LATIN),
            (Self::Greek, count @ 1..) => alphabetic(count, GREEK),
            (Self::Stems, count @ 1..=10) => alphabetic(count, STEMS),
            (Self::LowerRoman, count @ 1..4000) => roman(count),
            (Self::Chinese, count @ 1..10_000) => chinese(count),
            (Self::UpperLatin, _) => Self::LowerLatin.write(number).to_uppercase(),
            (Self::UpperRoman, _) => Self::LowerRoman.write(number).to_uppercase(),
            _ => number.to_string(),
        }
    }

    /// The sign after the number of a list's item.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Chinese | Self::Stems => "、",
            _ => ". ",
        }
    }
}

fn alphabetic(mut count: usize, alphabet: &str) -> String {
    let letters: Vec<_> = alphabet.chars().collect();
    let mut written = String::new();
    while count > 0 {
        written.insert(0, letters[(count - 1) % letters.len()]);
        count = (count - 1) / letters.len();
    }
    written
}

fn roman(mut count: usize) -> String {
    let mut written = String::new();
    for (value, sign) in ROMAN {
        written += &sign.repeat(count / value);
        count %= value;
    }
    written
}

fn chinese(count: usize) -> String {
    let mut written = String::new();
    for (value, unit) in [(1000, "千"), (100, "百"), (10, "十"), (1, "")] {
        let digit = count / value % 10;
        if digit > 0 {
            written.extend((value != 10 || count >= 20).then_some(CHINESE_DIGITS[digit]));
            written += unit;
        } else if !written.is_empty() && !written.ends_with('零') {
            written.push('零');
        }
    }
    written.trim_end_matches('零').into()
}

#[cfg(test)]
mod tests {
    use super::{Numerals::*, *};

    #[test]
    fn a_number_is_written_as_a_browser_writes_it() {
        let write = |style: Numerals, numbers: &[i32]| {
            let all: Vec<_> = numbers.iter().map(|number| style.write(*number)).collect();
            all.join(" ")
        };
        assert_eq!(write(LowerLatin, &[1, 26, 27, 703, 0]), "a z aa aaa 0");
        assert_eq!(
            write(UpperRoman, &[4, 1994, 4000, -1]),
            "IV MCMXCIV 4000 -1"
        );
        assert_eq!(
            write(Chinese, &[10, 12, 20, 105, 110, 1001]),
            "十 十二 二十 一百零五 一百一十 一千零一"
        );
    }
}

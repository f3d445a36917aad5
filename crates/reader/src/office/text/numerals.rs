//! Spells a number in one of the styles of automatic numbering.

/// The names of Word's styles, in the order of the codes that DOC files have for them.
#[rustfmt::skip]
const WORD_STYLES: [&str; 60] = [
    "decimal", "upperRoman", "lowerRoman", "upperLetter", "lowerLetter", "ordinal", "cardinalText",
    "ordinalText", "hex", "chicago", "ideographDigital", "japaneseCounting", "aiueo", "iroha",
    "decimalFullWidth", "decimalHalfWidth", "japaneseLegal", "japaneseDigitalTenThousand",
    "decimalEnclosedCircle", "decimalFullWidth2", "aiueoFullWidth", "irohaFullWidth", "decimalZero",
    "bullet", "ganada", "chosung", "decimalEnclosedFullstop", "decimalEnclosedParen",
    "decimalEnclosedCircleChinese", "ideographEnclosedCircle", "ideographTraditional",
    "ideographZodiac", "ideographZodiacTraditional", "taiwaneseCounting",
    "ideographLegalTraditional", "taiwaneseCountingThousand", "taiwaneseDigital", "chineseCounting",
    "chineseLegalSimplified", "chineseCountingThousand", "decimal", "koreanDigital",
    "koreanCounting", "koreanLegal", "koreanDigital2", "hebrew1", "arabicAlpha", "hebrew2",
    "arabicAbjad", "hindiVowels", "hindiConsonants", "hindiNumbers", "hindiCounting", "thaiLetters",
    "thaiNumbers", "thaiCounting", "vietnameseCounting", "numberInDash", "russianLower",
    "russianUpper",
];
#[rustfmt::skip]
const ROMAN: [(u32, &str); 13] = [
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
];
const ENGLISH_UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const ENGLISH_TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
/// Letters are repeated past the alphabet's end, so a larger number is written in digits.
const MAX_SPELLED: u32 = 4000;

pub const LOWER_LETTERS: Numerals = Numerals::Letters("abcdefghijklmnopqrstuvwxyz");
pub const UPPER_LETTERS: Numerals = Numerals::Letters("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const FULL_WIDTH: Numerals = Numerals::Digits("０１２３４５６７８９");
pub const CIRCLED: Numerals = Numerals::Signs("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳");
pub const IDEOGRAPH_DIGITS: Numerals = Numerals::Digits("〇一二三四五六七八九");

/// Each of these has the ten digits, and then the signs for 10, 100, 1000, 10⁴, 10⁸ and 10¹².
pub const SIMPLIFIED: &str = "零一二三四五六七八九十百千万亿兆";
pub const TRADITIONAL: &str = "零一二三四五六七八九十百千萬億兆";
pub const SIMPLIFIED_LEGAL: &str = "零壹贰叁肆伍陆柒捌玖拾佰仟万亿兆";
pub const TRADITIONAL_LEGAL: &str = "零壹貳參肆伍陸柒捌玖拾佰仟萬億兆";
pub const JAPANESE: &str = "〇一二三四五六七八九十百千万億兆";
pub const JAPANESE_LEGAL: &str = "〇壱弐参四伍六七八九拾百阡萬億兆";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Numerals {
    #[default]
    Decimal,
    /// Decimal, with zeros before it up to this width.
    Padded(usize),
    LowerRoman,
    UpperRoman,
    /// The letters of an alphabet, and after its end each letter twice, as in "aa" and "bb".
    Letters(&'static str),
    /// One sign for each number, and digits after the last sign.
    Signs(&'static str),
    /// Decimal, in these ten digits.
    Digits(&'static str),
    /// Counted with tens and hundreds, in signs such as [`SIMPLIFIED`].
    Counted(&'static str),
    Ordinal,
    Words,
    OrdinalWords,
    Bullet,
    None,
    /// A style that is not known. Its numbers are written in digits.
    Unknown,
}

impl Numerals {
    pub fn of_word_code(code: u8) -> Self {
        match WORD_STYLES.get(usize::from(code)) {
            Some(name) => Self::of_word_name(name),
            None if code == 0xff => Self::None,
            None => Self::Unknown,
        }
    }

    pub fn of_word_name(name: &str) -> Self {
        match name {
            "decimal" | "decimalHalfWidth" | "numberInDash" => Self::Decimal,
            "decimalZero" => Self::Padded(2),
            "upperRoman" => Self::UpperRoman,
            "lowerRoman" => Self::LowerRoman,
            "upperLetter" => UPPER_LETTERS,
            "lowerLetter" => LOWER_LETTERS,
            "ordinal" => Self::Ordinal,
            "cardinalText" => Self::Words,
            "ordinalText" => Self::OrdinalWords,
            "bullet" => Self::Bullet,
            "none" => Self::None,
            "chicago" => Self::Letters("*†‡§"),
            "decimalFullWidth" | "decimalFullWidth2" => FULL_WIDTH,
            "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => CIRCLED,
            "decimalEnclosedFullstop" => Self::Signs("⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛"),
            "decimalEnclosedParen" => Self::Signs("⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇"),
            "ideographEnclosedCircle" => Self::Signs("㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩"),
            "ideographTraditional" => Self::Signs("甲乙丙丁戊己庚辛壬癸"),
            "ideographZodiac" => Self::Signs("子丑寅卯辰巳午未申酉戌亥"),
            "ideographDigital"
            | "taiwaneseDigital"
            | "japaneseDigitalTenThousand"
            | "koreanDigital2" => IDEOGRAPH_DIGITS,
            "chineseCounting" | "chineseCountingThousand" => Self::Counted(SIMPLIFIED),
            "taiwaneseCounting" | "taiwaneseCountingThousand" => Self::Counted(TRADITIONAL),
            "chineseLegalSimplified" => Self::Counted(SIMPLIFIED_LEGAL),
            "ideographLegalTraditional" => Self::Counted(TRADITIONAL_LEGAL),
            "japaneseCounting" => Self::Counted(JAPANESE),
            "japaneseLegal" => Self::Counted(JAPANESE_LEGAL),
            "aiueo" => Self::Letters("ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ"),
            "aiueoFullWidth" => Self::Letters(
                "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
            ),
            "iroha" | "irohaFullWidth" => Self::Letters(
                "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
            ),
            "ganada" => Self::Letters("가나다라마바사아자차카타파하"),
            "chosung" => Self::Letters("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
            "koreanDigital" => Self::Digits("영일이삼사오육칠팔구"),
            "hindiNumbers" => Self::Digits("०१२३४५६७८९"),
            "thaiNumbers" => Self::Digits("๐๑๒๓๔๕๖๗๘๙"),
            "hebrew2" => Self::Letters("אבגדהוזחטיכלמנסעפצקרשת"),
            "arabicAlpha" => Self::Letters("أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
            "arabicAbjad" => Self::Letters("أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
            "russianLower" => Self::Letters("абвгдежзиклмнопрстуфхцчшщыэюя"),
            "russianUpper" => Self::Letters("АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ"),
            _ => Self::Unknown,
        }
    }

    /// Returns the style that starts as this sample does, such as "a" or "一, 二, 三, ...".
    pub fn of_sample(sample: &str) -> Self {
        let Some(first) = sample.split(',').next().filter(|first| !first.is_empty()) else {
            return Self::None;
        };
        if first.trim_start_matches('0') == "1" {
            return Self::Padded(first.len());
        }
        let mut styles = [
            Self::Counted(SIMPLIFIED),
            Self::Letters("αβγδεζηθικλμνξοπρστυφχψω"),
        ]
        .into_iter()
        .chain(WORD_STYLES.map(Self::of_word_name));
        styles
            .find(|style| style.write(1) == first)
            .unwrap_or(Self::Unknown)
    }

    pub fn write(self, number: u32) -> String {
        let index = (number as usize).wrapping_sub(1);
        match (self, number) {
            (Self::Bullet | Self::None, _) => String::new(),
            (Self::Padded(width), _) => format!("{number:0width$}"),
            (Self::Digits(digits), _) => in_digits(&number.to_string(), digits),
            (Self::Counted(signs), _) => counted(number.into(), signs),
            (Self::Ordinal, _) => format!("{number}{}", ordinal_suffix(number)),
            (Self::LowerRoman, 1..MAX_SPELLED) => roman(number),
            (Self::UpperRoman, 1..MAX_SPELLED) => roman(number).to_uppercase(),
            (Self::Words, 1..MAX_SPELLED) => capitalized(&english(number)),
            (Self::OrdinalWords, 1..MAX_SPELLED) => capitalized(&english_ordinal(number)),
            (Self::Letters(alphabet), 1..MAX_SPELLED) => {
                let size = alphabet.chars().count();
                let letter = alphabet.chars().nth(index % size).unwrap_or_default();
                letter.to_string().repeat(index / size + 1)
            }
            (Self::Signs(signs), _) if index < signs.chars().count() => {
                signs.chars().skip(index).take(1).collect()
            }
            _ => number.to_string(),
        }
    }
}

/// Replaces each ASCII digit of a text with its place among the first ten of `digits`.
pub fn in_digits(text: &str, digits: &str) -> String {
    let replace = |c: char| digits.chars().nth(c.to_digit(10)? as usize);
    text.chars().map(|c| replace(c).unwrap_or(c)).collect()
}

/// Spells a number below 10¹⁶ as Chinese and Japanese count.
pub fn counted(number: u64, signs: &str) -> String {
    // Japanese has no sign for a gap, and no "one" before a unit. Legal figures always have that one.
    let marks_gaps = signs.starts_with('零');
    let is_legal = !signs.contains('一');
    let signs: Vec<_> = signs.chars().collect();
    let digits = number.to_string();
    if number == 0 || digits.len() > 16 {
        return in_digits(&digits, &String::from_iter(signs));
    }
    let mut written = String::new();
    let (mut has_gap, mut is_group_used) = (false, false);
    for (place, digit) in (0..digits.len()).rev().zip(digits.bytes()) {
        let (digit, unit) = (usize::from(digit - b'0'), place % 4);
        if digit == 0 {
            has_gap = true;
        } else {
            let is_bare_unit = !marks_gaps || unit == 1 && written.is_empty();
            let is_implied = digit == 1 && unit > 0 && is_bare_unit && !is_legal;
            written.extend((has_gap && marks_gaps).then_some(signs[0]));
            written.extend((!is_implied).then_some(signs[digit]));
            written.extend((unit > 0).then_some(signs[9 + unit]));
            (has_gap, is_group_used) = (false, true);
        }
        if unit == 0 && place > 0 && std::mem::take(&mut is_group_used) {
            written.push(signs[12 + place / 4]);
            has_gap = false;
        }
    }
    written
}

fn roman(mut number: u32) -> String {
    let mut written = String::new();
    for (value, sign) in ROMAN {
        written += &sign.repeat((number / value) as usize);
        number %= value;
    }
    written
}

fn ordinal_suffix(number: u32) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) | (_, 0 | 4..) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
    }
}

fn english(number: u32) -> String {
    let word = |words: &'static str, index: u32| words.split(' ').nth(index as usize).unwrap_or("");
    let (head, joint, rest) = match number {
        ..20 => return word(ENGLISH_UNITS, number).into(),
        20..100 => (word(ENGLISH_TENS, number / 10 - 2).into(), "-", number % 10),
        100..1000 => (english(number / 100) + " hundred", " ", number % 100),
        _ => (english(number / 1000) + " thousand", " ", number % 1000),
    };
    if rest == 0 {
        head
    } else {
        head + joint + &english(rest)
    }
}

fn english_ordinal(number: u32) -> String {
    let endings = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("ve", "fth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("y", "ieth"),
        ("", "th"),
    ];
    let words = english(number);
    let replace = |(old, new): (&str, &str)| Some(words.strip_suffix(old)?.to_owned() + new);
    endings.into_iter().find_map(replace).unwrap_or_default()
}

fn capitalized(ascii: &str) -> String {
    ascii[..1].to_uppercase() + &ascii[1..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(name: &str, numbers: &[u32]) -> String {
        let style = Numerals::of_word_name(name);
        let all: Vec<_> = numbers.iter().map(|number| style.write(*number)).collect();
        all.join(" ")
    }

    #[test]
    fn a_number_is_spelled_as_word_spells_it() {
        assert_eq!(
            written("lowerLetter", &[1, 26, 27, 28, 53]),
            "a z aa bb aaa"
        );
        assert_eq!(written("upperRoman", &[4, 1994, 0]), "IV MCMXCIV 0");
        assert_eq!(written("ordinal", &[1, 2, 11, 23]), "1st 2nd 11th 23rd");
        assert_eq!(
            written("ordinalText", &[1, 12, 20, 35]),
            "First Twelfth Twentieth Thirty-fifth"
        );
        assert_eq!(written("ideographTraditional", &[1, 10, 11]), "甲 癸 11");
        assert_eq!(
            written(
                "chineseCountingThousand",
                &[10, 12, 20, 105, 110, 10_010, 200_300]
            ),
            "十 十二 二十 一百零五 一百一十 一万零一十 二十万零三百"
        );
        assert_eq!(
            written("chineseLegalSimplified", &[10, 1002]),
            "壹拾 壹仟零贰"
        );
        assert_eq!(
            written("japaneseCounting", &[11, 105, 10_000]),
            "十一 百五 一万"
        );
    }
}

//! Splits the code of a number format into sections and tokens.

use std::borrow::Cow;

use super::locale::Locale;

/// Excel takes no longer code.
const MAX_CODE_CHARS: usize = 255;

#[derive(Default)]
pub struct Section {
    pub tokens: Vec<Token>,
    pub condition: Option<(Comparison, f64)>,
    pub has_colour: bool,
    pub locale: Locale,
    /// The number in `[DBNum1]`, which asks for East Asian numerals. It is 0 without that.
    pub numerals: u8,
}

#[derive(Clone, PartialEq)]
pub enum Token {
    Literal(String),
    /// One of `0`, `#` and `?`.
    Digit(char),
    Point,
    Comma,
    Percent,
    Slash,
    /// The letter of the exponent, and whether a positive one has a sign.
    Exponent(char, bool),
    General,
    Text,
    /// A letter such as `y`, in lower case, and the number of its repeats. `n` stands for minutes.
    Date(char, usize),
    /// A total of hours, minutes or seconds, as in `[hh]`.
    Elapsed(char, usize),
    /// The words for the two halves of the day.
    Meridiem(&'static str, &'static str),
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Below,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Above,
}

impl Comparison {
    pub fn holds(self, value: f64, bound: f64) -> bool {
        value.partial_cmp(&bound).is_some_and(|order| match self {
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Above => order.is_gt(),
        })
    }
}

impl Token {
    /// Returns the token's text where it has no other meaning.
    pub fn literal(&self) -> Cow<'_, str> {
        match self {
            Self::Literal(text) => text.into(),
            Self::Digit('0') => "0".into(),
            Self::Point => ".".into(),
            Self::Comma => ",".into(),
            Self::Percent => "%".into(),
            Self::Slash => "/".into(),
            _ => "".into(),
        }
    }
}

impl Section {
    pub fn is_date(&self) -> bool {
        let is_date = |token: &Token| {
            matches!(
                token,
                Token::Date(..) | Token::Elapsed(..) | Token::Meridiem(..)
            )
        };
        self.tokens.iter().any(is_date) && !self.tokens.contains(&Token::General)
    }

    pub fn is_blank(&self) -> bool {
        let is_space =
            |token: &Token| matches!(token, Token::Literal(text) if text.trim().is_empty());
        self.tokens.iter().all(is_space)
    }

    /// Returns the literal text, without spaces.
    pub fn signs(&self) -> String {
        let texts = self.tokens.iter().map(|token| match token {
            Token::Literal(text) => text.trim(),
            _ => "",
        });
        texts.collect()
    }

    /// Reads what stands between square brackets.
    fn bracket(&mut self, inside: &str) {
        let lower = inside.to_ascii_lowercase();
        let comparisons = [
            ("<=", Comparison::AtMost),
            (">=", Comparison::AtLeast),
            ("<>", Comparison::Unequal),
            ("<", Comparison::Below),
            (">", Comparison::Above),
            ("=", Comparison::Equal),
        ];
        let condition = comparisons.iter().find_map(|(sign, comparison)| {
            Some((*comparison, inside.strip_prefix(sign)?.trim().parse().ok()?))
        });
        let unit = ['h', 'm', 's']
            .into_iter()
            .find(|unit| lower.chars().all(|c| c == *unit));
        if let Some(currency) = inside.strip_prefix('$') {
            let (symbol, locale) = currency.split_once('-').unwrap_or((currency, ""));
            self.tokens.push(Token::Literal(symbol.into()));
            self.locale = Locale::parse(locale);
        } else if let Some(style) = lower.strip_prefix("dbnum") {
            self.numerals = style.parse().unwrap_or(0);
        } else if condition.is_some() {
            self.condition = condition;
        } else if let Some(unit) = unit {
            self.tokens.push(Token::Elapsed(unit, lower.len()));
        } else {
            self.has_colour = true;
        }
    }

    /// An `m` is the minutes only right after the hours or right before the seconds. Once they have
    /// been given, a later one is the month again.
    fn mark_minutes(&mut self) {
        let unit = |token: &Token| match token {
            Token::Date(letter, _) | Token::Elapsed(letter, _) => Some(*letter),
            _ => None,
        };
        for index in 0..self.tokens.len() {
            let Token::Date('m', count @ ..=2) = self.tokens[index] else {
                continue;
            };
            let mut before = self.tokens[..index].iter().rev().filter_map(unit);
            let has_minutes = before.clone().any(|letter| letter == 'n');
            let after = self.tokens[index + 1..].iter().find_map(unit);
            let is_minutes = match before.next() {
                Some('h') => true,
                Some('s') => !has_minutes,
                _ => after == Some('s'),
            };
            if is_minutes {
                self.tokens[index] = Token::Date('n', count);
            }
        }
    }
}

pub fn sections(code: &str) -> Vec<Section> {
    if code.is_empty()
        || code.eq_ignore_ascii_case("general")
        || code.chars().count() > MAX_CODE_CHARS
    {
        return Vec::new();
    }
    let mut sections = Vec::new();
    let mut section = Section::default();
    let mut rest = code;
    while let Some(c) = rest.chars().next() {
        if let Some((token, length)) = keyword(rest) {
            section.tokens.push(token);
            rest = &rest[length..];
            continue;
        }
        rest = &rest[c.len_utf8()..];
        let token = match c.to_ascii_lowercase() {
            ';' => {
                sections.push(std::mem::take(&mut section));
                continue;
            }
            '[' => {
                section.bracket(take_until(&mut rest, ']'));
                continue;
            }
            '"' => Token::Literal(take_until(&mut rest, '"').into()),
            // These escape a character, leave its width blank, or fill the cell with it.
            escape @ ('\\' | '!' | '_' | '*') => {
                let (next, after) = rest.split_at(rest.ceil_char_boundary(1));
                rest = after;
                Token::Literal(
                    match escape {
                        '_' => " ",
                        '*' => "",
                        _ => next,
                    }
                    .into(),
                )
            }
            '0' | '#' | '?' => Token::Digit(c),
            '.' => Token::Point,
            ',' => Token::Comma,
            '%' => Token::Percent,
            '/' => Token::Slash,
            '@' => Token::Text,
            'e' if rest.starts_with(['+', '-'])
                && section
                    .tokens
                    .iter()
                    .any(|own| matches!(own, Token::Digit(_))) =>
            {
                let has_plus = rest.starts_with('+');
                rest = &rest[1..];
                Token::Exponent(c, has_plus)
            }
            letter @ ('y' | 'm' | 'd' | 'h' | 's' | 'e' | 'g' | 'b' | 'a') => {
                let repeats = rest
                    .bytes()
                    .take_while(|byte| byte.eq_ignore_ascii_case(&(letter as u8)))
                    .count();
                let is_in_number = section
                    .tokens
                    .iter()
                    .any(|own| matches!(own, Token::Digit(_)));
                if letter == 'a' && repeats < 2 || is_in_number && !section.is_date() {
                    Token::Literal(c.into())
                } else {
                    rest = &rest[repeats..];
                    Token::Date(letter, repeats + 1)
                }
            }
            _ => Token::Literal(c.into()),
        };
        section.tokens.push(token);
    }
    sections.push(section);
    sections.iter_mut().for_each(Section::mark_minutes);
    sections
}

fn take_until<'a>(rest: &mut &'a str, end: char) -> &'a str {
    let (taken, after) = rest.split_once(end).unwrap_or((rest, ""));
    *rest = after;
    taken
}

/// Returns the token for a word with which the text starts, and the word's length.
fn keyword(text: &str) -> Option<(Token, usize)> {
    let keywords = [
        ("general", Token::General),
        ("g/通用格式", Token::General),
        ("g/標準", Token::General),
        ("am/pm", Token::Meridiem("AM", "PM")),
        ("a/p", Token::Meridiem("A", "P")),
        ("上午/下午", Token::Meridiem("上午", "下午")),
    ];
    let starts_with = |word: &str| {
        text.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let found = keywords.into_iter().find(|(word, _)| starts_with(word));
    found.map(|(word, token)| (token, word.len()))
}

//! Fills in the section of a format that shows a date or a time.

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};

use super::{
    number::zero_for,
    parse::{Section, Token},
};
use crate::office::text::numerals;

const SECONDS_PER_DAY: u64 = 86_400;
/// The number of the last day of the year 9999.
const LAST_DAY: f64 = 2_958_465.0;
/// The days from the start of the common era to the day 0 of each system.
const EPOCH_1900: i32 = 693_594;
const EPOCH_1904: i32 = 695_056;
/// The first day of each Japanese era, its initial and its name.
const ERAS: [((i32, u32, u32), &str, &str); 5] = [
    ((2019, 5, 1), "R", "令和"),
    ((1989, 1, 8), "H", "平成"),
    ((1926, 12, 25), "S", "昭和"),
    ((1912, 7, 30), "T", "大正"),
    ((1868, 1, 1), "M", "明治"),
];

struct Moment {
    /// The year, the month and the day.
    date: (i32, u32, u32),
    /// Monday is 0.
    weekday: usize,
    /// The seconds since the start of day 0.
    seconds: u64,
    /// The digits after the seconds' point.
    subseconds: String,
}

/// Returns `None` for a value that is no date, where Excel shows only `####`.
pub fn write(section: &Section, value: f64, is_1904: bool) -> Option<String> {
    let tokens = &section.tokens;
    let is_duration = tokens
        .iter()
        .any(|token| matches!(token, Token::Elapsed(..)));
    let has_day = tokens
        .iter()
        .any(|token| matches!(token, Token::Date('y' | 'm' | 'd' | 'e', _)));
    if value.abs() >= LAST_DAY + 1.0 || value < 0.0 && has_day && !is_duration {
        return None;
    }
    let places = tokens
        .iter()
        .filter(|token| **token == Token::Digit('0'))
        .count()
        .min(3);
    let has_seconds = tokens
        .iter()
        .any(|token| matches!(token, Token::Date('s', _) | Token::Elapsed('s', _)));
    let moment = Moment::of(value.abs(), if has_seconds { places } else { 0 }, is_1904)?;
    let is_half_day = tokens
        .iter()
        .any(|token| matches!(token, Token::Meridiem(..)));
    let mut subseconds = moment.subseconds.chars();
    let has_own_sign = section.signs().starts_with(['-', '(']);
    let mut text = String::from(if value < 0.0 && !has_own_sign {
        "-"
    } else {
        ""
    });
    for token in tokens {
        match *token {
            Token::Date(letter, count) => {
                text += &moment.field(section, letter, count, is_half_day);
            }
            Token::Elapsed(unit, count) => {
                let size = match unit {
                    'h' => 3600,
                    'm' => 60,
                    _ => 1,
                };
                text += &in_numerals(section, moment.seconds / size, count, true);
            }
            Token::Meridiem(morning, afternoon) => {
                let words = section.locale.meridiem().filter(|_| morning == "AM");
                let is_morning = moment.seconds % SECONDS_PER_DAY < SECONDS_PER_DAY / 2;
                text += words.unwrap_or([morning, afternoon])[usize::from(!is_morning)];
            }
            Token::Digit(_) => text.push(subseconds.next().unwrap_or('0')),
            ref other => text += &other.literal(),
        }
    }
    Some(text)
}

/// Returns the number that Excel has for a date, a time or both in the form of ISO 8601.
pub fn serial_of_iso_date(text: &str, is_1904: bool) -> Option<f64> {
    let alone = if text.contains(':') {
        ("", text)
    } else {
        (text, "")
    };
    let (date, time) = text.split_once('T').unwrap_or(alone);
    let mut serial = 0.0;
    if !date.is_empty() {
        let epoch = if is_1904 { EPOCH_1904 } else { EPOCH_1900 };
        let day = date.parse::<NaiveDate>().ok()?.num_days_from_ce() - epoch;
        serial = f64::from(Some(day).filter(|day| *day > 60 || *day == 0)?);
    }
    if !time.is_empty() {
        let time: NaiveTime = time.trim_end_matches('Z').parse().ok()?;
        let seconds =
            f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9;
        serial += seconds / 86_400.0;
    }
    Some(serial)
}

/// Writes a number with at least `width` digits, or in the numerals that the section asks for.
fn in_numerals(section: &Section, number: u64, width: usize, is_counted: bool) -> String {
    let digits = format!("{number:0width$}");
    match section.locale.numerals(section.numerals) {
        Some(signs) if is_counted && section.numerals < 3 => numerals::counted(number, signs),
        Some(signs) => numerals::in_digits(&digits, &signs.replacen('零', zero_for(signs), 1)),
        None => digits,
    }
}

impl Moment {
    fn of(value: f64, places: usize, is_1904: bool) -> Option<Self> {
        let scale = 10_u32.pow(u32::try_from(places).ok()?);
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "it is in range"
        )]
        let ticks = (value * 86_400.0 * f64::from(scale)).round() as u64;
        let seconds = ticks / u64::from(scale);
        let day = i32::try_from(seconds / SECONDS_PER_DAY).ok()?;
        let epoch = if is_1904 { EPOCH_1904 } else { EPOCH_1900 };
        let date = NaiveDate::from_num_days_from_ce_opt(epoch + day)?;
        Some(Self {
            // Excel takes 1900 for a leap year.
            date: match day.cast_unsigned() {
                day @ ..=31 if !is_1904 => (1900, 1, day),
                day @ ..=60 if !is_1904 => (1900, 2, day - 31),
                _ => (date.year(), date.month(), date.day()),
            },
            weekday: date.weekday().num_days_from_monday() as usize,
            seconds,
            subseconds: format!("{:0places$}", ticks % u64::from(scale)),
        })
    }

    fn field(&self, section: &Section, letter: char, count: usize, is_half_day: bool) -> String {
        let (year, month, day) = self.date;
        let locale = section.locale;
        let counted = |number: u64| in_numerals(section, number, count.min(2), true);
        let of_year = |year: i32| match (u64::from(year.unsigned_abs()), count) {
            (year, ..=2) if letter != 'e' => in_numerals(section, year % 100, 2, false),
            (year, _) => in_numerals(section, year, 4, false),
        };
        let has_era = locale.is_japanese()
            || section
                .tokens
                .iter()
                .any(|own| matches!(own, Token::Date('g', _)));
        let era = ERAS
            .iter()
            .find(|era| has_era && !locale.is_taiwanese() && era.0 <= self.date);
        let hour = self.seconds / 3600 % 24;
        match (letter, count, era) {
            ('e', _, Some(((first, ..), ..))) => counted((year - first + 1).unsigned_abs().into()),
            ('e', ..) if locale.is_taiwanese() && year > 1911 => {
                counted((year - 1911).unsigned_abs().into())
            }
            ('g', 1, Some((_, initial, _))) => (*initial).into(),
            ('g', _, Some((.., name))) => name.chars().take(count - 1).collect(),
            ('g', 3.., None) if locale.is_taiwanese() => "中華民國".into(),
            ('g', ..) if locale.is_taiwanese() => "民國".into(),
            ('y', ..) if locale.has_buddhist_years() => of_year(year + 543),
            ('y' | 'e', ..) => of_year(year),
            ('b', ..) => of_year(year + 543),
            ('m', ..=2, _) => counted(month.into()),
            ('m', ..) => locale.month(month as usize - 1, count),
            ('d', ..=2, _) => counted(day.into()),
            ('d', ..) => locale.weekday(self.weekday, count > 3),
            ('a', ..) => locale.east_asian_weekday(self.weekday, count > 3),
            ('h', ..) if is_half_day => counted((hour + 11) % 12 + 1),
            ('h', ..) => counted(hour),
            ('n', ..) => counted(self.seconds / 60 % 60),
            ('s', ..) => counted(self.seconds % 60),
            _ => String::new(),
        }
    }
}

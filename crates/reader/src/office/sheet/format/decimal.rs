//! The decimal digits of a number. Excel rounds in decimal, so that 1.005 becomes 1.01.

/// Excel keeps this many digits, and hides the error of binary arithmetic beyond them.
const SIGNIFICANT_DIGITS: usize = 15;
/// Each whole number below this is exact, and keeps all of its digits.
const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;

pub struct Decimal {
    /// The significant digits as ASCII, without zeros at the end.
    digits: Vec<u8>,
    /// The number of places by which the point is to the right of the first digit's start.
    pub point: isize,
}

impl Decimal {
    /// Takes the digits of a finite number, without its sign.
    pub fn of(value: f64) -> Self {
        let value = value.abs();
        let mut text = format!("{value:e}");
        let count = text.find('e').unwrap_or(0);
        if count > SIGNIFICANT_DIGITS + 1 && !is_exact_integer(value) {
            text = format!("{value:.*e}", SIGNIFICANT_DIGITS - 1);
        }
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        let mut decimal = Self {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(),
            point: exponent.parse().unwrap_or(0) + 1,
        };
        decimal.trim();
        decimal
    }

    fn trim(&mut self) {
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// Rounds to this many places after the point, with a half going up.
    pub fn round(&mut self, places: usize) {
        let Ok(kept) = usize::try_from(self.point + places.cast_signed()) else {
            return self.digits.clear();
        };
        let goes_up = self.digits.get(kept).is_some_and(|digit| *digit >= b'5');
        self.digits.truncate(kept);
        if goes_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            if let Some(last) = self.digits.last_mut() {
                *last += 1;
            } else {
                self.digits.push(b'1');
                self.point += 1;
            }
        }
        self.trim();
    }

    fn digits_in(&self, places: std::ops::Range<isize>) -> String {
        let digit = |place| {
            usize::try_from(place)
                .ok()
                .and_then(|place| self.digits.get(place))
        };
        let places = places.filter(|_| !self.is_zero());
        places
            .map(|place| char::from(*digit(place).unwrap_or(&b'0')))
            .collect()
    }

    /// Returns the digits before the point. There are none in a number below one.
    pub fn whole(&self) -> String {
        self.digits_in(0..self.point)
    }

    /// Returns the digits after the point, up to the last one that is not zero.
    pub fn fraction(&self) -> String {
        self.digits_in(self.point..self.digits.len().cast_signed())
    }
}

fn is_exact_integer(value: f64) -> bool {
    value.fract() == 0.0 && value.abs() < EXACT_INTEGERS
}

/// Writes a number that has no format, with all the digits that Excel keeps.
pub fn general(value: f64) -> String {
    if !value.is_finite() {
        return "#NUM!".into();
    }
    if is_exact_integer(value) {
        #[expect(
            clippy::cast_possible_truncation,
            reason = "the number is whole, and fits"
        )]
        return (value as i64).to_string();
    }
    let mut decimal = Decimal::of(value);
    let exponent = decimal.point - 1;
    let is_scientific = !(-9..15).contains(&exponent);
    if is_scientific {
        decimal.point = 1;
    }
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    text += &if decimal.point > 0 {
        decimal.whole()
    } else {
        "0".into()
    };
    let fraction = decimal.fraction();
    if !fraction.is_empty() {
        text.extend([".", &fraction]);
    }
    if is_scientific {
        format!("{text}E{exponent:+03}")
    } else {
        text
    }
}

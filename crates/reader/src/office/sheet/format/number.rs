//! Fills in the section of a format that shows a number.

use super::{
    decimal::{Decimal, general},
    parse::{Section, Token},
};
use crate::office::text::numerals;

/// Writes a number that is not negative. `has_minus` says whether it stands for one that is.
pub fn write(section: &Section, value: f64, has_minus: bool) -> String {
    let tokens = &section.tokens[..];
    let (text, is_zero) = if tokens
        .iter()
        .any(|token| matches!(token, Token::General | Token::Text))
    {
        (with_general(section, value), false)
    } else if let Some(slash) = fraction_bar(tokens) {
        fraction(tokens, slash, value)
    } else {
        decimal(tokens, value)
    };
    let sign = if has_minus && !is_zero { "-" } else { "" };
    let text = format!("{sign}{}", text.trim());
    match section.locale.numerals(section.numerals) {
        Some(signs) => numerals::in_digits(&text, &signs.replacen('零', zero_for(signs), 1)),
        None => text,
    }
}

/// Single digits have a round zero, except in the legal figures.
pub fn zero_for(signs: &str) -> &'static str {
    if signs.contains('一') { "〇" } else { "零" }
}

fn is_digit(token: &Token) -> bool {
    matches!(token, Token::Digit(_))
}

fn with_general(section: &Section, value: f64) -> String {
    let mut number = general(value);
    let signs = section.locale.numerals(section.numerals);
    let (whole, rest) = number.split_at(number.find('.').unwrap_or(number.len()));
    if let (Some(signs), Ok(whole), 1 | 2) = (signs, whole.parse(), section.numerals) {
        number = numerals::counted(whole, signs) + rest;
    }
    let pieces = section.tokens.iter().map(|token| match token {
        Token::General | Token::Text => number.as_str().into(),
        other => other.literal(),
    });
    pieces.collect()
}

/// Returns the text, and whether the number rounds to zero in it.
fn decimal(tokens: &[Token], value: f64) -> (String, bool) {
    let exponent_at = tokens
        .iter()
        .position(|token| matches!(token, Token::Exponent(..)));
    let (mantissa, exponent) = tokens.split_at(exponent_at.unwrap_or(tokens.len()));
    let point_at = mantissa.iter().position(|token| *token == Token::Point);
    let (whole, fraction) = mantissa.split_at(point_at.unwrap_or(mantissa.len()));
    let count = |tokens: &[Token]| tokens.iter().filter(|token| is_digit(token)).count();
    if count(mantissa) == 0 {
        return (tokens.iter().map(Token::literal).collect(), true);
    }

    let mut number = Decimal::of(value);
    let percents = tokens
        .iter()
        .filter(|token| **token == Token::Percent)
        .count();
    number.point += 2 * percents.cast_signed() - 3 * (thousands(whole) + thousands(fraction));
    let mut power = 0;
    if exponent_at.is_some() && !number.is_zero() {
        // With `##0.0E+0`, the exponent is a multiple of three.
        let width = count(whole).cast_signed();
        let is_stepped = width > 1 && whole.contains(&Token::Digit('#'));
        for _ in 0..2 {
            let own = number.point + power;
            let next = if is_stepped {
                (own - 1).div_euclid(width) * width
            } else {
                own - width
            };
            (number.point, power) = (own - next, next);
            number.round(count(fraction));
        }
    }
    number.round(count(fraction));

    let mut text = fill_whole(whole, &number.whole());
    text += &fill_fraction(fraction, &number.fraction());
    if let [Token::Exponent(letter, has_plus), digits @ ..] = exponent {
        text.push(*letter);
        text.extend(if power < 0 {
            Some('-')
        } else {
            has_plus.then_some('+')
        });
        text += &fill_whole(digits, &power.abs().to_string());
    }
    (text, number.is_zero())
}

/// Counts the commas after the last digit. Each divides the number by a thousand.
fn thousands(tokens: &[Token]) -> isize {
    let last = tokens.iter().rposition(is_digit);
    let after = last.map_or(&[][..], |last| &tokens[last + 1..]);
    after
        .iter()
        .take_while(|token| **token == Token::Comma)
        .count()
        .cast_signed()
}

/// Fills the places from the right. The first place takes all digits that are left.
fn fill_whole(tokens: &[Token], digits: &str) -> String {
    let (first, last) = (
        tokens.iter().position(is_digit),
        tokens.iter().rposition(is_digit),
    );
    let (Some(first), Some(last)) = (first, last) else {
        return tokens
            .iter()
            .map(Token::literal)
            .chain([digits.into()])
            .collect();
    };
    let is_grouped = tokens[first..last].contains(&Token::Comma);
    let scaling = last + 1..=last + thousands(tokens).cast_unsigned();
    let mut digits = digits.chars().rev();
    let mut reversed = String::new();
    let mut written = 0;
    for (index, token) in tokens.iter().enumerate().rev() {
        match token {
            Token::Digit(place) => {
                let own = digits.next().or((*place == '0').then_some('0'));
                let rest = digits
                    .by_ref()
                    .take(if index == first { usize::MAX } else { 0 });
                for digit in own.into_iter().chain(rest) {
                    reversed.extend((is_grouped && written > 0 && written % 3 == 0).then_some(','));
                    reversed.push(digit);
                    written += 1;
                }
            }
            Token::Comma if (first..last).contains(&index) || scaling.contains(&index) => {}
            other => reversed.extend(other.literal().chars().rev()),
        }
    }
    reversed.chars().rev().collect()
}

fn fill_fraction(tokens: &[Token], digits: &str) -> String {
    let mut digits = digits.chars();
    let last_zero = tokens.iter().rposition(|token| *token == Token::Digit('0'));
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Digit(_) => {
                text.extend(digits.next().or((Some(index) <= last_zero).then_some('0')));
            }
            Token::Comma => {}
            other => text += &other.literal(),
        }
    }
    text
}

fn is_figure(token: &Token) -> bool {
    is_digit(token) || matches!(token, Token::Literal(text) if text.parse::<u8>().is_ok())
}

fn fraction_bar(tokens: &[Token]) -> Option<usize> {
    let is_bar =
        |three: &[Token]| is_digit(&three[0]) && three[1] == Token::Slash && is_figure(&three[2]);
    tokens.windows(3).position(is_bar).map(|before| before + 1)
}

/// Returns the text, and whether the number rounds to zero in it.
fn fraction(tokens: &[Token], slash: usize, value: f64) -> (String, bool) {
    let above = tokens[..slash]
        .iter()
        .rev()
        .take_while(|token| is_digit(token))
        .count();
    let below = tokens[slash + 1..]
        .iter()
        .take_while(|token| is_figure(token))
        .count();
    let (before, after) = (&tokens[..slash - above], &tokens[slash + 1 + below..]);
    let is_mixed = before.iter().any(is_digit);
    let given: String = tokens[slash + 1..][..below]
        .iter()
        .map(Token::literal)
        .collect();
    let denominator = match given.parse::<f64>() {
        Ok(fixed) if fixed > 0.0 => fixed,
        _ => best_denominator(
            value.fract(),
            (0..below.min(9)).fold(0.0, |most, _| most * 10.0 + 9.0),
        ),
    };
    let parts = (value * denominator).round();
    let whole = if is_mixed {
        (parts / denominator).floor()
    } else {
        0.0
    };
    let numerator = parts - whole * denominator;
    let mut text = fill_whole(
        before,
        &if parts == 0.0 && is_mixed {
            "0".into()
        } else {
            Decimal::of(whole).whole()
        },
    );
    if numerator > 0.0 || !is_mixed {
        text.extend([&general(numerator), "/", &general(denominator)]);
    }
    text.extend(after.iter().map(Token::literal));
    (text, parts == 0.0)
}

/// Returns the last denominator of the continued fraction that is within the limit, as Excel does.
fn best_denominator(mut rest: f64, limit: f64) -> f64 {
    let (mut previous, mut current) = (0.0, 1.0);
    while rest > 1e-9 {
        let next = (1.0 / rest + 1e-9).floor();
        if next * current + previous > limit {
            break;
        }
        (previous, current, rest) = (current, next * current + previous, 1.0 / rest - next);
    }
    current
}

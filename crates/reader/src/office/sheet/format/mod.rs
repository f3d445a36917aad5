//! Writes a value as Excel's number format shows it.
//!
//! A format has up to four sections, for positive numbers, negative numbers, zero and text. [`parse`]
//! splits each into tokens, and [`number`] or [`date`] fills them in.

mod date;
mod decimal;
mod locale;
mod number;
mod parse;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use self::parse::{Comparison, Section, Token};
pub use self::{date::serial_of_iso_date, decimal::general};

#[derive(Default)]
pub struct NumberFormat {
    /// There are none in the format General.
    sections: Vec<Section>,
    text_section: Option<Section>,
    /// Whether this is a date in some languages of Excel, and a time in others.
    is_regional_date: bool,
    /// Whether Excel adds the sign of its system's currency, which the file does not name.
    pub has_unnamed_currency: bool,
}

impl NumberFormat {
    pub fn parse(code: &str) -> Self {
        let mut sections = parse::sections(code);
        let is_fourth = sections.len() > 3;
        let text_section = sections.pop_if(|last| is_fourth || last.tokens.contains(&Token::Text));
        Self {
            sections,
            text_section,
            is_regional_date: false,
            has_unnamed_currency: false,
        }
    }

    /// Returns a format that files give only by its number. Where its form depends on the reader's
    /// system, a date is written as in ISO 8601, and money has no sign of a currency.
    pub fn built_in(id: u32) -> Self {
        let code = match id {
            1 | 59 => "0",
            2 | 60 => "0.00",
            3 | 61 => "#,##0",
            4 | 62 => "#,##0.00",
            5 | 6 | 37 | 38 | 63 | 64 => "#,##0;(#,##0)",
            7 | 8 | 39 | 40 | 65 | 66 => "#,##0.00;(#,##0.00)",
            9 | 67 => "0%",
            10 | 68 => "0.00%",
            11 => "0.00E+00",
            12 | 69 => "# ?/?",
            13 | 70 => "# ??/??",
            14 | 27..=31 | 36 | 50..=54 | 57 | 58 => "yyyy-mm-dd",
            15 => "d-mmm-yy",
            16 => "d-mmm",
            17 => "mmm-yy",
            18 => "h:mm AM/PM",
            19 => "h:mm:ss AM/PM",
            20 | 32 => "h:mm",
            21 | 33 => "h:mm:ss",
            22 => "yyyy-mm-dd h:mm",
            41 | 42 => "#,##0;(#,##0);-",
            43 | 44 => "#,##0.00;(#,##0.00);-",
            45 => "mm:ss",
            46 => "[h]:mm:ss",
            47 => "mm:ss.0",
            48 => "##0.0E+0",
            34 | 35 | 55 | 56 | 71..=81 => return Self::regional_date(),
            _ => "",
        };
        Self {
            has_unnamed_currency: matches!(id, 5..=8 | 42 | 44 | 63..=66),
            ..Self::parse(code)
        }
    }

    fn regional_date() -> Self {
        Self {
            is_regional_date: true,
            ..Self::parse("yyyy-mm-dd;yyyy-mm-dd hh:mm:ss;hh:mm:ss")
        }
    }

    pub fn is_date(&self) -> bool {
        self.sections.first().is_some_and(Section::is_date)
    }

    /// Returns the section for a value, and whether a minus sign goes before what it writes.
    fn section_for(&self, value: f64) -> Option<(&Section, bool)> {
        let is_negative = value < 0.0;
        if self.is_regional_date {
            let index = if value < 1.0 {
                2
            } else {
                usize::from(value.fract() > 0.0)
            };
            return Some((&self.sections[index], is_negative));
        }
        let first = self.sections.first()?;
        let condition_of =
            |index: usize| match (self.sections[index].condition, index, self.sections.len()) {
                (Some(own), ..) => Some(own),
                (None, 0, 2) => Some((Comparison::AtLeast, 0.0)),
                (None, 0, 3..) => Some((Comparison::Above, 0.0)),
                (None, 1, 3..) => Some((Comparison::Below, 0.0)),
                (None, ..) => None,
            };
        let applies = |index: &usize| {
            condition_of(*index).is_none_or(|(test, bound)| test.holds(value, bound))
        };
        let index = (0..self.sections.len()).find(applies)?;
        let section = &self.sections[index];
        let is_for_negatives = match (condition_of(index), condition_of(0)) {
            (Some((Comparison::Below, bound)), _) => bound <= 0.0,
            (Some((Comparison::AtMost | Comparison::Equal, bound)), _) => bound < 0.0,
            (None, Some((Comparison::AtLeast | Comparison::Above, 0.0))) => index == 1,
            _ => false,
        };
        // A sheet may show a loss only by its colour, which text does not have.
        let is_only_coloured = index > 0 && section.has_colour && section.signs() == first.signs();
        let has_minus = section.signs().contains('-') && !first.signs().contains('-');
        Some((
            section,
            is_negative && !has_minus && (!is_for_negatives || is_only_coloured),
        ))
    }

    /// Whether the sheet shows nothing of a value that is not zero. Such a value is written in full.
    pub fn hides(&self, value: f64) -> bool {
        value != 0.0
            && self
                .section_for(value)
                .is_some_and(|(own, _)| own.is_blank())
    }

    pub fn number(&self, value: f64, is_1904: bool) -> String {
        let written = match self.section_for(value).filter(|_| value.is_finite()) {
            Some((section, _)) if section.is_blank() && value != 0.0 => None,
            Some((section, _)) if section.is_date() => date::write(section, value, is_1904),
            Some((section, has_minus)) => Some(number::write(section, value.abs(), has_minus)),
            None => None,
        };
        written.unwrap_or_else(|| general(value))
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(section) = self
            .text_section
            .as_ref()
            .filter(|own| own.tokens.contains(&Token::Text))
        else {
            return text.into();
        };
        let pieces = section.tokens.iter().map(|token| match token {
            Token::Text => text.into(),
            other => other.literal(),
        });
        if text.is_empty() {
            text.into()
        } else {
            pieces.collect::<String>().into()
        }
    }
}

//! The addresses of cells, such as `B7`, and of areas, such as `B7:D9`.

use std::fmt;

/// Rows and columns count from 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area {
    pub first: Address,
    pub last: Address,
}

impl Address {
    pub fn new(row: impl Into<u32>, column: impl Into<u32>) -> Self {
        Self {
            row: row.into(),
            column: column.into(),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.bytes().position(|byte| byte.is_ascii_digit())?);
        let mut column = 0_u32;
        for letter in letters.bytes().filter(u8::is_ascii_alphabetic) {
            let value = u32::from(letter.to_ascii_uppercase() - b'A') + 1;
            column = column.checked_mul(26)?.checked_add(value)?;
        }
        Some(Self::new(
            digits.parse::<u32>().ok()?.checked_sub(1)?,
            column.checked_sub(1)?,
        ))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let places = std::iter::successors(Some(self.column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<_> = places
            .map(|rest| char::from(b'A' + (rest % 26) as u8))
            .collect();
        let letters: String = letters.into_iter().rev().collect();
        write!(out, "{letters}{}", u64::from(self.row) + 1)
    }
}

impl Area {
    pub fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        Some(Self {
            first: Address::parse(first)?,
            last: Address::parse(last)?,
        })
    }
}

impl fmt::Display for Area {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last {
            self.first.fmt(out)
        } else {
            write!(out, "{}:{}", self.first, self.last)
        }
    }
}

impl From<Address> for Area {
    fn from(only: Address) -> Self {
        Self {
            first: only,
            last: only,
        }
    }
}

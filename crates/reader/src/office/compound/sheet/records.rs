//! Splits an XLS stream into its records, and reads the strings in them.

use encoding_rs::Encoding;

use crate::{
    bytes::Bytes,
    office::sheet::{CellStyles, CellText},
};

pub const BEGIN: u16 = 0x0809;
pub const END: u16 = 0x000a;
const CONTINUE: u16 = 0x003c;

pub struct Record<'a> {
    pub kind: u16,
    pub body: &'a [u8],
    /// The bodies of the records that continue this one.
    pub rest: Vec<&'a [u8]>,
}

/// Returns the type of the record at the start of some bytes, and its body.
pub fn first(bytes: &[u8]) -> Option<(u16, &[u8])> {
    let head = bytes.first_chunk::<4>()?;
    Some((head.u16_at(0), bytes.get(4..4 + head.size16_at(2))?))
}

pub fn records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let (kind, body) = first(bytes)?;
        bytes = bytes.tail(4 + body.len());
        let mut rest = Vec::new();
        while let Some((CONTINUE, more)) = first(bytes) {
            bytes = bytes.tail(4 + more.len());
            rest.push(more);
        }
        Some(Record { kind, body, rest })
    })
}

/// Reads fields in turn from a record and from those that continue it.
pub struct Cursor<'a> {
    bytes: &'a [u8],
    rest: &'a [&'a [u8]],
    /// The encoding of a file from before Excel 97, whose strings have no flags.
    code_page: Option<&'static Encoding>,
}

impl<'a> Cursor<'a> {
    pub fn new(record: &'a Record, offset: usize, code_page: Option<&'static Encoding>) -> Self {
        Self {
            bytes: record.body.tail(offset),
            rest: &record.rest,
            code_page,
        }
    }

    fn advance(&mut self) -> Option<()> {
        let (next, rest) = self.rest.split_first()?;
        (self.bytes, self.rest) = (next, rest);
        Some(())
    }

    pub fn is_at_end(&self) -> bool {
        self.bytes.is_empty() && self.rest.is_empty()
    }

    pub fn take(&mut self, length: usize) -> Vec<u8> {
        let mut taken = Vec::new();
        while taken.len() < length && (!self.bytes.is_empty() || self.advance().is_some()) {
            let own = self.bytes.slice(0, length - taken.len());
            taken.extend_from_slice(own);
            self.bytes = &self.bytes[own.len()..];
        }
        taken
    }

    /// Reads an unsigned number of up to four bytes.
    pub fn number(&mut self, bytes: usize) -> usize {
        let taken = self.take(bytes);
        taken
            .iter()
            .rev()
            .fold(0, |number, byte| number << 8 | usize::from(*byte))
    }

    /// Reads characters. Each continuing record says anew whether they have one byte or two.
    pub fn characters(&mut self, count: usize, mut is_wide: bool) -> Vec<u16> {
        if let Some(encoding) = self.code_page {
            return self.take(count).decode(encoding).encode_utf16().collect();
        }
        let mut units = Vec::with_capacity(count);
        loop {
            let size = 1 + usize::from(is_wide);
            let own = self.bytes.slice(0, size * (count - units.len()));
            units.extend(own.chunks_exact(size).map(|unit| {
                if is_wide {
                    unit.u16_at(0)
                } else {
                    unit[0].into()
                }
            }));
            self.bytes = &self.bytes[own.len()..];
            if units.len() == count || self.advance().is_none() {
                return units;
            }
            is_wide = self.number(1) & 1 != 0;
        }
    }

    pub fn runs(&mut self, count: usize, run_bytes: usize) -> Vec<(usize, usize)> {
        let bytes = self.take(count * run_bytes);
        let run = |own: &[u8]| {
            if run_bytes == 2 {
                (own.size8_at(0), own.size8_at(1))
            } else {
                (own.size16_at(0), own.size16_at(2))
            }
        };
        bytes.chunks(run_bytes).map(run).collect()
    }

    /// Reads a string whose length has this many bytes, as its units and its runs.
    pub fn units_and_runs(&mut self, length_bytes: usize) -> (Vec<u16>, Vec<(usize, usize)>) {
        let count = self.number(length_bytes);
        let flags = if self.code_page.is_some() {
            0
        } else {
            self.number(1)
        };
        let runs = self.number(if flags & 8 == 0 { 0 } else { 2 });
        let phonetic_bytes = self.number(if flags & 4 == 0 { 0 } else { 4 });
        let units = self.characters(count, flags & 1 != 0);
        let runs = self.runs(runs, 4);
        self.take(phonetic_bytes);
        (units, runs)
    }

    pub fn string(&mut self, length_bytes: usize) -> String {
        String::from_utf16_lossy(&self.units_and_runs(length_bytes).0)
    }

    pub fn rich_string(&mut self, styles: &CellStyles) -> CellText {
        let (units, runs) = self.units_and_runs(2);
        styles.rich_text(&units, runs.into_iter())
    }
}

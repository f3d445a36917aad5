//! Finds the records and the header of a CSV file or its like. The text itself is never changed.

use std::ops::Range;

use crate::text_format::TextFormat;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const SAMPLED_RECORDS: usize = 50;
/// A text that nothing names as a table needs this many records and columns to count as one.
const LEAST_RECORDS: usize = 5;
const LEAST_COLUMNS: usize = 3;

pub struct Record {
    /// The record with its line break.
    pub bytes: Range<usize>,
    fields: usize,
    /// The number of fields that are not blank.
    filled: usize,
}

/// Splits a text into records. A line break inside quotes ends none.
pub fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let text = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut record = Record {
            bytes: at..at,
            fields: 1,
            filled: 0,
        };
        let (mut is_quoted, mut may_open, mut is_filled) = (false, true, false);
        while let Some(&byte) = text.get(at) {
            at += 1;
            match byte {
                // The second of two quotes opens the field again.
                b'"' if is_quoted || may_open => (is_quoted, may_open) = (!is_quoted, true),
                b'\r' if !is_quoted && text.get(at) == Some(&b'\n') => {}
                b'\n' | b'\r' if !is_quoted => break,
                _ if byte == delimiter && !is_quoted => {
                    record.fields += 1;
                    (may_open, is_filled) = (true, false);
                }
                b' ' => {}
                _ => {
                    record.filled += usize::from(!is_filled);
                    (may_open, is_filled) = (false, true);
                }
            }
        }
        record.bytes.end = at;
        (!record.bytes.is_empty()).then_some(record)
    })
}

/// The first records of a text, as one delimiter splits them.
struct Sample {
    delimiter: u8,
    records: Vec<Record>,
    /// The most usual number of fields, and the number of records that have it.
    columns: usize,
    regular: usize,
}

impl Sample {
    fn best(text: &str) -> Self {
        let of = |delimiter| {
            let filled = records(text, delimiter).filter(|record| record.filled > 0);
            let records: Vec<_> = filled.take(SAMPLED_RECORDS).collect();
            let count = |fields| {
                records
                    .iter()
                    .filter(|record| record.fields == fields)
                    .count()
            };
            let counts = records
                .iter()
                .map(|record| (count(record.fields), record.fields));
            let (regular, columns) = counts
                .filter(|(_, fields)| *fields > 1)
                .max()
                .unwrap_or((0, 1));
            Self {
                delimiter,
                records,
                columns,
                regular,
            }
        };
        let samples = DELIMITERS.into_iter().rev().map(of);
        samples
            .max_by_key(|sample| (sample.regular, sample.columns))
            .expect("there are delimiters")
    }

    /// A title above the header fills fewer fields than the rows do.
    fn format(&self, text: &str) -> TextFormat {
        let most = self
            .records
            .iter()
            .map(|record| record.filled)
            .max()
            .unwrap_or(0);
        let is_header = |record: &&Record| {
            let line = &text[record.bytes.clone()];
            let is_comment = line.starts_with("# ") && record.fields != self.columns;
            2 * record.filled > most.min(self.columns) && !is_comment && !line.starts_with("sep=")
        };
        let header = self.records.iter().find(is_header);
        TextFormat::Delimited {
            delimiter: self.delimiter,
            header: header.map_or(0..0, |record| record.bytes.clone()),
        }
    }
}

/// Returns the format of a text that its name or its label calls a table.
pub fn format_of(text: &str) -> TextFormat {
    Sample::best(text).format(text)
}

/// Returns the format if a text is a table by its content alone: it is regular, and starts with names.
pub fn detect(text: &str) -> Option<TextFormat> {
    let sample = Sample::best(text);
    let first = &text[sample.records.first()?.bytes.clone()];
    let is_name = |field: &str| {
        !field
            .trim_start_matches(['"', ' ', '['])
            .starts_with(|c: char| c.is_ascii_digit())
    };
    let is_table = sample.regular == sample.records.len()
        && sample.regular >= LEAST_RECORDS
        && sample.columns >= LEAST_COLUMNS
        && !first.starts_with('|')
        && !first.contains(", ")
        && first.split(char::from(sample.delimiter)).all(is_name);
    is_table.then(|| sample.format(text))
}

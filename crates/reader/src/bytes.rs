//! Reads little-endian numbers and strings from the records of binary formats.
//!
//! Writers leave out the fields at the end of a record that they do not know, so a field past the
//! end reads as zero. Code that walks over records checks for itself whether a stream is cut short.

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

pub trait Bytes {
    /// Returns the bytes from `start` on.
    fn tail(&self, start: usize) -> &[u8];

    /// Returns up to `length` bytes from `start` on.
    fn slice(&self, start: usize, length: usize) -> &[u8] {
        let tail = self.tail(start);
        &tail[..length.min(tail.len())]
    }

    fn array_at<const N: usize>(&self, at: usize) -> [u8; N] {
        self.tail(at).first_chunk().copied().unwrap_or([0; N])
    }

    fn u8_at(&self, at: usize) -> u8 {
        u8::from_le_bytes(self.array_at(at))
    }

    fn u16_at(&self, at: usize) -> u16 {
        u16::from_le_bytes(self.array_at(at))
    }

    fn i16_at(&self, at: usize) -> i16 {
        i16::from_le_bytes(self.array_at(at))
    }

    fn u32_at(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.array_at(at))
    }

    fn i32_at(&self, at: usize) -> i32 {
        i32::from_le_bytes(self.array_at(at))
    }

    fn f64_at(&self, at: usize) -> f64 {
        f64::from_le_bytes(self.array_at(at))
    }

    /// This method and the next two read a length, an offset or an index of that many bits.
    fn size8_at(&self, at: usize) -> usize {
        self.u8_at(at).into()
    }

    fn size16_at(&self, at: usize) -> usize {
        self.u16_at(at).into()
    }

    fn size32_at(&self, at: usize) -> usize {
        self.u32_at(at) as usize
    }

    fn decode(&self, encoding: &'static Encoding) -> String {
        let text = encoding.decode_without_bom_handling(self.tail(0)).0;
        text.into_owned()
    }

    fn utf16(&self) -> String {
        self.decode(UTF_16LE)
    }

    /// Decodes a string that ends at its first null character.
    fn decode_to_null(&self, encoding: &'static Encoding) -> String {
        let mut text = self.decode(encoding);
        text.truncate(text.find('\0').unwrap_or(text.len()));
        text
    }
}

impl Bytes for [u8] {
    fn tail(&self, start: usize) -> &[u8] {
        self.get(start..).unwrap_or_default()
    }
}

pub fn encoding_of_code_page(code_page: u16) -> &'static Encoding {
    codepage::to_encoding_no_replacement(code_page).unwrap_or(WINDOWS_1252)
}

/// Returns the encoding of a Windows font's character set, unless that is the system's own.
pub fn encoding_of_charset(charset: u8) -> Option<&'static Encoding> {
    let code_page = match charset {
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    };
    Some(encoding_of_code_page(code_page))
}

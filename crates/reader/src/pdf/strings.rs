//! Decodes the text strings of a PDF's title, bookmarks and tags.

/// The characters of PDFDocEncoding from 0x80 to 0xa0. Its other codes are read as Latin-1.
const PUNCTUATION: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

pub fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let special = |byte: u8| PUNCTUATION.chars().nth(byte.checked_sub(0x80)?.into());
    bytes
        .iter()
        .map(|&byte| special(byte).unwrap_or(byte.into()))
        .collect()
}

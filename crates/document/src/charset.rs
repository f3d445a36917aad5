//! A charset that the caller names, and the check of one that a text declares.

use encoding_rs::Encoding;

/// The names that Windows and Python use, and that browsers do not know.
const CODE_PAGES: [(&str, &str); 6] = [
    ("cp936", "gbk"),
    ("cp950", "big5"),
    ("cp932", "shift_jis"),
    ("cp949", "euc-kr"),
    ("latin-1", "latin1"),
    ("utf-8-sig", "utf-8"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Charset(pub(crate) &'static Encoding);

impl Charset {
    /// Returns `None` if no charset has this name.
    pub fn named(typed: &str) -> Option<Self> {
        let name = typed.trim().to_lowercase().replace([' ', '_'], "-");
        let known = CODE_PAGES.iter().find(|(other, _)| *other == name);
        let label = known.map_or(name.as_str(), |(_, label)| label);
        Encoding::for_label_no_replacement(label.as_bytes()).map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }
}

/// Whether a text that declares a single-byte charset is in UTF-8. Many servers label all text as
/// Latin-1. Every byte is valid there, but real text in such a charset is hardly ever valid UTF-8.
pub(crate) fn is_mislabelled_utf8(declared: &'static Encoding, bytes: &[u8]) -> bool {
    declared.is_single_byte()
        && match std::str::from_utf8(bytes) {
            Ok(_) => true,
            // A download may break off inside a character.
            Err(error) => error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii(),
        }
}

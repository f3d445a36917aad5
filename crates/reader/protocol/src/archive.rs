//! The messages about archives, and the signatures by which both sides know one.

use base64::{Engine, display::Base64Display, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// The charsets in which people's files and file names usually are, if they are not in UTF-8.
pub const USUAL_CHARSETS: [&str; 5] = ["gbk", "big5", "shift_jis", "euc-kr", "windows-1252"];

const TAR_BLOCK_BYTES: usize = 512;
const TAR_CHECKSUM: std::ops::Range<usize> = 148..156;

/// What to take out of an archive.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct MemberRequest {
    /// The path of a file or a folder. It may go on into an archive inside the archive.
    pub path: Option<String>,
    /// The charset of names that are not UTF-8.
    pub charset: Option<String>,
}

/// What an archive or a compressed file gave.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unpacked {
    pub content: UnpackedContent,
    /// The data breaks off or fails its checksum, so the content may lack a part.
    pub is_damaged: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum UnpackedContent {
    File {
        /// The file's path in its archive. A compressed file has none.
        path: Option<String>,
        #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
        bytes: Vec<u8>,
    },
    Listing(Vec<ArchiveEntry>),
}

/// One file of an archive, or a folder with nothing in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ArchiveEntry {
    pub path: String,
    pub size: u64,
    pub kind: ArchiveEntryKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ArchiveEntryKind {
    File,
    Encrypted,
    Folder,
    /// A link to this path, which is relative to the link's folder unless it starts with a slash.
    Link(String),
    /// A device or a pipe, which has no content.
    Special,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// An archive with no file starts with the record that ends it.
pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// Old archives have no signature, so the checksum of the first header decides.
pub fn is_tar(bytes: &[u8]) -> bool {
    let Some(header) = bytes.get(..TAR_BLOCK_BYTES) else {
        return false;
    };
    let counted = |(place, byte): (usize, &u8)| {
        u32::from(if TAR_CHECKSUM.contains(&place) {
            b' '
        } else {
            *byte
        })
    };
    let stored = String::from_utf8_lossy(&header[TAR_CHECKSUM]);
    let stored = u32::from_str_radix(stored.trim_matches([' ', '\0']), 8);
    header.contains(&0) && stored == Ok(header.iter().enumerate().map(counted).sum())
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&Base64Display::new(bytes, &STANDARD))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let encoded = <&str>::deserialize(deserializer)?;
    STANDARD.decode(encoded).map_err(D::Error::custom)
}

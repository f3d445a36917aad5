//! Detects the kind of a file from its first bytes, and only then from its content type, since
//! servers often mislabel files.

use data_url::mime::Mime;
use encoding_rs::Encoding;
use reader_protocol::{Compression, is_tar, is_zip};

use crate::{conversion::Input, file_name::FileName, formats::feed};

#[derive(Debug, PartialEq)]
pub enum FileKind {
    Html,
    Pdf,
    Feed,
    RichText,
    Text,
    /// A tar, or a compressed file. A ZIP is `Office` until the reader has looked inside.
    Archive,
    /// This variant and the next two hold the name of the format, for use in messages.
    Office(&'static str),
    Image(&'static str),
    Binary(String),
}

/// The signatures of formats that can be neither read nor shown.
const SIGNATURES: [(&[u8], &str); 13] = [
    (b"\x9b\xa5\x21\0", "a document of Word 1"),
    (b"\xdb\xa5\x2d\0", "a document of Word 2"),
    (b"\xffWPC", "a WordPerfect document"),
    (b"II*\0", "a TIFF image"),
    (b"MM\0*", "a TIFF image"),
    (b"7z\xbc\xaf", "a 7z archive"),
    (b"Rar!\x1a", "a RAR archive"),
    (b"!<arch>\n", "a Debian package or another ar archive"),
    (b"\x7fELF", "a program"),
    (b"\0asm", "a WebAssembly module"),
    (b"\x1a\x45\xdf\xa3", "a WebM or Matroska video"),
    (b"OggS\0", "Ogg audio"),
    (b"SQLite format 3\0", "a SQLite database"),
];

/// Files with these extensions are passed on as they are, though they may well start with a tag.
const SOURCE_EXTENSIONS: [&str; 12] = [
    "md", "markdown", "mdx", "txt", "rst", "json", "xml", "svg", "vue", "svelte", "jsx", "tsx",
];

/// The extensions of page templates. A server that runs a template labels its output as HTML, so
/// under another label the file is the template itself.
const TEMPLATE_EXTENSIONS: [&str; 22] = [
    "php", "phtml", "jsp", "asp", "aspx", "cshtml", "erb", "ejs", "j2", "jinja", "jinja2", "twig",
    "njk", "liquid", "hbs", "mustache", "tmpl", "tpl", "gohtml", "heex", "ftl", "astro",
];
const FEED_EXTENSIONS: [&str; 4] = ["xml", "rss", "atom", "rdf"];
/// The content type for a file of a repository. Any text with this type is treated as source, and
/// never as a page or a feed.
pub const SOURCE_MEDIA_TYPE: &str = "text/x-source";
/// The content type for Markdown that a source has written itself, and whose lines are of no file.
pub const CONVERTED_MEDIA_TYPE: &str = "text/x-converted-markdown";
/// A file with no content type is a page if it has such a name. Many programs export a page under the
/// name of an Office file.
const PAGE_NAMES: &str = ".html .htm .xhtml .shtml .xls .doc";
const SNIFFED_BYTES: usize = 2048;
const SHOWN_LABEL_CHARS: usize = 80;

fn by_signature(start: &[u8]) -> Option<FileKind> {
    if start
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(start)
        .trim_ascii_start()
        .starts_with(b"%PDF-")
    {
        return Some(FileKind::Pdf);
    }
    Some(match start {
        _ if is_tar(start) || Compression::of(start).is_some() => FileKind::Archive,
        [0x89, b'P', b'N', b'G', ..] => FileKind::Image("PNG image"),
        [0xff, 0xd8, 0xff, ..] => FileKind::Image("JPEG image"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => FileKind::Image("GIF image"),
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => FileKind::Image("BMP image"),
        _ if start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WEBP") => {
            FileKind::Image("WebP image")
        }
        _ if is_zip(start) => FileKind::Office("ZIP archive or Office document"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => FileKind::Office("Office document"),
        [9, 8, 8 | 16, 0, ..] | [9, 0, 4, 0, _, _, 16, 0, ..] | [9, 2 | 4, 6, 0, ..] => {
            FileKind::Office("Excel sheet")
        }
        _ if start.starts_with(br"{\rtf") => FileKind::RichText,
        _ => {
            let (_, name) = SIGNATURES
                .iter()
                .find(|(signature, _)| start.starts_with(signature))?;
            FileKind::Binary((*name).into())
        }
    })
}

/// The content type without its parameters. It is empty if there is none.
pub fn essence(label: Option<&Mime>) -> String {
    label
        .map(|label| format!("{}/{}", label.type_, label.subtype))
        .unwrap_or_default()
}

pub fn of(input: &Input) -> FileKind {
    let bytes = input.bytes;
    let start = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    if let Some(kind) = by_signature(start) {
        return kind;
    }
    let label = input.label();
    let essence = essence(label.as_ref());
    let essence = essence.as_str();
    let declared = input
        .charset
        .map(|charset| charset.0)
        .or_else(|| labelled_encoding(label.as_ref()));
    let declared = declared.unwrap_or(encoding_rs::UTF_8);
    let start = declared.decode(start).0;
    let is_control = |c: char| c < ' ' && !matches!(c, '\x07'..='\n' | '\r' | '\x0c' | '\x1b');
    if start.matches(is_control).count() * 50 > start.len() {
        return match essence {
            "application/pdf" => FileKind::Pdf,
            "" => FileKind::Binary("binary data".into()),
            _ => FileKind::Binary(format!(
                "binary data, labelled {}",
                crate::text::head(essence, SHOWN_LABEL_CHARS)
            )),
        };
    }
    let name = FileName::of(input);
    let extension = name.extension();
    let essence = match input.path {
        Some(_) if name.matches(PAGE_NAMES) => "text/html",
        Some(_) => "text/plain",
        None => essence,
    };
    let is_among = |names: &[&str]| extension.is_some_and(|own| names.contains(&own));
    let is_source_file = is_among(&SOURCE_EXTENSIONS);
    let is_served_as_source = match essence {
        SOURCE_MEDIA_TYPE | CONVERTED_MEDIA_TYPE => true,
        // Raw file hosts label every source as plain text on purpose.
        "text/plain" => extension.is_some() && !is_among(&FEED_EXTENSIONS),
        "application/octet-stream" => is_among(&TEMPLATE_EXTENSIONS),
        _ => false,
    };
    if is_served_as_source {
        return FileKind::Text;
    }
    let start = start.trim_start().to_ascii_lowercase();
    if feed::is_feed(from_first_tag(&start)) {
        return FileKind::Feed;
    }
    let is_html = match essence {
        "text/html" | "application/xhtml+xml" => {
            is_whole_page(&start) || !(is_source_file || is_other_text(&start, bytes))
        }
        "text/plain" => is_whole_page(&start) && !is_source_file,
        "" | "application/octet-stream" | "application/pdf" => {
            !is_source_file && (is_whole_page(&start) || starts_with_html_tag(&start))
        }
        _ => essence.ends_with("xml") && is_whole_page(&start),
    };
    if is_html {
        FileKind::Html
    } else {
        FileKind::Text
    }
}

/// Whether a file that starts with these bytes is a PDF, an Office file, an e-book or an archive. Such
/// a file is large beside what is wanted of it, and is read in a process of its own.
pub fn is_document_file(start: &[u8]) -> bool {
    matches!(
        by_signature(&start[..start.len().min(SNIFFED_BYTES)]),
        Some(FileKind::Pdf | FileKind::Office(_) | FileKind::RichText | FileKind::Archive)
    )
}

pub fn labelled_encoding(label: Option<&Mime>) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label?.get_parameter("charset")?.as_bytes())
}

/// Skips any XML declaration and comments at the start of a text.
fn from_first_tag(start: &str) -> &str {
    let mut rest = start;
    while let Some(closer) = [("<?", ">"), ("<!--", "-->")]
        .iter()
        .find(|(opener, _)| rest.starts_with(opener))
    {
        rest = rest
            .split_once(closer.1)
            .map_or("", |(_, after)| after.trim_start());
    }
    rest
}

fn is_whole_page(start: &str) -> bool {
    let rest = from_first_tag(start);
    ["<!doctype html", "<html", "<head>", "<head ", "<body"]
        .iter()
        .any(|opener| rest.starts_with(opener))
}

fn starts_with_html_tag(start: &str) -> bool {
    let tag = start
        .strip_prefix('<')
        .and_then(|rest| rest.split([' ', '>', '\n']).next());
    tag.is_some_and(|tag| {
        [
            "p", "div", "h1", "h2", "table", "title", "meta", "script", "main", "article", "ul",
        ]
        .contains(&tag)
    })
}

/// Whether a file is JSON, XML or tagless text that a server labelled as HTML by default.
fn is_other_text(start: &str, bytes: &[u8]) -> bool {
    let is_json = || {
        start.starts_with(['{', '['])
            && serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok()
    };
    let is_xml = ["<?xml", "<rss", "<feed"]
        .iter()
        .any(|opener| start.starts_with(opener))
        && !start.contains("<html");
    let has_markup = || {
        let telltales: [&[u8]; 7] = [b"</", b"<br", b"<p>", b"<meta", b"<img", b"&amp;", b"&#"];
        let has = |mark: &[u8]| {
            bytes
                .windows(mark.len())
                .any(|window| window.eq_ignore_ascii_case(mark))
        };
        start.starts_with('<') || start.starts_with('\u{feff}') || telltales.into_iter().any(has)
    };
    is_json() || is_xml || start.starts_with("# ") || !has_markup()
}

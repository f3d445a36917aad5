//! Tests on the stored files in `tests/cases/`.

use std::{
    fmt::Write,
    fs,
    panic::catch_unwind,
    path::{Path, PathBuf},
};

use document::{Content, Conversion, Document, Error, Input, LinkStyle, Result};

use crate::{
    package::Parts,
    program::{convert, convert_with, unlabelled},
};

const FEEDS: [&str; 2] = [
    "feeds/a-feed-has-a-heading-date-link-and-text-for-each-entry.rss",
    "feeds/a-feed-has-a-heading-date-link-and-text-for-each-entry.atom",
];

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() {
            files.extend(files_under(&entry.path()));
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    files
}

/// Lists the input files. insta writes a `.snap.new` file beside a snapshot that does not match.
pub fn inputs_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_under(folder);
    files.retain(|file| !has_extension(file, "snap") && !has_extension(file, "new"));
    assert!(!files.is_empty(), "{} has no cases", folder.display());
    files
}

pub fn load(path: &Path) -> Vec<u8> {
    if has_extension(path, "parts") {
        Parts::parse(&fs::read_to_string(path).unwrap()).zip()
    } else {
        fs::read(path).unwrap()
    }
}

/// Writes the outcome of a conversion as the text of a snapshot.
fn describe(outcome: Result<Document>) -> String {
    let mut text = String::new();
    let mut field = |name: &str, value: String| writeln!(text, "{name}: {value}").unwrap();
    match outcome {
        Ok(document) => {
            if let Some(title) = document.title {
                field("title", title);
            }
            if let Some(pages) = document.pages {
                field("pages", pages.to_string());
            }
            for note in document.notes {
                field("note", note.to_string());
            }
            write!(text, "markdown:\n\n{}", document.markdown).unwrap();
        }
        Err(error) => {
            field("error", error.to_string());
            field("value", format!("{error:?}"));
            if let Error::NoText { notes } = error {
                for note in notes {
                    field("note", note.to_string());
                }
            }
        }
    }
    text
}

fn assert_matches_snapshot(path: &Path) {
    let name = path.file_name().unwrap().to_str().unwrap();
    let outcome = describe(convert(&unlabelled(&load(path))));
    insta::with_settings!({
        snapshot_path => path.parent().unwrap(),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, outcome);
    });
}

#[test]
fn every_case_matches_its_snapshot() {
    let mut failed = inputs_under(&root());
    // A failure is caught so that one run prints the diffs of all cases.
    failed.retain(|path| catch_unwind(|| assert_matches_snapshot(path)).is_err());
    assert!(failed.is_empty(), "these cases failed: {failed:#?}");
}

#[test]
fn every_snapshot_has_its_case() {
    let mut orphans = files_under(&root());
    orphans.retain(|file| has_extension(file, "snap") && !file.with_extension("").exists());
    assert!(orphans.is_empty(), "these have no input: {orphans:#?}");
}

#[test]
fn a_file_is_read_the_same_under_any_label() {
    let documents = ["office", "epub", "feeds"].map(|folder| inputs_under(&root().join(folder)));
    for path in documents.concat() {
        let bytes = load(&path);
        let expected = describe(convert(&unlabelled(&bytes)));
        let mut labels = vec!["application/octet-stream", "text/html"];
        if path.starts_with(root().join("feeds")) {
            labels.extend(["application/rss+xml", "text/xml"]);
        }
        for label in labels {
            let input = Input {
                content_type: Some(label),
                ..unlabelled(&bytes)
            };
            let name = path.display();
            assert_eq!(describe(convert(&input)), expected, "{name} as {label}");
        }
    }
}

#[test]
fn the_raw_content_of_a_feed_is_its_source() {
    for name in FEEDS {
        let source = fs::read_to_string(root().join(name)).unwrap();
        let raw = Conversion::new(Content::Raw, LinkStyle::default());
        let document = convert_with(&unlabelled(source.as_bytes()), raw).unwrap();
        assert_eq!(document.markdown, source);
    }
}

#[test]
fn a_decoded_feed_is_read_as_it_is_whatever_charset_it_declares() {
    let feed = r#"<?xml version="1.0" encoding="GBK"?><rss version="2.0"><channel><title>中文</title></channel></rss>"#;
    let input = Input {
        is_decoded: true,
        ..unlabelled(feed.as_bytes())
    };
    assert_eq!(convert(&input).unwrap().title.as_deref(), Some("中文"));
}

#[test]
fn mode_full_lists_deleted_and_hidden_text_with_no_note() {
    let full = Conversion::new(Content::Full, LinkStyle::default());
    for format in ["docx.parts", "doc", "rtf"] {
        let name = format!("office/symbols-scripts-and-changes-are-as-word-shows-them.{format}");
        let document = convert_with(&unlabelled(&load(&root().join(name))), full).unwrap();
        let (_, listed) = document.markdown.split_once("\n\n## ").unwrap();
        let expected = "Text that tracked changes delete (struck out)\n\nDue on May ~~17~~\n\n\
            ## Hidden text (in bold)\n\nPrice: 100**0**";
        assert_eq!(
            (listed, &document.notes[..]),
            (expected, &[][..]),
            "{format}"
        );
    }
}

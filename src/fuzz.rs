//! The targets of `cargo fuzz`. Each takes any bytes, and panics if a rule is broken.

use document::{
    Cancellation, Conversion, Document, Input,
    reader::{FileProblem, MemberRequest, Reply},
    view::{
        Fragment, IndexedText, View, ViewKind, ViewRequest,
        find::{self, Query},
        outline, units,
    },
};
use serde_json::Value;

use crate::{config, environment::Environment, fetch, jiuwen};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 12] = [
    ("html", html),
    ("windows", windows),
    ("source", |bytes| files(bytes, &SOURCE_NAMES)),
    ("json", |bytes| files(bytes, &["a.json", "a.jsonl"])),
    ("yaml", |bytes| files(bytes, &["a.yaml"])),
    ("lines", |bytes| files(bytes, &["a.log", "a.csv", "a"])),
    ("archive", archive),
    ("frames", jiuwen::fuzz::frames),
    ("cdp", fetch::fuzz_browser),
    ("commands", jiuwen::commands::fuzz),
    ("settings", settings),
    ("stored", jiuwen::fuzz::stored),
];

#[rustfmt::skip]
const SOURCE_NAMES: [&str; 14] = [
    "a.py", "a.ts", "a.rs", "a.go", "a.cpp", "a.java", "a.cs", "a.kt", "a.php", "a.rb", "a.sh", "a.pl",
    "a.lua", "a.toml",
];

fn html(bytes: &[u8]) {
    let url = "https://site.example/a/b".parse().ok();
    let input = Input {
        bytes,
        content_type: Some("text/html"),
        url: url.as_ref(),
        ..Input::default()
    };
    let no_reader = |_, _: &[u8]| Ok(Reply::Problem(FileProblem::WrongKind));
    for conversion in Conversion::all() {
        let Ok(document) =
            document::convert(&input, conversion, &no_reader, &Cancellation::default())
        else {
            continue;
        };
        let entries = document.contents.entries.iter().map(|entry| &entry.bytes);
        let anchors = document.contents.anchors.iter().map(|anchor| &anchor.bytes);
        for bytes in entries.chain(anchors) {
            let part = document.markdown.get(bytes.clone());
            assert!(part.is_some(), "{bytes:?} is outside the text");
        }
    }
}

/// The first line is the question, and its length sets the size of a window.
fn windows(bytes: &[u8]) {
    let given = String::from_utf8_lossy(bytes);
    let (question, body) = given.split_once('\n').unwrap_or(("", &given));
    let document = Document::verbatim(body.into());
    let limit = 1 + 3 * question.len();
    let text = IndexedText::new(document.markdown, document.contents);
    let mut joined = String::new();
    let mut next = Some(0);
    while let Some(offset) = next {
        let window = text.window(offset, limit).unwrap();
        assert!(window.offset == offset && units(window.text) <= limit.max(2));
        joined.push_str(window.text);
        next = window.next_offset;
    }
    assert_eq!(joined, body);
    let query = Query::new(question);
    let found = find::within(&text, &query, 0, limit, &Cancellation::default()).unwrap();
    find::show(&found.passages);
    outline::of(&text, &(0..body.len()));
    let named = Fragment::new(question).and_then(|fragment| fragment.locate(&text.contents));
    let offsets = found.passages.iter().map(|passage| passage.offset);
    for offset in offsets.chain(named.map(|bytes| text.offset_of(bytes.start))) {
        assert_eq!(text.window(offset, limit).unwrap().offset, offset);
    }
}

/// The first line is both the question and the fragment, and its length chooses the file's name.
fn files(bytes: &[u8], names: &[&str]) {
    let given = String::from_utf8_lossy(bytes);
    let (question, body) = given.split_once('\n').unwrap_or(("", &given));
    let input = Input {
        bytes: body.as_bytes(),
        path: Some(names[question.len() % names.len()]),
        ..Input::default()
    };
    let no_reader = |_, _: &[u8]| Ok(Reply::Problem(FileProblem::WrongKind));
    let cancel = Cancellation::default();
    let Ok(document) = document::convert(&input, Conversion::default(), &no_reader, &cancel) else {
        return;
    };
    let text = IndexedText::new(document.markdown, document.contents);
    for kind in [ViewKind::Text, ViewKind::Outline] {
        for find in [Vec::new(), vec![question.into()]] {
            let request = ViewRequest {
                kind,
                find,
                fragment: Fragment::new(question),
                ..ViewRequest::new(100 + 9 * question.len())
            };
            let view = View::of(&text, &document.outside, &request, &cancel);
            for passage in view.into_iter().filter_map(|view| view.passages).flatten() {
                assert_eq!(
                    text.window(passage.offset, 1).unwrap().offset,
                    passage.offset
                );
            }
        }
    }
}

/// The first line is the member. The archives after it are each tried, so that one seed has all kinds.
fn archive(bytes: &[u8]) {
    let (member, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').unwrap_or(0));
    let member = String::from_utf8_lossy(member).into_owned();
    let starts = rest
        .windows(4)
        .enumerate()
        .filter(|(_, mark)| mark == b"\n==\n");
    for (start, _) in starts.take(8) {
        let file = &rest[start + 4..];
        let file = &file[..file
            .windows(4)
            .position(|mark| mark == b"\n==\n")
            .unwrap_or(file.len())];
        for path in [None, Some(member.clone())] {
            let request = MemberRequest {
                path,
                charset: None,
            };
            let allowance = archive::Allowance::for_file_of(file.len(), |_| ());
            let _ = archive::unpack(file, &request, |_| Ok(None), &allowance);
        }
    }
}

fn settings(bytes: &[u8]) {
    let Ok(given) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    config::validate(&given);
    let once = serde_json::json!(config::read(&given, &Environment::default()));
    config::read(&once, &Environment::default());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_survives_its_seed_and_splices_of_it() {
        let mut random = fastrand::Rng::with_seed(8);
        for (name, target) in TARGETS {
            let seed =
                std::fs::read(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            target(&seed);
            for _ in 0..100 {
                let mut spliced = seed.clone();
                for _ in 0..3 {
                    let from = random.usize(..seed.len());
                    let at = random.usize(..spliced.len());
                    let piece = seed[from..].iter().take(random.usize(..40));
                    let end = at + random.usize(..20);
                    spliced.splice(at..end.min(spliced.len()), piece.copied());
                }
                target(&spliced);
            }
        }
    }
}

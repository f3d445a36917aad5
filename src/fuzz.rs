//! The targets of `cargo fuzz`. Each takes any bytes, and panics if a rule is broken.

use document::{
    Cancellation, Conversion, Document, Input,
    reader::{FileProblem, Reply},
    view::{
        Fragment, IndexedText,
        find::{self, Query},
        outline, units,
    },
};
use serde_json::Value;

use crate::{config, environment::Environment, fetch, jiuwen};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 7] = [
    ("html", html),
    ("windows", windows),
    ("frames", jiuwen::fuzz::frames),
    ("cdp", fetch::fuzz_browser),
    ("commands", jiuwen::commands::fuzz),
    ("settings", settings),
    ("stored", jiuwen::fuzz::stored),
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

//! The targets of `cargo fuzz`. Each takes any bytes, and panics if a rule is broken.

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{
    config,
    document::{self, Form, Input, reader::Reply},
    environment::Environment,
    fetch, jiuwen,
};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 7] = [
    ("html", html),
    ("windows", fetch::fuzz::windows),
    ("frames", jiuwen::fuzz::frames),
    ("cdp", fetch::fuzz::cdp),
    ("commands", jiuwen::commands::fuzz),
    ("settings", settings),
    ("stored", jiuwen::fuzz::stored),
];

fn html(bytes: &[u8]) {
    let url = "https://site.example/a/b".parse().ok();
    let input = Input {
        bytes,
        is_decoded: false,
        content_type: Some("text/html"),
        url: url.as_ref(),
    };
    let no_reader = |_, _: &[u8]| Ok(Reply::Problem("is not read here".into()));
    for form in Form::all_conversions() {
        let Ok(document) = document::convert(&input, form, &no_reader, &CancellationToken::new())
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

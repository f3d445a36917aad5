//! Compares each catalogue in `locale/` with the schemas of the facts and settings that it words,
//! and with the phrases in the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;
use schemars::JsonSchema;
use serde_json::Value;

use super::{finding::NOTE_KEY, observation::Observation};
use crate::{config::Settings, input, note::Note};

type Names = BTreeSet<String>;

/// The findings that JavaScript makes, and those that only the stored rows of earlier versions have.
/// They have no values.
const OTHER_FINDINGS: [&str; 8] = [
    "waiting",
    "saveFirst",
    "disconnected",
    "noVision",
    "imageRefused",
    "addonMissing",
    "credentialMissing",
    "unavailable",
];

/// The English words of these sections stand in the source, so only other catalogues have them.
const TRANSLATED_SECTIONS: [&str; 10] = [
    "hints",
    "expected",
    "retired",
    "subcommands",
    "topics",
    "fields",
    "states",
    "presets",
    "advice",
    "command",
];

/// The sections whose words only phrases use.
const PHRASE_SECTIONS: [&str; 9] = [
    "activity", "answers", "chat", "dialogs", "layout", "mcp", "notices", "settings", "status",
];

/// Returns every catalogue by its language.
fn catalogues() -> BTreeMap<String, Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("locale");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    files
        .map(|path| {
            let language = path.file_stem().unwrap().to_string_lossy().into_owned();
            (
                language,
                serde_json::from_slice(&fs::read(path).unwrap()).unwrap(),
            )
        })
        .collect()
}

fn keys(object: &Value) -> Names {
    let fields = object.as_object().into_iter().flatten();
    fields.map(|(key, _)| key.clone()).collect()
}

fn marks(words: &Value) -> Names {
    let mark = Regex::new(r"\{(\w+)\}").unwrap();
    let text = words.as_str().filter(|text| !text.trim().is_empty());
    let found = mark.captures_iter(text.expect("a catalogue's entry is text that is not blank"));
    found.map(|captures| captures[1].into()).collect()
}

/// Returns the tag of each variant of `T`, with the names of the values that the variant always
/// has. A tag comes twice if two variants share it.
fn variants<T: JsonSchema>(tag: &str) -> Vec<(String, Names)> {
    let mut variants = Vec::new();
    let mut pending = vec![input::schema_of::<T>()];
    while let Some(schema) = pending.pop() {
        if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
            pending.extend(choices.iter().cloned());
            continue;
        }
        let name = schema["properties"][tag]["const"].as_str().unwrap();
        let mut values: Names = serde_json::from_value(schema["required"].clone()).unwrap();
        values.remove(tag);
        variants.push((name.into(), values));
    }
    variants
}

/// Joins the Rust files at or under a path of the crate.
fn source(path: &str) -> String {
    fn read(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| read(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path))
}

/// Returns the key of each `phrase!` of a section, with the names of its values.
fn phrases_in(section: &str) -> Vec<(String, Names)> {
    let start = Regex::new(&format!(r#"phrase!\(\s*"{section}\.(\w+)""#)).unwrap();
    let value = Regex::new(r",\s*(\w+)").unwrap();
    let source = source("src");
    let phrase = |found: regex::Captures| {
        let mut depth = 0;
        let mut outermost = String::new();
        for character in source[found.get(0).unwrap().end()..].chars() {
            depth += i32::from(character == '(') - i32::from(character == ')');
            match depth {
                ..0 => break,
                0 => outermost.push(character),
                _ => {}
            }
        }
        let names = value
            .captures_iter(&outermost)
            .map(|name| name[1].to_owned());
        (found[1].to_owned(), names.collect())
    };
    start.captures_iter(&source).map(phrase).collect()
}

#[track_caller]
fn assert_keys(place: &str, section: &Value, expected: &Names) {
    let present = keys(section);
    let missing: Vec<_> = expected.difference(&present).collect();
    assert!(missing.is_empty(), "{place} has no words for {missing:?}");
    let unused: Vec<_> = present.difference(expected).collect();
    assert!(
        unused.is_empty(),
        "{place} has {unused:?}, which nothing makes"
    );
}

#[track_caller]
fn assert_worded(section: &str, facts: &[(String, Names)]) {
    let expected = facts.iter().map(|(key, _)| key.clone()).collect();
    for (language, catalogue) in catalogues() {
        let place = format!("\"{section}\" in locale/{language}.json");
        assert_keys(&place, &catalogue[section], &expected);
        for (key, values) in facts {
            let marks = marks(&catalogue[section][key]);
            let unknown: Vec<_> = marks.difference(values).collect();
            assert!(
                unknown.is_empty(),
                "{place}: {key} has no value for {unknown:?}"
            );
        }
    }
}

/// Returns the path and the schema of each setting in `block` and in the sections within it.
fn settings<'a>(block: &'a Value, prefix: &str) -> Vec<(String, &'a Value)> {
    let mut found = Vec::new();
    for (key, field) in block["properties"].as_object().unwrap() {
        if prefix.is_empty() || field["role"] == "section" {
            found.extend(settings(field, &format!("{prefix}{key}.")));
        } else {
            found.push((format!("{prefix}{key}"), field));
        }
    }
    found
}

#[test]
fn every_note_has_words_in_every_catalogue() {
    assert_worded("notes", &variants::<Note>("code"));
}

#[test]
fn every_finding_has_words_in_every_catalogue() {
    let mut facts = variants::<Observation>("key");
    facts.extend(phrases_in("findings"));
    facts.push((NOTE_KEY.into(), ["text".into()].into()));
    facts.extend(OTHER_FINDINGS.map(|key| (key.into(), Names::new())));
    assert_worded("findings", &facts);
}

#[test]
fn every_phrase_has_words_in_every_catalogue() {
    for section in PHRASE_SECTIONS {
        assert_worded(section, &phrases_in(section));
    }
}

#[test]
fn the_command_has_chinese_words_for_its_own_phrases_and_for_all_advice() {
    let chinese = &catalogues()["zh"];
    let phrases = phrases_in("command");
    let (replacements, own): (Names, Names) = keys(&chinese["command"])
        .into_iter()
        .partition(|key| key.contains('.'));
    assert_eq!(own, phrases.iter().map(|(key, _)| key.clone()).collect());
    for (key, values) in &phrases {
        assert!(marks(&chinese["command"][key]).is_subset(values), "{key}");
    }
    for key in replacements {
        let (section, name) = key.split_once('.').unwrap();
        assert!(
            marks(&chinese["command"][&key]).is_subset(&marks(&chinese[section][name])),
            "{key}"
        );
    }

    let advice = Regex::new(r#"(?:\.advice|Advice|UserCan)\(\s*"([^"]+)""#).unwrap();
    let notes = source("src/note") + &source("src/diagnostic/document.rs");
    let given = advice
        .captures_iter(&notes)
        .map(|found| found[1].to_owned());
    assert_keys(
        "\"advice\" in locale/zh.json",
        &chinese["advice"],
        &given.collect(),
    );
}

#[test]
fn no_catalogue_speaks_to_the_model_or_names_a_setting_that_has_a_label() {
    let english = &catalogues()["en"];
    let labelled = keys(&english["labels"]);
    for section in PHRASE_SECTIONS
        .into_iter()
        .chain(["findings", "notes", "rows", "card"])
    {
        for (key, words) in english[section].as_object().unwrap() {
            let words = words.as_str().unwrap().replace("{@", "{@_");
            let is_for_model = ["the user", "pass offset", "call web_"]
                .iter()
                .any(|part| words.to_lowercase().contains(part));
            let names_key = labelled
                .iter()
                .any(|path| words.replace(&format!("_{path}"), "").contains(path));
            assert!(!is_for_model && !names_key, "{section}.{key}");
        }
    }
}

#[test]
fn every_catalogue_has_the_english_keys_and_marks() {
    let catalogues = catalogues();
    let english = &catalogues["en"];
    for (language, catalogue) in catalogues.iter().filter(|(language, _)| *language != "en") {
        let mut sections = keys(english);
        sections.extend(TRANSLATED_SECTIONS.map(String::from));
        assert_keys(&format!("locale/{language}.json"), catalogue, &sections);
        // A note may have a value that is English itself, which a translation leaves out.
        for section in keys(english).iter().filter(|section| *section != "notes") {
            let place = format!("\"{section}\" in locale/{language}.json");
            assert_keys(&place, &catalogue[section], &keys(&english[section]));
            for (key, words) in english[section].as_object().unwrap() {
                assert_eq!(
                    marks(&catalogue[section][key]),
                    marks(words),
                    "{place}: {key}"
                );
            }
        }
    }
}

#[test]
fn every_setting_is_translated_with_what_it_expects() {
    let schema = input::schema_of::<Settings>();
    let settings = settings(&schema, "");
    let mut codes = Names::new();
    for (path, field) in &settings {
        let entry = field.get("items").unwrap_or(field);
        let code = entry["expectedCode"].as_str();
        assert_eq!(code.is_some(), entry["expected"].is_string(), "{path}");
        codes.extend(code.map(String::from));
    }
    for (language, catalogue) in catalogues()
        .iter()
        .filter(|(language, _)| *language != "en")
    {
        let place = |section| format!("\"{section}\" in locale/{language}.json");
        assert_keys(&place("expected"), &catalogue["expected"], &codes);
        // The card shows one common hint under each secret that has a label.
        let needs_hint = |(path, field): &&(String, &Value)| {
            let has_common_hint =
                field["role"] == "secret" && catalogue["labels"][path].is_string();
            !has_common_hint || catalogue["hints"][path].is_string()
        };
        let paths = settings
            .iter()
            .filter(needs_hint)
            .map(|(path, _)| path.clone());
        assert_keys(&place("hints"), &catalogue["hints"], &paths.collect());
    }
}

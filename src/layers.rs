//! Checks that imports between the top modules follow the layers that `lib.rs` lists.

use std::{collections::HashMap, fs, path::Path};

use regex::Regex;

/// Maps each top module to its layer, where a greater number is a lower layer. A layer is a
/// paragraph of `mod` lines.
fn layers() -> HashMap<String, usize> {
    let declaration = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    let root = include_str!("lib.rs").replace('\r', "");
    let mut layers = HashMap::new();
    for (layer, paragraph) in root.split("\n\n").enumerate() {
        for module in declaration.captures_iter(paragraph) {
            layers.insert(module[1].to_owned(), layer);
        }
    }
    layers
}

/// Lists the first segment of each path in the code that starts at the crate's root.
fn imported_modules(source: &str) -> Vec<String> {
    let token = Regex::new(r"(?m)^\s*//.*|\w+|::|[{},]").unwrap();
    let tokens: Vec<_> = token
        .find_iter(source)
        .map(|token| token.as_str().trim_start())
        .filter(|token| !token.starts_with("//"))
        .collect();
    let mut modules = Vec::new();
    for start in 0..tokens.len() {
        match &tokens[start..] {
            ["crate", "::", group @ ..] if group.first() == Some(&"{") => {
                let mut depth = 0;
                for pair in group.windows(2) {
                    depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
                    match (depth, pair) {
                        (0, _) => break,
                        (1, ["{" | ",", name]) if *name != "}" => modules.push((*name).to_owned()),
                        _ => {}
                    }
                }
            }
            ["crate", "::", name, ..] => modules.push((*name).to_owned()),
            _ => {}
        }
    }
    modules
}

/// Describes each import in one file of `module` that does not lead to a lower layer.
fn violations(module: &str, source: &str) -> Vec<String> {
    let layers = layers();
    let is_allowed = |other: &String| other == module || layers.get(other) > layers.get(module);
    let imports = imported_modules(source).into_iter();
    imports
        .filter(|other| !is_allowed(other))
        .map(|other| format!("{module} imports {other}"))
        .collect()
}

/// Reads the Rust files at or under a path. Files of tests are left out, since a test may set up
/// the layers above the one that it tests.
fn read_sources(path: &Path) -> Vec<(String, String)> {
    if path.file_stem().is_some_and(|name| name == "tests") {
        Vec::new()
    } else if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        entries
            .flat_map(|entry| read_sources(&entry.unwrap().path()))
            .collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        vec![(
            path.display().to_string(),
            fs::read_to_string(path).unwrap(),
        )]
    } else {
        Vec::new()
    }
}

#[test]
fn every_module_imports_only_from_lower_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut problems = Vec::new();
    // This file holds bad imports as examples.
    for module in layers().keys().filter(|module| *module != "layers") {
        let folder = root.join(module);
        let path = if folder.is_dir() {
            folder
        } else {
            folder.with_extension("rs")
        };
        let sources = read_sources(&path);
        assert!(!sources.is_empty(), "{module} has no files");
        for (file, source) in sources {
            let in_file = violations(module, &source).into_iter();
            problems.extend(in_file.map(|problem| format!("{file}: {problem}")));
        }
    }
    assert!(
        problems.is_empty(),
        "The layers in src/lib.rs forbid: {problems:#?}"
    );
}

#[test]
fn an_upward_or_sideways_import_is_reported() {
    let source = "
        // A comment may mention crate::binding.
        use crate::{api::{Key, tools}, fetch::Page, search::SearchHit, text,};
        fn run() { crate::research::research(); crate::jiuwen::chat(); }
    ";
    assert_eq!(
        violations("search", source),
        [
            "search imports fetch",
            "search imports research",
            "search imports jiuwen"
        ]
    );
}

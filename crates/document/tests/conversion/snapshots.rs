//! Compares the output of each input file in the folder `cases` with the snapshot beside it.

use std::{
    fs, panic,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use dsh_uplink_document::view::View;
use regex::Regex;

use crate::{
    case::{Case, Frame},
    filler,
    request::{IndexedPage, Request, assert_clutter_is_only_in_full},
};

/// Matches a run of lines from the frame `site`. A snapshot shows it as `{clutter}`.
static CLUTTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^.*CLUTTER.*(\n+.*CLUTTER.*)*").unwrap());

#[test]
fn each_input_gives_its_snapshot() {
    let mut inputs = files();
    inputs.retain(|path| is_input(path));
    assert!(!inputs.is_empty());
    // Every file is checked, so that one run prints all the diffs.
    inputs.retain(|path| panic::catch_unwind(|| check(path)).is_err());
    assert!(inputs.is_empty(), "These inputs failed: {inputs:#?}");
}

#[test]
fn each_snapshot_has_one_input_and_there_is_no_other_file() {
    let files = files();
    for path in files.iter().filter(|path| !is_input(path)) {
        let is_its_input =
            |input: &&PathBuf| is_input(input) && input.with_extension("snap") == *path;
        let count = files.iter().filter(is_its_input).count();
        assert_eq!(count, 1, "{} needs exactly one input.", path.display());
    }
}

fn files() -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conversion/cases")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let is_hidden = path.file_name().unwrap().to_string_lossy().starts_with('.');
            // When a snapshot differs, insta leaves the new output in a `.snap.new` file.
            if path.is_dir() {
                folders.push(path);
            } else if !is_hidden && !has_extension(&path, "new") {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

fn is_input(path: &Path) -> bool {
    has_extension(path, "cases") || has_extension(path, "html")
}

fn check(path: &Path) {
    let name = path.file_stem().unwrap().to_str().unwrap();
    // Git may have changed the line endings on Windows.
    let file = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let cases = if has_extension(path, "html") {
        vec![Case::of_page(name, &file)]
    } else {
        Case::parse_all(&file)
    };
    let report: Vec<_> = cases.iter().map(report).collect();
    insta::with_settings!({
        snapshot_path => path.parent().unwrap(),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, report.join("\n\n"));
    });
}

/// Writes a case's part of the snapshot. Requests in a row that give the same output share it.
fn report(case: &Case) -> String {
    let input = case.input();
    if case.frame != Frame::None {
        assert_clutter_is_only_in_full(&input, case.url.as_deref());
    }
    let outputs: Vec<_> = case
        .requests()
        .into_iter()
        .map(|(json, request)| (json, output(case, &input, &request)))
        .collect();
    let mut lines = vec![format!("=== {}", case.name)];
    for group in outputs.chunk_by(|(_, one), (_, next)| one == next) {
        lines.extend(group.iter().map(|(json, _)| format!("@read {json}")));
        lines.push(group[0].1.clone());
    }
    lines.join("\n")
}

fn output(case: &Case, input: &str, request: &Request) -> String {
    let document = request.convert(input, case.url.as_deref());
    let mut lines = Vec::new();
    lines.extend(document.title.iter().map(|title| format!("Title: {title}")));
    lines.extend(document.obstacle.map(|kind| format!("Obstacle: {kind:?}")));
    lines.extend(
        document
            .redirect
            .iter()
            .map(|url| format!("Redirect: {url}")),
    );
    lines.extend(
        document
            .embedded_file
            .iter()
            .map(|url| format!("File: {url}")),
    );
    lines.extend(
        document
            .controls
            .iter()
            .map(|control| format!("To press: {}", control.label)),
    );
    lines.extend(
        document
            .has_relative_links
            .then(|| "Links: relative".into()),
    );
    lines.extend(document.notes.iter().map(|note| format!("Note: {note}")));
    let markdown = if request.is_for_view() {
        let view = IndexedPage::new(document).view(request);
        lines.extend(describe(&view));
        view.markdown
    } else {
        document.markdown
    };
    // The marks show whether the Markdown starts or ends with white space.
    lines.push(format!("<<<\n{}\n>>>", abridge(case, input, &markdown)));
    lines.join("\n")
}

fn describe(view: &View) -> Vec<String> {
    let mut lines = vec![format!(
        "View: offset {}, next offset {:?}, total {}",
        view.offset, view.next_offset, view.total_chars
    )];
    lines.extend(view.notes.iter().map(|note| format!("Note: {note}")));
    lines.extend(view.lines.map(|own| format!("{own:?}")));
    lines.extend(
        view.header
            .iter()
            .map(|header| format!("Header: {header:?}")),
    );
    lines.extend(view.passages.iter().flatten().map(|passage| {
        format!(
            "Passage: offset {}, anchor {:?}, headings {:?}",
            passage.offset, passage.anchor, passage.headings
        )
    }));
    lines
}

/// Shortens the parts of the Markdown that the case's own source did not spell out.
fn abridge(case: &Case, input: &str, markdown: &str) -> String {
    if markdown == input {
        return "{the input, unchanged}".into();
    }
    let markdown = match case.frame {
        Frame::None => markdown.into(),
        Frame::Site => CLUTTER.replace_all(markdown, "{clutter}"),
        Frame::Article => filler::within_article(markdown).into(),
    };
    filler::collapse(&markdown, &case.source)
}

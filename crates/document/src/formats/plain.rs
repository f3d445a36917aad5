//! Makes a document of a text that is given as it is, and finds the format by which it is read.

use serde::de::IgnoredAny;

use super::{
    code::{self, Language},
    delimited, terminal,
};
use crate::{
    cancellation::Cancellation,
    document::Document,
    error::Result,
    file_name::FileName,
    markdown::{
        contents::Contents,
        syntax::{self, LineKind},
    },
    note::Note,
    text_format::TextFormat,
};

const MARKDOWN_NAMES: &str = ".md .markdown .mdx .mkd .rmd .qmd llms*";
/// The text of such a file decides whether it is prose.
const TEXT_NAMES: &str = ".txt .text .rst .adoc .asciidoc .org .tex .pod .html .htm";
const JSON_NAMES: &str = ".json .jsonc .geojson .har .ipynb .webmanifest .jsonld";
const LINE_NAMES: &str = ".log .out requirements* constraints.txt robots.txt";
/// This much of the start of a text is examined.
const SAMPLE_BYTES: usize = 64 << 10;
/// No paragraph has this many lines.
const LONG_BLOCK_LINES: usize = 25;

enum Kind {
    Source(&'static Language),
    Other(TextFormat),
}

/// `media_type` has no parameters. A raw text keeps its terminal codes.
pub fn convert(
    mut text: String,
    name: &FileName,
    media_type: &str,
    is_raw: bool,
    cancel: &Cancellation,
) -> Result<Document> {
    // Old Mac programs end each line so, and Excel for Mac still can.
    if !is_raw && text.contains('\r') && !text.contains(['\n', '\x1b']) {
        text = text.replace('\r', "\n");
    }
    let mut document = Document::default();
    let kind = kind_of(&text, name, media_type);
    if !is_raw
        && matches!(kind, Kind::Other(TextFormat::Lines | TextFormat::Prose))
        && let Some(clean) = terminal::without_codes(&text)
    {
        text = clean;
        document.notes.push(Note::TerminalCodes);
    }
    let (format, contents) = match kind {
        Kind::Source(language) => (
            TextFormat::Source,
            code::definitions(&text, language, cancel)?,
        ),
        Kind::Other(TextFormat::Prose) => (TextFormat::Prose, Contents::of_markdown(&text)),
        Kind::Other(format) => (format, Contents::default()),
    };
    document.contents = Contents { format, ..contents };
    document.markdown = text;
    Ok(document)
}

fn kind_of(text: &str, name: &FileName, media_type: &str) -> Kind {
    let is_labelled = |endings: &[&str]| endings.iter().any(|ending| media_type.ends_with(ending));
    let format = if is_labelled(&["markdown"]) || name.matches(MARKDOWN_NAMES) {
        TextFormat::Prose
    } else if let Some(format) = json_format(text) {
        format
    } else if name.matches(".jsonl .ndjson") || is_labelled(&["ndjson", "jsonl"]) {
        TextFormat::JsonLines
    } else if name.matches(JSON_NAMES) || is_labelled(&["json"]) {
        TextFormat::Json
    } else if name.matches(".yaml .yml") || is_labelled(&["yaml"]) {
        TextFormat::Yaml
    } else if name.matches(".csv .tsv") || is_labelled(&["csv", "separated-values"]) {
        delimited::format_of(text)
    } else if let Some(language) = Language::of(name, media_type, text) {
        return Kind::Source(language);
    } else if name.matches(LINE_NAMES) {
        TextFormat::Lines
    } else {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let may_be_prose = name.extension().is_none() || name.matches(TEXT_NAMES);
        match delimited::detect(text) {
            Some(table) => table,
            None if is_prose(sample, may_be_prose) => TextFormat::Prose,
            None => TextFormat::Lines,
        }
    };
    Kind::Other(format)
}

/// Servers and people label JSON in many ways, so the text itself decides.
fn json_format(text: &str) -> Option<TextFormat> {
    let text = text.trim_start();
    let is_json = |part: &str| serde_json::from_str::<IgnoredAny>(part).is_ok();
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let is_record =
        |line: Option<&str>| line.is_some_and(|line| line.starts_with(['{', '[']) && is_json(line));
    if is_json(text) {
        Some(TextFormat::Json)
    } else {
        (is_record(lines.next()) && is_record(lines.next())).then_some(TextFormat::JsonLines)
    }
}

/// Whether a line that starts with `#` is a heading here, and not a comment.
fn is_prose(sample: &str, may_be_plain: bool) -> bool {
    let (mut lines, mut statements, mut marked, mut comments) = (0, 0, 0, 0);
    let (mut block_lines, mut in_long_blocks, mut below_marks) = (0, 0, 0);
    let mut has_markup = false;
    let mut is_after_mark = false;
    for line in syntax::lines(sample) {
        let text = line.text.trim_end();
        has_markup |= line.kind == LineKind::Code || text.starts_with("## ") || text.contains("](");
        if matches!(line.kind, LineKind::Code | LineKind::Blank) {
            (block_lines, is_after_mark) = (0, false);
            continue;
        }
        lines += 1;
        block_lines += 1;
        in_long_blocks += match block_lines {
            LONG_BLOCK_LINES => LONG_BLOCK_LINES,
            count => usize::from(count > LONG_BLOCK_LINES),
        };
        // A comment goes on over several lines, and a heading does not.
        let is_marked = text.starts_with('#') && !text.starts_with("##");
        marked += usize::from(text.starts_with('#'));
        comments += usize::from(is_marked && is_after_mark);
        below_marks += usize::from(is_after_mark);
        is_after_mark = is_marked;
        let is_assignment = text.contains('=') && !text.contains("://") && !text.starts_with("==");
        statements += usize::from(is_assignment || text.ends_with(['{', '}', ';', '\\']));
    }
    // With no other sign of Markdown, a heading must have a blank line below it.
    let has_comments = if has_markup {
        comments > 1 && 4 * comments > marked
    } else {
        4 * below_marks > marked
    };
    let is_code = 4 * statements > lines || has_comments;
    let is_log = sample.contains('\x1b') || !has_markup && 2 * in_long_blocks > lines;
    !is_code && !is_log && (has_markup || may_be_plain)
}

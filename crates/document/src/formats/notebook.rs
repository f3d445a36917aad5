//! Converts a Jupyter notebook: its prose, its code in fences, and the text of its outputs.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::source::TextSource;
use crate::{
    cancellation::Cancellation, document::Document, error::Result, html, links::style::Linking,
    markdown::syntax, note::Note, text,
};

/// Matches a picture or a script that is embedded as a data URL, and a terminal's colour codes. A
/// URL goes on over a line's end only in long lines, and in a last one that padding or a closer ends.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let url = r#"data:[\w.+/-]+;base64,B{40,}(?:\nB{60,})*(?:\nB*=|\nB+(?<closer>["')]))?=*"#;
    let source = url.replace('B', "[A-Za-z0-9+/]") + r"|\x1b\[[0-9;]*[A-Za-z]";
    Regex::new(&source).expect("the pattern is valid")
});
/// The media types of an output that are given as text.
const TEXT_TYPES: [&str; 5] = [
    "text/markdown",
    "text/latex",
    "text/html",
    "text/plain",
    "application/json",
];

#[derive(Deserialize)]
struct Notebook {
    #[serde(rename = "nbformat")]
    _version: u32,
    cells: Vec<NotebookCell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
#[serde(tag = "cell_type", rename_all = "lowercase")]
enum NotebookCell {
    Markdown {
        source: MultilineText,
    },
    Raw {
        source: MultilineText,
    },
    Code {
        source: MultilineText,
        #[serde(default)]
        outputs: Vec<CellOutput>,
    },
}

#[derive(Deserialize)]
#[serde(tag = "output_type", rename_all = "snake_case")]
enum CellOutput {
    Stream {
        text: MultilineText,
    },
    Error {
        ename: String,
        evalue: String,
        traceback: Vec<String>,
    },
    /// One result, which the notebook holds in several media types.
    #[serde(alias = "execute_result")]
    DisplayData {
        data: HashMap<String, Value>,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum MultilineText {
    Joined(String),
    Split(Vec<String>),
}

impl MultilineText {
    fn text(&self) -> String {
        match self {
            Self::Joined(text) => text.clone(),
            Self::Split(lines) => lines.concat(),
        }
    }
}

pub fn convert(source: &TextSource) -> Result<Option<Document>> {
    Notebook::parse(source.text)
        .map(|notebook| notebook.into_document(source.cancel))
        .transpose()
}

impl Notebook {
    fn parse(json: &str) -> Option<Self> {
        let is_likely = json.trim_start().starts_with('{') && json.contains("\"nbformat\"");
        is_likely.then(|| serde_json::from_str(json).ok()).flatten()
    }

    fn into_document(self, cancel: &Cancellation) -> Result<Document> {
        let names = [
            &self.metadata["language_info"]["name"],
            &self.metadata["kernelspec"]["language"],
        ];
        let is_plain = |name: &&str| {
            name.chars()
                .all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c))
        };
        let language = names
            .into_iter()
            .find_map(Value::as_str)
            .filter(is_plain)
            .unwrap_or("");
        let mut blocks = Vec::new();
        let mut pictures = 0;
        for cell in &self.cells {
            match cell {
                NotebookCell::Markdown { source } => blocks.push(prose(&source.text())),
                NotebookCell::Raw { source } => blocks.push(fenced("", &source.text())),
                NotebookCell::Code { source, outputs } => {
                    blocks.push(fenced(language, &source.text()));
                    for output in outputs {
                        pictures += usize::from(output.is_picture());
                        blocks.push(output.markdown(cancel)?);
                    }
                }
            }
        }
        blocks.retain(|block| !block.is_empty());
        let mut document = Document::verbatim(blocks.join("\n\n"));
        if pictures > 0 {
            document.notes.push(Note::PictureOutputs { pictures });
        }
        Ok(document)
    }
}

impl CellOutput {
    /// Whether the output is an image, or a chart or a widget that only a script can draw.
    fn is_picture(&self) -> bool {
        let Self::DisplayData { data } = self else {
            return false;
        };
        let is_drawn = |kind: &str| {
            ["image/", "plotly", "vega", "bokeh"]
                .iter()
                .any(|own| kind.contains(own))
        };
        data.keys().any(|kind| is_drawn(kind))
            || !data.is_empty() && !TEXT_TYPES.iter().any(|kind| data.contains_key(*kind))
    }

    fn markdown(&self, cancel: &Cancellation) -> Result<String> {
        let data = match self {
            Self::Stream { text } => return Ok(fenced("output", &text.text())),
            Self::Error {
                ename,
                evalue,
                traceback,
            } if traceback.is_empty() => {
                return Ok(fenced("output", &format!("{ename}: {evalue}")));
            }
            Self::Error { traceback, .. } => return Ok(fenced("output", &traceback.join("\n"))),
            Self::DisplayData { data } => data,
        };
        let as_text = |media_type: &str| {
            Some(
                MultilineText::deserialize(data.get(media_type)?)
                    .ok()?
                    .text(),
            )
        };
        if let Some(markdown) = as_text("text/markdown").or_else(|| as_text("text/latex")) {
            return Ok(prose(&markdown));
        }
        // A data frame's plain text may leave out columns that its table has.
        let rich = as_text("text/html")
            .map(|page| html::convert_part(&page, None, Linking::default(), cancel))
            .transpose()?;
        if let Some(rich) = rich.filter(|rich| !rich.markdown.is_empty()) {
            return Ok(rich.markdown);
        }
        let json = data.get("application/json").map(Value::to_string);
        let plain = json.or_else(|| as_text("text/plain")).unwrap_or_default();
        let picture = if self.is_picture() {
            "\n\n![picture]()"
        } else {
            ""
        };
        Ok(format!("{}{picture}", fenced("output", &plain))
            .trim_start()
            .into())
    }
}

/// Cleans a Markdown cell. A fence that the cell leaves open is closed, so that it cannot swallow
/// the next cell.
fn prose(markdown: &str) -> String {
    let mut markdown = NOISE
        .replace_all(markdown.trim_end(), "$closer")
        .into_owned();
    syntax::close_fence(&mut markdown);
    markdown
}

fn fenced(language: &str, code: &str) -> String {
    let code = NOISE.replace_all(code.trim_end(), "$closer");
    let fence = text::fence_for(&code, 3);
    if code.is_empty() {
        String::new()
    } else {
        format!("{fence}{language}\n{code}\n{fence}")
    }
}

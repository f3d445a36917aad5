//! A file, a folder with its README, and the changes of a commit or a pull request.

use document::{SOURCE_MEDIA_TYPE, html::bracket_text};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::{
    api::{self, Api, DIFF, RAW},
    content::Content,
    writing::{fenced, line, paragraphs},
};
use crate::{error::Result, note::FetchNote};

const MAX_REF_STEPS: usize = 4;
/// The API lists no more of one folder.
const MAX_LISTED: usize = 1000;
const UNSAFE_IN_LINK: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'#')
    .add(b'?')
    .add(b'%');

/// One way to read an address's steps, which do not show where the ref ends.
struct Place {
    reference: String,
    path: String,
}

impl Place {
    fn all(steps: &[String]) -> impl Iterator<Item = Self> {
        let lengths = steps.len().min(1)..=steps.len().min(MAX_REF_STEPS);
        lengths.map(|length| Self {
            reference: steps[..length].join("/"),
            path: steps[length..].join("/"),
        })
    }

    fn under(&self, operation: &str) -> String {
        // A slash at the end would be a 404.
        let path = format!("{operation}/{}", self.path);
        let path = path.trim_end_matches('/');
        match self.reference.as_str() {
            "" => path.into(),
            reference => format!(
                "{path}?ref={}",
                reference.replace('&', "%26").replace('+', "%2B")
            ),
        }
    }

    fn title(&self, repository: &str) -> String {
        let whole = format!("{repository}/{}", self.path);
        let at = if self.reference.is_empty() {
            ""
        } else {
            " at "
        };
        let title = format!("{}{at}{}", whole.trim_end_matches('/'), self.reference);
        crate::text::one_line(&percent_decode_str(&title).decode_utf8_lossy())
    }
}

pub async fn file(api: &Api<'_>, steps: &[String]) -> Result<Content> {
    for place in Place::all(steps).filter(|place| !place.path.is_empty()) {
        if let Some(answer) = api.look_for(&place.under("contents"), RAW).await? {
            return Ok(Content {
                title: place.title(api.repository),
                media_type: SOURCE_MEDIA_TYPE,
                bytes: answer.bytes,
            });
        }
    }
    Err(api::not_found())
}

pub async fn folder(api: &mut Api<'_>, steps: &[String]) -> Result<Content> {
    for place in Place::all(steps) {
        match api.look_for_json(&place.under("contents")).await? {
            Some(Value::Array(items)) => return listing(api, &place, &items).await,
            Some(_) => return file(api, steps).await,
            None => {}
        }
    }
    Err(api::not_found())
}

async fn listing(api: &mut Api<'_>, place: &Place, items: &[Value]) -> Result<Content> {
    if items.len() >= MAX_LISTED {
        let count = MAX_LISTED;
        api.shortfalls
            .push(FetchNote::GithubFolderCut { count }.into());
    }
    let reference = Some(place.reference.as_str()).filter(|name| !name.is_empty());
    let entry = |item: &Value| {
        let (view, after) = match item["type"].as_str() {
            Some("dir") => ("tree", "/".into()),
            _ => (
                "blob",
                format!(" ({} bytes)", item["size"].as_u64().unwrap_or(0)),
            ),
        };
        let path = line(&item["path"]);
        let path = utf8_percent_encode(&path, UNSAFE_IN_LINK);
        let address = api.web_address(&format!("{view}/{}/{path}", reference.unwrap_or("HEAD")));
        format!(
            "- [{}]({address}){after}",
            bracket_text(&line(&item["name"]))
        )
    };
    let entries: Vec<_> = items.iter().map(entry).collect();
    let has_readme = items
        .iter()
        .any(|item| line(&item["name"]).to_lowercase().starts_with("readme"));
    // At the top, it may also lie in a folder such as `docs`.
    let readme = if has_readme || place.path.is_empty() {
        api.look_for(&place.under("readme"), RAW).await?
    } else {
        None
    };
    let readme =
        readme.map(|answer| format!("# README\n\n{}", String::from_utf8_lossy(&answer.bytes)));
    let title = place.title(api.repository);
    let markdown = paragraphs([
        format!("# {title}"),
        entries.join("\n"),
        readme.unwrap_or_default(),
    ]);
    Ok(Content::markdown(title, markdown))
}

/// A section for each file. A commit's message comes first.
pub async fn changes(api: &Api<'_>, path: &str) -> Result<Content> {
    let title = format!("Changes of {}/{path}", api.repository);
    let mut parts = vec![format!("# {title}")];
    if path.starts_with("commits/") {
        let commit = &api.json(path).await?["commit"];
        let author = &commit["author"];
        parts.push(format!(
            "By {} on {}",
            line(&author["name"]),
            line(&author["date"])
        ));
        parts.push(fenced("", commit["message"].as_str().unwrap_or("")));
    }
    let answer = api.get(path, DIFF).await?;
    let diff = format!("\n{}", String::from_utf8_lossy(&answer.bytes));
    for file in diff
        .split("\ndiff --git ")
        .filter(|file| !file.trim().is_empty())
    {
        let name = file
            .lines()
            .next()
            .and_then(|names| names.rsplit(" b/").next());
        parts.push(format!("## {}", name.unwrap_or("")));
        parts.push(fenced("diff", &format!("diff --git {file}")));
    }
    Ok(Content::markdown(title, paragraphs(parts)))
}

//! Reads a file, a folder with its README, or the changes of a commit or a pull request.

use document::{SOURCE_MEDIA_TYPE, markdown::bracket_text};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{
    api::{self, Api, DIFF, RAW},
    content::GithubContent,
    markdown::{fenced, on_date, paragraphs},
    replies::{CommitReply, FolderEntry, PathContents},
};
use crate::{error::Result, note::FetchNote, text::one_line};

/// A ref is assumed to hold at most this many path segments.
const MAX_REF_SEGMENTS: usize = 4;
/// The API lists at most this many entries of one folder.
const MAX_LISTED: usize = 1000;
const UNSAFE_IN_LINK: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'#')
    .add(b'?')
    .add(b'%');

/// One way to split a URL's path into a ref and a path. A ref may hold slashes, so the URL does not
/// show where it ends, and each split is tried in turn.
struct RefAndPath {
    reference: String,
    path: String,
}

impl RefAndPath {
    fn candidates(segments: &[String]) -> impl Iterator<Item = Self> {
        let lengths = segments.len().min(1)..=segments.len().min(MAX_REF_SEGMENTS);
        lengths.map(|length| Self {
            reference: segments[..length].join("/"),
            path: segments[length..].join("/"),
        })
    }

    fn api_path(&self, endpoint: &str) -> String {
        // A slash at the end would be a 404.
        let path = format!("{endpoint}/{}", self.path);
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
        one_line(&percent_decode_str(&title).decode_utf8_lossy())
    }
}

pub async fn file(api: &Api<'_>, segments: &[String]) -> Result<GithubContent> {
    for location in RefAndPath::candidates(segments).filter(|location| !location.path.is_empty()) {
        if let Some(answer) = api
            .get_optional(&location.api_path("contents"), RAW)
            .await?
        {
            return Ok(GithubContent {
                title: location.title(api.repository),
                media_type: SOURCE_MEDIA_TYPE,
                bytes: answer.bytes,
            });
        }
    }
    Err(api::not_found())
}

pub async fn folder(api: &mut Api<'_>, segments: &[String]) -> Result<GithubContent> {
    for location in RefAndPath::candidates(segments) {
        match api.optional_json(&location.api_path("contents")).await? {
            Some(PathContents::Folder(items)) => return list_folder(api, &location, &items).await,
            Some(PathContents::File {}) => return file(api, segments).await,
            None => {}
        }
    }
    Err(api::not_found())
}

async fn list_folder(
    api: &mut Api<'_>,
    location: &RefAndPath,
    items: &[FolderEntry],
) -> Result<GithubContent> {
    if items.len() >= MAX_LISTED {
        let count = MAX_LISTED;
        api.notes.push(FetchNote::GithubFolderCut { count }.into());
    }
    let reference = Some(location.reference.as_str()).filter(|name| !name.is_empty());
    let entry = |item: &FolderEntry| {
        let (view, after) = match item.kind.as_str() {
            "dir" => ("tree", "/".into()),
            _ => ("blob", format!(" ({} bytes)", item.size)),
        };
        let path = one_line(&item.path);
        let path = utf8_percent_encode(&path, UNSAFE_IN_LINK);
        let address = api.web_address(&format!("{view}/{}/{path}", reference.unwrap_or("HEAD")));
        format!(
            "- [{}]({address}){after}",
            bracket_text(&one_line(&item.name))
        )
    };
    let entries: Vec<_> = items.iter().map(entry).collect();
    let has_readme = items
        .iter()
        .any(|item| one_line(&item.name).to_lowercase().starts_with("readme"));
    // A repository's main README may also lie in a folder such as `docs`.
    let readme = if has_readme || location.path.is_empty() {
        api.get_optional(&location.api_path("readme"), RAW).await?
    } else {
        None
    };
    let readme =
        readme.map(|answer| format!("# README\n\n{}", String::from_utf8_lossy(&answer.bytes)));
    let title = location.title(api.repository);
    let markdown = paragraphs([
        format!("# {title}"),
        entries.join("\n"),
        readme.unwrap_or_default(),
    ]);
    Ok(GithubContent::markdown(title, markdown))
}

/// Reads a diff, and gives each file a section. A commit's message comes first.
pub async fn changes(api: &Api<'_>, path: &str) -> Result<GithubContent> {
    let title = format!("Changes of {}/{path}", api.repository);
    let mut parts = vec![format!("# {title}")];
    if path.starts_with("commits/") {
        let CommitReply { commit } = api.json(path).await?;
        parts.extend(commit.author.map(|author| {
            let name = author.name.as_deref().unwrap_or("an unnamed author");
            format!("By {}{}", one_line(name), on_date(author.date.as_deref()))
        }));
        parts.push(fenced("", &commit.message));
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
    Ok(GithubContent::markdown(title, paragraphs(parts)))
}

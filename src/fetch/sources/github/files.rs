//! Reads a file, a submodule, or a folder with its README.

use document::{SOURCE_MEDIA_TYPE, markdown::bracket_text};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{
    api::{self, Api, RAW},
    content::GithubContent,
    markdown::paragraphs,
    replies::{FolderEntry, PathContents},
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

pub async fn file(api: &mut Api<'_>, segments: &[String]) -> Result<GithubContent> {
    for location in RefAndPath::candidates(segments).filter(|location| !location.path.is_empty()) {
        if let Some(answer) = api
            .get_optional(&location.api_path("contents"), RAW)
            .await?
        {
            // Only a file has a raw form. For anything else the API answers with its description.
            let is_description = answer
                .header("content-type")
                .is_some_and(|label| label.starts_with("application/json"));
            if is_description
                && let Some(other) = api.optional_json(&location.api_path("contents")).await?
                && let Some(content) = describe(api, &location, other).await?
            {
                return Ok(content);
            }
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
        if let Some(contents) = api.optional_json(&location.api_path("contents")).await? {
            return match describe(api, &location, contents).await? {
                Some(content) => Ok(content),
                None => file(api, segments).await,
            };
        }
    }
    Err(api::not_found())
}

/// Returns `None` for a file.
async fn describe(
    api: &mut Api<'_>,
    location: &RefAndPath,
    contents: PathContents,
) -> Result<Option<GithubContent>> {
    match contents {
        PathContents::Folder(items) => list_folder(api, location, &items).await.map(Some),
        PathContents::Submodule {
            submodule_git_url,
            sha,
            ..
        } => {
            let title = location.title(api.repository);
            let origin = one_line(submodule_git_url.as_deref().unwrap_or("another repository"));
            let markdown = format!(
                "# {title}\n\nThis is a submodule. Its files are in {origin} at the commit {}.",
                one_line(&sha)
            );
            Ok(Some(GithubContent::markdown(title, markdown)))
        }
        PathContents::File {} => Ok(None),
    }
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
            _ if item.is_submodule() => {
                let commit = item
                    .sha
                    .as_deref()
                    .map(|sha| format!(", at the commit {}", one_line(sha)));
                (
                    "tree",
                    format!(" (a submodule{})", commit.unwrap_or_default()),
                )
            }
            "symlink" => ("blob", " (a symbolic link)".into()),
            _ => ("blob", format!(" ({} bytes)", item.size)),
        };
        let path = one_line(&item.path);
        let path = utf8_percent_encode(&path, UNSAFE_IN_LINK);
        let address = api.web_address(&format!("{view}/{}/{path}", reference.unwrap_or("HEAD")));
        let elsewhere = item.html_url.as_deref().filter(|_| item.is_submodule());
        let address = elsewhere.map_or(address, |own| {
            utf8_percent_encode(&one_line(own), UNSAFE_IN_LINK).to_string()
        });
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

//! The parts of the API's replies that we use.
//!
//! A field that the API always sends is required, so a reply without it is refused as unexpected.
//! A field that may be null or absent is an `Option`. A user is null after the account is deleted,
//! and a body is null or absent if it is empty. Times are ISO 8601 in UTC, which sorts as text.

use serde::{Deserialize, Deserializer, de::IgnoredAny};

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

/// An issue, or the part of a pull request that it has in common with an issue.
#[derive(Deserialize)]
pub struct Issue {
    pub title: String,
    pub body: Option<String>,
    pub user: Option<User>,
    pub state: String,
    /// Older versions of GitHub Enterprise do not send this.
    pub state_reason: Option<String>,
    pub created_at: String,
    pub closed_at: Option<String>,
    pub labels: Vec<IssueLabel>,
    pub assignees: Option<Vec<User>>,
    /// The number of comments.
    pub comments: u64,
    /// This is present only if the issue is a pull request.
    pub pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum IssueLabel {
    Name(String),
    Object { name: Option<String> },
}

impl IssueLabel {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Object { name } => name.as_deref(),
        }
    }
}

#[derive(Deserialize)]
pub struct PullRequest {
    pub merged: bool,
    pub head: GitBranch,
    pub base: GitBranch,
    pub changed_files: u64,
}

#[derive(Deserialize)]
pub struct GitBranch {
    #[serde(rename = "ref")]
    pub name: String,
}

#[derive(Deserialize)]
pub struct IssueComment {
    pub id: u64,
    pub user: Option<User>,
    pub body: Option<String>,
    pub created_at: String,
}

#[derive(Deserialize)]
pub struct Review {
    pub id: u64,
    pub user: Option<User>,
    pub body: Option<String>,
    pub state: String,
    /// A pending review has not been submitted.
    pub submitted_at: Option<String>,
}

/// A comment on a line or a file of a pull request.
#[derive(Deserialize)]
pub struct ReviewComment {
    #[serde(flatten)]
    pub comment: IssueComment,
    pub path: String,
    /// This is null once a later commit has changed the line.
    pub line: Option<u64>,
    pub original_line: Option<u64>,
    pub diff_hunk: String,
    pub in_reply_to_id: Option<u64>,
}

#[derive(Deserialize)]
pub struct Release {
    pub tag_name: String,
    pub name: Option<String>,
    pub body: Option<String>,
    pub author: Option<User>,
    #[serde(default)]
    pub draft: bool,
    pub prerelease: bool,
    /// A draft has not been published.
    pub published_at: Option<String>,
    pub assets: Vec<ReleaseAsset>,
}

#[derive(Deserialize)]
pub struct ReleaseAsset {
    pub name: String,
    pub size: u64,
    pub browser_download_url: String,
}

/// What a path in a repository holds.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum PathContents {
    Folder(Vec<FolderEntry>),
    Submodule {
        submodule_git_url: Option<String>,
        sha: String,
        #[serde(rename = "type")]
        _kind: SubmoduleKind,
    },
    /// A file or a symbolic link.
    File {},
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubmoduleKind {
    Submodule,
}

#[derive(Deserialize)]
pub struct FolderEntry {
    pub name: String,
    pub path: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub size: u64,
    pub sha: Option<String>,
    /// For a submodule this is the page of its own repository, or null if that is not on GitHub.
    pub html_url: Option<String>,
    #[serde(default, rename = "download_url", deserialize_with = "is_null")]
    has_no_download: bool,
}

impl FolderEntry {
    /// In the list of a folder the API calls a submodule a file, but gives no address to download it.
    pub fn is_submodule(&self) -> bool {
        self.kind == "submodule" || self.kind == "file" && self.has_no_download
    }
}

fn is_null<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    Ok(Option::<IgnoredAny>::deserialize(value)?.is_none())
}

#[derive(Deserialize)]
pub struct CommitReply {
    pub commit: GitCommit,
}

#[derive(Deserialize)]
pub struct ListedCommit {
    pub sha: String,
    pub commit: GitCommit,
}

#[derive(Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
    pub status: String,
    pub additions: u64,
    pub deletions: u64,
    /// A binary file has none, and nor has one whose diff is too large.
    pub patch: Option<String>,
}

/// One page of changed files. A pull request has a list of its own, and a commit has them in a field.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum ChangedFiles {
    List(Vec<ChangedFile>),
    Field { files: Vec<ChangedFile> },
}

impl From<ChangedFiles> for Vec<ChangedFile> {
    fn from((ChangedFiles::List(files) | ChangedFiles::Field { files }): ChangedFiles) -> Self {
        files
    }
}

#[derive(Deserialize)]
pub struct GitCommit {
    pub message: String,
    pub author: Option<GitAuthor>,
}

#[derive(Deserialize)]
pub struct GitAuthor {
    pub name: Option<String>,
    pub date: Option<String>,
}

//! Reads the diff of a pull request, a commit or a comparison, and the commits of a pull request.

use document::Names;

use super::{
    api::{self, Api, DIFF},
    content::GithubContent,
    markdown::{fenced, on_date, paragraphs},
    replies::{ChangedFile, ChangedFiles, CommitReply, GitCommit, ListedCommit},
};
use crate::{
    error::{Error, Result, ServiceFault},
    note::FetchNote,
    text::one_line,
};

/// The API lists at most this many files, and a page holds a hundred.
const MAX_FILES: usize = 3000;
const MAX_COMPARED_FILES: usize = 300;
const MAX_COMMITS: usize = 250;
const MAX_PAGES: usize = 30;

/// Gives each file a section. A commit's message comes first.
pub async fn read(api: &mut Api<'_>, path: &str) -> Result<GithubContent> {
    let title = format!("Changes of {}/{path}", api.repository);
    let mut parts = vec![format!("# {title}")];
    if path.starts_with("commits/") {
        let CommitReply { commit } = api.json(path).await?;
        parts.extend(about(&commit));
    }
    match api.get(path, DIFF).await {
        Ok(answer) => parts.extend(sections_of(&String::from_utf8_lossy(&answer.bytes))),
        // GitHub refuses a diff of over 300 files or 20,000 lines, and times out on some commits.
        Err(error)
            if matches!(
                error.service_fault(),
                Some(ServiceFault::BadRequest | ServiceFault::Server(None))
            ) =>
        {
            // If the list fails too, only a rate limit says more than the first failure.
            let telling = |later: Error| match later.service_fault() {
                Some(ServiceFault::RateLimit(_)) => later,
                _ => error,
            };
            parts.extend(from_list_of_files(api, path).await.map_err(telling)?);
        }
        Err(error) => return Err(error),
    }
    Ok(GithubContent::markdown(title, paragraphs(parts)))
}

pub async fn commits(api: &mut Api<'_>, number: u64) -> Result<GithubContent> {
    let listed: Vec<ListedCommit> = api
        .list(&format!("pulls/{number}/commits"), "commits", MAX_PAGES)
        .await?;
    if listed.len() == MAX_COMMITS {
        api.notes.push(api::cut_note("commits", MAX_COMMITS, None));
    }
    let title = format!("Commits of {}#{number}", api.repository);
    let mut parts = vec![format!("# {title}")];
    for ListedCommit { sha, commit } in listed {
        let sha = one_line(&sha);
        parts.push(format!(
            "## [{sha}]({})",
            api.web_address(&format!("commit/{sha}"))
        ));
        parts.extend(about(&commit));
    }
    Ok(GithubContent::markdown(title, paragraphs(parts)))
}

fn about(commit: &GitCommit) -> impl Iterator<Item = String> {
    let author = commit.author.as_ref().map(|author| {
        let name = author.name.as_deref().unwrap_or("an unnamed author");
        format!("By {}{}", one_line(name), on_date(author.date.as_deref()))
    });
    author.into_iter().chain([fenced("", &commit.message)])
}

fn sections_of(diff: &str) -> Vec<String> {
    let diff = format!("\n{diff}");
    let section = |file: &str| {
        let name = file
            .lines()
            .next()
            .and_then(|names| names.rsplit(" b/").next());
        [
            format!("## {}", name.unwrap_or("")),
            fenced("diff", &format!("diff --git {file}")),
        ]
    };
    let files = diff
        .split("\ndiff --git ")
        .filter(|file| !file.trim().is_empty());
    files.flat_map(section).collect()
}

async fn from_list_of_files(api: &mut Api<'_>, path: &str) -> Result<Vec<String>> {
    let notes_before = api.notes.len();
    let (files, limit): (Vec<ChangedFile>, _) = if path.starts_with("compare/") {
        // Only the commits of a comparison have further pages.
        (
            api.json::<ChangedFiles>(path).await?.into(),
            MAX_COMPARED_FILES,
        )
    } else {
        let list = if path.starts_with("pulls/") {
            format!("{path}/files")
        } else {
            path.into()
        };
        (
            api.list_in::<ChangedFiles, _>(&list, "files", MAX_PAGES)
                .await?,
            MAX_FILES,
        )
    };
    if files.len() >= limit && api.notes.len() == notes_before {
        api.notes.push(api::cut_note("files", files.len(), None));
    }
    let lacking = files
        .iter()
        .filter(|file| file.patch.is_none() && file.additions + file.deletions > 0);
    let names: Vec<_> = lacking.map(|file| file.filename.clone()).collect();
    if !names.is_empty() {
        api.notes.push(
            FetchNote::GithubDiffsMissing {
                names: Names(names),
            }
            .into(),
        );
    }
    Ok(files.iter().flat_map(section_of).collect())
}

fn section_of(file: &ChangedFile) -> [String; 3] {
    let ChangedFile {
        additions,
        deletions,
        ..
    } = file;
    let origin = file
        .previous_filename
        .as_deref()
        .map(|name| format!(" from {}", one_line(name)));
    [
        format!("## {}", one_line(&file.filename)),
        format!(
            "Status: {}{}, +{additions} -{deletions}",
            one_line(&file.status),
            origin.unwrap_or_default()
        ),
        file.patch.as_deref().map_or_else(
            || "GitHub gives no diff of this file.".into(),
            |patch| fenced("diff", patch),
        ),
    ]
}

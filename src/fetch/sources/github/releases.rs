//! Reads a repository's releases, with their notes and files.

use document::markdown::bracket_text;

use super::{
    api::Api,
    content::GithubContent,
    markdown::{author, body, on_date, paragraphs},
    replies::{Release, ReleaseAsset},
};
use crate::{error::Result, text::one_line};

/// The most pages to read. A page holds a hundred releases.
const MAX_PAGES: usize = 3;

pub async fn all(api: &mut Api<'_>) -> Result<GithubContent> {
    let releases: Vec<Release> = api.list("releases", "releases", MAX_PAGES).await?;
    let title = format!("Releases of {}", api.repository);
    let mut parts = vec![format!("# {title}")];
    parts.extend(releases.is_empty().then(|| "There are none.".into()));
    for release in &releases {
        // The files of every release would far outweigh the notes, so they are only counted.
        let count = release.assets.len();
        let page = api.web_address(&format!("releases/tag/{}", one_line(&release.tag_name)));
        let files = (count > 0).then(|| format!("[Files]({page}): {count}"));
        parts.extend([describe(release), files.unwrap_or_default()]);
    }
    Ok(GithubContent::markdown(title, paragraphs(parts)))
}

pub async fn one(api: &Api<'_>, path: &str) -> Result<GithubContent> {
    let release: Release = api.json(path).await?;
    let title = format!(
        "Release {} of {}",
        one_line(&release.tag_name),
        api.repository
    );
    let file = |asset: &ReleaseAsset| {
        let name = bracket_text(&one_line(&asset.name));
        format!(
            "- [{name}]({}) ({} bytes)",
            one_line(&asset.browser_download_url),
            asset.size
        )
    };
    let files: Vec<_> = release.assets.iter().map(file).collect();
    let markdown = paragraphs([format!("# {title}"), describe(&release), files.join("\n")]);
    Ok(GithubContent::markdown(title, markdown))
}

fn describe(release: &Release) -> String {
    let tag = one_line(&release.tag_name);
    let name = release
        .name
        .as_deref()
        .map(one_line)
        .filter(|name| !name.is_empty() && *name != tag);
    let name = name.map(|name| format!(": {name}")).unwrap_or_default();
    let kind = if release.draft {
        "Unpublished draft"
    } else if release.prerelease {
        "Pre-release"
    } else {
        "Released"
    };
    paragraphs([
        format!("## {tag}{name}"),
        format!(
            "{kind} by {}{}",
            author(release.author.as_ref()),
            on_date(release.published_at.as_deref())
        ),
        body(release.body.as_deref()),
    ])
}

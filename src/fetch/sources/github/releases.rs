//! A repository's releases, with their notes and files.

use document::html::bracket_text;
use serde_json::Value;

use super::{
    api::Api,
    content::Content,
    writing::{author, body, line, paragraphs},
};
use crate::error::Result;

/// Of a hundred releases each.
const MAX_PAGES: usize = 3;

pub async fn all(api: &mut Api<'_>) -> Result<Content> {
    let releases = api.list("releases", "releases", MAX_PAGES).await?;
    let title = format!("Releases of {}", api.repository);
    let mut parts = vec![format!("# {title}")];
    parts.extend(releases.is_empty().then(|| "There are none.".into()));
    for release in &releases {
        // The files of all would far outweigh the notes.
        let count = release["assets"].as_array().map_or(0, Vec::len);
        let page = api.web_address(&format!("releases/tag/{}", line(&release["tag_name"])));
        let files = (count > 0).then(|| format!("[Files]({page}): {count}"));
        parts.extend([describe(release), files.unwrap_or_default()]);
    }
    Ok(Content::markdown(title, paragraphs(parts)))
}

pub async fn one(api: &Api<'_>, path: &str) -> Result<Content> {
    let release = api.json(path).await?;
    let title = format!(
        "Release {} of {}",
        line(&release["tag_name"]),
        api.repository
    );
    let file = |asset: &Value| {
        let name = bracket_text(&line(&asset["name"]));
        format!(
            "- [{name}]({}) ({} bytes)",
            line(&asset["browser_download_url"]),
            asset["size"]
        )
    };
    let files: Vec<_> = release["assets"]
        .as_array()
        .into_iter()
        .flatten()
        .map(file)
        .collect();
    let markdown = paragraphs([format!("# {title}"), describe(&release), files.join("\n")]);
    Ok(Content::markdown(title, markdown))
}

fn describe(release: &Value) -> String {
    let tag = line(&release["tag_name"]);
    let name = Some(line(&release["name"])).filter(|name| !name.is_empty() && *name != tag);
    let name = name.map(|name| format!(": {name}")).unwrap_or_default();
    let kind = if release["prerelease"] == true {
        "Pre-release"
    } else {
        "Released"
    };
    paragraphs([
        format!("## {tag}{name}"),
        format!(
            "{kind} by {} on {}",
            author(&release["author"]),
            line(&release["published_at"])
        ),
        body(&release["body"]),
    ])
}

//! Lists the indexes on disk, and forgets them, for the command and the card.

use std::path::PathBuf;

use url::Url;

use super::{
    database,
    folder::{self, IndexFolder},
    index::read_file,
    lock,
    records::{Coverage, Millis},
};
use crate::{call::Call, error::Result, net::address};

pub struct KeptSite {
    /// This is `None` if the index is damaged, or another version wrote it.
    pub folder: Option<Url>,
    pub coverage: Coverage,
    pub bytes: u64,
    pub crawled_at: Millis,
    /// The URLs that callers gave for the site.
    roots: Vec<String>,
    path: PathBuf,
}

/// Lists the sites, with the one that was used last first.
pub async fn list(call: &Call) -> Result<Vec<KeptSite>> {
    let folder = IndexFolder::new(&call.data_folder);
    let describe = |file: folder::IndexFile| {
        let snapshot = read_file(&file.path, database::snapshot).ok().flatten();
        let site = snapshot.as_ref().map(|snapshot| &snapshot.site);
        KeptSite {
            folder: site.map(|site| site.folder.clone()),
            coverage: (snapshot.as_ref())
                .map(|snapshot| Coverage::of(&snapshot.site, snapshot.pages.values()))
                .unwrap_or_default(),
            bytes: file.bytes,
            crawled_at: site.map_or(0, |site| site.crawled_at),
            roots: site
                .map(|site| site.roots.keys().cloned().collect())
                .unwrap_or_default(),
            path: file.path,
        }
    };
    let list = move |_: &_| Ok(folder.files().into_iter().map(describe).collect());
    call.tasks.on_own_thread(list).await
}

/// Deletes the indexes that the URL names, or all of them if there is no URL, and returns them. An
/// index that cannot be read is always deleted, as it may be the one that is meant.
///
/// A URL names the site that it is the folder or a root of. Failing that, it names the sites under
/// it, and failing that the site that it is a page of.
pub async fn forget(call: &Call, typed: Option<&str>) -> Result<Vec<KeptSite>> {
    let url = typed.map(address::parse_typed).transpose()?;
    let mut sites = list(call).await?;
    if let Some(url) = url {
        let asked = comparable(url.as_str());
        let own = |site: &KeptSite| {
            site.folder
                .as_ref()
                .map(|folder| comparable(folder.as_str()))
        };
        let rules: [&dyn Fn(&KeptSite) -> bool; 3] = [
            &|site| {
                own(site).as_ref() == Some(&asked)
                    || site.roots.iter().any(|root| comparable(root) == asked)
            },
            &|site| own(site).is_some_and(|own| own.starts_with(&asked)),
            &|site| own(site).is_some_and(|own| asked.starts_with(&own)),
        ];
        let rule = rules.into_iter().find(|rule| sites.iter().any(rule));
        sites.retain(|site| site.folder.is_none() || rule.is_some_and(|rule| rule(site)));
    }
    for site in &sites {
        let _lock = lock::lock_file(&site.path).await?;
        folder::remove(&site.path)?;
    }
    Ok(sites)
}

/// Writes a URL as people would take it for the same: with no scheme or `www.`, and a final slash.
fn comparable(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    format!("{}/", rest.trim_start_matches("www.").trim_end_matches('/'))
}

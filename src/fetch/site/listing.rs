//! Downloads and parses any of the files that list a site's pages.

use url::Url;

use super::{
    docsify,
    files::{self, SiteFile},
    llms_full, llms_txt,
    page_list::ListedPage,
    search_index, sitemap,
};
use crate::{
    error::{Error, Result, SiteFileFault},
    fetch::job::Job,
    runtime::lanes::Lane,
    site_index::{Docsify, FileKind, FileRecord},
};

/// What one file says about a site.
#[derive(Default)]
pub struct SiteListing {
    /// These may be outside the scope.
    pub pages: Vec<ListedPage>,
    /// The sitemaps that a sitemap index names.
    pub sitemaps: Vec<Url>,
    /// The file breaks off, and only what came whole is here.
    pub is_cut: bool,
}

/// A file that we only guessed at may be missing, and then lists nothing.
pub async fn read(
    job: &Job<'_>,
    record: &FileRecord,
    docsify: Option<&Docsify>,
) -> Result<SiteListing> {
    let listing = match files::get(job, record.url.clone()).await? {
        Some(file) => {
            let (kind, docsify) = (record.kind, docsify.cloned());
            let parse = move |_: &_| match parse(&file, kind, docsify.as_ref()) {
                None if file.is_cut => Err(Error::SiteFile(SiteFileFault::Cut)),
                listing => Ok(listing),
            };
            job.call.tasks.compute(Lane::SmallText, parse).await?
        }
        None => None,
    };
    match listing {
        None if record.is_named => Err(Error::SiteFile(SiteFileFault::NoSitemap)),
        listing => Ok(listing.unwrap_or_default()),
    }
}

fn parse(file: &SiteFile, kind: FileKind, docsify: Option<&Docsify>) -> Option<SiteListing> {
    let mut listing = SiteListing {
        is_cut: file.is_cut,
        ..SiteListing::default()
    };
    match kind {
        FileKind::LlmsTxt => listing.pages = llms_txt::parse(&file.text, &file.url),
        FileKind::FullText => {
            listing.pages = llms_full::parse(&file.text, &file.url);
            // The last page has lost its end, so it is left for the crawl.
            if let Some(last) = listing.pages.last_mut().filter(|_| file.is_cut) {
                last.text = None;
            }
        }
        FileKind::SearchIndex | FileKind::SphinxIndexOfFolders => {
            let has_folders = kind == FileKind::SphinxIndexOfFolders;
            listing.pages = search_index::parse(&file.text, &file.url, has_folders)?;
        }
        FileKind::DocsifySidebar => {
            let page = |link: document::OutgoingLink| {
                Some(ListedPage {
                    title: link.label,
                    ..ListedPage::untitled(docsify::file_of(docsify?, &file.url, &link.reference)?)
                })
            };
            listing.pages = document::markdown_links(file.whole_lines())
                .into_iter()
                .filter_map(page)
                .collect();
        }
        FileKind::Sitemap => {
            let sitemap = sitemap::parse(file)?;
            listing.is_cut = sitemap.is_cut;
            if sitemap.is_index {
                listing.sitemaps = sitemap.addresses;
            } else {
                listing.pages = sitemap
                    .addresses
                    .into_iter()
                    .map(ListedPage::untitled)
                    .collect();
            }
        }
    }
    Some(listing)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::site::RobotsRules;

    #[test]
    fn no_mix_of_the_formats_makes_a_parser_panic() {
        const PIECES: [&str; 24] = [
            "# 潮",
            "\n",
            "\r\n",
            "---",
            "url: /a",
            "Source: https://a.example/é",
            "title:",
            "```",
            "[a](#/b)",
            "[",
            "](",
            "{",
            "}",
            r#"{"docs":[{"location":"a","text":"é"},{"location":"a#","title":"é"}]}"#,
            r#"{docnames:["a"],titles:[],terms:{b:[9,[0]]}}"#,
            "JSON.parse('",
            "\\",
            "Disallow: *$",
            "User-agent: *",
            "Crawl-delay: 1e39",
            "<script>$docsify =",
            "basePath: '//'",
            "<loc>",
            " ",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let url = Url::parse("https://a.example/d/file").unwrap();
        let mut pages = 0;
        for _ in 0..300 {
            let text: String = (0..random.usize(1..12))
                .filter_map(|_| random.choice(PIECES))
                .collect();
            let docsify = docsify::detect(&url, &text);
            let rules = RobotsRules::parse(&text);
            assert!(rules.crawl_delay().as_secs() <= 86_400);
            let file = SiteFile {
                url: url.clone(),
                text,
                is_cut: random.bool(),
            };
            for kind in [
                FileKind::DocsifySidebar,
                FileKind::FullText,
                FileKind::SearchIndex,
            ] {
                pages +=
                    parse(&file, kind, docsify.as_ref()).map_or(0, |listing| listing.pages.len());
            }
        }
        assert!(pages > 0);
    }
}

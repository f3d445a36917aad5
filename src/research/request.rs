//! The arguments of a research call.

use std::collections::HashSet;

use document::{Content, Conversion, LinkStyle};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::{
    error::{ArgumentFault, Result},
    fetch::{
        PageKind,
        site::{drop_anchor, root_key},
    },
    input::Wordings,
    locale::{Phrase, phrase},
    net::address,
    search::TimeRange,
};

const DEFAULT_PAGES: usize = 5;
/// The most pages that are read from a search or from `urls`.
const MAX_SINGLE_PAGES: usize = 20;
/// The most pages that one call downloads of its sites. It is also the default.
pub const MAX_SITE_PAGES: usize = 5000;
const MAX_SITES: usize = 10;
const DEFAULT_CHARS: usize = 4000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResearchRequest {
    pub question: String,
    #[serde(default)]
    pub keywords: Wordings,
    pub urls: Option<Vec<String>>,
    pub site: Option<Vec<String>>,
    #[schemars(range(min = 1, max = MAX_SITE_PAGES))]
    pub max_pages: Option<usize>,
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    pub link_style: Option<LinkStyle>,
    /// Whether the caller takes that style from the settings, and has no argument for it.
    #[serde(skip)]
    pub is_link_style_fixed: bool,
    pub fresh: Option<bool>,
    pub time_range: Option<TimeRange>,
    pub include_domains: Option<Vec<String>>,
    pub exclude_domains: Option<Vec<String>>,
}

impl ResearchRequest {
    /// Returns each of the sites once.
    pub fn sites(&self) -> Result<Vec<Url>> {
        let mut sites = Vec::new();
        for typed in self.site.iter().flatten() {
            let mut url = address::typed_page(typed)?;
            drop_anchor(&mut url);
            sites.push(url);
        }
        let mut seen = HashSet::new();
        sites.retain(|url| seen.insert(root_key(url)));
        if sites.len() > MAX_SITES {
            return Err(bad_value(
                "site",
                phrase!("settings.sitesWithin", limit = MAX_SITES),
            ));
        }
        Ok(sites)
    }

    /// Returns how many single pages may be read, so that each site is left at least one.
    pub fn max_single_pages(&self, sites: usize) -> Result<usize> {
        match self.max_pages {
            None if sites == 0 => Ok(DEFAULT_PAGES),
            None => Ok(MAX_SINGLE_PAGES),
            Some(pages) if sites == 0 && pages > MAX_SINGLE_PAGES => Err(bad_value(
                "maxPages",
                phrase!(
                    "settings.pagesWithin",
                    limit = MAX_SINGLE_PAGES,
                    with_site = MAX_SITE_PAGES
                ),
            )),
            Some(pages) if pages < sites => {
                Err(bad_value("maxPages", phrase!("settings.pageForEachSite")))
            }
            Some(pages) => Ok(MAX_SINGLE_PAGES.min(pages - sites)),
        }
    }

    /// The text that offsets count in.
    pub fn page_kind(&self) -> PageKind {
        PageKind::Converted(Conversion::new(
            Content::Main,
            self.link_style.unwrap_or_default(),
        ))
    }

    pub fn max_chars(&self) -> usize {
        self.max_chars.unwrap_or(DEFAULT_CHARS)
    }

    pub fn has_search_filter(&self) -> bool {
        let mut domains = self
            .include_domains
            .iter()
            .chain(&self.exclude_domains)
            .flatten();
        self.time_range.is_some() || domains.next().is_some()
    }
}

fn bad_value(name: &str, expected: Phrase) -> crate::error::Error {
    ArgumentFault::BadValue {
        name: name.into(),
        expected,
    }
    .into()
}

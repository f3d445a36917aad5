//! Finds out which pages a site has. `mode: 'site'` lists them, and `research` crawls them.
//!
//! A [`SiteRoot`] learns the [`SiteScope`] from the first page, and names the files that may list
//! pages. `files` downloads one, and `listing` has it parsed. `llms_txt`, `llms_full`,
//! `search_index`, `sitemap`, `robots` and [`docsify`] know one format each, and do no I/O.
//! [`page_key`] and [`edition`] say when two addresses are one page, or editions of one.
//!
//! [`list`] writes all that is known as a page.

pub mod docsify;
pub mod edition;
pub(super) mod files;
mod list;
pub(super) mod listing;
mod llms_full;
mod llms_txt;
mod page_key;
mod page_list;
mod robots;
mod root;
mod scope;
mod search_index;
mod sitemap;
mod xml;

pub(super) use self::list::list;
pub use self::{
    listing::SiteListing,
    page_key::{drop_anchor, is_same_page, page_key, root_key},
    page_list::{ListedPage, ListedText, MAX_PAGES},
    robots::RobotsRules,
    root::SiteRoot,
    scope::SiteScope,
};

/// No more sitemaps of one site are read.
pub const MAX_SITEMAPS: usize = 50;

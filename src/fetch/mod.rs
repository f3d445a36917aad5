//! Reads a URL, and gives one view of it as Markdown.
//!
//! A fetch is one pipeline, which `pipeline.rs` drives:
//!
//! 1. **Request.** A [`FetchRequest`] is parsed once, into the page to load and the view to give.
//! 2. **Source.** One of the `sources` gets the bytes: plain HTTP, the browser, Tavily or GitHub's
//!    API. If the caller names none, `fallback` starts with the cheapest and tries others as needed.
//! 3. **Download.** Every source gives a `Download`: the bytes, with their status and final URL.
//! 4. **Document.** The `converter` has the `document` crate turn the download into Markdown. With
//!    what is known of the download, that is a [`Page`].
//! 5. **View.** The `document` crate cuts a window, an entry, the outline or some passages from the
//!    page. The caller gets that as [`Fetched`].
//!
//! The [`Fetcher`] holds the sources and the `cache`, which keeps downloads and pages, so reading on
//! repeats only the last step. A `Job` carries the URL, the deadline and any sign-in through the
//! steps. Two modes leave this path: `site` builds its page from sitemaps, and `image` draws a download.
//!
//! `sign_in` keeps the person's saved logins. [`convert`] runs the last two steps on bytes that the
//! caller already has, and [`mod@file`] runs them on a local file.
//! A [`Crawler`] downloads the pages of a site for `research`, past the cache.

mod actions;
mod cache;
mod convert;
mod converter;
mod crawler;
mod download;
mod fallback;
mod fetched;
mod fetcher;
pub mod file;
mod image;
mod job;
mod page;
mod pipeline;
mod request;
mod selection;
pub mod sign_in;
pub mod site;
mod sources;

#[cfg(any(test, fuzzing))]
pub use self::sources::browser::fuzz::messages as fuzz_browser;
pub use self::{
    actions::{Action, TypedActions},
    cache::OffsetLog,
    convert::{ConvertBody, Converted, convert},
    converter::cancellation,
    crawler::{Crawled, CrawledPage, Crawler, PageRequest, convert_source},
    fallback::names_route,
    fetched::{Fetched, Image},
    fetcher::Fetcher,
    job::source_deadline,
    page::Page,
    pipeline::{fetch, record_offsets, whole_page},
    request::{FetchRequest, Mode, PageKind, SourceChoice},
    sign_in::{LoggedOut, logout},
    sources::{
        browser::{LoggedIn, VARIABLES, local_browser, login},
        tavily,
    },
};

//! Keeps what is known of a site: its pages, their text, and a full-text index of that text.
//!
//! Each site has one SQLite database, which is a file in `$DSH_HOME/uplink/sites`. The database is
//! in memory if the site is read signed in, or if the settings keep nothing on disk. This module
//! makes no request: `research` crawls, and hands the results over as [`Change`]s.
//!
//! - [`SiteIndexes`] finds or makes the [`SiteIndex`] of a site, whose methods run on a thread.
//! - `records` has the types that are stored, and `text` packs the text of a page.
//! - `database` has the schema and the reads, `changes` the writes, and `search` the FTS5 query.
//! - `folder` keeps the files within their limit, and `kept` lists and forgets them for a person.
//! - `lock` lets one call at a time crawl a site, across processes too.
//!
//! An index is a cache. One that is damaged, or that another version wrote, is built again.

mod changes;
mod database;
mod folder;
mod index;
mod kept;
mod lock;
mod records;
mod registry;
mod search;
mod text;

pub use self::{
    changes::{Applied, Change, IndexedPage},
    database::Snapshot,
    index::SiteIndex,
    kept::{KeptSite, forget, list},
    lock::CrawlLock,
    records::{
        Coverage, Docsify, Exclusion, FileKind, FileRecord, Freshness, Millis, PageRecord,
        PageState, Retry, RobotsRecord, RootRecord, SiteRecord, Validators, now,
    },
    registry::{Placement, SiteIndexes},
    text::{PackedText, PageSource, UnpackedText},
};

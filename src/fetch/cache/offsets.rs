//! Records which copy of a page each offset was given out for, so that a caller who reads on is told
//! if the page has changed in between.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::key::PageKey;
use crate::fetch::{page::Page, request::PageKind};

const MAX_ENTRIES: u64 = 20_000;

/// Maps the hash of a page and an offset in it to the fingerprint of a copy.
#[derive(Clone)]
pub struct OffsetLog(moka::future::Cache<u64, u64>);

/// One copy of a page.
pub struct PageCopy<'a> {
    key: &'a PageKey,
    kind: PageKind,
    fingerprint: u64,
    is_stand_in: bool,
}

/// Whether an offset was given out for the copy that is now read.
#[derive(Clone, Copy, PartialEq)]
pub enum Continuity {
    SameCopy,
    OtherCopy,
    Unknown,
}

impl Default for OffsetLog {
    fn default() -> Self {
        let log = moka::future::Cache::builder()
            .max_capacity(MAX_ENTRIES)
            .eviction_policy(moka::policy::EvictionPolicy::lru());
        Self(log.build())
    }
}

impl OffsetLog {
    /// An offset that the caller made up is held against the copy that was read last.
    pub async fn continuity(&self, copy: &PageCopy<'_>, offset: usize) -> Continuity {
        let earlier = match self.0.get(&copy.hash_with(Some(offset))).await {
            None => self.0.get(&copy.hash_with(None)).await,
            known => known,
        };
        match earlier {
            Some(fingerprint) if fingerprint == copy.fingerprint => Continuity::SameCopy,
            Some(_) => Continuity::OtherCopy,
            None => Continuity::Unknown,
        }
    }

    /// Records that this copy was read last, and that these offsets were given out for it.
    pub async fn record(&self, copy: &PageCopy<'_>, offsets: Vec<usize>) {
        // An error page in between must not hide that the copies before and after it differ.
        if copy.is_stand_in {
            return;
        }
        for offset in offsets.into_iter().map(Some).chain([None]) {
            self.0
                .insert(copy.hash_with(offset), copy.fingerprint)
                .await;
        }
    }
}

impl<'a> PageCopy<'a> {
    pub fn of(key: &'a PageKey, kind: PageKind, page: &Page) -> Self {
        Self {
            key,
            kind,
            fingerprint: page.text.fingerprint,
            is_stand_in: page.is_stand_in(),
        }
    }

    /// The login and a file's content are left out, because a page has changed if either has.
    fn hash_with(&self, offset: Option<usize>) -> u64 {
        let PageKey {
            url,
            source,
            wait_for,
            actions,
            selection,
            ..
        } = self.key;
        FixedState::default().hash_one((
            url.as_str(),
            source,
            wait_for,
            actions,
            selection,
            self.kind,
            offset,
        ))
    }
}

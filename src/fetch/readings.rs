//! Which copy of a page each offset was handed out for. It outlasts the cache, so no two copies are
//! spliced in silence.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::request::{SourceChoice, Wanted};
use crate::document::Form;

const MAX_ENTRIES: u64 = 20_000;

/// From the hash of a page and an offset in it to the fingerprint of a copy.
#[derive(Clone)]
pub struct Readings(moka::future::Cache<u64, u64>);

impl Default for Readings {
    fn default() -> Self {
        let newest_first = moka::policy::EvictionPolicy::lru();
        Self(
            moka::future::Cache::builder()
                .max_capacity(MAX_ENTRIES)
                .eviction_policy(newest_first)
                .build(),
        )
    }
}

/// One copy of a page, as it is being read.
pub struct Reading<'a> {
    pub readings: &'a Readings,
    pub wanted: &'a Wanted,
    pub form: Form,
    pub fingerprint: u64,
}

#[derive(PartialEq)]
pub enum Continuity {
    SameCopy,
    OtherCopy,
    Unknown,
}

impl Reading<'_> {
    /// An offset that the caller made up is held against the copy that was read last.
    pub async fn continuity(&self, offset: usize) -> Continuity {
        let earlier = match self.readings.0.get(&self.key(Some(offset))).await {
            None => self.readings.0.get(&self.key(None)).await,
            known => known,
        };
        match earlier {
            Some(fingerprint) if fingerprint == self.fingerprint => Continuity::SameCopy,
            Some(_) => Continuity::OtherCopy,
            None => Continuity::Unknown,
        }
    }

    pub async fn hand_out(&self, offsets: Vec<usize>) {
        for offset in offsets.into_iter().map(Some).chain([None]) {
            self.readings
                .0
                .insert(self.key(offset), self.fingerprint)
                .await;
        }
    }

    /// Without the login: a page that is read on after signing in has changed too.
    fn key(&self, offset: Option<usize>) -> u64 {
        let Wanted {
            url,
            source,
            wait_for,
            ..
        } = self.wanted;
        let page: (&str, SourceChoice, _, Form) = (url.as_str(), *source, wait_for, self.form);
        FixedState::default().hash_one((page, offset))
    }
}

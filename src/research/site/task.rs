//! What one call wants of one site.

use std::{
    hash::BuildHasher,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use document::{LinkStyle, view::find::Query};
use foldhash::quality::FixedState;
use url::Url;

use crate::{
    call::Call,
    deadline::Deadline,
    error::Error,
    fetch::Fetcher,
    research::progress::ProgressSlot,
    site_index::{self, Freshness, Millis, SiteRecord},
};

pub struct SiteTask<'a> {
    pub call: &'a Call,
    pub fetcher: &'a Fetcher,
    /// The URL that the caller gave.
    pub root: Url,
    pub query: Arc<Query>,
    pub link_style: LinkStyle,
    pub is_fresh: bool,
    /// The number of pages that may still be asked for.
    pub downloads_left: AtomicUsize,
    /// The time by which the crawl must end.
    pub deadline: Deadline,
    pub started: Millis,
    pub progress: ProgressSlot,
}

impl SiteTask<'_> {
    pub fn may_download(&self) -> bool {
        self.downloads_left.load(Ordering::Relaxed) > 0
    }

    pub fn count_download(&self) {
        let fewer = |left: usize| left.checked_sub(1);
        let _ = self
            .downloads_left
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, fewer);
    }

    pub fn freshness(&self, site: &SiteRecord) -> Freshness {
        let lifetime = if self.is_fresh {
            0
        } else {
            self.call.settings.research.index_ttl_ms
        };
        Freshness {
            since: site
                .stale_before
                .max(self.started.saturating_sub_unsigned(lifetime)),
            call_started: self.started,
        }
    }

    /// A hash of the allowed private hosts. If they change, the guard must see the site again before its
    /// index answers.
    pub fn allowed_hosts(&self) -> u64 {
        let rules = serde_json::to_string(self.call.network.policy.allowed_hosts());
        FixedState::default().hash_one(rules.unwrap_or_default())
    }

    /// The error of a call whose time ran out before it knew anything of the site.
    pub fn overdue(&self) -> Error {
        let waited = Duration::from_millis(site_index::now().abs_diff(self.started));
        Error::timed_out(crate::net::address::authority(&self.root), waited)
    }
}

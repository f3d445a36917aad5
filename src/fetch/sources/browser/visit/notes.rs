//! Works out the notes on what a page that the browser read may lack.

use crate::{
    fetch::sources::browser::{
        page::{
            activity::{Activity, LoadState},
            world::{Gathered, Probe, ScrollResult},
        },
        tabs::tab::BrowserTab,
    },
    note::BrowserNote,
    text,
};

const MAX_HOST_LIST_CHARS: usize = 200;

/// The state of a page load at the moment when the page was read.
pub struct LoadReport<'a> {
    pub tab: &'a BrowserTab,
    pub activity: &'a Activity,
    pub probe: &'a Probe,
    pub scrolled: ScrollResult,
    pub gathered: Option<Gathered>,
    pub is_styled: bool,
    pub has_stopped_scripts: bool,
    pub refused_cookies: usize,
    /// How many frames could not be read. It is `None` if a frame did not answer in time.
    pub unread_frames: Option<usize>,
}

impl LoadReport<'_> {
    pub fn notes(&self) -> Vec<BrowserNote> {
        let Self {
            activity,
            probe,
            unread_frames,
            ..
        } = *self;
        let mut blocked = self.tab.failures.blocked_hosts();
        blocked.sort();
        let is_loading = !activity.is_parsed() || activity.is_navigating();
        let open = activity.open_requests();
        let broken = activity.broken_requests;
        let gathered = self.gathered.filter(|gathered| gathered.rows > 0);
        let possible = [
            (
                !self.is_styled || activity.awaits_stylesheet(),
                BrowserNote::Unstyled,
            ),
            (
                gathered.is_some_and(|gathered| !gathered.is_whole),
                BrowserNote::PartOfVirtualList {
                    rows: gathered.map_or(0, |gathered| gathered.rows),
                },
            ),
            (activity.load_state == LoadState::Cut, BrowserNote::Cut),
            (self.has_stopped_scripts, BrowserNote::ScriptStopped),
            (
                probe.is_found == Some(false),
                BrowserNote::SelectorUnmatched,
            ),
            (is_loading, BrowserNote::StillLoading),
            (
                !is_loading && open > 0,
                BrowserNote::OpenRequests { count: open },
            ),
            (
                broken > 0 && blocked.is_empty(),
                BrowserNote::BrokenRequests { count: broken },
            ),
            (
                gathered.is_none()
                    && matches!(self.scrolled, ScrollResult::Moved | ScrollResult::Bounded),
                BrowserNote::ScrollBound,
            ),
            (
                gathered.is_none() && self.scrolled == ScrollResult::Virtualized,
                BrowserNote::OnlyPartInView,
            ),
            (unread_frames.is_none(), BrowserNote::SilentFrame),
            (
                unread_frames > Some(0),
                BrowserNote::UnreadFrames {
                    count: unread_frames.unwrap_or(0),
                },
            ),
            (
                self.refused_cookies > 0,
                BrowserNote::RefusedCookies {
                    count: self.refused_cookies,
                },
            ),
            (
                !blocked.is_empty(),
                BrowserNote::BlockedHosts {
                    hosts: text::shorten(&blocked.join(", "), MAX_HOST_LIST_CHARS),
                },
            ),
            (self.tab.context.is_none(), BrowserNote::SharedCookies),
        ];
        possible
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note)
            .collect()
    }
}

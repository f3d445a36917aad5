//! What a page that the browser read may lack, each with its note. Pure.

use crate::note::{Note, note};

#[derive(Clone, PartialEq)]
pub enum Shortfall {
    Cut,
    StillLoading,
    StillChanging,
    OpenRequests(usize),
    BrokenRequests(usize),
    ScriptStopped,
    SelectorUnmatched,
    Placeholder,
    ScrollBound,
    OnlyPartInView,
    SilentFrame,
    UnreadFrames(usize),
    RefusedCookies(usize),
    BlockedHosts(String),
    SharedCookies,
}

impl Shortfall {
    /// Whether another visit might give more.
    pub fn makes_partial(&self) -> bool {
        !matches!(
            self,
            Self::Placeholder
                | Self::OnlyPartInView
                | Self::UnreadFrames(_)
                | Self::RefusedCookies(_)
                | Self::BlockedHosts(_)
                | Self::SharedCookies
        )
    }

    pub fn note(&self) -> Note {
        match self {
            Self::Cut => note!(
                "browserCut",
                "The page's transfer was cut short, so its end is missing. Try again."
            ),
            Self::StillLoading => {
                note!(
                    "browserStillLoading",
                    "The page was still loading when the time ran out, so it may be incomplete."
                )
            }
            Self::StillChanging => note!(
                "browserStillChanging",
                "The page never settled: its text was still changing when it was read."
            ),
            Self::OpenRequests(count) => {
                note!(
                    "browserOpenRequests",
                    "The page was still loading, with requests unanswered: {count}. It may be \
                     incomplete. \
                 To wait for a part, name it in web_fetch_cdp's waitFor.",
                    count
                )
            }
            Self::BrokenRequests(count) => {
                note!(
                    "browserBrokenRequests",
                    "The page may be incomplete, since requests to its own server broke off: \
                     {count}. Try again.",
                    count
                )
            }
            Self::ScriptStopped => {
                note!(
                    "browserScriptStopped",
                    "A script on the page never ended and was stopped, so the page may be \
                     incomplete."
                )
            }
            Self::SelectorUnmatched => note!(
                "browserSelectorUnmatched",
                "Nothing matched waitFor in time, so this is the page without it."
            ),
            Self::Placeholder => {
                note!(
                    "browserPlaceholder",
                    "A placeholder in the page was not filled while the browser waited. \
                 To wait for a part, name it in web_fetch_cdp's waitFor."
                )
            }
            Self::ScrollBound => note!(
                "browserScrollBound",
                "Scrolling stopped at its limit before the page's end, so what loads further \
                 down is missing. Look for an address that gives it in pages."
            ),
            Self::OnlyPartInView => note!(
                "browserOnlyPartInView",
                "The page holds only the part that is scrolled into view, so this is its start. \
                 Look for an export, a print view or an address that gives it in pages."
            ),
            Self::SilentFrame => note!(
                "browserSilentFrame",
                "A frame did not answer, and only its link is here."
            ),
            Self::UnreadFrames(count) => note!(
                "browserUnreadFrames",
                "Frames that were not read, and of which only the link is here: {count}. Read \
                 each by its link.",
                count
            ),
            Self::RefusedCookies(count) => note!(
                "browserRefusedCookies",
                "This may be a guest's page, as the browser refused cookies of the sign-in: \
                 {count}. The user can run `dsh-uplink login URL` again.",
                count
            ),
            Self::BlockedHosts(hosts) => {
                note!(
                    "browserBlockedHosts",
                    "The page's requests to {hosts} were refused: not public, and not in \
                     fetch.allowHosts.",
                    hosts
                )
            }
            Self::SharedCookies => note!(
                "browserSharedCookies",
                "This browser offers no separate context, so the page had its cookies."
            ),
        }
    }
}

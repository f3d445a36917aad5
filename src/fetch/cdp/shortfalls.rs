//! What a page that the browser read may lack, each with its note. Pure.

use std::fmt;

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
    BlockedHosts(String),
    SharedCookies,
}

impl Shortfall {
    /// Whether another visit might give more.
    pub fn makes_partial(&self) -> bool {
        !matches!(
            self,
            Self::Placeholder | Self::OnlyPartInView | Self::BlockedHosts(_) | Self::SharedCookies
        )
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const WAIT: &str = "To wait for a part, name it in web_fetch_cdp's waitFor.";
        match self {
            Self::Cut => write!(
                out,
                "The page's transfer was cut short, so its end is missing. Try again."
            ),
            Self::StillLoading => {
                write!(
                    out,
                    "The page was still loading when the time ran out, so it may be incomplete."
                )
            }
            Self::StillChanging => write!(
                out,
                "The page never settled: its text was still changing when it was read."
            ),
            Self::OpenRequests(count) => {
                write!(
                    out,
                    "The page was still loading, with requests unanswered: {count}. It may be \
                     incomplete. {WAIT}"
                )
            }
            Self::BrokenRequests(count) => {
                write!(
                    out,
                    "The page may be incomplete, since requests to its own server broke off: \
                     {count}. Try again."
                )
            }
            Self::ScriptStopped => {
                write!(
                    out,
                    "A script on the page never ended and was stopped, so the page may be \
                     incomplete."
                )
            }
            Self::SelectorUnmatched => write!(
                out,
                "Nothing matched waitFor in time, so this is the page without it."
            ),
            Self::Placeholder => {
                write!(
                    out,
                    "A placeholder in the page was not filled while the browser waited. {WAIT}"
                )
            }
            Self::ScrollBound => write!(
                out,
                "Scrolling stopped at its limit before the page's end, so what loads further \
                 down is missing. Look for an address that gives it in pages."
            ),
            Self::OnlyPartInView => write!(
                out,
                "The page holds only the part that is scrolled into view, so this is its start. \
                 Look for an export, a print view or an address that gives it in pages."
            ),
            Self::SilentFrame => write!(out, "A frame did not answer, and only its link is here."),
            Self::BlockedHosts(hosts) => {
                write!(
                    out,
                    "The page's requests to {hosts} were refused: not public, and not in \
                     fetch.allowHosts."
                )
            }
            Self::SharedCookies => write!(
                out,
                "This browser offers no separate context, so the page had its cookies."
            ),
        }
    }
}

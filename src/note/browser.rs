//! The notes on what a page may lack after the browser has read it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Description, Diagnostic, FrontEnd, Remedy, SignInStep, fact};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code")]
pub enum BrowserNote {
    #[serde(rename = "browserCut")]
    Cut,
    #[serde(rename = "browserStillLoading")]
    StillLoading,
    #[serde(rename = "browserStillChanging")]
    StillChanging,
    #[serde(rename = "browserOpenRequests")]
    OpenRequests { count: usize },
    #[serde(rename = "browserBrokenRequests")]
    BrokenRequests { count: usize },
    #[serde(rename = "browserScriptStopped")]
    ScriptStopped,
    #[serde(rename = "browserSelectorUnmatched")]
    SelectorUnmatched,
    #[serde(rename = "browserPlaceholder")]
    Placeholder,
    #[serde(rename = "browserScrollBound")]
    ScrollBound,
    #[serde(rename = "browserOnlyPartInView")]
    OnlyPartInView,
    #[serde(rename = "browserPartOfVirtualList")]
    PartOfVirtualList { rows: usize },
    /// `label` is that of the first control, and `count` is the number of presses.
    #[serde(rename = "browserPressed")]
    Pressed { label: String, count: usize },
    #[serde(rename = "browserSeveralControls")]
    SeveralControls { step: usize, count: usize },
    #[serde(rename = "browserNoChange")]
    NoChange { step: usize },
    #[serde(rename = "browserListSource")]
    ListSource { url: String },
    #[serde(rename = "browserUnstyled")]
    Unstyled,
    #[serde(rename = "browserSilentFrame")]
    SilentFrame,
    #[serde(rename = "browserUnreadFrames")]
    UnreadFrames { count: usize },
    #[serde(rename = "browserRefusedCookies")]
    RefusedCookies { count: usize },
    #[serde(rename = "browserBlockedHosts")]
    BlockedHosts { hosts: String },
    #[serde(rename = "browserSharedCookies")]
    SharedCookies,
}

impl BrowserNote {
    /// Whether another visit might give more.
    pub fn is_transient(&self) -> bool {
        !matches!(
            self,
            Self::Placeholder
                | Self::OnlyPartInView
                | Self::PartOfVirtualList { .. }
                | Self::Pressed { .. }
                | Self::SeveralControls { .. }
                | Self::NoChange { .. }
                | Self::ListSource { .. }
                | Self::Unstyled
                | Self::UnreadFrames { .. }
                | Self::RefusedCookies { .. }
                | Self::BlockedHosts { .. }
                | Self::SharedCookies
        )
    }
}

impl Diagnostic for BrowserNote {
    fn describe(&self, front_end: FrontEnd) -> Description {
        match self {
            Self::Cut => fact!("The page's transfer was cut short, so its end is missing.").remedy(Remedy::TryAgain),
            Self::StillLoading => fact!("The page was still loading when the time ran out, so it may be incomplete."),
            Self::StillChanging => fact!("The page never settled: its text was still changing when it was read."),
            Self::OpenRequests { count } => fact!(
                "The page was still loading, with requests unanswered: {count}. It may be incomplete."
            ).remedy(Remedy::WaitForSelector),
            Self::BrokenRequests { count } => fact!(
                "The page may be incomplete, since requests to its own server broke off: {count}."
            ).remedy(Remedy::TryAgain),
            Self::ScriptStopped => fact!(
                "A script on the page never ended and was stopped, so the page may be incomplete."
            ),
            Self::SelectorUnmatched => {
                let selector = front_end.argument("waitFor");
                fact!("Nothing matched {selector} in time, so this is the page without it.")
            }
            Self::Placeholder => fact!("A placeholder in the page was not filled while the browser waited.").remedy(Remedy::WaitForSelector),
            Self::ScrollBound => fact!(
                "Scrolling stopped at its limit before the page's end, so what loads further down \
                 is missing."
            ).advice("Look for an address that gives it in pages."),
            Self::OnlyPartInView => fact!(
                "The page holds only the part that is scrolled into view, so this is its start."
            ).advice("Look for an export, a print view or an address that gives it in pages."),
            Self::PartOfVirtualList { rows } => fact!(
                "A list holds only the rows that are scrolled into view. {rows} were gathered from its top, and others are missing."
            ).advice("Look for an export, a print view or an address that gives it in pages."),
            Self::Pressed { label, count: 1 } => fact!("The browser pressed \"{label}\" to get more of the page."),
            Self::Pressed { label, count } => fact!("The browser pressed \"{label}\" {count} times to get more of the page."),
            Self::SeveralControls { step, count } => {
                fact!("{count} controls fit step {step}, and the first was used.").advice("For another, give a CSS selector.")
            }
            Self::NoChange { step } => fact!(
                "No change in the page's text was seen after step {step}. The page may ignore input that does not come from a person."
            ),
            Self::ListSource { url } => Description::new(format!("A list in the page came as JSON, which is often the cheapest way to all of it, from {url}")),
            Self::Unstyled => fact!(
                "The browser's styles could not be read for this page, so text that a linked stylesheet hides or strikes appears as plain text."
            ),
            Self::SilentFrame => fact!("A frame did not answer, and only its link is here."),
            Self::UnreadFrames { count } => fact!("Frames that were not read, and of which only the link is here: {count}.").advice("Read each by its link."),
            Self::RefusedCookies { count } => fact!(
                "This may be a guest's page, as the browser refused cookies of the sign-in: {count}."
            ).remedy(Remedy::sign_in(SignInStep::Again)),
            Self::BlockedHosts { hosts } => fact!(
                "The page's requests to {hosts} were refused: not public, and not in {}.",
                front_end.setting("fetch.allowHosts")
            ),
            Self::SharedCookies => fact!("This browser offers no separate context, so the page had its cookies."),
        }
    }
}

//! Why a page that came over plain HTTP may not be the one that a person sees. Pure.

use url::Url;

use super::page::{Audience, Page};
use crate::document::Obstacle;
use crate::note::{Note, note};

#[derive(Clone, Copy, PartialEq)]
pub enum Escalation {
    Shell,
    /// A status that sites give to whatever does not look like a browser.
    TurnedAway(u16),
    Route,
    Placeholder,
    /// Some sites keep the sign-in where only their scripts see it.
    SignInUnseen,
}

impl Escalation {
    pub fn about(page: &Page, asked: &Url) -> Option<Self> {
        let has_scripts = page.audience == Audience::Browser;
        let has_route = [asked, &page.url]
            .iter()
            .filter_map(|url| url.fragment())
            .any(names_route);
        match (page.obstacle, page.status) {
            (Some(Obstacle::Shell), _) => Some(Self::Shell),
            (Some(Obstacle::LoginWall), _) => page.is_signed_in.then_some(Self::SignInUnseen),
            (_, 403) if page.audience != Audience::Program => Some(Self::TurnedAway(403)),
            // Some firewalls send these with a script that sets a cookie.
            (_, status @ (412 | 521)) if has_scripts => Some(Self::TurnedAway(status)),
            (_, ..400) if has_route && has_scripts => Some(Self::Route),
            (Some(Obstacle::Placeholder), _) => Some(Self::Placeholder),
            _ => None,
        }
    }
}

/// A fragment such as `#/settings` chooses the page that a script shows.
pub fn is_route(fragment: &str) -> bool {
    fragment.starts_with(['/', '!'])
}

/// `#/` alone is the page that the server sent.
fn names_route(fragment: &str) -> bool {
    is_route(fragment) && !fragment.trim_matches(['/', '!']).is_empty()
}

impl Escalation {
    pub fn note(self) -> Note {
        match self {
            Self::Shell => note!(
                "httpShell",
                "Plain HTTP gave a page that is nearly empty until its scripts run."
            ),
            Self::TurnedAway(status) => note!(
                "httpTurnedAway",
                "Plain HTTP got status {status}, which a browser may get past.",
                status
            ),
            Self::Route => note!(
                "httpRoute",
                "Plain HTTP gave the start page: only its scripts show the URL's #route."
            ),
            Self::Placeholder => note!(
                "httpPlaceholder",
                "Plain HTTP gave a page with a placeholder for what a script loads."
            ),
            Self::SignInUnseen => note!(
                "httpSignInUnseen",
                "Plain HTTP met a login wall in spite of the sign-in."
            ),
        }
    }
}

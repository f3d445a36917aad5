//! Judges whether a page that came over plain HTTP is the one that a person sees.

use document::Obstacle;
use url::Url;

use crate::{
    error::Escalation,
    fetch::page::{Consumer, Page},
};

/// Gives the reason to try another source, if there is one.
pub fn reason(page: &Page, asked: &Url) -> Option<Escalation> {
    let has_scripts = page.consumer == Consumer::Browser;
    let has_route = [asked, &page.url]
        .iter()
        .filter_map(|url| url.fragment())
        .any(names_route);
    match (page.obstacle, page.status) {
        (Some(Obstacle::Shell), _) => Some(Escalation::Shell),
        (Some(Obstacle::LoginWall), _) => page.is_signed_in.then_some(Escalation::SignInIgnored),
        (_, 403) if page.consumer != Consumer::Program => {
            Some(Escalation::Forbidden { status: 403 })
        }
        // Some firewalls send these with a script that sets a cookie.
        (_, status @ (412 | 521)) if has_scripts => Some(Escalation::Forbidden { status }),
        (_, ..400) if has_route && has_scripts => Some(Escalation::Route),
        (Some(Obstacle::Placeholder), _) => Some(Escalation::Placeholder),
        (Some(Obstacle::Redirect), _) => Some(Escalation::ScriptRedirect),
        // Nothing is pressed in the person's name, so the browser would give no more.
        (_, ..400) if has_scripts && page.is_cut_short && !page.is_signed_in => {
            Some(Escalation::CutShort)
        }
        (_, ..400) if has_scripts && page.hides_much() => Some(Escalation::HiddenText),
        _ => None,
    }
}

/// Whether the page is worth having as it is, and the browser could only add to it.
pub fn is_for_more(reason: Escalation) -> bool {
    matches!(
        reason,
        Escalation::Placeholder | Escalation::CutShort | Escalation::HiddenText
    )
}

/// A fragment such as `#/settings` chooses the page that a script shows.
pub fn is_route(fragment: &str) -> bool {
    fragment.starts_with(['/', '!'])
}

/// `#/` alone is the page that the server sent.
pub fn names_route(fragment: &str) -> bool {
    is_route(fragment) && !fragment.trim_matches(['/', '!']).is_empty()
}

//! The styles in which the address of a link can be written.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

/// These query parameters only count clicks, as do those that start with `utm_`.
const TRACKING: [&str; 14] = [
    "gclid",
    "gbraid",
    "wbraid",
    "dclid",
    "fbclid",
    "msclkid",
    "yclid",
    "igshid",
    "mc_cid",
    "mc_eid",
    "_hsenc",
    "_hsmi",
    "spm",
    "spm_id_from",
];

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinkStyle {
    #[default]
    Absolute,
    Short,
    None,
}

impl LinkStyle {
    pub const ALL: [Self; 3] = [Self::Absolute, Self::Short, Self::None];
}

/// A link style, together with the page that it applies to.
#[derive(Clone, Copy, Default)]
pub struct Linking<'a> {
    pub style: LinkStyle,
    /// The URL that short links are relative to. A `<base>` is not used for that, since the reader
    /// never sees it.
    pub page: Option<&'a Url>,
}

pub fn drop_tracking(url: &mut Url) {
    let is_tracking = |pair: &&str| {
        let name = pair.split('=').next().unwrap_or("");
        name.starts_with("utm_") || TRACKING.contains(&name)
    };
    let query = url.query().unwrap_or("");
    if query.split('&').any(|pair| is_tracking(&pair)) {
        let kept: Vec<_> = query.split('&').filter(|pair| !is_tracking(pair)).collect();
        let kept = kept.join("&");
        url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
}

/// Returns the shortest reference that leads from the page to this address, or `None` if the
/// address is on another site.
pub fn relative(page: &Url, url: &Url) -> Option<String> {
    if page[..Position::BeforePath] != url[..Position::BeforePath] || url.cannot_be_a_base() {
        return None;
    }
    if url.fragment().is_some() && page[..Position::AfterQuery] == url[..Position::AfterQuery] {
        return Some(url[Position::AfterQuery..].into());
    }
    let from_root = url[Position::BeforePath..].to_owned();
    let candidates = [page.make_relative(url)?, from_root];
    let leads_there = |reference: &String| {
        !reference.is_empty() && page.join(reference).is_ok_and(|joined| joined == *url)
    };
    candidates
        .into_iter()
        .filter(leads_there)
        .min_by_key(String::len)
}

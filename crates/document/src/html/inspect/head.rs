//! Reads a page's metadata: its title, its base URL and its refresh.

use url::Url;

use crate::{
    html::dom::tree::Tree,
    links::resolver::resolve,
    refresh::Refresh,
    text::{self, MAX_TITLE_CHARS},
};

#[derive(Default)]
pub struct PageHead {
    pub title: Option<String>,
    pub base: Option<Url>,
    pub refresh: Option<Refresh>,
}

impl PageHead {
    pub fn read(tree: &Tree, url: Option<&Url>) -> Self {
        let mut title = None;
        let mut social_title = None;
        let mut heading = None;
        let mut base = None;
        let mut refresh = None;
        let mut id = 0;
        while id < tree.len() {
            let node = &tree[id];
            match node.tag() {
                // A refresh in <noscript> sends browsers without scripts to a page that only says
                // so.
                "svg" | "template" | "noscript" => id = node.end - 1,
                "title" => title = title.or(Some(id)),
                "h1" => heading = heading.or(Some(id)),
                "base" => base = base.or(node.attribute("href")),
                "meta" if node.attribute_is("property", "og:title") => {
                    social_title = node.attribute("content");
                }
                "meta" if node.attribute_is("http-equiv", "refresh") => {
                    refresh = refresh.or(node.attribute("content"));
                }
                _ => {}
            }
            id += 1;
        }
        let titles = [
            title.map(|id| tree.text_of(id)),
            social_title.map(str::to_owned),
            heading
                .and_then(|id| tree.label_of(id))
                .map(|label| label.replace('¶', "")),
        ];
        let title = titles
            .into_iter()
            .flatten()
            .map(|title| text::shorten(&text::one_line(&title), MAX_TITLE_CHARS))
            .find(|title| !title.is_empty());
        let base = base
            .and_then(|href| resolve(url, href))
            .filter(|base| !base.cannot_be_a_base())
            .or_else(|| url.cloned());
        let refresh = refresh.and_then(|value| Refresh::parse(value, base.as_ref()));
        Self {
            title,
            base,
            refresh,
        }
    }
}

//! Recognizes the controls that a script serves, and reads what their labels offer.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use crate::{
    html::dom::{
        style::Style,
        tree::{Node, Tree},
    },
    text,
};

/// A label that offers more is no longer than this.
const MAX_LABEL_BYTES: usize = 60;
/// How many ancestors of a label may be its control.
const CONTROL_REACH: usize = 3;

/// What a control's label says that pressing it brings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Offer {
    /// The rest of a text or of a list, as with "Show full article" or "Load more".
    Rest,
    /// Something more, as with "Read more". Such a label also leads to other pages.
    More,
    /// The next page of a list, in place of this one.
    NextPage,
}

/// A note repeats a label, so each pattern allows at most two words of the page's own choice.
const OFFERS: [(Offer, &str); 3] = [
    (
        Offer::Rest,
        "(?:show|read|view|see|display|expand|open)(?: the)? (?:full|whole|entire|complete|rest|remaining)\
         (?: of(?: the| this)?)?(?: (?:article|story|text|post|content|description|review|list|transcript|answer|thread|table))?\
         |(?:continue|keep) reading(?: the)?(?: full)?(?: article| story)?|read on|expand (?:article|story|text)\
         |load(?: the)?(?: next| [0-9]+)? (?:more|all|older|earlier|remaining|[0-9]+)(?: [a-z]{1,15}){0,2}\
         |(?:show|view|see)(?: [0-9]+)? (?:more|all(?: [0-9]+)?|older|earlier) \
         (?:results|items|products|posts|stories|articles|news|replies|answers|comments|rows|entries|jobs|events)\
         |(?:点击|點擊)?(?:展开|展開|阅读|閱讀|查看|显示|顯示|加载|載入)(?:阅读|閱讀|查看)?(?:全文|全部内容|完整内容|(?:剩余|剩餘|余下)[的全文部内容0-9%]{0,8})\
         |继续阅读(?:全文)?|繼續閱讀|(?:点击|點擊)?(?:加载|載入|加載)更多(?:内容|新闻|文章|回复|回答|评论|结果)?\
         |続きを読む|続きを表示|全文を表示|weiterlesen|mehr laden|lire la suite|charger plus|seguir leyendo|cargar más|читать полностью|загрузить ещ[её]",
    ),
    (
        Offer::More,
        "(?:read|show|see|view) (?:[0-9]+ )?(?:more|all)|expand(?: all)?\
         |(?:点击|點擊)?(?:查看|显示|顯示|展开|展開|阅读)(?:更多|全部)|展开|展開|もっと見る|더\\s?보기|mehr anzeigen|voir plus|ver m[aá]i?s|показать ещ[её]",
    ),
    (
        Offer::NextPage,
        "(?:go to )?next(?: page)?|下一页|下一頁|下页|次へ|次のページ|다음|weiter|suivant|siguiente",
    ),
];

static OFFER_PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(OFFERS.map(|(_, pattern)| format!("^(?:{pattern})$")))
        .expect("the patterns are valid")
});
static CONTROL_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("btn|button|[Mm]ore|expand|toggle|fold").expect("the pattern is valid")
});
/// A count may follow a label, as in "Show all (12)".
static COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?[(（][0-9+ ,%]{1,8}[)）]?$").expect("the pattern is valid"));

/// Returns a label without the signs around it, and what it offers.
pub fn offer_in(label: &str) -> Option<(Offer, String)> {
    let label = label.trim_matches(|c: char| !c.is_alphanumeric() && c != '%');
    if label.len() > 2 * MAX_LABEL_BYTES || label.len() < 4 {
        return None;
    }
    let mut label = text::one_line(label);
    if label.contains(['(', '（']) {
        label = COUNT.replace(&label, "").into_owned();
    }
    let place = OFFER_PATTERNS
        .matches(&label.to_lowercase())
        .into_iter()
        .next()?;
    Some((OFFERS[place].0, label))
}

/// Returns what a control offers, by its text or else by its accessible name.
pub fn offer_of(tree: &Tree, id: usize) -> Option<(Offer, String)> {
    let node = &tree[id];
    let names = ["aria-label", "title", "value"].into_iter();
    let mut names = names.filter_map(|name| node.attribute(name));
    tree.label_of(id)
        .and_then(|label| offer_in(&label))
        .or_else(|| names.find_map(offer_in))
}

/// Whether pressing the element runs a script, and does not follow a link.
pub fn is_control(node: &Node) -> bool {
    match node.tag() {
        "" => false,
        "button" | "summary" => true,
        "label" => node.attribute("for").is_some(),
        "input" => node.attribute_is("type", "button"),
        "a" if !leads_nowhere(node) => false,
        tag => {
            let is_named = || !node.class().is_empty() && CONTROL_CLASS.is_match(node.class());
            tag == "a" && (node.attribute("href").is_some() || node.attribute("name").is_none())
                || node.style.contains(Style::CLICKABLE)
                || node.attributes().any(|(name, value)| match name {
                    "onclick" | "aria-expanded" | "aria-controls" | "@click" | "data-toggle"
                    | "data-bs-toggle" => true,
                    "role" => matches!(value, "button" | "tab"),
                    _ => false,
                })
                || is_named()
        }
    }
}

fn leads_nowhere(link: &Node) -> bool {
    link.attribute("href").map(str::trim).is_none_or(|href| {
        let is_route = href.len() > 2 && (href.starts_with("#/") || href.starts_with("#!"));
        href.is_empty() || href.starts_with('#') && !is_route || href.starts_with("javascript:")
    })
}

/// Finds the control that a node is the label of. A label inside a link to another page has none.
pub fn control_around(tree: &Tree, id: usize) -> Option<usize> {
    let around = || {
        std::iter::once(id)
            .chain(tree.ancestors(id))
            .take(CONTROL_REACH + 1)
    };
    let is_link = |outer: usize| tree[outer].tag() == "a" && !leads_nowhere(&tree[outer]);
    if around().any(is_link) {
        return None;
    }
    let is_native = |&outer: &usize| matches!(tree[outer].tag(), "button" | "a" | "summary");
    around()
        .find(is_native)
        .or_else(|| around().find(|&outer| is_control(&tree[outer])))
}

pub fn is_disabled(tree: &Tree, id: usize) -> bool {
    [id, tree[id].parent].into_iter().any(|own| {
        let node = &tree[own];
        node.attribute("disabled").is_some()
            || node.attribute_is("aria-disabled", "true")
            || node.class().contains("disabled")
    })
}

/// Whether pressing the element submits a form.
pub fn submits_form(tree: &Tree, id: usize) -> bool {
    let node = &tree[id];
    let is_in_form = || {
        node.attribute("form").is_some()
            || tree.ancestors(id).any(|outer| tree[outer].tag() == "form")
    };
    let posts_back = |name| {
        node.attribute(name).is_some_and(|code| {
            code.contains(".submit(") || code.contains("PostBack") || code.contains("requestSubmit")
        })
    };
    node.tag() == "button" && !node.attribute_is("type", "button") && is_in_form()
        || posts_back("onclick")
        || posts_back("href")
}

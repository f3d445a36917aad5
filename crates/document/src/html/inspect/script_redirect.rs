//! Detects a page that only waits for its script to lead to another.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::obstacle;
use crate::{html::dom::visible_tree::VisibleTree, links::resolver::resolve};

/// A page with more letters than this is worth reading, whatever its scripts do.
const MAX_PAGE_SIZE: u32 = 1000;
/// A page with fewer letters than this need not say that it leads elsewhere.
const WORDLESS_SIZE: u32 = 40;
const MAX_SCRIPT_BYTES: usize = 4000;

#[rustfmt::skip]
const MOVING_WORDS: [&str; 14] = [
    "moved", "redirect", "forward", "new address", "new location", "taking you", "please wait",
    "跳转", "跳轉", "迁移", "转向", "重定向", "正在进入", "请稍",
];

const LOCATION: &str = r"(?:(?:window|document|self|top)\.)*location";

/// Any statement that sets the location.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"(?-u:\b){LOCATION}(?:(?:\.href)?[ \t]*=[^=]|\.(?:replace|assign)[ \t]*\()");
    Regex::new(&pattern).expect("the pattern is valid")
});
/// A script that does nothing but set the location to a fixed address, at once or after a while.
static ONLY_ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    const FUNCTION: &str = r"(?:function\(\)|\(\)=>)\{?";
    let pattern = format!(
        r#"^(?:<!--)?(?:window\.onload={FUNCTION})?(?:(?:window\.)?setTimeout\((?:{FUNCTION}|["']))?(?:javascript:)?{LOCATION}(?:(?:\.href)?=|\.(?:replace|assign)\()(?:"([^"]+)"|'([^']+)')[\]\[(){{}};,"'0-9]*(?:(?://)?-->)?$"#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub enum ScriptRedirect {
    To(Url),
    /// Only running the script tells whether it leads elsewhere, and where.
    Unknown,
}

pub fn find(visible: &VisibleTree, base: Option<&Url>) -> Option<ScriptRedirect> {
    let tree = visible.tree;
    if visible.size(0) > MAX_PAGE_SIZE {
        return None;
    }
    let on_load = tree
        .nodes()
        .filter(|node| node.tag() == "body")
        .filter_map(|body| body.attribute("onload"));
    let scripts: Vec<_> = obstacle::programs(tree)
        .chain(on_load)
        .filter(|code| code.len() <= MAX_SCRIPT_BYTES && ASSIGNMENT.is_match(code))
        .collect();
    let target = scripts.iter().find_map(|code| {
        let code = without_spaces(code);
        let found = ONLY_ASSIGNMENT.captures(&code)?;
        resolve(
            base,
            &found.get(1).or(found.get(2))?.as_str().replace("\\/", "/"),
        )
    });
    let says_so = || {
        let words: String = visible
            .descendants(0)
            .map(|id| tree[id].text().to_lowercase())
            .collect();
        visible.size(0) <= WORDLESS_SIZE || MOVING_WORDS.iter().any(|word| words.contains(word))
    };
    target
        .map(ScriptRedirect::To)
        .or_else(|| (!scripts.is_empty() && says_so()).then_some(ScriptRedirect::Unknown))
}

/// Removes the white space of a script, but for that in its strings.
fn without_spaces(code: &str) -> String {
    let mut quote = None;
    let is_kept = |c: &char| {
        match quote {
            None if matches!(c, '"' | '\'') => quote = Some(*c),
            Some(own) if own == *c => quote = None,
            _ => {}
        }
        quote.is_some() || !c.is_whitespace()
    };
    code.chars().filter(is_kept).collect()
}

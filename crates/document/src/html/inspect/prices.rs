//! Finds two prices side by side, of which a stylesheet that was not loaded may strike one out.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    html::dom::{style::Style, tree::Tree, visible_tree::VisibleTree},
    note::Note,
};

/// A price has no more letters than the first of these, and no more nodes than the second.
const MAX_PRICE_SIZE: u32 = 20;
const MAX_PRICE_NODES: usize = 16;
/// How many ancestors of a price are examined for a strike or for code.
const REACH: usize = 6;

static PRICE: LazyLock<Regex> = LazyLock::new(|| {
    let currency = "(?:[A-Z]{0,3}[$€£¥￥₹₽₩₺₫₪]|[元円]|zł|USD|EUR|GBP|CHF)";
    let amount = "[0-9][0-9.,'-]*";
    Regex::new(&format!(
        "^(?:{currency}{amount}{currency}?|{amount}{currency})$"
    ))
    .expect("the pattern is valid")
});

struct Price {
    /// The outermost node that shows the price and nothing else.
    id: usize,
    text: String,
}

/// Returns a note on the first such pair among the nodes that are shown.
pub fn note(visible: &VisibleTree) -> Option<Note> {
    let tree = visible.tree;
    let mut prices: Vec<Price> = Vec::new();
    let mut id = 0;
    while id < tree.len() {
        let is_candidate = (1..=MAX_PRICE_SIZE).contains(&visible.size(id))
            && tree[id].is_text()
            && has_currency(tree[id].text());
        let price = is_candidate.then(|| price_around(visible, id)).flatten();
        id = price.as_ref().map_or(id + 1, |price| tree[price.id].end);
        prices.extend(price);
    }
    let are_adjacent = |one: &Price, next: &Price| {
        tree[one.id].parent == tree[next.id].parent
            && (tree[one.id].end..next.id).all(|between| visible.size(between) == 0)
    };
    // Three or more in a row are a list or a scale.
    let pair = prices.chunk_by(are_adjacent).find(|run| {
        matches!(run, [one, other] if one.text != other.text)
            && run.iter().all(|price| is_plain(tree, price.id))
    })?;
    has_linked_stylesheet(tree).then(|| Note::TwoPrices {
        first: pair[0].text.clone(),
        second: pair[1].text.clone(),
    })
}

fn has_currency(text: &str) -> bool {
    text.contains(|c| matches!(c, '$' | '£' | '¥' | '￥' | '₠'..='₿' | '元' | '円' | 'ł'))
        || (text.as_bytes().windows(3))
            .any(|code| matches!(code, b"USD" | b"EUR" | b"GBP" | b"CHF"))
}

fn price_around(visible: &VisibleTree, sign: usize) -> Option<Price> {
    let tree = visible.tree;
    let is_small =
        |&id: &usize| visible.size(id) <= MAX_PRICE_SIZE && tree[id].end - id <= MAX_PRICE_NODES;
    let read = |id: usize| {
        let shown = (id..tree[id].end).filter(|&inner| visible.is_shown(inner));
        let text: String = shown
            .flat_map(|inner| tree[inner].text().split_whitespace())
            .collect();
        PRICE.is_match(&text).then_some(Price { id, text })
    };
    let around = std::iter::once(sign).chain(tree.ancestors(sign));
    around.take_while(is_small).filter_map(read).last()
}

/// Whether a price is not struck out, and is no cell, item, choice or code.
fn is_plain(tree: &Tree, id: usize) -> bool {
    let own = &tree[id];
    let is_separate = matches!(
        own.tag(),
        "td" | "th" | "li" | "option" | "button" | "label"
    ) || own
        .attribute("role")
        .is_some_and(|role| role.ends_with("cell"));
    let mut nodes = (id..own.end).chain(tree.ancestors(id).take(REACH));
    !is_separate
        && !nodes.any(|near| {
            tree[near].style.contains(Style::STRUCK) || matches!(tree[near].tag(), "pre" | "code")
        })
}

fn has_linked_stylesheet(tree: &Tree) -> bool {
    let links = tree.nodes().filter(|node| node.tag() == "link");
    links
        .flat_map(|link| link.attribute("rel").unwrap_or("").split_whitespace())
        .any(|relation| relation.eq_ignore_ascii_case("stylesheet"))
}

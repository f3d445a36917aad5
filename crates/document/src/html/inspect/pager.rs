//! Finds the link to the next page, from `rel=next` or from a pager.

use url::Url;

use crate::{html::dom::tree::Tree, links::resolver::resolve, note::Note};

/// A note stands outside the page's text, so an address that a page puts in one is limited to this
/// length.
const MAX_ADDRESS_BYTES: usize = 500;
/// A pager is no larger than this.
const MAX_PAGER_NODES: usize = 200;
/// How many of a link's nodes are measured, to pass over one with a long text.
const LABEL_NODES: usize = 17;
/// How many ancestors of a link may be its pager.
const PAGER_REACH: usize = 3;
/// How many ancestors of a page's number may mark it as the current one.
const MARK_REACH: usize = 2;
const NEXT_PAGE: [&str; 9] = [
    "next page",
    "下一页",
    "下一頁",
    "下页",
    "次のページ",
    "nächste seite",
    "page suivante",
    "older posts",
    "older entries",
];
/// These labels also lead to the next article or slide, so they count only beside page numbers.
const NEXT: [&str; 7] = ["next", "older", "more", "次へ", "다음", "weiter", "suivant"];

/// Returns the note that names the next page. `here` is this page's own address.
pub fn next_page_note(tree: &Tree, base: Option<&Url>, here: Option<&Url>) -> Option<Note> {
    let mut best: Option<(NextPageEvidence, String)> = None;
    for (id, node) in tree
        .nodes()
        .enumerate()
        .filter(|(_, node)| matches!(node.tag(), "a" | "link"))
    {
        let Some(href) = node.attribute("href").map(str::trim) else {
            continue;
        };
        let Some(evidence) = evidence(tree, id, href, here) else {
            continue;
        };
        if best.as_ref().is_none_or(|(known, _)| evidence > *known)
            && let Some(address) = address(href, base, here)
            // A long address in a `<link>` is ignored, as no list of links would show it.
            && (address.len() <= MAX_ADDRESS_BYTES || node.tag() == "a")
        {
            best = Some((evidence, address));
        }
    }
    let (_, next) = best?;
    Some(if next.len() <= MAX_ADDRESS_BYTES {
        Note::NextPage { next }
    } else {
        Note::NextPageUnnamed
    })
}

#[derive(PartialEq, PartialOrd)]
enum NextPageEvidence {
    NextNumber,
    Label,
    Relation,
}

fn evidence(tree: &Tree, id: usize, href: &str, here: Option<&Url>) -> Option<NextPageEvidence> {
    let node = &tree[id];
    let is_next = |relations: &str| {
        relations
            .split_ascii_whitespace()
            .any(|word| word.eq_ignore_ascii_case("next"))
    };
    if node.attribute("rel").is_some_and(is_next) {
        // A blog marks its next post with `rel=next` too, and a manual its next chapter. Those
        // links carry a title.
        let title = if node.tag() == "a" {
            tree.label_of(id)
        } else {
            node.attribute("title").map(str::to_owned)
        };
        let words = title.as_deref().map(words_of);
        let is_untitled = node.tag() == "link" && words.is_none()
            || words.is_some_and(|words| NEXT_PAGE.contains(&&*words) || words == "next");
        if is_untitled || is_paged(href, here) {
            return Some(NextPageEvidence::Relation);
        }
    }
    if node.tag() != "a"
        || tree
            .descendants(id)
            .take(LABEL_NODES)
            .map(|inner| tree[inner].text().trim().len())
            .sum::<usize>()
            > 24
    {
        return None;
    }
    let label = tree.label_of(id)?;
    if let Ok(number) = label.parse::<u32>() {
        let is_next_number = is_paged(href, here)
            && page_numbers(tree, id).contains(&PageNumber::Current(number.checked_sub(1)?));
        return is_next_number.then_some(NextPageEvidence::NextNumber);
    }
    let words = Some(words_of(&label)).filter(|words| !words.is_empty());
    let words = words.or_else(|| {
        node.attribute("aria-label")
            .or(node.attribute("title"))
            .map(words_of)
    });
    let is_vague = words
        .as_deref()
        .map_or(matches!(&*label, "›" | ">" | "→"), |words| {
            NEXT.contains(&words)
        });
    let is_plain = words.is_some_and(|words| NEXT_PAGE.contains(&&*words));
    (is_plain || is_vague && (is_paged(href, here) || page_numbers(tree, id).len() >= 2))
        .then_some(NextPageEvidence::Label)
}

fn words_of(label: &str) -> String {
    label
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase()
}

#[derive(PartialEq)]
enum PageNumber {
    Current(u32),
    Linked,
}

/// Whether a control stands among the numbers of a pager.
pub fn has_page_numbers(tree: &Tree, control: usize) -> bool {
    !page_numbers(tree, control).is_empty()
}

/// Returns the page numbers in the smallest box around a link that holds several.
fn page_numbers(tree: &Tree, link: usize) -> Vec<PageNumber> {
    let boxes = tree
        .ancestors(link)
        .take(PAGER_REACH)
        .take_while(|&outer| tree.descendants(outer).len() <= MAX_PAGER_NODES);
    let read = |id: usize| {
        let number = tree[id]
            .text()
            .trim_matches(|c: char| c.is_whitespace() || "[]|".contains(c))
            .parse()
            .ok()?;
        let around = || {
            tree.ancestors(id)
                .take(MARK_REACH)
                .map(|outer| &tree[outer])
        };
        let is_marked = around().any(|outer| {
            outer.attribute("aria-current").is_some()
                || outer
                    .classes()
                    .any(|class| matches!(class, "current" | "active"))
        });
        let is_linked =
            around().any(|outer| outer.attribute("href").is_some_and(|href| href != "#"));
        Some(if is_linked && !is_marked {
            PageNumber::Linked
        } else {
            PageNumber::Current(number)
        })
    };
    let mut lists = boxes.map(|outer| tree.descendants(outer).filter_map(read).collect::<Vec<_>>());
    lists.find(|numbers| numbers.len() >= 2).unwrap_or_default()
}

/// Whether an address holds a page number, or is this page's address with a number added.
fn is_paged(href: &str, here: Option<&Url>) -> bool {
    let href = href.to_ascii_lowercase();
    let is_numbered = |mark: &str| {
        href.split(mark)
            .skip(1)
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    if [
        "page=", "page/", "page-", "page_", "page", "paged=", "pn=", "pg=", "start=", "offset=",
    ]
    .into_iter()
    .any(is_numbered)
    {
        return true;
    }
    let Some((here, there)) = here.zip(resolve(here, &href)) else {
        return false;
    };
    let here = here.as_str().to_ascii_lowercase();
    let there = there.as_str();
    let has_number = |url: &str| without_page_number(url).len() < without_ending(url).len();
    has_number(there)
        && [without_ending(&here), without_page_number(&here)].contains(&without_page_number(there))
}

fn without_ending(url: &str) -> &str {
    [".html", ".shtml", ".htm", "/"]
        .iter()
        .find_map(|ending| url.strip_suffix(ending))
        .unwrap_or(url)
}

/// Removes a page number of one or two digits from the end of a URL. A longer number is an
/// article's id.
fn without_page_number(url: &str) -> &str {
    let url = without_ending(url);
    let stem = url.trim_end_matches(|c: char| c.is_ascii_digit());
    let separated = ["?p=", "&p=", "_", "-", "/"]
        .iter()
        .find_map(|separator| stem.strip_suffix(separator));
    separated
        .filter(|_| (1..=2).contains(&(url.len() - stem.len())))
        .unwrap_or(url)
}

fn address(href: &str, base: Option<&Url>, here: Option<&Url>) -> Option<String> {
    let without_fragment = |url: &Url| url[..url::Position::AfterQuery].to_owned();
    let address = if let Some(url) = resolve(base, href) {
        let is_elsewhere = here.is_none_or(|here| without_fragment(here) != without_fragment(&url));
        (is_elsewhere && matches!(url.scheme(), "http" | "https"))
            .then(|| without_fragment(&url))?
    } else {
        // With no base, a relative address is all there is.
        Some(href)
            .filter(|href| {
                base.is_none() && !href.starts_with('#') && !href.contains(char::is_whitespace)
            })?
            .into()
    };
    Some(address).filter(|address| !address.is_empty())
}

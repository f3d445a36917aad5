//! Accounts for what is in a page's content, and is not in its Markdown as text.

use std::{cell::LazyCell, collections::HashSet};

use foldhash::fast::RandomState;
use url::Url;

use super::{
    dom::visible_tree::VisibleTree,
    elements::embeds::{self, EmbedKind},
};
use crate::{links::resolver::resolve, note::Note};

/// A page with no more letters than this, besides an embedded document, only presents it.
const MAX_WRAPPER_SIZE: u32 = 600;
/// Less hidden text than this, in characters, gets no note.
const MIN_HIDDEN_CHARS: usize = 200;
/// How many hidden texts are measured for that note.
const MAX_HIDDEN_TEXTS: usize = 200;
/// This many pairs of words tell whether a hidden text is a copy.
const COMPARED_PAIRS: usize = 500;

/// `is_content` says whether a node is in the main content.
pub fn notes(
    visible: &VisibleTree,
    is_content: &dyn Fn(usize) -> bool,
) -> impl Iterator<Item = Note> + use<> {
    let tree = visible.tree;
    let unloaded = visible.tabs.unloaded.iter();
    let count = unloaded.filter(|tab| is_content(tab.beside)).count();
    // A hidden element is in the content if the text on both sides of it is.
    let is_text = |&id: &usize| tree[id].is_text() && visible.size(id) > 0;
    let is_inside = |id: usize| {
        let before = (0..id).rev().find(is_text).is_none_or(is_content);
        let after = (id..tree[tree[id].parent].end)
            .find(is_text)
            .is_none_or(is_content);
        before && after && is_content(tree[id].parent)
    };
    let hidden = visible
        .hidden_prose
        .iter()
        .take(MAX_HIDDEN_TEXTS)
        .filter(|(id, _)| is_inside(*id));
    let shown = LazyCell::new(|| {
        word_pairs(visible.descendants(0).map(|id| tree[id].text()))
            .collect::<HashSet<_, RandomState>>()
    });
    // A page may hide a copy of a text, for an editor or for another screen.
    let is_new = |id: usize| {
        let pairs: Vec<_> = word_pairs((id..tree[id].end).map(|inner| tree[inner].text()))
            .take(COMPARED_PAIRS)
            .collect();
        2 * pairs.iter().filter(|pair| shown.contains(pair)).count() <= pairs.len()
    };
    let chars: usize = hidden
        .filter(|(id, _)| is_new(*id))
        .map(|(_, chars)| chars)
        .sum();
    let size = chars.next_multiple_of(100);
    let has_canvas = visible
        .descendants(0)
        .any(|id| embeds::kind_of(&tree[id]) == Some(EmbedKind::Canvas) && is_content(id));
    let notes = [
        (count > 0).then_some(Note::EmptyTabs { count }),
        (chars >= MIN_HIDDEN_CHARS).then_some(Note::HiddenLeftOut { size }),
        has_canvas.then_some(Note::Canvas),
    ];
    notes.into_iter().flatten()
}

fn word_pairs<'a>(
    texts: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    let mut last = "";
    words
        .filter(|word| !word.is_empty())
        .map(move |word| (std::mem::replace(&mut last, word), word))
}

/// Returns the embedded document that is the page's real content, if there is one.
pub fn embedded_file(
    visible: &VisibleTree,
    is_content: &dyn Fn(usize) -> bool,
    base: Option<&Url>,
) -> Option<Url> {
    let tree = visible.tree;
    let content = || visible.descendants(0).filter(|&id| is_content(id));
    let document = content().find_map(|id| embeds::document_in(tree, id))?;
    let size: u32 = content()
        .filter(|&id| tree[id].is_text())
        .map(|id| visible.size(id))
        .sum();
    let mut url = resolve(base, document.source)?;
    if let Some(file) = document.in_viewer {
        url = url.join(&file).ok()?;
    }
    url.set_fragment(None);
    (size <= MAX_WRAPPER_SIZE && matches!(url.scheme(), "http" | "https")).then_some(url)
}

/// Whether [`embedded_file`] may find one. This needs no main content.
pub fn may_embed_file(visible: &VisibleTree) -> bool {
    visible
        .descendants(0)
        .any(|id| embeds::document_in(visible.tree, id).is_some())
}

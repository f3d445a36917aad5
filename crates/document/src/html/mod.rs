//! Converts HTML to Markdown.
//!
//! [`convert`] takes a page through these steps:
//!
//! 1. `dom` parses it into a [`Tree`].
//! 2. `visibility` hides what a browser would not show, which gives a [`VisibleTree`].
//! 3. `inspect` reads the title, and looks for bot challenges, placeholders and a next page.
//! 4. `content` hides all but the main content, if the caller asked for that.
//! 5. `writer` walks the visible nodes, and writes the Markdown.
//! 6. `entries` finds the sections and anchors in what was written.
//!
//! Several steps share `elements`, which recognizes code, tables, formulas and the like.

mod all_links;
mod content;
mod dom;
mod elements;
mod entries;
mod inspect;
mod outside;
pub mod training;
mod visibility;
mod writer;

use url::Url;

use self::{
    content::{model::MODEL, page::topic::PageTopic},
    dom::{tree::Tree, visible_tree::VisibleTree},
    inspect::{head::PageHead, obstacle, pager, placeholders::Placeholders},
};
pub use self::{
    dom::{parse::declared_encoding, visible_tree::size_of},
    elements::frames::INLINED_FRAME_TAG,
};
use crate::{
    cancellation::Cancellation,
    conversion::{Content, Conversion},
    document::{Document, Obstacle, OutgoingLinks, Outside},
    error::Result,
    links::{resolver::LinkResolver, style::Linking},
    note::Note,
};

/// No bot challenge is longer than this, even with its scripts.
const MAX_CHALLENGE_BYTES: usize = 512 << 10;

pub fn convert(
    html: &str,
    url: Option<&Url>,
    conversion: Conversion,
    cancel: &Cancellation,
) -> Result<Document> {
    let content = conversion.content();
    let linking = Linking {
        style: conversion.link_style(),
        page: url,
    };
    let tree = Tree::parse(html, cancel)?;
    let PageHead {
        title,
        base,
        refresh,
    } = PageHead::read(&tree, url);
    let mut visible = visibility::visible_tree(&tree);
    let redirect = refresh.and_then(|refresh| refresh.redirect(visible.size(0)));
    let mut notes = Vec::new();
    if visible.revealed_hidden {
        notes.push(Note::HiddenShown);
    }
    let obstacle = obstacle::find(&visible, title.as_deref());
    let placeholders = Placeholders::find(&visible);
    let mut outside = Outside::default();
    if content == Content::Main {
        let was_shown: Vec<_> = (0..tree.len()).map(|id| visible.is_shown(id)).collect();
        notes.extend(content::select(
            &mut visible,
            &PageTopic::read(&tree, title.as_deref(), url),
            &MODEL,
        ));
        outside = outside::collect(&visible, &was_shown);
    }
    let obstacle = obstacle.or_else(|| {
        placeholders
            .is_any_in_content(&visible)
            .then_some(Obstacle::Placeholder)
    });
    notes.extend(unloaded_tabs_note(&visible));
    notes.extend(pager::next_page_note(&tree, base.as_ref(), url));
    let links = LinkResolver::new(base.as_ref(), linking, html.len());
    let written = match content {
        Content::Links => all_links::list(&tree, &links),
        _ => write(&visible, &links)?,
    };
    let is_scripted = obstacle::is_scripted(&tree);
    let outgoing = conversion.collects_links().then(|| OutgoingLinks {
        base: base.clone(),
        links: all_links::outgoing(&tree),
    });
    Ok(Document {
        title,
        outgoing: outgoing.unwrap_or_default(),
        notes: [notes, written.notes].concat(),
        redirect,
        obstacle,
        is_scripted,
        outside,
        ..written
    })
}

/// Returns the source as it is. It is parsed only so that the source of a bot challenge does not
/// pass for that of the page.
pub fn source(html: &str, cancel: &Cancellation) -> Document {
    let mut document = Document::verbatim(html.to_owned());
    if html.len() <= MAX_CHALLENGE_BYTES
        && let Ok(tree) = Tree::parse(html, cancel)
    {
        let title = PageHead::read(&tree, None).title;
        document.obstacle = obstacle::challenge(&visibility::visible_tree(&tree), title.as_deref())
            .map(Obstacle::Challenge);
    }
    document
}

/// Converts all of a page, a chapter or an entry that is a part of some other document.
pub fn convert_part(
    html: &str,
    base: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let tree = Tree::parse(html, cancel)?;
    write(
        &visibility::visible_tree(&tree),
        &LinkResolver::new(base, linking, html.len()),
    )
}

fn write(visible: &VisibleTree, links: &LinkResolver) -> Result<Document> {
    let (markdown, line_map) = writer::write(visible, links)?;
    Ok(Document {
        markdown,
        contents: entries::find(visible, &line_map),
        ..links.document()
    })
}

fn unloaded_tabs_note(visible: &VisibleTree) -> Option<Note> {
    let count = visible
        .tabs
        .unloaded
        .iter()
        .filter(|unloaded| visible.is_shown(unloaded.beside))
        .count();
    (count > 0).then_some(Note::EmptyTabs { count })
}

//! Converts HTML to Markdown.
//!
//! [`convert`] takes a page through these steps:
//!
//! 1. `dom` parses it into a [`Tree`].
//! 2. `style` gives each element its style, from the page's rules or from a browser's.
//! 3. `visibility` hides what a browser would not show, which gives a [`VisibleTree`].
//! 4. `inspect` reads the title, and looks for bot challenges, placeholders and a next page.
//! 5. `content` hides all but the main content, if the caller asked for that. `unwritten` notes
//!    what that content has besides its text.
//! 6. `writer` walks the visible nodes, and writes the Markdown.
//! 7. `entries` finds the sections and anchors in what was written.
//!
//! Several steps share `elements`, which recognizes code, tables, formulas and the like.

mod all_links;
mod content;
mod dom;
mod elements;
mod entries;
mod inspect;
mod outside;
mod style;
pub mod training;
mod unwritten;
mod visibility;
mod writer;

use url::Url;

pub use self::dom::{parse::declared_encoding, visible_tree::size_of};
use self::{
    content::{model::MODEL, page::topic::PageTopic},
    dom::{tree::Tree, visible_tree::VisibleTree},
    elements::masked_address,
    inspect::{
        continuation::Candidates,
        head::PageHead,
        obstacle, pager,
        placeholders::Placeholders,
        prices,
        script_redirect::{self, ScriptRedirect},
    },
};
use crate::{
    cancellation::Cancellation,
    conversion::{Content, Conversion},
    document::{Document, Obstacle, OutgoingLinks},
    error::Result,
    links::{resolver::LinkResolver, style::Linking},
    markdown::builder::MarkdownBuilder,
    note::Note,
    rendered,
    text_format::TextFormat,
};

/// No bot challenge is longer than this, even with its scripts.
const MAX_CHALLENGE_BYTES: usize = 512 << 10;

/// The markup of a page.
pub struct Source<'a> {
    pub html: &'a str,
    pub url: Option<&'a Url>,
    /// Whether a browser source has added the attributes of [`rendered`].
    pub is_rendered: bool,
}

/// Parses and styles a page. The note is that of a style that is incomplete.
fn parse(html: &str, is_rendered: bool, cancel: &Cancellation) -> Result<(Tree, Option<Note>)> {
    let mut tree = Tree::parse(html, cancel)?;
    masked_address::restore(&mut tree);
    let note = style::apply(&mut tree, is_rendered);
    Ok((tree, note))
}

pub fn convert(source: &Source, conversion: Conversion, cancel: &Cancellation) -> Result<Document> {
    let Source { html, url, .. } = *source;
    let (tree, style_note) = parse(html, source.is_rendered, cancel)?;
    let head = PageHead::read(&tree, url);
    let base = head.base.as_ref();
    let mut visible = visibility::visible_tree(&tree);
    let mut page = Document {
        notes: Vec::from_iter(style_note),
        redirect: head
            .refresh
            .and_then(|refresh| refresh.redirect(visible.size(0))),
        obstacle: obstacle::find(&visible, head.title.as_deref()),
        is_scripted: obstacle::is_scripted(&tree),
        title: head.title,
        ..Document::default()
    };
    page.notes
        .extend(visible.revealed_hidden.then_some(Note::HiddenShown));
    match script_redirect::find(&visible, base).filter(|_| page.redirect.is_none()) {
        Some(ScriptRedirect::To(target))
            if page.obstacle.is_none_or(|own| own == Obstacle::Shell) =>
        {
            page.redirect = Some(target);
        }
        Some(ScriptRedirect::Unknown) => page.obstacle = page.obstacle.or(Some(Obstacle::Redirect)),
        _ => {}
    }
    let placeholders = Placeholders::find(&visible);
    select_content(&mut page, &mut visible, conversion.content(), url, base);
    if page.obstacle.is_none() && placeholders.is_any_in_content(&visible) {
        page.obstacle = Some(Obstacle::Placeholder);
    }
    if !source.is_rendered && conversion.content() != Content::Links {
        page.notes.extend(prices::note(&visible));
    }
    let linking = Linking {
        style: conversion.link_style(),
        page: url,
    };
    let links = LinkResolver::new(base, linking, html.len());
    let written = match conversion.content() {
        Content::Links => all_links::list(&tree, &links),
        _ => write(&visible, &links)?,
    };
    let outgoing = conversion.collects_links().then(|| OutgoingLinks {
        base: head.base.clone(),
        links: all_links::outgoing(&tree),
    });
    Ok(Document {
        markdown: written.markdown,
        contents: written.contents,
        has_relative_links: written.has_relative_links,
        links: written.links,
        notes: [page.notes, written.notes].concat(),
        outgoing: outgoing.unwrap_or_default(),
        ..page
    })
}

/// Records in `page` what the main content lacks, and hides all else if that was asked for. The
/// other modes pay for the selection only if the page has something to judge by it.
fn select_content(
    page: &mut Document,
    visible: &mut VisibleTree,
    wanted: Content,
    url: Option<&Url>,
    base: Option<&Url>,
) {
    let tree = visible.tree;
    let next_page = pager::next_page_note(tree, base, url);
    let candidates = Candidates::find(visible);
    let may_embed_file = wanted != Content::Links && unwritten::may_embed_file(visible);
    let is_needed = wanted == Content::Main || may_embed_file || !candidates.is_empty();
    let selection = is_needed.then(|| {
        content::select(
            visible,
            &PageTopic::read(tree, page.title.as_deref(), url),
            &MODEL,
        )
    });
    let is_content = |id: usize| selection.as_ref().is_none_or(|own| own.nodes[id]);
    let continuations = candidates.judge(visible, &is_content, next_page.is_some());
    page.controls = continuations.to_press;
    page.embedded_file = may_embed_file
        .then(|| unwritten::embedded_file(visible, &is_content, base))
        .flatten();
    let is_written =
        |id: usize| visible.is_shown(id) && (wanted != Content::Main || is_content(id));
    let unwritten = unwritten::notes(visible, &is_written);
    if let Some(mut selection) = selection.filter(|_| wanted == Content::Main) {
        for id in continuations.nodes {
            selection.keep(tree, id);
        }
        let was_shown: Vec<_> = (0..tree.len()).map(|id| visible.is_shown(id)).collect();
        visible.retain(|id| selection.nodes[id]);
        page.outside = outside::collect(visible, &was_shown);
        page.notes.extend(selection.note);
    }
    page.notes
        .extend(unwritten.chain(continuations.notes).chain(next_page));
}

/// Returns the source as it is. It is parsed only so that the source of a bot challenge does not
/// pass for that of the page.
pub fn source(source: &Source, cancel: &Cancellation) -> Document {
    let mut document = Document::default();
    document.contents.format = TextFormat::Lines;
    document.markdown = if source.is_rendered {
        rendered::without_attributes(source.html)
    } else {
        source.html.to_owned()
    };
    if document.markdown.len() <= MAX_CHALLENGE_BYTES
        && let Ok((tree, _)) = parse(source.html, source.is_rendered, cancel)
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
    let (tree, _) = parse(html, false, cancel)?;
    write(
        &visibility::visible_tree(&tree),
        &LinkResolver::new(base, linking, html.len()),
    )
}

/// Converts the content of one cell of a table, which must stay on one line.
pub fn convert_cell(
    html: &str,
    base: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let (tree, _) = parse(html, false, cancel)?;
    let links = LinkResolver::new(base, linking, html.len());
    let out = MarkdownBuilder::for_cell();
    let (markdown, _) = writer::write_with(&visibility::visible_tree(&tree), &links, out)?;
    Ok(Document {
        markdown,
        ..links.document()
    })
}

fn write(visible: &VisibleTree, links: &LinkResolver) -> Result<Document> {
    let (markdown, line_map) = writer::write(visible, links)?;
    Ok(Document {
        markdown,
        contents: entries::find(visible, &line_map),
        ..links.document()
    })
}

//! HTML to Markdown: parse, decide what is shown, write.

mod all_links;
mod boxes;
mod budget;
mod code;
pub mod content;
mod entries;
mod footnotes;
pub mod frames;
pub mod head;
pub mod links;
mod markdown;
mod math;
mod obstacle;
mod outside;
mod pager;
mod parse;
mod pictures;
mod placeholders;
mod strikes;
mod table;
mod tabs;
pub mod tree;
pub mod view;
pub mod visible;
pub mod writer;

use url::Url;

use self::{
    content::topic::Topic, head::Head, links::Links, placeholders::Placeholders, tree::Tree,
    view::View,
};
pub use self::{markdown::bracket_text, parse::declared_encoding, view::size_of};
use crate::{
    cancellation::Cancellation,
    conversion::Content,
    document::{Document, Obstacle, Outside},
    error::Result,
    link_style::Linking,
    note::Note,
};

/// No challenge is longer, even with its scripts.
const MAX_CHALLENGE_BYTES: usize = 512 << 10;

pub fn convert(
    html: &str,
    url: Option<&Url>,
    content: Content,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let tree = Tree::parse(html, cancel)?;
    let Head {
        title,
        base,
        refresh,
    } = Head::read(&tree, url);
    let mut view = visible::view(&tree);
    let redirect = refresh.and_then(|refresh| refresh.redirect(view.size(0)));
    let mut notes = Vec::new();
    if view.revealed_hidden {
        notes.push(Note::HiddenShown);
    }
    let obstacle = obstacle::find(&view, title.as_deref());
    let placeholders = Placeholders::find(&view);
    let mut outside = Outside::default();
    if content == Content::Main {
        let was_shown: Vec<_> = (0..tree.len()).map(|id| view.is_shown(id)).collect();
        notes.extend(content::select(
            &mut view,
            &Topic::read(&tree, title.as_deref(), url),
            &content::MODEL,
        ));
        outside = outside::collect(&view, &was_shown);
    }
    let obstacle = obstacle.or_else(|| {
        placeholders
            .is_any_in_content(&view)
            .then_some(Obstacle::Placeholder)
    });
    notes.extend(unloaded_tabs_note(&view));
    notes.extend(pager::next_page_note(&tree, base.as_ref(), url));
    let links = Links::new(base.as_ref(), linking, html.len());
    let written = match content {
        Content::Links => all_links::list(&tree, &links),
        _ => write(&view, &links)?,
    };
    let is_scripted = obstacle::is_scripted(&tree);
    Ok(Document {
        title,
        notes: [notes, written.notes].concat(),
        redirect,
        obstacle,
        is_scripted,
        outside,
        ..written
    })
}

/// The source as it is. It is parsed only so that a challenge's does not pass for the page's.
pub fn source(html: &str, cancel: &Cancellation) -> Document {
    let mut document = Document::verbatim(html.to_owned());
    if html.len() <= MAX_CHALLENGE_BYTES
        && let Ok(tree) = Tree::parse(html, cancel)
    {
        let title = Head::read(&tree, None).title;
        document.obstacle =
            obstacle::challenge(&visible::view(&tree), title.as_deref()).map(Obstacle::Challenge);
    }
    document
}

/// All of a page, a chapter or an entry of some other document.
pub fn convert_part(
    html: &str,
    base: Option<&Url>,
    linking: Linking,
    cancel: &Cancellation,
) -> Result<Document> {
    let tree = Tree::parse(html, cancel)?;
    write(
        &visible::view(&tree),
        &Links::new(base, linking, html.len()),
    )
}

fn write(view: &View, links: &Links) -> Result<Document> {
    let (markdown, line_map) = writer::write(view, links)?;
    Ok(Document {
        markdown,
        contents: entries::find(view, &line_map),
        ..links.document()
    })
}

fn unloaded_tabs_note(view: &View) -> Option<Note> {
    let count = view
        .tabs
        .unloaded
        .iter()
        .filter(|unloaded| view.is_shown(unloaded.beside))
        .count();
    (count > 0).then_some(Note::EmptyTabs { count })
}

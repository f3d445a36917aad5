//! HTML to Markdown: parse, decide what is shown, write.

mod boxes;
mod budget;
mod code;
pub mod content;
mod footnotes;
pub mod head;
pub mod links;
mod markdown;
mod math;
mod obstacle;
mod pager;
pub mod parse;
mod pictures;
mod strikes;
mod table;
mod tabs;
mod tree;
pub mod view;
pub mod writer;

use tokio_util::sync::CancellationToken;
use url::Url;

use self::{content::topic::Topic, head::Head, links::Links, view::View};
pub use self::{parse::declared_encoding, view::size_of};
use super::{Document, Mode};
use crate::error::Result;

/// A page with more text than this is worth reading, even if it moves on after a while.
const INTERSTITIAL_SIZE: u32 = 1000;

pub fn convert(html: &str, url: Option<&Url>, mode: Mode, cancel: &CancellationToken) -> Result<Document> {
    let tree = parse::parse(html, cancel)?;
    let Head { title, base, refresh } = Head::read(&tree, url);
    let mut view = View::visible(&tree);
    let is_redirect = |delay: u32| delay <= 1 || (delay <= 30 && view.size(0) < INTERSTITIAL_SIZE);
    let redirect = refresh.filter(|(delay, _)| is_redirect(*delay)).map(|(_, target)| target);
    let mut notes = Vec::new();
    if view.revealed_hidden {
        notes.push("Most of the text is hidden until a script shows it. It is included here.".into());
    }
    let obstacle = obstacle::find(&view, title.as_deref());
    if mode == Mode::Main {
        notes.extend(content::select(&mut view, &Topic::read(&tree, title.as_deref(), url), &content::MODEL));
    }
    notes.extend(unloaded_tabs_note(&view));
    notes
        .extend(pager::next_page(&tree, base.as_ref(), url).map(|next| format!("This goes on at a next page: {next}")));
    let written = write(&view, base.as_ref(), html.len())?;
    Ok(Document { title, notes: [notes, written.notes].concat(), redirect, obstacle, ..written })
}

/// All of a page, a chapter or an entry of some other document.
pub fn convert_part(html: &str, base: Option<&Url>, cancel: &CancellationToken) -> Result<Document> {
    write(&View::visible(&parse::parse(html, cancel)?), base, html.len())
}

fn write(view: &View, base: Option<&Url>, source_size: usize) -> Result<Document> {
    let links = Links::new(base, source_size);
    let (markdown, anchors) = writer::write(view, &links)?;
    let mut document = Document { markdown, anchors, ..Document::default() };
    if links.ran_out() {
        document.notes.push("The addresses of later links are left out, as they would far outweigh the page.".into());
    }
    Ok(document)
}

fn unloaded_tabs_note(view: &View) -> Option<String> {
    let count = view.tabs.unloaded.iter().filter(|unloaded| view.is_shown(unloaded.beside)).count();
    (count > 0).then(|| format!("Tabs with no content until a person clicks them: {count}. Only their names are here."))
}

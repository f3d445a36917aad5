//! Writes the [`model`](super::model) of a document as the parts of a reply.

mod blocks;
mod inlines;
mod scripts;
mod withheld;

use std::collections::HashSet;

use reader_protocol::{Caveat, FileContent, HtmlPart, Part};

use self::withheld::WithheldText;
use super::{
    appendix::Appendix,
    model::{Block, Inline, NoteKind, Role, text_of},
    text::note_labels::NoteLabels,
};
use crate::html::Html;

#[derive(Default)]
struct Writer {
    html: Html,
    parts: Vec<Part>,
    /// Parts that were met inside a table or a note, and that follow it.
    deferred: Vec<Part>,
    /// The notes to which the current part refers, each with its label.
    notes: Vec<(NoteKind, String, Vec<Block>)>,
    note_labels: NoteLabels,
    withheld: WithheldText,
    is_in_table: bool,
    /// Whether the text is in a note or a quote, where a heading would break up the outline.
    is_aside: bool,
    pictures: usize,
    has_unknown_symbols: bool,
}

pub fn content(body: Vec<Block>, mut appendix: Appendix) -> FileContent {
    let mut writer = Writer {
        note_labels: std::mem::take(&mut appendix.note_labels),
        ..Writer::default()
    };
    writer.document(body);
    let running_text = without_repeats(std::mem::take(&mut appendix.running_text));
    writer.section(
        "Comments",
        std::mem::take(&mut appendix.unanchored_comments),
    );
    writer.section("Other text", std::mem::take(&mut appendix.unanchored));
    writer.section("Headers and footers", running_text);
    for (name, mut body) in std::mem::take(&mut appendix.embedded) {
        lower_headings(&mut body);
        writer.section(&name, body);
    }

    let pictures = writer.pictures.max(appendix.picture_files);
    let caveats = [
        (pictures > 0).then_some(Caveat::Pictures(pictures)),
        writer.has_unknown_symbols.then_some(Caveat::UnknownSymbols),
    ];
    let mut all = writer.withheld.caveats();
    all.extend(appendix.caveats);
    all.extend(caveats.into_iter().flatten());
    FileContent {
        title: appendix.title,
        parts: writer.parts,
        withheld: writer.withheld.into_part(),
        is_paged: false,
        caveats: all,
    }
}

/// Writes the content of a sheet's cell as HTML.
pub fn cell_html(inlines: Vec<Inline>) -> String {
    let mut writer = Writer::default();
    writer.html.open("p");
    writer.inlines(inlines);
    writer.html.into_part().html
}

impl Writer {
    fn document(&mut self, blocks: Vec<Block>) {
        self.blocks(blocks, true);
        self.end_part();
    }

    fn section(&mut self, heading: &str, blocks: Vec<Block>) {
        if blocks.iter().any(Block::is_shown) {
            self.html.element("h2", heading);
        }
        self.document(blocks);
    }

    /// The host pairs a note with its reference within one part, so each part ends with its notes.
    fn end_part(&mut self) {
        let mut has_comments = false;
        self.is_aside = true;
        while !self.notes.is_empty() {
            let mut notes = std::mem::take(&mut self.notes);
            notes.sort_by_key(|(kind, ..)| *kind);
            for (kind, label, blocks) in notes {
                if kind == NoteKind::Comment && !std::mem::replace(&mut has_comments, true) {
                    self.html.element("h2", "Comments");
                }
                self.html.open_with("div", &[("id", &note_id(&label))]);
                self.blocks(blocks, false);
                self.html.close("div");
            }
        }
        self.is_aside = false;
        let html = std::mem::take(&mut self.html);
        if !html.is_empty() {
            self.parts.push(Part::Html(html.into_part()));
        }
        self.parts.append(&mut self.deferred);
    }

    fn defer_page(&mut self, html: String) {
        self.deferred
            .push(Part::Html(HtmlPart { html, base: None }));
    }
}

fn note_id(label: &str) -> String {
    format!("footnote-{label}")
}

/// Keeps each running text once. One with no letter or digit is only a page number or a rule.
fn without_repeats(blocks: Vec<Block>) -> Vec<Block> {
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for mut block in blocks {
        let inlines = super::model::into_inlines(vec![block.clone()]);
        let mut text = text_of(&inlines);
        for inline in &inlines {
            match inline {
                Inline::Picture { alt, .. } => text.extend(["picture", alt]),
                Inline::Text(run) if !run.style.is_shown() => text.push_str(&run.text),
                _ => {}
            }
        }
        text.retain(|c| !c.is_whitespace());
        if text.contains(char::is_alphanumeric) && seen.insert(text) {
            if let Block::Paragraph(paragraph) = &mut block {
                paragraph.role = Role::Body;
            }
            kept.push(block);
        }
    }
    kept
}

/// Puts an embedded document's headings below the one that names it, and takes away their anchors.
fn lower_headings(blocks: &mut [Block]) {
    for block in blocks {
        if let Block::Paragraph(paragraph) = block
            && let Role::Heading(level) = paragraph.role
        {
            paragraph.role = Role::Heading(level.max(2) + 1);
            let inlines = &mut paragraph.inlines;
            inlines.retain(|inline| !matches!(inline, Inline::Anchor(_)));
        }
    }
}

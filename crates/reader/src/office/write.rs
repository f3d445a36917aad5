//! Writes anydoc's model of a document as HTML. The recursion is safe, since anydoc limits how
//! deeply its model nests.

use std::collections::HashMap;

use anydoc::model::{
    Block, CellSlot, Document, ImageSource, Inline, LinkTarget, List, MarkerKind, Style, Table,
    checkbox_text,
};

use crate::html::{Html, heading_tag};

pub fn document(html: &mut Html, document: &Document) {
    let note_numbers = document
        .notes
        .iter()
        .zip(1..)
        .map(|(note, number)| (note.id.as_str(), number))
        .collect();
    let mut writer = ModelWriter {
        html,
        note_numbers,
        is_in_table: false,
    };
    writer.blocks(&document.blocks);
    for (note, number) in document.notes.iter().zip(1..) {
        writer.html.open_with("div", &[("id", &note_id(number))]);
        writer.blocks(&note.blocks);
        writer.html.close("div");
    }
}

fn note_id(number: usize) -> String {
    format!("footnote-{number}")
}

struct ModelWriter<'a> {
    html: &'a mut Html,
    note_numbers: HashMap<&'a str, usize>,
    is_in_table: bool,
}

impl ModelWriter<'_> {
    fn wrap(&mut self, tag: &str, attributes: &[(&str, &str)], content: impl FnOnce(&mut Self)) {
        self.html.open_with(tag, attributes);
        content(self);
        self.html.close(tag);
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Heading {
                    level,
                    anchor,
                    content,
                } => {
                    let id = anchor.as_deref().map(|anchor| ("id", anchor));
                    self.wrap(heading_tag((*level).into()), id.as_slice(), |writer| {
                        writer.inlines(content);
                    });
                }
                Block::Paragraph(content) => self.wrap("p", &[], |writer| writer.inlines(content)),
                Block::List(list) => self.list(list),
                Block::Table(table) if self.is_in_table => self.inner_table(table),
                Block::Table(table) => self.table(table),
                Block::BlockQuote(blocks) => {
                    self.wrap("blockquote", &[], |writer| writer.blocks(blocks));
                }
                Block::CodeBlock { text, .. } if self.is_in_table => {
                    text.lines().for_each(|line| {
                        self.wrap("p", &[], |writer| writer.html.element("code", line));
                    });
                }
                Block::CodeBlock { text, .. } => self.html.element("pre", text),
                Block::Rule => self.html.open("hr"),
                Block::Math(tex) => self.wrap("div", &[("data-formula", tex)], |_| {}),
            }
        }
    }

    /// Markdown numbers lists only with digits. An item with another label, such as "(b)" or "2.1",
    /// keeps that label as text, because other passages may cite it.
    fn list(&mut self, list: &List) {
        let has_labels = list.items.iter().any(|item| item.marker_label.is_some());
        let is_counted = list.marker == MarkerKind::Decimal && !has_labels;
        let tag = if is_counted { "ol" } else { "ul" };
        self.html
            .open_with(tag, &[("start", &list.start.to_string())]);
        for (item, number) in list.items.iter().zip(list.start..) {
            self.html.open("li");
            if list.ordered() && !is_counted {
                self.html.text(
                    &item
                        .marker_label
                        .clone()
                        .unwrap_or_else(|| list.marker.label(number)),
                );
                self.html.text(" ");
            }
            match &item.blocks[..] {
                [Block::Paragraph(first), rest @ ..] => {
                    self.inlines(first);
                    self.blocks(rest);
                }
                blocks => self.blocks(blocks),
            }
            self.html.close("li");
        }
        self.html.close(tag);
    }

    fn table(&mut self, table: &Table) {
        if table.is_single_cell() {
            return self.slot(&table.grid[0][0]);
        }
        self.is_in_table = true;
        self.html.open("table");
        for (index, row) in table.grid.iter().enumerate() {
            self.html.open("tr");
            for slot in row {
                self.wrap(if index == 0 { "th" } else { "td" }, &[], |writer| {
                    writer.slot(slot);
                });
            }
        }
        self.html.close("table");
        self.is_in_table = false;
    }

    /// A Markdown table cannot contain another table, so each row of the inner table becomes a line
    /// of the outer cell.
    fn inner_table(&mut self, table: &Table) {
        for row in &table.grid {
            self.html.open("div");
            for (index, slot) in row.iter().enumerate() {
                self.html.text(if index > 0 { " / " } else { "" });
                self.slot(slot);
            }
            self.html.close("div");
        }
    }

    fn slot(&mut self, slot: &CellSlot) {
        let CellSlot::Origin(cell) = slot else { return };
        match &cell.blocks[..] {
            [Block::Paragraph(content)] if self.is_in_table => self.inlines(content),
            blocks => self.blocks(blocks),
        }
    }

    fn inlines(&mut self, inlines: &[Inline]) {
        for inline in inlines {
            match inline {
                Inline::Text { text, style } => self.styled(text, *style),
                Inline::Link {
                    content,
                    target: LinkTarget::External(href) | LinkTarget::Relative(href),
                } => {
                    self.wrap("a", &[("href", href)], |writer| writer.inlines(content));
                }
                Inline::Link { content, .. } => self.inlines(content),
                Inline::Image { alt, source } => {
                    let address = if let ImageSource::External(address) = source {
                        address
                    } else {
                        ""
                    };
                    let alt = if alt.trim().is_empty() {
                        "picture"
                    } else {
                        alt
                    };
                    self.html
                        .open_with("img", &[("alt", alt), ("src", address)]);
                }
                Inline::Anchor(id) => self.wrap("span", &[("id", id)], |_| {}),
                Inline::NoteRef(id) => self.note_reference(id),
                Inline::LineBreak => self.html.open("br"),
                Inline::Math(tex) => self.wrap("span", &[("data-formula", tex)], |_| {}),
                Inline::Checkbox(is_checked) => self.html.text(checkbox_text(*is_checked)),
            }
        }
    }

    fn styled(&mut self, text: &str, style: Style) {
        let marks = [
            (style.bold, "b"),
            (style.italic, "i"),
            (style.strike, "del"),
            (style.code, "code"),
        ];
        let tags = marks
            .into_iter()
            .filter_map(|(is_set, tag)| is_set.then_some(tag));
        tags.clone().for_each(|tag| self.html.open(tag));
        self.html.text(text);
        tags.rev().for_each(|tag| self.html.close(tag));
    }

    fn note_reference(&mut self, id: &str) {
        let Some(&number) = self.note_numbers.get(id) else {
            return;
        };
        let href = format!("#{}", note_id(number));
        self.wrap("a", &[("role", "doc-noteref"), ("href", &href)], |writer| {
            writer.html.text(&number.to_string());
        });
    }
}

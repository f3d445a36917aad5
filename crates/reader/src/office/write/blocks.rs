//! Writes paragraphs, lists and tables.

use reader_protocol::Part;

use super::Writer;
use crate::{
    html::heading_tag,
    office::model::{Block, Inline, ListMarker, Paragraph, Role, Row, text_of},
};

/// A longer paragraph is body text, to which its author has given an outline level.
const MAX_HEADING_CHARS: usize = 300;

/// The level and the tag of each list that is open, from the outermost in.
type OpenLists = Vec<(usize, &'static str)>;

impl Writer {
    /// Writes blocks. Only at the top level can a part end between two of them.
    pub(super) fn blocks(&mut self, blocks: Vec<Block>, is_top_level: bool) {
        let mut lists = OpenLists::new();
        let mut blocks = blocks.into_iter().peekable();
        while let Some(block) = blocks.next() {
            match block {
                Block::Paragraph(paragraph) if self.is_code(&paragraph) => {
                    self.close_lists(&mut lists, 0);
                    let mut lines = vec![self.code_line(&paragraph)];
                    while let Some(Block::Paragraph(next)) = blocks.next_if(
                        |next| matches!(next, Block::Paragraph(next) if self.is_code(next)),
                    ) {
                        lines.push(self.code_line(&next));
                    }
                    self.html.element("pre", &lines.join("\n"));
                }
                Block::Paragraph(paragraph) => self.paragraph(paragraph, &mut lists),
                Block::Table(rows) => {
                    self.close_lists(&mut lists, 0);
                    self.table(rows);
                }
                Block::Quote(inner) => {
                    self.close_lists(&mut lists, 0);
                    let was_aside = std::mem::replace(&mut self.is_aside, true);
                    self.html.open("blockquote");
                    self.blocks(inner, false);
                    self.html.close("blockquote");
                    self.is_aside = was_aside;
                }
                Block::Html(html) => self.defer_page(html),
                Block::Rows(rows) => self.deferred.push(Part::Rows(rows)),
            }
            if is_top_level && !self.deferred.is_empty() {
                self.close_lists(&mut lists, 0);
                self.end_part();
            }
        }
        self.close_lists(&mut lists, 0);
    }

    /// A fence holds only text, and cannot stand in a table.
    fn is_code(&self, paragraph: &Paragraph) -> bool {
        let is_text = |inline: &Inline| {
            matches!(
                inline,
                Inline::Text(_) | Inline::LineBreak | Inline::Anchor(_)
            )
        };
        paragraph.role == Role::Code
            && paragraph.marker.is_none()
            && !self.is_in_table
            && paragraph.inlines.iter().all(is_text)
    }

    fn code_line(&mut self, paragraph: &Paragraph) -> String {
        self.withheld.collect(&paragraph.inlines);
        text_of(&paragraph.inlines)
    }

    fn paragraph(&mut self, paragraph: Paragraph, lists: &mut OpenLists) {
        let Paragraph {
            role,
            marker,
            mut inlines,
        } = paragraph;
        let label = marker.as_ref().map_or("", |marker| marker.label.trim());
        if label.is_empty() && !inlines.iter().any(Inline::is_shown) {
            return self.inlines(inlines);
        }
        let heading = match role {
            Role::Heading(level) if !self.is_in_table && !self.is_aside => {
                Some(level).filter(|_| text_of(&inlines).chars().count() <= MAX_HEADING_CHARS)
            }
            _ => None,
        };
        // A cell has no lists, so there the label is text.
        if let Some(marker) = marker
            .as_ref()
            .filter(|_| heading.is_none() && !self.is_in_table)
        {
            self.open_item(marker, inlines.iter().any(Inline::is_shown), lists);
            return self.inlines(inlines);
        }
        self.close_lists(lists, 0);
        let tag = match (heading, role) {
            (Some(level), _) => heading_tag(level),
            (None, Role::Quote) => "blockquote",
            (None, _) => "p",
        };
        let anchor = match inlines.first() {
            Some(Inline::Anchor(name)) if heading.is_some() => Some(name.clone()),
            _ => None,
        };
        if anchor.is_some() {
            inlines.remove(0);
        }
        let id = anchor.as_deref().map(|name| ("id", name));
        self.html.open_with(tag, id.as_slice());
        if !label.is_empty() {
            self.html.text(&format!("{label} "));
        } else if marker.is_some() && self.is_in_table {
            self.html.text("• ");
        }
        self.inlines(inlines);
        self.html.close(tag);
    }

    /// Markdown numbers lists only with digits. An item with another label, such as "(b)" or "2.1",
    /// keeps that label as text, because other passages may cite it.
    fn open_item(&mut self, marker: &ListMarker, has_text: bool, lists: &mut OpenLists) {
        let label = marker.label.trim();
        let number = label.strip_suffix('.').filter(|digits| {
            let number = digits.parse::<u16>();
            has_text && number.is_ok_and(|number| number.to_string() == *digits)
        });
        let tag = if number.is_some() { "ol" } else { "ul" };
        let kept =
            lists.partition_point(|open| open.0 < marker.level || *open == (marker.level, tag));
        self.close_lists(lists, kept);
        if lists.last() == Some(&(marker.level, tag)) {
            self.html.close("li");
        } else {
            lists.push((marker.level, tag));
            self.html.open(tag);
        }
        let value = number.map(|number| ("value", number));
        self.html.open_with("li", value.as_slice());
        if number.is_none() && !label.is_empty() {
            self.html.text(&format!("{label} "));
        }
    }

    fn close_lists(&mut self, lists: &mut OpenLists, kept: usize) {
        for (_, tag) in lists.drain(kept..).rev() {
            self.html.close("li");
            self.html.close(tag);
        }
    }

    fn table(&mut self, rows: Vec<Row>) {
        let has_label =
            |block: &Block| matches!(block, Block::Paragraph(own) if own.marker.is_some());
        let is_filled = |cell: &Vec<Block>| cell.iter().any(|own| own.is_shown() || has_label(own));
        let mut is_used = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            is_used[column] |= is_filled(cell);
        }
        // A table of one column is a frame around some text.
        if is_used.iter().filter(|is_used| **is_used).count() < 2 {
            return self.blocks(rows.into_iter().flatten().flatten().collect(), false);
        }
        if self.is_in_table {
            return self.inner_table(rows);
        }
        self.is_in_table = true;
        self.html.open("table");
        let mut tag = "th";
        for row in rows {
            if !row.iter().any(is_filled) {
                self.withheld.collect_from(row.concat());
                continue;
            }
            self.html.open("tr");
            for (cell, is_used) in row.into_iter().zip(&is_used) {
                if *is_used {
                    self.html.open(tag);
                    self.blocks(cell, false);
                    self.html.close(tag);
                } else {
                    self.withheld.collect_from(cell);
                }
            }
            tag = "td";
        }
        self.html.close("table");
        self.is_in_table = false;
    }

    /// A Markdown table cannot contain another table, so each row of the inner table becomes a line
    /// of the outer cell.
    fn inner_table(&mut self, rows: Vec<Row>) {
        for row in rows {
            self.html.open("div");
            for (index, cell) in row.into_iter().enumerate() {
                self.html.text(if index > 0 { " / " } else { "" });
                self.inlines(crate::office::model::into_inlines(cell));
            }
            self.html.close("div");
        }
    }
}

//! Reads paragraphs, tables and the elements that wrap them.

use super::{StoryReader, alt_chunk, numbering, styles, switch, value};
use crate::{
    office::{
        model::{Block, Mark, Role, Row, Style},
        ooxml::math,
        text::{fields::with_fragment, row_spans},
    },
    package::file_name,
    symbols,
    xml::Element,
};

/// Word's tables have at most 63 columns.
const MAX_SPAN: usize = 64;

impl StoryReader<'_, '_> {
    /// Reads the content of an element. `base` is the style that its paragraph gives to runs.
    pub(super) fn children(&mut self, parent: &Element, base: Style) {
        for element in parent.children() {
            self.element(element, base);
        }
    }

    pub(super) fn element(&mut self, element: &Element, base: Style) {
        match element.name() {
            "p" => self.paragraph(element),
            "tbl" => self.table(element),
            "r" => self.run(element, base),
            "sdt" => self.content_control(element, base),
            "del" | "moveFrom" => self.deleted(true, |reader| reader.children(element, base)),
            "oMath" | "oMathPara" if !self.is_deleted => self.story.inline(math::read(element)),
            "hyperlink" => {
                let url = self.part.link(element);
                let url = url.map(|url| with_fragment(url, element.attribute("anchor")));
                let outer = std::mem::replace(&mut self.story.link, url);
                self.children(element, base);
                self.story.link = outer;
            }
            "fldSimple" => {
                self.story.begin_field(base);
                self.story
                    .text(element.attribute("instr").unwrap_or(""), base);
                self.story.separate_field();
                self.children(element, base);
                self.story.end_field();
            }
            "bookmarkStart" => self.story.bookmark(element.attribute("name").unwrap_or("")),
            "altChunk" => {
                for block in alt_chunk::read(self.part, element, self.appendix) {
                    self.story.block(block);
                }
            }
            "subDoc" => {
                let source = self.part.referenced(element, "id");
                self.appendix
                    .note_unread_file(source.map_or("subdocument", |own| file_name(&own.target)));
            }
            name if name.ends_with("Pr") => {}
            _ => self.children(element, base),
        }
    }

    fn deleted(&mut self, is_deleted: bool, read: impl FnOnce(&mut Self)) {
        let was_deleted = self.is_deleted;
        self.is_deleted |= is_deleted;
        read(self);
        self.is_deleted = was_deleted;
    }

    fn paragraph(&mut self, paragraph: &Element) {
        let properties = paragraph.get("pPr");
        let chain = self.document.styles.of_paragraph(properties);
        let base = self.document.styles.base_style(&chain);
        let role = styles::role(properties, &chain);
        let mut own = base;
        if matches!(role, Role::Heading(_) | Role::Quote) {
            own.set(Mark::Italic, false);
        }
        self.children(paragraph, own);
        let mark = self.document.styles.run_style(base, properties.get("rPr"));
        // Word does not number the empty paragraph that only ends a section.
        let is_break = properties.get("sectPr").exists() && !self.story.has_content();
        if self.story.ends_at(mark) && !self.is_deleted && !is_break {
            let lists = &mut self.document.lists;
            let place = numbering::place(properties, &chain);
            let marker = place.and_then(|(id, level)| lists.advance(id, level, self.appendix));
            self.story.end_paragraph(role, marker);
        }
    }

    fn content_control(&mut self, control: &Element, base: Style) {
        let (properties, content) = (control.get("sdtPr"), control.get("sdtContent"));
        let check_box = properties.get("checkbox");
        let text: String = content.find_all("t").map(Element::text).collect();
        let is_inline = content
            .children()
            .all(|own| !matches!(own.name(), "p" | "tbl" | "tc" | "tr"));
        // The sign of a box may be a letter of some font, and its state is what counts.
        if check_box.exists() && is_inline && text.chars().count() <= 1 && !self.is_deleted {
            let is_checked = switch(check_box, "checked") == Some(true);
            let is_sign = text.starts_with(['☐', '☑', '☒']) && text.starts_with('☐') != is_checked;
            return self.story.text(
                if is_sign {
                    &text
                } else {
                    symbols::check_box(is_checked)
                },
                base,
            );
        }
        self.children(content, base);
    }

    fn table(&mut self, table: &Element) {
        let before = self.story.take_blocks();
        let mut rows = Vec::new();
        for row in unwrapped(table, "tr") {
            let properties = row.get("trPr");
            let span = |owner: &Element, name| {
                value(owner, name)?
                    .parse::<usize>()
                    .ok()
                    .map(|own| own.min(MAX_SPAN))
            };
            let mut cells: Row = vec![Vec::new(); span(properties, "gridBefore").unwrap_or(0)];
            let mut covered = Vec::new();
            for cell in unwrapped(row, "tc") {
                let merge = cell.get("tcPr").get("vMerge");
                if merge.exists() && merge.attribute("val") != Some("restart") {
                    covered.push(cells.len());
                }
                self.deleted(properties.get("del").exists(), |reader| {
                    reader.children(cell, Style::default());
                });
                cells.push(self.story.take_blocks());
                let columns = span(cell.get("tcPr"), "gridSpan").unwrap_or(1);
                cells.extend((1..columns).map(|_| Vec::new()));
            }
            rows.push(cells);
            row_spans::fill(&mut rows, &covered);
        }
        self.story.restore_blocks(before);
        self.story.block(Block::Table(rows));
    }
}

/// Returns the rows of a table or the cells of a row, which content controls may wrap.
fn unwrapped<'a>(parent: &'a Element, name: &str) -> Vec<&'a Element> {
    let within = |child: &'a Element| match child.name() {
        own if own == name => vec![child],
        _ => unwrapped(child, name),
    };
    parent.children().flat_map(within).collect()
}

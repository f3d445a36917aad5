//! Builds the paragraphs of a story, which is Word's name for one flow of text: the body, a note, a
//! header or a text box.

use std::rc::Rc;

use super::fields::{self, Field, FieldKind};
use crate::office::model::{
    Block, Inline, ListMarker, Mark, NoteKind, Paragraph, Role, Run, Script, Style, withheld_text,
};

#[derive(Default)]
pub struct Story {
    blocks: Vec<Block>,
    inlines: Vec<Inline>,
    /// Text boxes and charts that are anchored in the current paragraph, and that will follow it.
    floating: Vec<Block>,
    /// The fields that have begun and not ended, from the outermost in.
    fields: Vec<Field>,
    pub link: Option<Rc<str>>,
    /// Whether the story is on many pages, so that no one page number is right for it.
    pub is_running: bool,
    automatic_numbers: u32,
}

impl Story {
    pub fn running() -> Self {
        Self {
            is_running: true,
            ..Self::default()
        }
    }

    /// Appends text. A line feed in it is a line break.
    pub fn text(&mut self, text: &str, mut style: Style) {
        let mut fields = self.fields.iter_mut().rev();
        if let Some(field) = fields.find(|field| field.kind.is_none()) {
            return field.push_instruction(text, style);
        }
        if text.is_empty()
            || self
                .fields
                .iter()
                .any(|field| field.kind == Some(FieldKind::Replaced))
        {
            return;
        }
        let mut text = match style.font.take() {
            Some(font) => text.chars().map(|c| font.translate(c)).collect(),
            None => text.to_owned(),
        };
        text.retain(|c| c != '\u{ad}' && (!c.is_control() || c.is_whitespace()));
        if style.has(Mark::Capitals) {
            // Word leaves the micro sign alone, whose capital would read as the M of "mega".
            let parts: Vec<_> = text.split('µ').map(str::to_uppercase).collect();
            text = parts.join("µ");
        }
        let link = self
            .fields
            .iter()
            .rev()
            .find_map(|field| match &field.kind {
                Some(FieldKind::Link(url)) => Some(url.clone()),
                _ => None,
            });
        let link = link.or_else(|| self.link.clone());
        match self.inlines.last_mut() {
            Some(Inline::Text(last)) if last.style == style && last.link == link => {
                last.text += &text;
            }
            _ => self.inlines.push(Inline::Text(Run { text, style, link })),
        }
    }

    pub fn inline(&mut self, inline: Inline) {
        self.inlines.push(inline);
    }

    /// Word makes the bookmarks that start with an underscore for its own references.
    pub fn bookmark(&mut self, name: &str) {
        if !name.is_empty() && !name.starts_with('_') {
            self.inline(Inline::Anchor(name.to_owned()));
        }
    }

    /// Appends a note whose reference has this style. A note is deleted with its reference.
    pub fn note(&mut self, kind: NoteKind, blocks: Vec<Block>, style: Style) {
        if kind == NoteKind::Comment || style.is_shown() {
            self.inline(Inline::Note(kind, blocks));
        } else {
            self.text(&format!(" [{}] ", withheld_text(blocks)), style);
        }
    }

    /// Appends the content of a drawing. A picture or a formula stands in the line, and all else follows the
    /// current paragraph.
    pub fn graphics(&mut self, blocks: Vec<Block>) {
        for block in blocks {
            match block {
                Block::Paragraph(own)
                    if matches!(
                        own.inlines[..],
                        [Inline::Picture { .. } | Inline::MathMl(_)]
                    ) =>
                {
                    self.inlines.extend(own.inlines);
                }
                other => self.floating.push(other),
            }
        }
    }

    /// Appends a drawing whose anchor has this style. A drawing is deleted with its anchor.
    pub fn anchored_graphics(&mut self, blocks: Vec<Block>, style: Style) {
        if style.has(Mark::Deleted) {
            self.text(&withheld_text(blocks), style);
        } else {
            self.graphics(blocks);
        }
    }

    pub fn block(&mut self, block: Block) {
        self.end_open_paragraph();
        self.blocks.push(block);
    }

    /// Whether the current paragraph has anything that a person sees.
    pub fn has_content(&self) -> bool {
        self.inlines.iter().any(Inline::is_shown)
    }

    /// Whether a paragraph ends at a mark of this style. Without its mark, it joins the next one.
    pub fn ends_at(&self, mark: Style) -> bool {
        !mark.has(Mark::Deleted) && (mark.is_shown() || self.has_content())
    }

    pub fn end_paragraph(&mut self, role: Role, marker: Option<ListMarker>) {
        let inlines = std::mem::take(&mut self.inlines);
        self.blocks.push(Block::Paragraph(Paragraph {
            role,
            marker,
            inlines,
        }));
        self.blocks.append(&mut self.floating);
    }

    fn end_open_paragraph(&mut self) {
        if !self.inlines.is_empty() || !self.floating.is_empty() {
            self.end_paragraph(Role::Body, None);
        }
    }

    /// Returns the blocks so far. Fields stay open, since one may go on in a table's next cell.
    pub fn take_blocks(&mut self) -> Vec<Block> {
        self.end_open_paragraph();
        std::mem::take(&mut self.blocks)
    }

    /// Puts back the blocks that were taken before the cells of a table were read.
    pub fn restore_blocks(&mut self, blocks: Vec<Block>) {
        self.blocks = blocks;
    }

    pub fn finish(mut self) -> Vec<Block> {
        // A field that never ends has taken the rest of the story for its instruction.
        for field in std::mem::take(&mut self.fields) {
            if field.kind.is_none() {
                self.text(&field.instruction, Style::default());
            }
        }
        self.take_blocks()
    }

    pub fn begin_field(&mut self, mut style: Style) {
        style.font = None;
        self.fields.push(Field::new(style));
    }

    pub fn is_in_instruction(&self) -> bool {
        self.fields.iter().any(|field| field.kind.is_none())
    }

    /// Gives the current field the value of a form's check box or drop-down list.
    pub fn set_field_value(&mut self, value: &str) {
        if let Some(field) = self.fields.last_mut() {
            field.form_value = Some(value.to_owned());
        }
    }

    /// Ends the current field's instruction. The result that its program saved follows.
    pub fn separate_field(&mut self) {
        let Some(mut field) = self.fields.pop_if(|field| field.kind.is_none()) else {
            return;
        };
        let (kind, shown) = fields::interpret(&field, self.is_running, &mut self.automatic_numbers);
        match shown {
            Some(Inline::Text(run)) => self.text(&run.text, field.style),
            Some(other) if field.style.is_shown() => self.inline(other),
            _ => {}
        }
        field.kind = Some(kind);
        self.fields.push(field);
    }

    pub fn end_field(&mut self) {
        self.separate_field();
        self.fields.pop();
    }

    /// Appends the reading that stands above the last word, as the host writes that of a web page.
    pub fn ruby(&mut self, reading: &str, mut style: Style) {
        style.script = Script::Baseline;
        if !reading.trim().is_empty() {
            self.text(&format!("({})", reading.trim()), style);
        }
    }
}

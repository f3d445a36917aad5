//! Reads an RTF document.

mod controls;
mod groups;
mod header;
mod tree;

use reader_protocol::Caveat;

use self::{
    header::Header,
    tree::{Group, Token},
};
use super::{
    appendix::Appendix,
    model::{Block, ListMarker, Role, Style},
    text::{flat_tables::FlatTables, lists::Lists, story::Story},
};
use crate::bytes::Bytes;

pub fn is_rich_text(bytes: &[u8]) -> bool {
    bytes.starts_with(br"{\rtf")
}

/// The formatting, which each group inherits and may change until its end.
#[derive(Clone, Copy, Default)]
struct Format {
    style: Style,
    font: i32,
    /// The font for characters of two bytes, and whether the text is of such characters.
    east_asian_font: Option<i32>,
    script: Option<FontScript>,
    /// The number of characters after `\u` that stand in for it in older programs.
    replacement_length: usize,
    paragraph: ParagraphFormat,
}

/// The kind of text for which the next font is named.
#[derive(Clone, Copy, PartialEq)]
enum FontScript {
    SingleByte,
    DoubleByte,
}

#[derive(Clone, Copy, Default)]
struct ParagraphFormat {
    role: Role,
    table_depth: usize,
    list: Option<u32>,
    list_level: usize,
    /// Whether the paragraph is numbered in the way of Word 6 and 95.
    has_old_number: bool,
}

/// A story with its tables.
#[derive(Default)]
struct Flow {
    story: Story,
    tables: FlatTables,
    /// The left edge of the current row, and then the right edge of each of its cells.
    edges: Vec<i32>,
    /// The bullet or the number that the file gives as text for the current paragraph.
    marker: Option<String>,
}

struct Reader<'a> {
    header: &'a Header,
    lists: Lists,
    flow: Flow,
    /// The author of the comment that follows.
    author: String,
    /// The first half of a character that takes two `\u`.
    high_surrogate: Option<u16>,
    appendix: &'a mut Appendix,
}

pub fn read(bytes: &[u8], appendix: &mut Appendix) -> Vec<Block> {
    let (document, is_whole) = tree::parse(bytes);
    if !is_whole {
        appendix.note_damage();
    }
    let header = Header::read(&document);
    header::read_note_formats(&document, &mut appendix.note_labels);
    let mut reader = Reader {
        header: &header,
        lists: header.lists(&document),
        flow: Flow::default(),
        author: String::new(),
        high_surrogate: None,
        appendix,
    };
    let format = Format {
        font: header.default_font,
        replacement_length: 1,
        ..Format::default()
    };
    reader.apart(&document, format, Story::default())
}

fn is_old_number(group: &Group) -> bool {
    group.name() == "pn"
        && group
            .number("pnlvlbody")
            .or(group.number("pnlvl"))
            .is_some()
}

impl Reader<'_> {
    /// Reads a group as a story of its own.
    fn apart(&mut self, group: &Group, mut format: Format, story: Story) -> Vec<Block> {
        let outer = std::mem::replace(
            &mut self.flow,
            Flow {
                story,
                ..Flow::default()
            },
        );
        format.paragraph = ParagraphFormat::default();
        let last = self.content(group, format);
        if self.flow.story.has_content() {
            self.end_paragraph(last, last.paragraph.table_depth);
        }
        let flow = std::mem::replace(&mut self.flow, outer);
        flow.tables.finish(flow.story.finish())
    }

    /// Reads the tokens of a group, and returns the format at its end.
    fn content(&mut self, group: &Group, mut format: Format) -> Format {
        // The two bytes of a character may be written in different ways, so bytes are decoded in runs.
        let mut bytes = Vec::new();
        let mut to_skip = 0_usize;
        for token in &group.0 {
            match token {
                Token::Text(text) => {
                    bytes.extend_from_slice(text.tail(to_skip));
                    to_skip = to_skip.saturating_sub(text.len());
                }
                Token::Byte(_) if to_skip > 0 => to_skip -= 1,
                Token::Byte(byte) => bytes.push(*byte),
                Token::Binary(_) => {}
                Token::Control(name, number) => {
                    self.text(&std::mem::take(&mut bytes), format);
                    to_skip = if *name == "u" {
                        format.replacement_length
                    } else {
                        0
                    };
                    self.control(name, *number, &mut format);
                }
                Token::Group(inner) => {
                    self.text(&std::mem::take(&mut bytes), format);
                    to_skip = 0;
                    format.paragraph.has_old_number |= is_old_number(inner);
                    self.group(inner, format);
                }
            }
        }
        self.text(&bytes, format);
        format
    }

    fn font(&self, number: i32) -> header::Font {
        self.header.fonts.get(&number).copied().unwrap_or_default()
    }

    fn text(&mut self, bytes: &[u8], format: Format) {
        if bytes.is_empty() {
            return;
        }
        let east_asian = format
            .east_asian_font
            .filter(|_| format.script == Some(FontScript::DoubleByte));
        let font = self.font(east_asian.unwrap_or(format.font));
        let mut style = format.style;
        style.font = font.symbols;
        self.flow.story.text(
            &bytes.decode(font.encoding.unwrap_or(self.header.encoding)),
            style,
        );
    }

    fn end_paragraph(&mut self, format: Format, table_depth: usize) {
        let ParagraphFormat {
            role,
            list,
            list_level: level,
            has_old_number,
            ..
        } = format.paragraph;
        let counted = list.and_then(|id| self.lists.advance(id, level, self.appendix));
        let written = self.flow.marker.take().map(|label| {
            let is_number = label.contains(char::is_alphanumeric) && label != "o";
            if is_number {
                ListMarker { level, label }
            } else {
                super::text::lists::bullet(&label, None, level)
            }
        });
        let marker = written.or(counted);
        if has_old_number && marker.is_none() && self.flow.story.has_content() {
            self.appendix.note(Caveat::OldNumbering);
        }
        let flow = &mut self.flow;
        flow.story.end_paragraph(role, marker);
        flow.tables.push(table_depth, flow.story.take_blocks());
    }
}

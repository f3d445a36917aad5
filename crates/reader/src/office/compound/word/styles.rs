//! Reads the styles of a DOC file.

use encoding_rs::WINDOWS_1252;

use super::{
    file::{Table, WordFile},
    properties::{self, CHARACTER_STYLE, CharacterFormat, ParagraphFormat},
};
use crate::{
    bytes::Bytes,
    office::model::{Mark, Role, is_code_style},
};

/// A longer chain of styles that are based on each other is a loop.
const MAX_CHAIN: usize = 20;
const TITLE: u16 = 62;

#[derive(Default)]
struct StyleDefinition<'a> {
    role: Option<Role>,
    is_code: bool,
    base: usize,
    paragraph: &'a [u8],
    characters: &'a [u8],
}

pub struct Styles<'a> {
    file: &'a WordFile<'a>,
    definitions: Vec<StyleDefinition<'a>>,
}

impl<'a> Styles<'a> {
    pub fn read(file: &'a WordFile) -> Self {
        let table = file.table(Table::Styles);
        let mut rest = table.tail(2 + table.size16_at(0));
        let mut definitions = Vec::new();
        for _ in 0..table.size16_at(2) {
            let own = rest.slice(2, rest.size16_at(0));
            rest = rest.tail(2 + own.len());
            definitions.push(definition(own, table.size16_at(4), file.is_old));
        }
        Self { file, definitions }
    }

    /// Returns a style and those on which it is based, from the farthest on.
    fn chain(&self, index: usize) -> impl Iterator<Item = &StyleDefinition<'a>> {
        let chain = std::iter::successors(self.definitions.get(index), |own| {
            self.definitions.get(own.base)
        });
        chain.take(MAX_CHAIN).collect::<Vec<_>>().into_iter().rev()
    }

    /// Returns the format of a paragraph, and that with which its characters start. `stored` is the
    /// index of its style, and then its changes.
    pub fn paragraph(&self, stored: &[u8]) -> (ParagraphFormat, CharacterFormat) {
        let (mut paragraph, mut characters) =
            (ParagraphFormat::default(), CharacterFormat::default());
        for style in self.chain(stored.size16_at(0)) {
            paragraph.apply(style.paragraph, self.file);
            paragraph.role = style.role.unwrap_or(paragraph.role);
            characters.apply(style.characters, self.file.is_old);
        }
        paragraph.apply(stored.tail(2), self.file);
        if matches!(paragraph.role, Role::Heading(_) | Role::Quote) {
            characters.style.set(Mark::Italic, false);
        }
        (paragraph, characters)
    }

    pub fn characters(&self, mut format: CharacterFormat, list: &[u8]) -> CharacterFormat {
        let is_old = self.file.is_old;
        let named = properties::changes(list, is_old).find(|(code, _)| *code == CHARACTER_STYLE);
        for style in named
            .iter()
            .flat_map(|(_, index)| self.chain(index.size16_at(0)))
        {
            format.apply(style.characters, is_old);
            format.style.set(Mark::Code, style.is_code);
        }
        format.apply(list, is_old);
        format
    }
}

fn definition(bytes: &[u8], head_bytes: usize, is_old: bool) -> StyleDefinition<'_> {
    if bytes.is_empty() {
        return StyleDefinition {
            base: usize::MAX,
            ..StyleDefinition::default()
        };
    }
    let (name, name_bytes) = if is_old {
        let name = bytes.slice(head_bytes + 1, bytes.size8_at(head_bytes));
        (name.decode(WINDOWS_1252), name.len() + 2)
    } else {
        let name = bytes.slice(head_bytes + 2, 2 * bytes.size16_at(head_bytes));
        (name.utf16(), name.len() + 4)
    };
    let mut at = head_bytes + name_bytes;
    let mut next_list = || {
        at = at.next_multiple_of(2);
        let list = bytes.slice(at + 2, bytes.size16_at(at));
        at += 2 + list.len();
        list
    };
    let is_for_paragraphs = bytes.u8_at(2) & 0xf == 1;
    StyleDefinition {
        // Word's own styles have fixed numbers, and names in the author's language.
        role: match bytes.u16_at(0) & 0xfff {
            level @ 1..=9 => Some(Role::Heading(level.into())),
            TITLE => Some(Role::Heading(1)),
            _ => Role::of_style_name(&name),
        },
        is_code: is_code_style(&name),
        base: bytes.size16_at(2) >> 4,
        paragraph: if is_for_paragraphs {
            next_list().tail(2)
        } else {
            &[]
        },
        characters: next_list(),
    }
}

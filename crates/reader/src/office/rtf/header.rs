//! Reads the tables at the start of an RTF document: its fonts, its styles and its lists.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::tree::{Group, Token};
use crate::{
    bytes::{Bytes, encoding_of_charset, encoding_of_code_page},
    office::{
        model::{NoteKind, Role},
        text::{
            lists::{LEVELS, List, ListLevel, Lists},
            note_labels::NoteLabels,
            numerals::Numerals,
        },
    },
    symbols::SymbolFont,
};

#[derive(Clone, Copy, Default)]
pub struct Font {
    pub encoding: Option<&'static Encoding>,
    pub symbols: Option<SymbolFont>,
}

/// Old files tell a font's code page by the end of its name.
#[rustfmt::skip]
const FONT_SUFFIXES: [(&str, i32); 8] = [
    (" CE", 1250), (" Cyr", 1251), (" Greek", 1253), (" Tur", 1254), (" (Hebrew)", 1255),
    (" (Arabic)", 1256), (" Baltic", 1257), (" (Vietnamese)", 1258),
];
/// The ends of the control words that set the numerals of notes, with Word's codes for them.
#[rustfmt::skip]
const NOTE_NUMERALS: [(&str, u8); 14] = [
    ("ar", 0), ("ruc", 1), ("rlc", 2), ("auc", 3), ("alc", 4), ("chi", 9), ("dbnum", 10),
    ("dbnumd", 11), ("dbar", 14), ("cnum", 18), ("gbnum", 26), ("gbnumd", 27), ("gbnuml", 28),
    ("zodiac", 30),
];

pub struct Header {
    pub encoding: &'static Encoding,
    pub default_font: i32,
    pub fonts: HashMap<i32, Font>,
    pub roles: HashMap<i32, Role>,
}

fn code_page(number: i32) -> &'static Encoding {
    encoding_of_code_page(number.try_into().unwrap_or(0))
}

/// Returns the text among some tokens. A name has no formatting, so this is enough for it.
fn name(tokens: &[Token], encoding: &'static Encoding) -> String {
    let mut name = String::new();
    let mut bytes = Vec::new();
    let mut is_replaced = false;
    for token in tokens {
        let skipped = usize::from(std::mem::take(&mut is_replaced));
        match token {
            Token::Text(text) => bytes.extend_from_slice(text.tail(skipped)),
            Token::Byte(byte) if skipped == 0 => bytes.push(*byte),
            Token::Control("u", Some(code)) => {
                name += &std::mem::take(&mut bytes).decode(encoding);
                name.extend(char::from_u32(code.cast_unsigned() & 0xffff));
                is_replaced = true;
            }
            _ => {}
        }
    }
    (name + &bytes.decode(encoding))
        .trim_end_matches([';', ' '])
        .to_owned()
}

pub fn read_note_formats(document: &Group, labels: &mut NoteLabels) {
    for (prefix, kind) in [("ftn", NoteKind::Footnote), ("aftn", NoteKind::Endnote)] {
        let numerals = NOTE_NUMERALS
            .iter()
            .find(|(name, _)| document.number(&format!("{prefix}n{name}")).is_some())
            .map(|(_, code)| Numerals::of_word_code(*code));
        let start = document.number(&format!("{prefix}start"));
        labels.set_format(kind, numerals, start.and_then(|own| own.try_into().ok()));
    }
}

impl Header {
    pub fn read(document: &Group) -> Self {
        let encoding = document
            .number("ansicpg")
            .or(document.number("mac").map(|_| 10000))
            .map_or(WINDOWS_1252, code_page);
        let mut header = Self {
            encoding,
            default_font: document.number("deff").unwrap_or(0),
            fonts: HashMap::new(),
            roles: HashMap::new(),
        };
        for table in document.groups().filter(|own| own.name() == "fonttbl") {
            // Each font is a group, or else starts at its number.
            let starts_font = |token: &Token| matches!(token, Token::Control("f", _));
            for tokens in table
                .groups()
                .map(|own| &own.0[..])
                .chain(table.0.chunk_by(|_, next| !starts_font(next)))
            {
                header.add_font(tokens);
            }
        }
        for style in document
            .find("stylesheet")
            .iter()
            .flat_map(|table| table.groups())
        {
            let role = Role::of_style_name(&name(&style.0, encoding));
            header.roles.extend(style.number("s").zip(role));
        }
        header
    }

    fn add_font(&mut self, tokens: &[Token]) {
        let name = name(tokens, self.encoding);
        let suffix = FONT_SUFFIXES
            .iter()
            .find(|(suffix, _)| name.ends_with(suffix));
        let mut font = Font {
            encoding: suffix.map(|(_, number)| code_page(*number)),
            symbols: SymbolFont::named(&name),
        };
        let mut number = None;
        for token in tokens {
            match token {
                Token::Control("f", own) => number = *own,
                Token::Control("fcharset", Some(0 | 2))
                    if font.symbols.is_some() || !self.encoding.is_single_byte() =>
                {
                    font.encoding = Some(WINDOWS_1252);
                }
                Token::Control("fcharset", Some(own)) => {
                    font.encoding = u8::try_from(*own)
                        .ok()
                        .and_then(encoding_of_charset)
                        .or(font.encoding);
                }
                Token::Control("cpg", Some(own)) => font.encoding = Some(code_page(*own)),
                _ => {}
            }
        }
        self.fonts.extend(number.map(|number| (number, font)));
    }

    /// Reads the lists, for the files that do not have each number as text too.
    pub fn lists(&self, document: &Group) -> Lists {
        let members = |table| document.find(table).into_iter().flat_map(Group::groups);
        let mut definitions = HashMap::new();
        for own in members("listtable") {
            let mut list = List {
                definition: own.number("listid").unwrap_or(0).cast_unsigned(),
                ..List::default()
            };
            for (slot, level) in list
                .levels
                .iter_mut()
                .zip(own.groups().filter(|own| own.name() == "listlevel"))
            {
                *slot = Some(self.level(level));
            }
            definitions.insert(list.definition, list);
        }
        let mut lists = Lists::default();
        for own in members("listoverridetable") {
            let mut list = definitions
                .get(&own.number("listid").unwrap_or(0).cast_unsigned())
                .cloned()
                .unwrap_or_default();
            for (index, change) in own.groups().take(LEVELS).enumerate() {
                list.start_overrides[index] = change.number("levelstartat").map(i32::cast_unsigned);
                list.levels[index] = change
                    .find("listlevel")
                    .map(|level| self.level(level))
                    .or(list.levels[index].take());
            }
            lists
                .by_id
                .insert(own.number("ls").unwrap_or(0).cast_unsigned(), list);
        }
        lists
    }

    fn level(&self, level: &Group) -> ListLevel {
        let font = level
            .number("f")
            .and_then(|number| self.fonts.get(&number))
            .copied()
            .unwrap_or_default();
        let pattern = level
            .find("leveltext")
            .map(|own| name(&own.0, font.encoding.unwrap_or(self.encoding)));
        ListLevel {
            start: level.number("levelstartat").unwrap_or(1).cast_unsigned(),
            numerals: Numerals::of_word_code(
                level
                    .number("levelnfc")
                    .unwrap_or(0)
                    .try_into()
                    .unwrap_or(0),
            ),
            // The first character is the pattern's length.
            pattern: pattern.unwrap_or_default().chars().skip(1).collect(),
            font: font.symbols,
            is_legal: level.number("levellegal") == Some(1),
            restart_limit: (level.number("levelnorestart") == Some(1)).then_some(0),
        }
    }
}

//! Reads the lists of a DOC file.

use std::collections::HashMap;

use super::{
    file::{Font, Table, WordFile, take_string},
    properties::CharacterFormat,
};
use crate::{
    bytes::Bytes,
    office::text::{
        lists::{LEVELS, List, ListLevel, Lists},
        numerals::Numerals,
    },
};

const DEFINITION_BYTES: usize = 28;
const INSTANCE_BYTES: usize = 16;

pub fn read(file: &WordFile, fonts: &[Font]) -> Lists {
    // The levels follow the table, though its length does not count them.
    let (table, length) = file.table_onwards(Table::Lists);
    let heads = table
        .slice(0, length)
        .slice(2, DEFINITION_BYTES * table.size16_at(0));
    let mut rest = table.tail(2 + heads.len());
    let mut definitions = HashMap::new();
    for head in heads.chunks(DEFINITION_BYTES) {
        let mut list = List {
            definition: head.u32_at(0),
            ..List::default()
        };
        let count = if head.u8_at(26) & 1 == 0 { LEVELS } else { 1 };
        list.levels[..count].fill_with(|| Some(take_level(&mut rest, fonts)));
        definitions.insert(list.definition, list);
    }

    let table = file.table(Table::ListInstances);
    let heads = table.slice(4, INSTANCE_BYTES * table.size32_at(0));
    let mut rest = table.tail(4 + heads.len());
    let mut lists = Lists::default();
    for (head, id) in heads.chunks(INSTANCE_BYTES).zip(1..) {
        let mut list = definitions
            .get(&head.u32_at(0))
            .cloned()
            .unwrap_or_default();
        rest = rest.tail(4);
        for _ in 0..head.u8_at(12) {
            let (mut start, flags) = (rest.u32_at(0), rest.size8_at(4));
            let index = (flags & 0xf).min(LEVELS - 1);
            rest = rest.tail(8);
            if flags & 0x20 != 0 {
                start = list.levels[index]
                    .insert(take_level(&mut rest, fonts))
                    .start;
            }
            list.start_overrides[index] = (flags & 0x10 != 0).then_some(start);
        }
        lists.by_id.insert(id, list);
    }
    lists
}

fn take_level(rest: &mut &[u8], fonts: &[Font]) -> ListLevel {
    let head = *rest;
    let characters = head.slice(28 + head.size8_at(25), head.size8_at(24));
    *rest = &head[head.len().min(28 + head.size8_at(25) + characters.len())..];
    let mut format = CharacterFormat::default();
    format.apply(characters, false);
    let numerals = Numerals::of_word_code(head.u8_at(4));
    ListLevel {
        start: head.u32_at(0),
        numerals,
        pattern: take_string(rest),
        font: fonts
            .get(format.font)
            .and_then(|font| font.symbols)
            .filter(|_| numerals == Numerals::Bullet),
        is_legal: head.u8_at(5) & 4 != 0,
        restart_limit: (head.u8_at(5) & 8 != 0).then_some(head.size8_at(26)),
    }
}

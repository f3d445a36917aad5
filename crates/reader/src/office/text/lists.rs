//! Counts the paragraphs of Word's lists as Word does.
//!
//! A file has definitions, each of nine levels, and lists that use them. Lists of one definition
//! share their counters. A list that overrides a level's start sets that counter when it is first used.

use std::collections::{HashMap, HashSet};

use reader_protocol::Caveat;

use super::numerals::Numerals;
use crate::{
    office::{appendix::Appendix, model::ListMarker},
    symbols::SymbolFont,
};

pub const LEVELS: usize = 9;

#[derive(Clone, Default)]
pub struct ListLevel {
    pub start: u32,
    pub numerals: Numerals,
    /// The label, in which the characters 0 to 8 stand for the numbers of those levels.
    pub pattern: String,
    pub font: Option<SymbolFont>,
    /// Whether the label has the numbers of the levels above in digits, as "Section 1.01" has under
    /// "Article I".
    pub is_legal: bool,
    /// Only a paragraph of a level below this index restarts the count. By default each one above does.
    pub restart_limit: Option<usize>,
}

#[derive(Clone, Default)]
pub struct List {
    pub definition: u32,
    pub levels: [Option<ListLevel>; LEVELS],
    pub start_overrides: [Option<u32>; LEVELS],
}

#[derive(Default)]
pub struct Lists {
    pub by_id: HashMap<u32, List>,
    /// The last number of each level, by definition.
    counters: HashMap<u32, [Option<u32>; LEVELS]>,
    /// The lists and levels that have been used.
    started: HashSet<(u32, usize)>,
}

impl Lists {
    /// Counts a paragraph, and returns its marker.
    pub fn advance(
        &mut self,
        id: u32,
        level: usize,
        appendix: &mut Appendix,
    ) -> Option<ListMarker> {
        let list = self.by_id.get(&id)?;
        let own = list.levels.get(level)?.as_ref()?;
        let numbers = self.counters.entry(list.definition).or_default();
        for (index, count) in numbers.iter_mut().enumerate() {
            let format = list.levels[index].as_ref();
            if index > level {
                let limit = format.and_then(|format| format.restart_limit);
                count.take_if(|_| level < limit.unwrap_or(index));
                continue;
            }
            let restart = list.start_overrides[index];
            if self.started.insert((id, index)) && restart.is_some() && index == level {
                *count = None;
            }
            *count = match *count {
                Some(number) => Some(number.saturating_add((index == level).into())),
                None => restart.or(format.map(|format| format.start)),
            };
        }
        if own.numerals == Numerals::Bullet {
            return Some(bullet(&own.pattern, own.font, level));
        }
        let mut label = String::new();
        for c in own.pattern.chars() {
            let Some(format) = list.levels.get(c as usize) else {
                label.push(own.font.map_or(c, |font| font.translate(c)));
                continue;
            };
            let numerals = match format
                .as_ref()
                .map_or(Numerals::None, |format| format.numerals)
            {
                kept @ (Numerals::Padded(_) | Numerals::None) => kept,
                _ if own.is_legal => Numerals::Decimal,
                numerals => numerals,
            };
            if numerals == Numerals::Unknown {
                appendix.note(Caveat::UnknownNumerals);
            }
            let start = format.as_ref().map(|format| format.start);
            label += &numerals.write(numbers[c as usize].or(start).unwrap_or(1));
        }
        (!label.trim().is_empty()).then_some(ListMarker { level, label })
    }
}

/// Returns the marker for a bullet. Its sign is kept only if it says something, as a box or a word does.
pub fn bullet(sign: &str, font: Option<SymbolFont>, level: usize) -> ListMarker {
    let shown = sign.trim().chars().filter(|c| !c.is_control());
    let mut label: String = shown
        .map(|c| font.map_or(c, |font| font.translate(c)))
        .collect();
    let is_word = label.chars().count() > 1 && label.contains(char::is_alphanumeric);
    if !is_word && !label.contains(['☑', '☒', '✗']) && !label.contains(char::is_numeric) {
        label.clear();
    }
    ListMarker { level, label }
}

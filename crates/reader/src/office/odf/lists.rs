//! Numbers the lists and the headings of an OpenDocument file.

use std::collections::HashMap;

use reader_protocol::Caveat;

use super::Reader;
use crate::{
    office::{
        model::ListMarker,
        text::{lists::bullet, numerals::Numerals, story::Story},
    },
    xml::Element,
};

const LEVELS: usize = 10;

/// The last number of each level.
type Counters = [Option<u32>; LEVELS];

#[derive(Default)]
pub struct ListState {
    counters: Vec<Counters>,
    /// The index of each list's counters, by its id and by the name of its style. A later list may
    /// continue either.
    by_id: HashMap<String, usize>,
    by_style: HashMap<String, usize>,
    outline: Counters,
    pub open: Option<OpenList>,
}

#[derive(Clone)]
pub struct OpenList {
    style: String,
    counters: usize,
    level: usize,
    /// Whether the next paragraph is the first of an item, and the number that the item asks for.
    starts_item: bool,
    number: Option<u32>,
}

impl Reader<'_> {
    pub(super) fn list(&mut self, list: &Element, story: &mut Story) {
        let outer = self.lists.open.clone();
        let style = list
            .attribute("style-name")
            .map(str::to_owned)
            .or_else(|| Some(outer.as_ref()?.style.clone()));
        // A list without a style has that of its paragraphs.
        let style = style.unwrap_or_else(|| {
            let mut chain = self.styles.chain("paragraph", list.find("p"));
            chain
                .find_map(|own| own.attribute("list-style-name"))
                .unwrap_or("")
                .to_owned()
        });
        let lists = &mut self.lists;
        let continued = match (
            list.attribute("continue-list"),
            list.flag("continue-numbering"),
        ) {
            (Some(id), _) => lists.by_id.get(id),
            (None, Some(true)) => lists.by_style.get(&style),
            _ => None,
        };
        let counters = outer
            .as_ref()
            .map(|own| own.counters)
            .or(continued.copied())
            .unwrap_or_else(|| {
                lists.counters.push(Counters::default());
                lists.counters.len() - 1
            });
        lists
            .by_id
            .extend(list.attribute("id").map(|id| (id.to_owned(), counters)));
        lists.by_style.insert(style.clone(), counters);
        let level = outer
            .as_ref()
            .map_or(0, |own| own.level + 1)
            .min(LEVELS - 1);
        for item in list.children() {
            let (starts_item, number) = (item.name() == "list-item", item.number("start-value"));
            self.lists.open = Some(OpenList {
                style: style.clone(),
                counters,
                level,
                starts_item,
                number,
            });
            item.children().for_each(|own| self.block(own, story));
        }
        self.lists.open = outer.map(|own| OpenList {
            starts_item: false,
            ..own
        });
    }

    /// Counts a paragraph or a heading, and returns its marker.
    pub(super) fn marker(&mut self, paragraph: &Element) -> Option<ListMarker> {
        let lists = &mut self.lists;
        let (style, counters, level, number) = if let Some(open) = &mut lists.open {
            std::mem::take(&mut open.starts_item).then_some(())?;
            let style = self.styles.lists.get(&open.style);
            let outline =
                Some(&self.styles.outline).filter(|own| own.attribute("name") == Some(&open.style));
            (
                style.or(outline).unwrap_or(Element::missing()),
                &mut lists.counters[open.counters],
                open.level,
                open.number,
            )
        } else if paragraph.name() == "h" && paragraph.flag("is-list-header") != Some(true) {
            let mut chain = self.styles.chain("paragraph", paragraph);
            if chain.find_map(|own| own.attribute("list-style-name")) == Some("") {
                return None;
            }
            let level = paragraph
                .number("outline-level")
                .unwrap_or(1_usize)
                .clamp(1, LEVELS)
                - 1;
            (
                &self.styles.outline,
                &mut lists.outline,
                level,
                paragraph.number("start-value"),
            )
        } else {
            return None;
        };
        let format_of = |level: usize| {
            style
                .children()
                .find(|own| own.number("level") == Some(level + 1))
                .unwrap_or(Element::missing())
        };
        counters[level + 1..].fill(None);
        counters[level] = number.or(counters[level].map(|last| last.saturating_add(1)));
        let format = format_of(level);
        let first = (level + 1).saturating_sub(format.number("display-levels").unwrap_or(1));
        let mut numbers = Vec::new();
        for (index, counter) in counters.iter_mut().enumerate().take(level + 1) {
            let number =
                *counter.get_or_insert(format_of(index).number("start-value").unwrap_or(1));
            let numerals =
                Numerals::of_sample(format_of(index).attribute("num-format").unwrap_or(""));
            if index >= first && numerals != Numerals::None {
                numbers.push(numerals.write(number));
                if numerals == Numerals::Unknown {
                    self.appendix.note(Caveat::UnknownNumerals);
                }
            }
        }
        if format.attribute("num-format").is_none() {
            return Some(bullet("", None, level)).filter(|_| paragraph.name() != "h");
        }
        let affix = |name| format.attribute(name).unwrap_or("");
        let label = [affix("num-prefix"), &numbers.join("."), affix("num-suffix")].concat();
        (!label.trim().is_empty()).then_some(ListMarker { level, label })
    }
}

//! Reads the lists of a DOCX document, and finds the one to which a paragraph belongs.

use std::collections::HashMap;

use super::{
    styles::{Styles, any_symbol_font},
    switch, value,
};
use crate::{
    office::text::{
        lists::{LEVELS, List, ListLevel, Lists},
        numerals::Numerals,
    },
    xml::Element,
};

pub fn read(root: &Element, styles: &Styles) -> Lists {
    let by_number = |name, id| -> HashMap<u32, &Element> {
        root.all(name)
            .filter_map(|own| Some((own.number(id)?, own)))
            .collect()
    };
    let (definitions, instances) = (
        by_number("abstractNum", "abstractNumId"),
        by_number("num", "numId"),
    );
    let definition_of = |instance: &Element| {
        let id = instance.get("abstractNumId").number("val")?;
        Some((id, *definitions.get(&id)?))
    };
    // A definition may only name a list style, which names the list that has the levels.
    let linked = |definition: &Element| {
        let style = *styles.chain(value(definition, "numStyleLink")).first()?;
        definition_of(instances.get(&style.find("numId").number("val")?)?)
    };
    let mut lists = Lists::default();
    for (id, instance) in &instances {
        let Some(own) = definition_of(instance) else {
            continue;
        };
        let (definition, levels) = linked(own.1).unwrap_or(own);
        let mut list = List {
            definition,
            ..List::default()
        };
        for entry in levels.all("lvl").chain(instance.all("lvlOverride")) {
            let Some(index) = entry
                .number::<usize>("ilvl")
                .filter(|index| *index < LEVELS)
            else {
                continue;
            };
            list.start_overrides[index] = entry.get("startOverride").number("val");
            let format = if entry.name() == "lvl" {
                entry
            } else {
                entry.get("lvl")
            };
            if format.children().next().is_some() {
                list.levels[index] = Some(level(format));
            }
        }
        lists.by_id.insert(*id, list);
    }
    lists
}

fn level(format: &Element) -> ListLevel {
    let pattern = ('1'..='9').zip('\0'..).fold(
        value(format, "lvlText").unwrap_or("").to_owned(),
        |pattern, (digit, index)| pattern.replace(&format!("%{digit}"), &index.to_string()),
    );
    ListLevel {
        start: format.get("start").number("val").unwrap_or(0),
        numerals: match value(format, "numFmt").unwrap_or("decimal") {
            "custom" => {
                Numerals::of_sample(format.get("numFmt").attribute("format").unwrap_or("1"))
            }
            name => Numerals::of_word_name(name),
        },
        pattern,
        font: any_symbol_font(format.get("rPr"))
            .filter(|_| value(format, "numFmt") == Some("bullet")),
        is_legal: switch(format, "isLgl") == Some(true),
        restart_limit: format.get("lvlRestart").number("val"),
    }
}

/// Returns the list and the level of a paragraph. Each is inherited by itself from its styles.
pub fn place(properties: &Element, chain: &[&Element]) -> Option<(u32, usize)> {
    let settings = [properties]
        .into_iter()
        .chain(chain.iter().map(|style| style.get("pPr")));
    let mut settings = settings.map(|own| own.get("numPr"));
    let id = settings
        .clone()
        .find_map(|own| own.get("numId").number("val"))?;
    let level = settings.find_map(|own| own.get("ilvl").number("val"));
    Some((id, level.unwrap_or(0)))
}

//! Resolves the styles of a DOCX document.

use std::collections::HashMap;

use super::value;
use crate::{
    office::model::{Mark, Role, Script, Style, is_code_style},
    symbols::SymbolFont,
    xml::Element,
};

/// A longer chain of styles that are based on each other is a loop.
const MAX_CHAIN: usize = 20;

pub struct Styles<'a> {
    by_id: HashMap<&'a str, &'a Element>,
    default_paragraph: Option<&'a str>,
    default_run: &'a Element,
}

impl<'a> Styles<'a> {
    pub fn new(list: &'a Element) -> Self {
        let is_default = |own: &&Element| {
            own.flag("default") == Some(true) && own.attribute("type") == Some("paragraph")
        };
        Self {
            by_id: list
                .all("style")
                .filter_map(|own| Some((own.attribute("styleId")?, own)))
                .collect(),
            default_paragraph: list
                .all("style")
                .find(is_default)
                .and_then(|own| own.attribute("styleId")),
            default_run: list.get("docDefaults").get("rPrDefault").get("rPr"),
        }
    }

    /// Returns a style and those on which it is based, from the nearest on.
    pub fn chain(&self, id: Option<&str>) -> Vec<&'a Element> {
        let find = |id: Option<&str>| self.by_id.get(id?).copied();
        let chain = std::iter::successors(find(id), |style| find(value(style, "basedOn")));
        chain.take(MAX_CHAIN).collect()
    }

    pub fn of_paragraph(&self, properties: &Element) -> Vec<&'a Element> {
        self.chain(value(properties, "pStyle").or(self.default_paragraph))
    }

    /// Returns the style with which the runs of a paragraph start.
    pub fn base_style(&self, chain: &[&Element]) -> Style {
        let mut style = Style::default();
        apply(&mut style, self.default_run);
        chain
            .iter()
            .rev()
            .for_each(|own| apply(&mut style, own.get("rPr")));
        style
    }

    pub fn run_style(&self, mut style: Style, properties: &Element) -> Style {
        for own in self.chain(value(properties, "rStyle")).iter().rev() {
            apply(&mut style, own.get("rPr"));
            if value(own, "name").is_some_and(is_code_style) {
                style.set(Mark::Code, true);
            }
        }
        apply(&mut style, properties);
        style
    }
}

pub fn role(properties: &Element, chain: &[&Element]) -> Role {
    let outline = |own: &Element| {
        own.get("outlineLvl")
            .number("val")
            .map(Role::of_outline_level)
    };
    let of_style = |style: &&Element| {
        let named = value(style, "name").and_then(Role::of_style_name);
        named.or_else(|| outline(style.get("pPr")))
    };
    // A file without a part of styles may still use the names of Word's own.
    let undefined = || {
        value(properties, "pStyle")
            .filter(|_| chain.is_empty())
            .and_then(Role::of_style_name)
    };
    let own = outline(properties).filter(|role| *role != Role::Body);
    own.or_else(|| chain.iter().find_map(of_style))
        .or_else(undefined)
        .unwrap_or_default()
}

fn apply(style: &mut Style, properties: &Element) {
    for setting in properties.children() {
        let is_on = setting.flag("val").unwrap_or(true);
        match setting.name() {
            "b" => style.set(Mark::Bold, is_on),
            "i" => style.set(Mark::Italic, is_on),
            "strike" => style.set(Mark::Struck, is_on),
            "dstrike" if is_on => style.set(Mark::Struck, true),
            "caps" => style.set(Mark::Capitals, is_on),
            "vanish" => style.set(Mark::Hidden, is_on),
            "del" | "moveFrom" => style.set(Mark::Deleted, true),
            "position" => style.shift(setting.number("val").unwrap_or(0)),
            "vertAlign" => {
                style.script = match setting.attribute("val") {
                    Some("superscript") => Script::Super,
                    Some("subscript") => Script::Sub,
                    _ => Script::Baseline,
                }
            }
            "rFonts" if setting.attribute("asciiTheme").is_some() => style.font = None,
            "rFonts" => {
                if let Some(name) = setting.attribute("ascii") {
                    style.font = SymbolFont::named(name);
                }
            }
            _ => {}
        }
    }
}

/// Returns a symbol font that a run names for any script. Word takes private codes from it.
pub fn any_symbol_font(properties: &Element) -> Option<SymbolFont> {
    properties
        .get("rFonts")
        .attributes()
        .find_map(|(_, name)| SymbolFont::named(name))
}

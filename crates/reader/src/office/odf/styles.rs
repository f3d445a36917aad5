//! Resolves the styles of an OpenDocument file.

use std::collections::HashMap;

use crate::{
    office::model::{Mark, Role, Script, Style, is_code_style},
    symbols::SymbolFont,
    xml::Element,
};

/// A longer chain of styles that are based on each other is a loop.
const MAX_CHAIN: usize = 20;

#[derive(Default)]
pub struct Styles {
    /// The styles by their family, and then by their name.
    families: HashMap<String, HashMap<String, Element>>,
    pub lists: HashMap<String, Element>,
    /// The numbering of the headings.
    pub outline: Element,
    symbol_fonts: HashMap<String, SymbolFont>,
}

impl Styles {
    pub fn add(&mut self, list: &Element) {
        for own in list.children() {
            let name = own.attribute("name").unwrap_or("").to_owned();
            match own.name() {
                "style" => {
                    let family = own.attribute("family").unwrap_or("").to_owned();
                    self.families
                        .entry(family)
                        .or_default()
                        .insert(name, own.clone());
                }
                "list-style" => drop(self.lists.insert(name, own.clone())),
                "outline-style" => self.outline = own.clone(),
                "font-face" => {
                    let font = own.attribute("font-family").and_then(SymbolFont::named);
                    self.symbol_fonts.extend(font.map(|font| (name, font)));
                }
                _ => {}
            }
        }
    }

    /// Returns the style of an element and those on which it is based, from the nearest on.
    pub fn chain<'a>(
        &'a self,
        family: &str,
        element: &Element,
    ) -> impl Iterator<Item = &'a Element> + use<'a> {
        let styles = self.families.get(family).or_else(|| self.families.get(""));
        let find = move |name: Option<&str>| styles?.get(name?);
        let chain = std::iter::successors(find(element.attribute("style-name")), move |own| {
            find(own.attribute("parent-style-name"))
        });
        chain.take(MAX_CHAIN)
    }

    pub fn role(&self, paragraph: &Element) -> Role {
        if paragraph.name() == "h" {
            return Role::Heading(paragraph.number("outline-level").unwrap_or(1));
        }
        let mut chain = self.chain("paragraph", paragraph);
        chain
            .find_map(|own| Role::of_style_name(own.attribute("name")?))
            .unwrap_or_default()
    }

    /// Applies the style of an element to the style of the text around it.
    pub fn apply(&self, mut style: Style, family: &str, element: &Element) -> Style {
        let chain: Vec<_> = self.chain(family, element).collect();
        for own in chain.into_iter().rev() {
            if family == "text" && own.attribute("name").is_some_and(is_code_style) {
                style.set(Mark::Code, true);
            }
            for (name, value) in own.get("text-properties").attributes() {
                match name.split_once(':').map_or(name, |(_, local)| local) {
                    "font-weight" => {
                        style.set(Mark::Bold, matches!(value, "bold" | "700" | "800" | "900"));
                    }
                    "font-style" => style.set(Mark::Italic, value != "normal"),
                    "text-line-through-style" => style.set(Mark::Struck, value != "none"),
                    "text-transform" => style.set(Mark::Capitals, value == "uppercase"),
                    "display" => style.set(Mark::Hidden, value == "none"),
                    "text-position" => style.script = script(value),
                    "font-name" => style.font = self.symbol_fonts.get(value).copied(),
                    "font-family" => style.font = SymbolFont::named(value),
                    _ => {}
                }
            }
        }
        style
    }
}

/// Reads a position such as "super 58%" or "-33% 100%". The second value is the size of the text.
fn script(position: &str) -> Script {
    let (offset, size) = position.split_once(' ').unwrap_or((position, ""));
    let percent = match offset {
        "super" => return Script::Super,
        "sub" => return Script::Sub,
        _ => offset.trim_end_matches('%').parse::<f32>().unwrap_or(0.0),
    };
    match (percent > 0.0, size == "100%") {
        _ if percent.abs() < 10.0 => Script::Baseline,
        (true, false) => Script::Super,
        (false, false) => Script::Sub,
        (true, true) => Script::Raised,
        (false, true) => Script::Lowered,
    }
}

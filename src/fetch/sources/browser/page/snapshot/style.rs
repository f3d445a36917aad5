//! Works out the attributes of [`document::rendered`] for each element of a frame.

use std::fmt::Write;

use document::rendered;

use super::{
    contrast,
    wire::{Bounds, ELEMENT, Frame, Property},
};

/// A box clamps its content if that reaches this many pixels below it.
const CLAMPED_PIXELS: f64 = 8.0;

/// The properties that are passed on as they are, each with the value that needs no mention.
const PASSED_ON: [(Property, &str, &str); 10] = [
    (Property::Display, "display", ""),
    (Property::Visibility, "visibility", "visible"),
    (Property::Opacity, "opacity", "1"),
    (Property::Decoration, "text-decoration", "none"),
    (Property::WhiteSpace, "white-space", "normal"),
    (Property::TextIndent, "text-indent", "0px"),
    (Property::Clip, "clip", "auto"),
    (Property::ClipPath, "clip-path", "none"),
    (Property::Position, "position", "static"),
    (Property::Overflow, "overflow", "visible"),
];

#[derive(Default, Clone, Copy, PartialEq)]
enum Knowledge {
    /// The browser has laid out the node, or something in it.
    Shown,
    /// The node is in a shown element, and the browser has left it out.
    Hidden,
    /// The node is in a hidden element, or in one whose content the browser lays out only later.
    #[default]
    Unknown,
}

pub struct Styles<'a> {
    frame: &'a Frame<'a>,
    knowledge: Vec<Knowledge>,
    /// The lowest edge of anything in each node.
    content_bottoms: Vec<f64>,
    has_invisible_text: Vec<bool>,
    /// The pseudo-elements that show a text, by their elements.
    generated: Vec<(usize, &'static str, String)>,
}

impl<'a> Styles<'a> {
    pub fn of(frame: &'a Frame<'a>) -> Self {
        let mut knowledge = vec![Knowledge::Unknown; frame.len()];
        let mut content_bottoms = vec![f64::MIN; frame.len()];
        for node in (0..frame.len()).rev() {
            if frame.is_laid_out(node) {
                knowledge[node] = Knowledge::Shown;
            }
            if let Some(parent) = frame
                .parent(node)
                .filter(|_| knowledge[node] == Knowledge::Shown)
            {
                knowledge[parent] = Knowledge::Shown;
                let own = frame.bounds(node).map_or(f64::MIN, Bounds::bottom);
                content_bottoms[parent] =
                    content_bottoms[parent].max(own).max(content_bottoms[node]);
            }
        }
        let mut generated = Vec::new();
        for node in 0..frame.len() {
            let Some(parent) = frame.parent(node) else {
                continue;
            };
            if knowledge[node] == Knowledge::Unknown
                && knowledge[parent] == Knowledge::Shown
                && !defers_content(frame, parent)
            {
                knowledge[node] = Knowledge::Hidden;
            }
            generated.extend(
                generated_text(frame, node, parent).map(|(name, text)| (parent, name, text)),
            );
        }
        generated.sort_by_key(|(element, ..)| *element);
        Self {
            frame,
            knowledge,
            content_bottoms,
            has_invisible_text: contrast::invisible_text(frame),
            generated,
        }
    }

    /// Returns the attributes that record an element's style and its generated text.
    pub fn attributes(&self, node: usize) -> impl Iterator<Item = (&'static str, String)> {
        let style = match self.knowledge[node] {
            Knowledge::Shown if self.frame.is_laid_out(node) => Some(self.declarations(node)),
            Knowledge::Shown => Some("display:contents".into()),
            Knowledge::Hidden => Some("display:none".into()),
            Knowledge::Unknown => None,
        };
        let first = self
            .generated
            .partition_point(|(element, ..)| *element < node);
        let own = self.generated[first..]
            .iter()
            .take_while(move |(element, ..)| *element == node);
        let style = style.map(|style| (rendered::STYLE, style));
        style
            .into_iter()
            .chain(own.map(|(_, name, text)| (*name, text.clone())))
    }

    /// Whether a person would take the element for a control.
    fn is_control(&self, node: usize) -> bool {
        let frame = self.frame;
        let has_hand = |node: usize| frame.style(node, Property::Cursor) == "pointer";
        has_hand(node) && !frame.parent(node).is_some_and(has_hand)
    }

    fn declarations(&self, node: usize) -> String {
        let frame = self.frame;
        let value = |property| frame.style(node, property);
        let mut style = String::new();
        let mut declare = |name: &str, value: &dyn std::fmt::Display| {
            let _ = write!(style, "{name}:{value};");
        };
        for (property, name, usual) in PASSED_ON {
            if value(property) != usual {
                declare(name, &value(property));
            }
        }
        let bounds = frame.bounds(node).unwrap_or_default();
        let is_positioned = is_positioned(frame, node);
        if is_positioned {
            declare("left", &value(Property::Left));
            declare("top", &value(Property::Top));
        }
        let clips = value(Property::Overflow) != "visible" && value(Property::Display) != "inline";
        if is_positioned || clips {
            declare("width", &format_args!("{}px", bounds.width));
            declare("height", &format_args!("{}px", bounds.height));
        }
        if clips && self.content_bottoms[node] > bounds.bottom() + CLAMPED_PIXELS {
            declare("max-height", &format_args!("{}px", bounds.height));
        }
        if self.has_invisible_text[node] || is_too_small(frame, node) {
            declare("font-size", &0);
        }
        if value(Property::WhiteSpace) != "normal" && is_monospaced(value(Property::FontFamily)) {
            declare("font-family", &"monospace");
        }
        if has_space(frame, node, true) || has_space(frame, node, false) {
            declare("margin-left", &"2px");
        }
        if value(Property::Transition) != "0s" || value(Property::Animation) != "none" {
            declare("transition", &"all");
        }
        if self.is_control(node) || frame.is_clickable(node) && frame.name(node) != "A" {
            declare("cursor", &"pointer");
        }
        let is_findable = || frame.attributes(node).any(|(name, _)| name == "hidden");
        if value(Property::ContentVisibility) == "hidden" && !is_findable() {
            declare("display", &"none");
        }
        style
    }
}

/// Whether the element has content that the browser lays out only once it is opened or in view, or
/// draws in a way of its own.
fn defers_content(frame: &Frame, node: usize) -> bool {
    let is_open = || frame.attributes(node).any(|(name, _)| name == "open");
    frame.kind(node) != ELEMENT
        || matches!(
            frame.style(node, Property::ContentVisibility),
            "auto" | "hidden"
        )
        || frame.name(node) == "DETAILS" && !is_open()
        || frame.name(node) == "SELECT"
}

fn is_positioned(frame: &Frame, node: usize) -> bool {
    matches!(frame.style(node, Property::Position), "absolute" | "fixed")
}

fn pixels(value: &str) -> f64 {
    value.trim_end_matches("px").parse().unwrap_or(0.0)
}

fn is_too_small(frame: &Frame, node: usize) -> bool {
    pixels(frame.style(node, Property::FontSize)) < 2.0
}

fn is_monospaced(fonts: &str) -> bool {
    let fonts = fonts.to_ascii_lowercase();
    ["mono", "consolas", "courier"]
        .iter()
        .any(|font| fonts.contains(font))
}

fn has_space(frame: &Frame, node: usize, is_before: bool) -> bool {
    let sides = if is_before {
        [Property::MarginLeft, Property::PaddingLeft]
    } else {
        [Property::MarginRight, Property::PaddingRight]
    };
    sides
        .into_iter()
        .map(|side| pixels(frame.style(node, side)))
        .sum::<f64>()
        > 2.0
}

/// Returns the attribute and the text for a pseudo-element that a person can read.
fn generated_text(frame: &Frame, node: usize, element: usize) -> Option<(&'static str, String)> {
    let name = match frame.pseudo(node)? {
        "before" => rendered::BEFORE,
        "after" => rendered::AFTER,
        "marker" => rendered::MARKER,
        _ => return None,
    };
    let value = |property| frame.style(node, property);
    let text = frame.generated_text(node);
    // An icon font draws a picture for a letter or a word. Such a font has no fallback.
    let fonts = value(Property::FontFamily).to_ascii_lowercase();
    let has_own_font = value(Property::FontFamily) != frame.style(element, Property::FontFamily);
    let is_icon = ["icon", "awesome", "symbols"].iter().any(|word| {
        fonts
            .split(',')
            .next()
            .is_some_and(|font| font.contains(word))
    }) || has_own_font
        && !fonts.contains(',')
        && !fonts.contains("serif")
        && !fonts.contains("mono");
    let is_seen = value(Property::Visibility) == "visible"
        && value(Property::Opacity) != "0"
        && value(Property::Color) != contrast::TRANSPARENT
        && value(Property::Clip) == "auto"
        && !is_too_small(frame, node);
    if text.trim().is_empty() || is_icon || !is_seen {
        return None;
    }
    let is_after = name == rendered::AFTER;
    let is_apart = value(Property::Display) != "inline" || has_space(frame, node, is_after);
    Some((
        name,
        match (is_apart && name != rendered::MARKER, is_after) {
            (false, _) => text,
            (true, false) => text + " ",
            (true, true) => format!(" {text}"),
        },
    ))
}

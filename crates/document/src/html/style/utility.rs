//! Knows the attributes and the utility classes that mean the same in every common stylesheet. They
//! stand in for the linked stylesheets, which are not loaded.

use super::{
    compute,
    values::{Property, Values},
};
use crate::html::dom::{style::Style, tree::Node};

/// The prefixes that sites give to their utility classes, as in `tw-hidden`.
const PREFIXES: [&str; 7] = ["tw-", "gt-", "is-", "u-", "js-", "d-", "uk-"];

pub fn apply(node: &Node, values: &Values, flags: &mut Style) {
    let has_display = values.get(Property::Display).is_some();
    let mut hidden = Style::empty();
    let mut shows_on_wide_screens = false;
    for class in node.classes() {
        let name = PREFIXES
            .iter()
            .find_map(|prefix| class.strip_prefix(prefix));
        match name.unwrap_or(class) {
            "hidden" => hidden |= Style::HIDDEN,
            "none" if class == "d-none" => hidden |= Style::HIDDEN,
            "sr-only" | "visually-hidden" | "visuallyhidden" | "screen-reader-text" => {
                hidden |= Style::OFF_SCREEN;
            }
            "line-through" | "text-decoration-line-through" | "strikethrough" => {
                *flags |= Style::STRUCK;
            }
            "font-mono" => *flags |= Style::MONOSPACED,
            "inline" => {}
            other => {
                if let Some(white_space) = other.strip_prefix("whitespace-") {
                    *flags |= compute::of_white_space(white_space);
                } else if other.starts_with("line-clamp-") {
                    *flags |= Style::CLAMPED;
                } else if !has_display {
                    *flags |= compute::of_display(other);
                }
                shows_on_wide_screens |= is_for_wide_screens(class);
            }
        }
    }
    if shows_on_wide_screens {
        // The rule for that class may be in a linked stylesheet, and the one that hides in the page.
        if !hidden.is_empty() {
            flags.remove(hidden);
        }
    } else if !hidden.is_empty()
        && node
            .inline_style("display")
            .is_none_or(|display| display == "none")
    {
        *flags |= hidden;
    }
    if let Some(value) = node.attribute("hidden").filter(|_| !has_display) {
        flags.set(Style::HIDDEN, !value.eq_ignore_ascii_case("until-found"));
    }
}

/// Whether a class such as `md:block` or `d-lg-flex` shows an element on a wide screen.
fn is_for_wide_screens(class: &str) -> bool {
    (class.contains(':') || class.starts_with("d-"))
        && ["block", "flex", "grid", "inline", "table", "cell"]
            .iter()
            .any(|display| class.ends_with(display))
}

/// Whether the element is marked for a script that animates it into view.
pub fn is_animated(node: &Node) -> bool {
    const MARKS: [&str; 9] = [
        "anim",
        "aos",
        "reveal",
        "fade",
        "wow",
        "lazy",
        "w-id",
        "appear",
        "-invisible",
    ];
    node.attributes().any(|(name, value)| {
        let words = if name == "class" { value } else { name };
        MARKS.iter().any(|mark| words.contains(mark))
    })
}

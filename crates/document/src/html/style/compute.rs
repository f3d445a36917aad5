//! Turns the winning values of an element into its style.

use super::{
    utility,
    values::{self, Property, Values},
};
use crate::html::dom::{
    style::Style,
    tree::{Node, Tree},
};

/// The flags that a child takes over from its parent, unless it has values of its own.
const WHITE_SPACE: Style = Style::KEEPS_LINES
    .union(Style::KEEPS_SPACES)
    .union(Style::NEVER_WRAPS);
/// Text in a font of fewer pixels than this cannot be read.
const MIN_FONT_PIXELS: f32 = 2.0;
/// Text that is less opaque than this cannot be seen.
const MIN_OPACITY: f32 = 0.02;

/// An element's style, with what its children inherit.
#[derive(Default, Clone, Copy)]
pub struct Computed {
    pub flags: Style,
    /// The element has `visibility: hidden`, which an element in it can undo.
    pub is_invisible: bool,
}

impl Computed {
    pub fn is_concealed(self) -> bool {
        self.is_invisible || self.flags.intersects(Style::HIDDEN | Style::OFF_SCREEN)
    }
}

/// `is_computed` says that the values are a browser's, which leave nothing to inherit or to guess.
pub fn style(node: &Node, values: &Values, parent: Computed, is_computed: bool) -> Computed {
    let mut own = Computed::default();
    if is_computed {
        own.flags = Style::COMPUTED;
    } else {
        own.flags = parent.flags & (WHITE_SPACE | Style::MONOSPACED);
        own.is_invisible = parent.is_invisible;
    }
    let is_struck_by_tag = match node.tag() {
        "s" | "strike" => !is_computed && values.get(Property::Decoration).is_none(),
        tag => tag == "del",
    };
    own.flags.set(Style::STRUCK, is_struck_by_tag);
    if !values.is_empty() {
        own.flags |= concealment(node, values) | layout(values, is_computed);
        set_type(&mut own.flags, values);
        if values.get(Property::Visibility).is_some() {
            own.is_invisible = is_invisible(node, values);
        }
    }
    if !is_computed {
        utility::apply(node, values, &mut own.flags);
    }
    if parent.flags.contains(Style::CHILDREN_ARE_BOXES) {
        own.flags.remove(Style::INLINE);
    }
    // A page hides itself only until it has loaded.
    if matches!(node.tag(), "html" | "body") {
        own.flags
            .remove(Style::HIDDEN | Style::OFF_SCREEN | Style::CLAMPED);
        own.is_invisible = false;
    }
    own
}

/// Whether these values keep an element from view.
pub fn conceals(node: &Node, values: &Values) -> bool {
    is_invisible(node, values)
        || concealment(node, values).intersects(Style::HIDDEN | Style::OFF_SCREEN)
}

fn is_invisible(node: &Node, values: &Values) -> bool {
    values.is(Property::Visibility, &["hidden", "collapse"])
        && (is_positioned(values) || !utility::is_animated(node))
}

pub fn is_positioned(values: &Values) -> bool {
    values.is(Property::Position, &["absolute", "fixed"])
}

pub fn concealment(node: &Node, values: &Values) -> Style {
    let clips = values.is(Property::Overflow, &["hidden", "clip"]);
    let is_tiny = |side| values.length(side).is_some_and(|pixels| pixels <= 1.0);
    // A box of no height may get one from its padding, as the frame of a video does.
    let is_flat = || {
        (is_tiny(Property::Height) || is_tiny(Property::MaxHeight))
            && values
                .get(Property::Padding)
                .is_none_or(|padding| !padding.contains('%'))
    };
    // Text in the flow of the page that has an animation fades in as it is scrolled to.
    let fades_in = || {
        let has_motion = values
            .get(Property::Motion)
            .is_some_and(|motion| motion != "none");
        !is_positioned(values) && (has_motion || utility::is_animated(node))
    };
    let is_transparent = values
        .length(Property::Opacity)
        .is_some_and(|opacity| opacity < MIN_OPACITY);
    // A strip of slides is moved far aside too, and is wide enough to stay in view.
    let is_moved_away = |side| {
        let Some(offset) = values
            .get(side)
            .filter(|offset| values::is_off_screen(offset))
        else {
            return false;
        };
        let extent = values
            .length(Property::Width)
            .filter(|_| side == Property::Left);
        values::length(offset).unwrap_or(0.0) + extent.unwrap_or(0.0) <= 0.0
    };
    let mut flags = Style::empty();
    if values.is(Property::Display, &["none"]) {
        flags |= Style::HIDDEN;
    } else if is_positioned(values)
        && (is_moved_away(Property::Left)
            || is_moved_away(Property::Top)
            || values.get(Property::Clip).is_some_and(clips_all)
            || clips && is_tiny(Property::Width))
        || values
            .get(Property::TextIndent)
            .is_some_and(values::is_off_screen)
    {
        flags |= Style::OFF_SCREEN;
    } else if clips && (is_flat() || is_tiny(Property::Width)) || is_transparent && !fades_in() {
        flags |= Style::HIDDEN;
    }
    let has_no_size = values.get(Property::FontSize).is_some_and(|size| {
        let pixels = values::length(size).filter(|pixels| *pixels == 0.0 || size.ends_with("px"));
        pixels.is_some_and(|pixels| pixels < MIN_FONT_PIXELS)
    });
    let has_no_colour = values.is(Property::Color, &["transparent"])
        && values.get(Property::BackgroundClip).is_none();
    // The root's font size is only the unit of all others.
    let is_root = node.tag() == "html";
    flags.set(
        Style::TEXT_HIDDEN,
        !is_root && (has_no_size || has_no_colour),
    );
    flags
}

/// Whether a value of `clip` or `clip-path` leaves no area.
fn clips_all(clip: &str) -> bool {
    let Some((shape, sides)) = clip.trim_end_matches(')').split_once('(') else {
        return false;
    };
    let mut sides = sides.split([',', ' ']).filter(|side| !side.is_empty());
    match shape {
        "rect" => sides.all(|side| values::length(side).is_some_and(|pixels| pixels <= 1.0)),
        "inset" => sides.all(|side| matches!(side, "50%" | "100%")),
        _ => false,
    }
}

pub fn layout(values: &Values, is_computed: bool) -> Style {
    let mut flags = values
        .get(Property::Display)
        .map_or(Style::empty(), of_display);
    let has_space = |side| values.length(side).is_some_and(|pixels| pixels > 1.0);
    if has_space(Property::SpaceBefore) || has_space(Property::SpaceAfter) || is_positioned(values)
    {
        flags.remove(Style::INLINE);
        flags |= Style::BOX;
    }
    // A browser gives every box a height, so there only the limit counts.
    let has_limit = has_space(Property::MaxHeight)
        || has_space(Property::Height) && !is_computed
        || values.length(Property::LineClamp).is_some();
    flags.set(
        Style::CLAMPED,
        has_limit && values.is(Property::Overflow, &["hidden", "clip"]),
    );
    flags.set(Style::CLICKABLE, values.is(Property::Cursor, &["pointer"]));
    flags
}

pub fn of_display(display: &str) -> Style {
    match display {
        "inline" => Style::INLINE,
        "inline-block" | "table-cell" => Style::BOX,
        "block" => Style::BOX | Style::BREAKS_LINE,
        "inline-flex" | "inline-grid" => Style::BOX | Style::CHILDREN_ARE_BOXES,
        "flex" | "grid" | "table-row" => {
            Style::BOX | Style::BREAKS_LINE | Style::CHILDREN_ARE_BOXES
        }
        _ => Style::empty(),
    }
}

fn set_type(flags: &mut Style, values: &Values) {
    if let Some(decoration) = values.get(Property::Decoration) {
        *flags |= if values::has_word(decoration, "line-through") {
            Style::STRUCK
        } else {
            Style::empty()
        };
    }
    if let Some(white_space) = values
        .get(Property::WhiteSpace)
        .filter(|value| *value != "inherit")
    {
        flags.remove(WHITE_SPACE);
        *flags |= of_white_space(&white_space.to_ascii_lowercase());
    }
    if let Some(fonts) = values
        .get(Property::FontFamily)
        .filter(|value| *value != "inherit")
    {
        flags.set(Style::MONOSPACED, values::is_monospaced(fonts));
    }
}

pub fn of_white_space(value: &str) -> Style {
    match value {
        "pre" => WHITE_SPACE,
        "pre-wrap" | "break-spaces" => Style::KEEPS_LINES | Style::KEEPS_SPACES,
        "pre-line" => Style::KEEPS_LINES,
        _ => Style::empty(),
    }
}

/// Hides each invisible element whole, or only its own text if something in it is visible.
pub fn hide_invisible_subtrees(tree: &Tree, styles: &mut [Computed]) {
    if !styles.iter().any(|style| style.is_invisible) {
        return;
    }
    let mut holds_visible = vec![false; tree.len()];
    for id in (1..tree.len()).rev().filter(|&id| !tree[id].is_text()) {
        let parent = tree[id].parent;
        let Computed {
            flags,
            is_invisible,
        } = styles[id];
        holds_visible[parent] |=
            !flags.contains(Style::HIDDEN) && (holds_visible[id] || !is_invisible);
    }
    for id in (1..tree.len())
        .filter(|&id| styles[id].is_invisible)
        .collect::<Vec<_>>()
    {
        let parent = tree[id].parent;
        if holds_visible[id] {
            styles[id].flags |= Style::TEXT_HIDDEN;
        } else if !styles[parent].is_invisible || holds_visible[parent] {
            // Only the outermost element is marked, so that opening it shows all that is in it.
            let is_inherited =
                styles[parent].is_invisible && !styles[id].flags.contains(Style::HIDDEN);
            styles[id].flags.set(Style::INHERITS_HIDING, is_inherited);
            styles[id].flags |= Style::HIDDEN;
        }
    }
}

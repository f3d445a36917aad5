//! Finds text that has the colour of its background, which no person can read.

use super::wire::{Bounds, Frame, Property, TEXT};

pub const TRANSPARENT: &str = "rgba(0, 0, 0, 0)";
const CANVAS: &str = "rgb(255, 255, 255)";
/// Each suspect text is held against every painted box, so their product is limited.
const MAX_COMPARISONS: usize = 2_000_000;
/// Two colours look the same if no channel differs by more than this.
const TOLERANCE: u8 = 4;

/// Returns whether the own text of each element is invisible.
pub fn invisible_text(frame: &Frame) -> Vec<bool> {
    let mut invisible = vec![false; frame.len()];
    // This holds, for each node, the nearest element around it that has a background.
    let mut backdrops: Vec<Option<usize>> = vec![None; frame.len()];
    let mut painted: Vec<(usize, Bounds)> = Vec::new();
    let mut suspects = Vec::new();
    for node in 0..frame.len() {
        let parent = frame.parent(node);
        backdrops[node] = parent.and_then(|parent| backdrops[parent]);
        let Some(bounds) = frame.bounds(node) else {
            continue;
        };
        if frame.kind(node) != TEXT {
            if is_painted(frame, node) {
                backdrops[node] = Some(node);
                painted.push((node, bounds));
            }
        } else if !frame.value(node).trim().is_empty() && blends_in(frame, node, backdrops[node]) {
            suspects.extend(parent.map(|parent| (node, parent, bounds)));
        }
    }
    for (text, holder, bounds) in suspects
        .into_iter()
        .take(MAX_COMPARISONS / painted.len().max(1))
    {
        // A picture or a coloured box that is no ancestor may lie under the text.
        let around: Vec<_> =
            std::iter::successors(backdrops[text], |&outer| backdrops[frame.parent(outer)?])
                .collect();
        let mut others = painted.iter().filter(|(_, other)| other.overlaps(bounds));
        invisible[holder] |= others.all(|(other, _)| around.contains(other));
    }
    invisible
}

fn has_image(frame: &Frame, node: usize) -> bool {
    !matches!(frame.style(node, Property::BackgroundImage), "none" | "")
}

fn is_painted(frame: &Frame, node: usize) -> bool {
    !matches!(
        frame.style(node, Property::BackgroundColor),
        TRANSPARENT | ""
    ) || has_image(frame, node)
        || matches!(
            frame.name(node),
            "IMG" | "VIDEO" | "CANVAS" | "IFRAME" | "svg"
        )
}

fn blends_in(frame: &Frame, text: usize, backdrop: Option<usize>) -> bool {
    let colour = frame.style(text, Property::Color);
    let background = match backdrop {
        Some(backdrop) if has_image(frame, backdrop) || frame.name(backdrop) == "svg" => {
            return false;
        }
        Some(backdrop) => frame.style(backdrop, Property::BackgroundColor),
        // A page that asks for a dark canvas gets exactly this colour for its text, and no
        // background. So the canvas is taken for white only if the page's own text is not.
        None if root_colour(frame) == colour => return false,
        None => CANVAS,
    };
    let is_alike = channels(colour)
        .zip(channels(background))
        .is_some_and(|(one, other)| {
            one.into_iter()
                .zip(other)
                .all(|(one, other)| one.abs_diff(other) <= TOLERANCE)
        });
    (is_alike || colour == TRANSPARENT) && frame.style(text, Property::TextShadow) == "none"
}

fn root_colour<'a>(frame: &Frame<'a>) -> &'a str {
    let root = (0..frame.len()).find(|&node| frame.name(node) == "HTML");
    root.map_or("", |root| frame.style(root, Property::Color))
}

/// Reads an opaque colour.
fn channels(colour: &str) -> Option<[u8; 3]> {
    let mut channels = colour.strip_prefix("rgb(")?.strip_suffix(')')?.split(", ");
    let mut next = || channels.next()?.parse().ok();
    Some([next()?, next()?, next()?])
}

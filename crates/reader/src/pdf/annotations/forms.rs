//! Reads the fields of a form. Each value becomes a word in the place of its field.
//!
//! A field may have no appearance, or one that clips its value or draws a tick as a letter. So the
//! value is what counts.

use std::collections::HashSet;

use hayro::hayro_syntax::object::{Array, Dict, Name, Object};

use super::{HIDDEN, text, text_of};
use crate::pdf::{geometry::Rect, graphics::Glyph};

const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// The value has a box for each of its characters.
const COMB: u32 = 1 << 24;
const MAX_DEPTH: usize = 32;
const USUAL_SIZE: f32 = 10.0;

pub struct Widget {
    rect: Rect,
    value: String,
    /// Whether the value is a number, which the appearance may show in a format.
    is_number: bool,
}

/// Returns an entry that a field may inherit from its parents.
fn inherited<'a, T: TryFrom<Object<'a>>>(field: &Dict<'a>, key: &str) -> Option<T> {
    let fields = std::iter::successors(Some(field.clone()), |own| own.get("Parent"));
    fields
        .take(MAX_DEPTH)
        .find_map(|own| own.get::<Object>(key))?
        .try_into()
        .ok()
}

/// Returns the value of a text field or a list.
fn value_of(field: &Dict) -> Option<String> {
    if inherited::<u32>(field, "Ff").unwrap_or(0) & PASSWORD != 0 {
        return None;
    }
    let values: Vec<_> = match inherited(field, "V")? {
        Object::Array(several) => several.iter::<Object>().filter_map(text_of).collect(),
        one => text_of(one).into_iter().collect(),
    };
    // An entry of a list may have a code as its value, and a label that is shown.
    let label = |value: String| {
        let options = inherited::<Array>(field, "Opt");
        let mut pairs = options.iter().flat_map(Array::filter_iter::<Array>);
        let own = pairs.find_map(|pair| {
            match <[_; 2]>::try_from(
                pair.iter::<Object>()
                    .filter_map(text_of)
                    .collect::<Vec<_>>(),
            ) {
                Ok([code, label]) if code == value => Some(label),
                _ => None,
            }
        });
        own.unwrap_or(value)
    };
    let labels: Vec<_> = values.into_iter().map(label).collect();
    let value = labels
        .join(", ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    Some(value).filter(|own| !own.is_empty())
}

fn is_checked(button: &Dict) -> bool {
    let states = button
        .get::<Dict>("AP")
        .and_then(|own| own.get::<Dict>("N"));
    // The buttons of a group share one value, which names a state that only one of them has.
    let is_own = |state: &Name| {
        states
            .as_ref()
            .is_none_or(|own| own.contains_key(state.as_str()) || button.contains_key("T"))
    };
    let state = inherited::<Name>(button, "V")
        .filter(is_own)
        .or_else(|| button.get("AS"));
    state.is_some_and(|own| !matches!(own.as_str(), "Off" | ""))
}

impl Widget {
    /// Returns `None` for a field whose appearance is all that there is to read.
    pub fn read(field: &Dict, rect: Rect) -> Option<Self> {
        let flags = inherited::<u32>(field, "Ff").unwrap_or(0);
        let value = match inherited::<Name>(field, "FT")?.as_str() {
            "Btn" if flags & PUSH_BUTTON == 0 => if is_checked(field) { "☑" } else { "☐" }.into(),
            "Tx" | "Ch" => value_of(field)?,
            _ => return None,
        };
        let is_number = flags & COMB == 0
            && value.parse::<f64>().is_ok()
            && inherited::<Dict>(field, "AA").is_some();
        Some(Self {
            rect,
            value,
            is_number,
        })
    }

    /// Puts the value in the place of what the field's appearance has drawn, from glyph `first` on.
    pub fn place(&self, glyphs: &mut Vec<Glyph>, first: usize, like: &Glyph) {
        let is_inside = |glyph: &Glyph| {
            self.rect
                .grown(1.0)
                .contains(glyph.x + glyph.advance / 2.0, glyph.y - 0.3 * glyph.size)
        };
        if self.is_number && glyphs[first..].iter().any(is_inside) {
            return;
        }
        let mut index = 0;
        glyphs.retain(|glyph| {
            index += 1;
            index <= first || glyph.is_field_value || !is_inside(glyph)
        });
        // The value takes the line of the label beside it.
        let is_beside = |glyph: &&Glyph| {
            (self.rect.top..self.rect.bottom).contains(&(glyph.y - 0.3 * glyph.size))
                && glyph.size < 2.0 * USUAL_SIZE
        };
        let distance = |glyph: &Glyph| {
            (glyph.x - self.rect.left).abs() + 10.0 * (glyph.y - self.rect.top).abs()
        };
        let label = glyphs[..first]
            .iter()
            .filter(is_beside)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let size = label.map_or(USUAL_SIZE, |label| label.size);
        let y = label.map_or(
            self.rect.middle_y().min(self.rect.top + size) + 0.3 * size,
            |label| label.y,
        );
        let pitch = if self.value.is_ascii() { 0.5 } else { 1.0 };
        let advance = (pitch * size * self.value.chars().count() as f32)
            .min(0.8 * self.rect.width())
            .max(0.1);
        let text = Some(crate::pdf::reading_order::as_drawn(&self.value));
        glyphs.push(Glyph {
            text,
            x: self.rect.left + 0.1 * self.rect.width().min(20.0),
            y,
            size,
            advance,
            is_field_value: true,
            ..like.clone()
        });
    }
}

/// Returns the name and the value of each field that is filled in and that no page shows.
pub fn unshown_values(catalog: &Dict) -> Vec<String> {
    fn fields<'a>(owner: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
        owner
            .get::<Array>(key)
            .iter()
            .flat_map(Array::filter_iter::<Dict>)
            .collect()
    }
    let is_shown =
        |own: &Dict| own.contains_key("Rect") && own.get::<u32>("F").unwrap_or(0) & HIDDEN == 0;
    let mut ahead = fields(
        &catalog.get::<Dict>("AcroForm").unwrap_or_default(),
        "Fields",
    );
    let mut seen = HashSet::new();
    let mut lines = Vec::new();
    while let Some(field) = ahead.pop() {
        if !seen.insert(field.data().as_ptr()) {
            continue;
        }
        let (named, widgets): (Vec<_>, Vec<_>) = fields(&field, "Kids")
            .into_iter()
            .partition(|own| own.contains_key("T"));
        if named.is_empty() && !is_shown(&field) && !widgets.iter().any(is_shown) {
            let name = text(&field, "TU")
                .or_else(|| text(&field, "T"))
                .unwrap_or_default();
            lines.extend(value_of(&field).map(|value| format!("{name}: {value}")));
        }
        ahead.extend(named);
    }
    lines.reverse();
    lines
}

/// Whether the form is one of XFA alone, whose pages are made by the viewer.
pub fn is_dynamic(catalog: &Dict) -> bool {
    let form = catalog.get::<Dict>("AcroForm").unwrap_or_default();
    let has_fields = form
        .get::<Array>("Fields")
        .is_some_and(|own| own.raw_iter().next().is_some());
    form.contains_key("XFA") && (!has_fields || catalog.get::<bool>("NeedsRendering") == Some(true))
}

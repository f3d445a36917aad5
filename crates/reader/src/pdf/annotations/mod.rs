//! Reads what a PDF holds besides the content of its pages: comments and form fields.
//! An annotation of a kind that is not known gets a note.

pub mod forms;

use hayro::{
    hayro_interpret::{RectExt, TransformExt},
    hayro_syntax::{
        object::{self, Array, Dict, Name, Object},
        page::Page,
    },
    kurbo::{Affine, Point},
};

use self::forms::Widget;
use super::{
    geometry::{Rect, to_f32},
    strings,
};

/// These annotations say nothing but their comment, or draw their text on the page.
#[rustfmt::skip]
const WITHOUT_OTHER_CONTENT: [&str; 18] = [
    "Text", "FreeText", "Highlight", "Underline", "Squiggly", "StrikeOut", "Caret", "Stamp", "Square",
    "Circle", "Line", "Polygon", "PolyLine", "Redact", "Watermark", "PrinterMark", "TrapNet",
    "FileAttachment",
];
const HIDDEN: u32 = 0x02 | 0x20;

#[derive(Default)]
pub struct Annotations {
    pub comments: Vec<Comment>,
    pub widgets: Vec<Widget>,
    /// The areas whose text a reviewer has struck out.
    pub strikes: Vec<Rect>,
    /// The kinds of those that were not read.
    pub unread: Vec<String>,
    /// Whether any of them may draw something.
    pub is_drawn: bool,
}

pub struct Comment {
    pub author: String,
    pub text: String,
    /// The areas of the text that it is about.
    pub areas: Vec<Rect>,
}

/// Returns a text string, or a text that is stored as a stream.
pub fn text_of(value: Object) -> Option<String> {
    match value {
        Object::String(text) => Some(strings::decode(text.as_bytes())),
        Object::Stream(stream) => Some(strings::decode(&stream.decoded().ok()?)),
        _ => None,
    }
}

pub fn text(owner: &Dict, key: &str) -> Option<String> {
    text_of(owner.get(key)?).filter(|text| !text.trim().is_empty())
}

impl Annotations {
    pub fn of(page: &Page) -> Self {
        let mut all = Self::default();
        let transform = page.initial_transform(true).to_kurbo();
        for annotation in page
            .raw()
            .get::<Array>("Annots")
            .iter()
            .flat_map(Array::filter_iter::<Dict>)
        {
            let kind = annotation.get::<Name>("Subtype");
            let kind = kind.as_ref().map_or("", |name| name.as_str());
            all.is_drawn |= annotation.contains_key("AP");
            if matches!(kind, "Link" | "Popup" | "") {
                continue;
            }
            let rect = annotation.get::<object::Rect>("Rect");
            let rect = rect
                .map(|own| transform.transform_rect_bbox(own.to_kurbo()).into())
                .unwrap_or_default();
            let is_hidden = annotation.get::<u32>("F").unwrap_or(0) & HIDDEN != 0;
            if kind == "Widget" {
                all.widgets
                    .extend(Widget::read(&annotation, rect).filter(|_| !is_hidden));
                continue;
            }
            let areas = marked_areas(&annotation, transform, rect, kind);
            if kind == "StrikeOut" && !is_hidden {
                all.strikes.extend(&areas);
            }
            if !WITHOUT_OTHER_CONTENT.contains(&kind) {
                all.unread.push(format!("{kind} annotation"));
            }
            let is_on_page = kind == "FreeText" && annotation.contains_key("AP") && !is_hidden;
            if let Some(comment) = comment_text(&annotation).filter(|_| !is_on_page) {
                let author = text(&annotation, "T").unwrap_or_default();
                all.comments.push(Comment {
                    author,
                    text: comment,
                    areas,
                });
            }
        }
        all
    }
}

fn comment_text(annotation: &Dict) -> Option<String> {
    text(annotation, "Contents").or_else(|| {
        let rich = text(annotation, "RC")?.replace("</p>", "\n</p>");
        Some(
            crate::xml::XmlStream::new(rich.as_bytes())
                .root()
                .whole_text(),
        )
    })
}

fn marked_areas(annotation: &Dict, transform: Affine, rect: Rect, kind: &str) -> Vec<Rect> {
    let numbers: Vec<f64> = annotation
        .get::<Array>("QuadPoints")
        .iter()
        .flat_map(Array::filter_iter::<f64>)
        .collect();
    let corner = |[x, y]: &[f64; 2]| {
        let point = transform * Point::new(*x, *y);
        Rect::point(to_f32(point.x), to_f32(point.y))
    };
    let area = |corners: &[f64]| Rect::around(corners.as_chunks().0.iter().map(corner));
    match kind {
        "Highlight" | "Underline" | "Squiggly" | "StrikeOut" if numbers.is_empty() => vec![rect],
        _ => numbers.chunks_exact(8).map(area).collect(),
    }
}

//! Reads the graphics that documents, slides and sheets have in common: pictures, charts, SmartArt,
//! embedded objects and shapes.

use std::collections::{HashMap, HashSet};

use super::{chart, part::Part, shape_text};
use crate::{
    office::{
        appendix::Appendix,
        embedded, metafile,
        model::{Block, Inline, ListMarker, Role, Run},
        text::lists::LEVELS,
    },
    package::{extension, file_name},
    xml::Element,
};

/// Reads all graphics inside an element, in the order of the file.
pub fn read(part: &Part, element: &Element, appendix: &mut Appendix) -> Vec<Block> {
    let mut graphics = Graphics::new(part);
    graphics.walk(element, appendix, &mut |_, _| Vec::new());
    graphics.finish()
}

pub struct Graphics<'a> {
    part: &'a Part<'a>,
    blocks: Vec<Block>,
    /// The description of the current shape, until something shows it.
    alt: String,
    /// The address to which a click on the current shape leads.
    link: Option<&'a str>,
}

/// Reads the content of one of Word's text boxes.
type TextBoxReader<'r> = dyn FnMut(&Element, &mut Appendix) -> Vec<Block> + 'r;

impl<'a> Graphics<'a> {
    pub fn new(part: &'a Part<'a>) -> Self {
        Self {
            part,
            blocks: Vec::new(),
            alt: String::new(),
            link: None,
        }
    }

    pub fn walk(
        &mut self,
        element: &Element,
        appendix: &mut Appendix,
        text_box: &mut TextBoxReader,
    ) {
        let part = self.part;
        let blocks = match element.name() {
            "txbxContent" => text_box(element, appendix),
            "txBody" => shape_text::read(part, element, &[], appendix),
            "tbl" => vec![shape_text::table(part, element, appendix)],
            "chart" => part
                .follow(element, "id")
                .map(|own| chart::read(&own))
                .unwrap_or_default(),
            "relIds" => part
                .follow(element, "dm")
                .map(|own| diagram(&own, appendix))
                .unwrap_or_default(),
            "blip" | "imagedata" => self.picture(element, appendix),
            "textpath" => element
                .attribute("string")
                .map(Block::plain)
                .into_iter()
                .collect(),
            name => {
                match name {
                    "docPr" | "cNvPr" | "shape" => self.describe(element),
                    "OLEObject" | "oleObj" | "objectEmbed" => object(part, element, appendix),
                    "videoFile" | "audioFile" => {
                        self.link = part
                            .referenced(element, "link")
                            .filter(|own| own.is_external)
                            .map(|own| &*own.target);
                    }
                    _ => {}
                }
                for child in element.children() {
                    self.walk(child, appendix, text_box);
                }
                return;
            }
        };
        if blocks.iter().any(Block::is_shown) {
            self.blocks.extend(blocks);
            if let Some(url) = self.link.take() {
                let run = Run {
                    text: url.into(),
                    link: Some(url.into()),
                    ..Run::default()
                };
                self.blocks
                    .push(Block::of_inlines(Role::Body, vec![Inline::Text(run)]));
            }
        }
    }

    /// A drawing that has no text of its own is given as its description.
    pub fn finish(mut self) -> Vec<Block> {
        if self.blocks.is_empty() && !self.alt.is_empty() {
            self.blocks.push(Block::of_inlines(
                Role::Body,
                vec![Inline::picture(&self.alt)],
            ));
        }
        self.blocks
    }

    fn describe(&mut self, properties: &Element) {
        let mut texts = ["descr", "alt", "title"]
            .into_iter()
            .filter_map(|name| properties.attribute(name));
        // Word describes a picture twice, and may leave the second description empty.
        if let Some(alt) = texts.find(|text| !text.trim().is_empty()) {
            alt.clone_into(&mut self.alt);
        }
        self.link = self.part.link(properties.get("hlinkClick")).or(self.link);
    }

    fn picture(&mut self, reference: &Element, appendix: &mut Appendix) -> Vec<Block> {
        let mut attributes = ["embed", "id", "relid", "link"].into_iter();
        let Some(source) = attributes.find_map(|name| self.part.referenced(reference, name)) else {
            return Vec::new();
        };
        let picture = Inline::Picture {
            alt: std::mem::take(&mut self.alt),
            url: if source.is_external {
                source.target.clone()
            } else {
                String::new()
            },
        };
        let mut blocks = vec![Block::of_inlines(Role::Body, vec![picture])];
        let package = self.part.package;
        // A picture that is used again has its text only where it first appears.
        if matches!(&*extension(&source.target), "emf" | "wmf") && package.is_unread(&source.target)
        {
            appendix.picture_files += 1;
            blocks.extend(metafile::text_blocks(
                &package.bytes(&source.target).unwrap_or_default(),
            ));
        }
        blocks
    }
}

pub fn object(part: &Part, element: &Element, appendix: &mut Appendix) {
    let Some(source) = part.referenced(element, "id") else {
        return;
    };
    if source.is_external {
        appendix.note_unread_file(file_name(&source.target));
    } else if part.package.is_unread(&source.target)
        && let Some(bytes) = part.package.bytes(&source.target)
    {
        embedded::file(file_name(&source.target), &bytes, appendix);
    }
}

/// Reads SmartArt as the nested list from which it is drawn.
fn diagram(part: &Part, appendix: &mut Appendix) -> Vec<Block> {
    let model = part.xml();
    let mut children: HashMap<&str, Vec<(u32, [&str; 3])>> = HashMap::new();
    for link in model.get("cxnLst").all("cxn") {
        let id = |name| link.attribute(name).unwrap_or_default();
        if matches!(id("type"), "" | "parOf") {
            // The lines to a node and to its sibling may have labels.
            let points = [id("parTransId"), id("destId"), id("sibTransId")];
            children
                .entry(id("srcId"))
                .or_default()
                .push((link.number("srcOrd").unwrap_or(0), points));
        }
    }
    let points: Vec<_> = model.get("ptLst").all("pt").collect();
    let by_id: HashMap<_, _> = points
        .iter()
        .map(|own| (own.attribute("modelId").unwrap_or(""), *own))
        .collect();
    let (roots, others): (Vec<&Element>, _) = points
        .iter()
        .partition(|own| own.attribute("type") == Some("doc"));
    let starts = roots.iter().chain(&others).rev();
    let mut ahead: Vec<_> = starts
        .map(|own| (own.attribute("modelId").unwrap_or(""), 0_usize))
        .collect();
    let mut seen = HashSet::new();
    let mut blocks = Vec::new();
    while let Some((id, depth)) = ahead.pop() {
        let Some(point) = by_id.get(id).filter(|_| seen.insert(id)) else {
            continue;
        };
        for mut block in shape_text::read(part, point.get("t"), &[], appendix) {
            if let Block::Paragraph(paragraph) = &mut block {
                let level = depth.saturating_sub(1).min(LEVELS - 1);
                paragraph.marker = Some(ListMarker {
                    level,
                    label: String::new(),
                });
            }
            blocks.push(block);
        }
        let mut below = children.remove(id).unwrap_or_default();
        below.sort_unstable();
        ahead.extend(
            below
                .iter()
                .flat_map(|(_, points)| points)
                .rev()
                .map(|id| (*id, depth + 1)),
        );
    }
    blocks
}

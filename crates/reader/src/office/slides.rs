//! Reads a presentation, and gives each slide a heading. anydoc runs all slides together, so a
//! marker shape is inserted at the start of each slide before parsing, and replaced by the heading
//! afterwards.

use anydoc::{
    Format,
    model::{Block, Document, Inline, inlines_to_plain_text},
};
use reader_protocol::FileProblem;

use crate::package::{Package, parse_xml};

const MARK: &str = "dsh-uplink: a slide starts";
const OOXML_SHAPE: &str = r#"<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><txBody>
    <p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><pPr><buNone/></pPr><r><t>MARK</t></r></p></txBody></sp>"#;
/// The OpenDocument marker is a title frame, since anydoc moves titles to the front of a slide.
const ODF_SHAPE: &str = r#"<frame xmlns="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
    xmlns:show="urn:oasis:names:tc:opendocument:xmlns:presentation:1.0" show:class="title"><text-box>
    <p xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">MARK</p></text-box></frame>"#;

pub fn read(bytes: &[u8], format: Format) -> Result<Document, FileProblem> {
    let mut package = Package::open(bytes)?;
    let marked = package.names().into_iter().filter_map(|name| {
        let (slide, shape) = match &*name {
            "content.xml" => ("page", ODF_SHAPE),
            _ if name.contains("/slides/") => ("spTree", OOXML_SHAPE),
            _ => return None,
        };
        let xml = with_marks(
            package.text(&name)?.trim_start(),
            slide,
            &shape.replace("MARK", MARK),
        )?;
        Some((name, xml))
    });
    let marked: Vec<_> = marked.collect();
    let mut document = super::parse(
        package.with_parts(&marked)?.as_deref().unwrap_or(bytes),
        format,
    )?;

    let mut slides = vec![Vec::new()];
    for block in std::mem::take(&mut document.blocks) {
        match slides.last_mut() {
            Some(slide) if !is_mark(&block) => slide.push(block),
            _ => slides.push(Vec::new()),
        }
    }
    document.blocks = slides.remove(0);
    document.blocks.extend(
        slides
            .into_iter()
            .zip(1..)
            .flat_map(|(blocks, number)| under_heading(blocks, number)),
    );
    Ok(document)
}

/// Inserts `shape` as the first child of each element whose name is `slide`.
fn with_marks(xml: &str, slide: &str, shape: &str) -> Option<String> {
    let tree = parse_xml(xml)?;
    let mut marked = String::with_capacity(xml.len());
    let mut copied = 0;
    for slide in tree
        .descendants()
        .filter(|node| node.tag_name().name() == slide)
    {
        if let Some(first) = slide.first_child() {
            marked.extend([xml.get(copied..first.range().start)?, shape]);
            copied = first.range().start;
        } else {
            let opening = xml[slide.range()].trim_end_matches("/>");
            let name = opening
                .split(char::is_whitespace)
                .next()?
                .trim_start_matches('<');
            if opening.len() < slide.range().len() {
                marked.extend([
                    xml.get(copied..slide.range().start)?,
                    opening,
                    ">",
                    shape,
                    "</",
                    name,
                    ">",
                ]);
                copied = slide.range().end;
            }
        }
    }
    Some(marked + &xml[copied..])
}

fn is_mark(block: &Block) -> bool {
    match block {
        Block::Paragraph(content) | Block::Heading { content, .. } => {
            inlines_to_plain_text(content) == MARK
        }
        _ => false,
    }
}

fn under_heading(mut blocks: Vec<Block>, number: usize) -> Vec<Block> {
    let mut heading = vec![Inline::plain(format!("Slide {number}"))];
    let title = blocks
        .iter()
        .position(|block| matches!(block, Block::Heading { .. }));
    if let Some(Block::Heading { content, .. }) = title.map(|title| blocks.remove(title)) {
        heading.push(Inline::plain(": "));
        heading.extend(content);
    }
    if let Some(Block::BlockQuote(notes)) = blocks.last_mut() {
        notes.insert(0, Block::Paragraph(vec![Inline::plain("Speaker notes:")]));
    }
    blocks.insert(
        0,
        Block::Heading {
            level: 2,
            anchor: Some(format!("slide={number}")),
            content: heading,
        },
    );
    blocks
}

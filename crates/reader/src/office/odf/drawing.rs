//! Reads the shapes of an OpenDocument file: text boxes, pictures, charts, formulas and objects.

use super::Reader;
use crate::{
    html::Html,
    office::{
        chart::Chart,
        embedded, metafile,
        model::{Block, Inline, Role, Style},
        text::story::Story,
    },
    package::{extension, file_name, resolve},
    xml::{Element, Node},
};

#[rustfmt::skip]
const SHAPES: [&str; 16] = [
    "frame", "g", "custom-shape", "rect", "ellipse", "circle", "line", "polyline", "polygon",
    "regular-polygon", "path", "connector", "caption", "measure", "control", "scene",
];
/// The attributes of MathML that change what a formula says.
const MATH_ATTRIBUTES: [&str; 2] = ["open", "close"];

pub fn is_shape(name: &str) -> bool {
    SHAPES.contains(&name)
}

impl Reader<'_> {
    pub(super) fn shape(&mut self, shape: &Element, is_running: bool) -> Vec<Block> {
        if let Some(id) = shape.attribute("control") {
            return self
                .controls
                .get(id)
                .map(|text| Block::plain(text))
                .into_iter()
                .collect();
        }
        let mut story = if is_running {
            Story::running()
        } else {
            Story::default()
        };
        let mut blocks = Vec::new();
        // A frame has its content in several forms, of which the first is shown.
        let content = shape.children().find(|own| {
            matches!(
                own.name(),
                "image" | "object" | "object-ole" | "plugin" | "table"
            )
        });
        match content.map(|own| (own.name(), own)) {
            Some(("image", image)) => blocks = self.picture(image, shape),
            Some(("table", _)) | None => {}
            Some((_, object)) => {
                blocks = self.object(object);
                if blocks.is_empty() {
                    blocks = self.picture(shape.get("image"), shape);
                }
            }
        }
        for image in shape
            .all("image")
            .filter(|own| content.is_none_or(|shown| !std::ptr::eq(*own, shown)))
        {
            self.package.account_for(&self.source(image));
        }
        self.apart(shape, &mut story, Style::default());
        blocks.extend(story.finish());
        blocks
    }

    fn source(&self, reference: &Element) -> String {
        resolve(&self.path, reference.attribute("href").unwrap_or(""))
    }

    fn picture(&mut self, image: &Element, frame: &Element) -> Vec<Block> {
        if !image.exists() {
            return Vec::new();
        }
        let descriptions = [frame.get("title").text(), frame.get("desc").text()];
        let picture = Inline::Picture {
            alt: descriptions.join(" "),
            url: image
                .attribute("href")
                .filter(|url| url.contains("://"))
                .unwrap_or("")
                .into(),
        };
        let mut blocks = vec![Block::of_inlines(Role::Body, vec![picture])];
        let path = self.source(image);
        if matches!(&*extension(&path), "emf" | "wmf" | "") && self.package.is_unread(&path) {
            blocks.extend(metafile::text_blocks(
                &self.package.bytes(&path).unwrap_or_default(),
            ));
        }
        blocks
    }

    /// Returns a chart or a formula. Any other object goes to the appendix.
    fn object(&mut self, object: &Element) -> Vec<Block> {
        if object.get("math").exists() {
            return vec![formula(object.get("math"))];
        }
        let (package, path) = (self.package, self.source(object));
        let (name, content) = (file_name(&path), format!("{path}/content.xml"));
        if package.is_unread(&content) {
            let read = |appendix: &mut _| {
                Ok(super::read_document(package, &content, appendix).unwrap_or_default())
            };
            let body = embedded::nested(name, self.appendix, read);
            let is_heading = |block: &Block| matches!(block, Block::Paragraph(own) if matches!(own.role, Role::Heading(_)));
            if !body.iter().any(is_heading) {
                return body;
            }
            self.appendix
                .embedded
                .push((format!("Embedded: {name}"), body));
        } else if package.is_unread(&path) {
            embedded::file(
                name,
                &package.bytes(&path).unwrap_or_default(),
                self.appendix,
            );
        } else if !package.has(&path) && !package.has(&content) && !name.is_empty() {
            self.appendix.note_unread_file(name);
        }
        Vec::new()
    }
}

/// Reads a chart, which has its data as a table of its own.
pub fn chart(root: &Element) -> Vec<Block> {
    let title = |owner: &Element, name| owner.get(name).get("p").whole_text();
    let own = root.get("chart");
    let mut chart = Chart {
        title: title(own, "title"),
        texts: vec![title(own, "subtitle"), title(own, "footer")],
        ..Chart::default()
    };
    for axis in own.get("plot-area").all("axis") {
        match axis.attribute("dimension") {
            Some("y") if chart.value_title.is_empty() => chart.value_title = title(axis, "title"),
            _ => chart.texts.push(title(axis, "title")),
        }
    }
    let cell = |cell: &Element| {
        let text = if cell.get("list").exists() {
            cell.get("list")
                .find_all("p")
                .map(Element::text)
                .collect::<Vec<_>>()
                .join(" / ")
        } else {
            cell.attribute("value")
                .map_or_else(|| cell.get("p").whole_text(), str::to_owned)
        };
        vec![Block::plain(if text == "NaN" { "" } else { &text })]
    };
    let rows = own
        .get("table")
        .find_all("table-row")
        .map(|row| row.children().map(cell).collect());
    let mut blocks = chart.into_blocks();
    blocks.insert(1, Block::Table(rows.collect()));
    blocks
}

pub fn formula(math: &Element) -> Block {
    fn write(element: &Element, html: &mut Html) {
        // Only the names of MathML are passed on as tags.
        let name = element.name();
        let is_known = name.starts_with('m')
            && name.bytes().all(|byte| byte.is_ascii_lowercase())
            && !["meta", "menu"].contains(&name);
        let tag = if is_known { name } else { "mrow" };
        let attributes = MATH_ATTRIBUTES
            .into_iter()
            .filter_map(|own| Some((own, element.attribute(own)?)));
        html.open_with(tag, &attributes.collect::<Vec<_>>());
        for node in &element.nodes {
            match node {
                Node::Element(inner) if inner.name() == "annotation" => {}
                Node::Element(inner) => write(inner, html),
                Node::Text(text) => html.text(text),
            }
        }
        html.close(tag);
    }
    let mut html = Html::default();
    write(math, &mut html);
    Block::of_inlines(Role::Body, vec![Inline::MathMl(html.into_part().html)])
}

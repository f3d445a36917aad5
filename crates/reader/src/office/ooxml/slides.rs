//! Reads a PPTX presentation.

use std::{collections::HashMap, rc::Rc};

use super::{drawing, part::Part, shape_text};
use crate::{
    office::{
        appendix::Appendix,
        model::{Block, Inline, Mark, Role, Run, Style, labelled, withheld_text},
        slide::Slide,
    },
    xml::Element,
};

/// A layout or a master, from which a slide inherits its list styles and some fixed text.
#[derive(Default)]
struct Template {
    root: Element,
    /// The text of the shapes that are no placeholders, until a slide has shown it.
    fixed_text: std::cell::Cell<Vec<Block>>,
    master: Option<Rc<Template>>,
}

pub fn read(main: &Part, presentation: &Element, appendix: &mut Appendix) -> Vec<Block> {
    let lists = ["commentAuthors", "authors"].map(|kind| main.optional_xml(kind));
    let people = lists.iter().flat_map(Element::children);
    let authors: HashMap<_, _> = people
        .filter_map(|own| own.attribute("id").zip(own.attribute("name")))
        .collect();
    let mut templates = HashMap::new();
    let mut blocks = Vec::new();
    for (entry, number) in presentation.get("sldIdLst").all("sldId").zip(1..) {
        let mut slide = Slide::default();
        if let Some(part) = main.follow(entry, "id") {
            let layout =
                template(&part, "slideLayout", &mut templates, appendix).unwrap_or_default();
            read_slide(&part, &layout, &mut slide, appendix);
            slide.comments = comments(&part, &authors, appendix);
        } else {
            appendix.note_damage();
        }
        blocks.extend(slide.into_blocks(number));
    }
    blocks
}

fn template(
    part: &Part,
    kind: &str,
    known: &mut HashMap<String, Rc<Template>>,
    appendix: &mut Appendix,
) -> Option<Rc<Template>> {
    let path = part.targets(kind).find(|path| part.package.has(path))?;
    if let Some(template) = known.get(path) {
        return Some(template.clone());
    }
    let own = Part::open(part.package, path);
    let root = own.xml();
    let fixed = root
        .find_all("sp")
        .filter(|shape| !placeholder(shape).exists());
    let mut fixed_text: Vec<_> = fixed
        .flat_map(|shape| shape_text::read(&own, shape.get("txBody"), &[], appendix))
        .collect();
    fixed_text.extend(
        root.find_all("tbl")
            .map(|table| shape_text::table(&own, table, appendix)),
    );
    let master = (kind == "slideLayout")
        .then(|| template(&own, "slideMaster", known, appendix))
        .flatten();
    let template = Rc::new(Template {
        root,
        fixed_text: fixed_text.into(),
        master,
    });
    known.insert(path.to_owned(), template.clone());
    Some(template)
}

fn placeholder(shape: &Element) -> &Element {
    shape.get("nvSpPr").get("nvPr").get("ph")
}

fn placeholder_kind(shape: &Element) -> Option<&str> {
    let placeholder = Some(placeholder(shape)).filter(|own| own.exists())?;
    Some(match placeholder.attribute("type").unwrap_or("body") {
        "title" | "ctrTitle" => "title",
        running @ ("ftr" | "hdr" | "dt" | "sldNum" | "sldImg") => running,
        _ => "body",
    })
}

fn read_slide(part: &Part, layout: &Template, slide: &mut Slide, appendix: &mut Appendix) {
    // These hold the pictures of objects for old versions, and SmartArt as it is drawn.
    part.account_for(&["vmlDrawing", "diagramDrawing"]);
    let root = part.xml();
    slide.is_hidden = root.flag("show") == Some(false);
    let shows_template = |own: &Element| own.flag("showMasterSp") != Some(false);
    if shows_template(&root) {
        appendix.running_text.extend(layout.fixed_text.take());
        let master = layout
            .master
            .iter()
            .filter(|_| shows_template(&layout.root));
        appendix
            .running_text
            .extend(master.flat_map(|master| master.fixed_text.take()));
    }
    slide.body = drawing::read(part, root.get("cSld").get("bg"), appendix);
    read_shapes(
        part,
        root.get("cSld").get("spTree"),
        layout,
        slide,
        appendix,
    );
    for notes in part.related("notesSlide") {
        let mut page = Slide::default();
        read_shapes(
            &notes,
            notes.xml().get("cSld").get("spTree"),
            &Template::default(),
            &mut page,
            appendix,
        );
        slide.notes.extend(page.title.into_iter().chain(page.body));
    }
}

fn read_shapes(
    part: &Part,
    group: &Element,
    layout: &Template,
    slide: &mut Slide,
    appendix: &mut Appendix,
) {
    for shape in group.children() {
        let is_hidden = shape
            .children()
            .next()
            .is_some_and(|own| own.get("cNvPr").flag("hidden") == Some(true));
        if is_hidden {
            let text = withheld_text(drawing::read(part, shape, appendix));
            let run = Run {
                text,
                style: Style::default().with(Mark::Hidden),
                link: None,
            };
            slide
                .body
                .push(Block::of_inlines(Role::Body, vec![Inline::Text(run)]));
            continue;
        }
        let Some(kind) = placeholder_kind(shape) else {
            if shape.name() == "grpSp" {
                read_shapes(part, shape, layout, slide, appendix);
            } else {
                slide.body.extend(drawing::read(part, shape, appendix));
            }
            continue;
        };
        slide
            .body
            .extend(drawing::read(part, shape.get("spPr"), appendix));
        let blocks = shape_text::read(
            part,
            shape.get("txBody"),
            &list_styles(shape, kind, layout),
            appendix,
        );
        match kind {
            "sldNum" if !shape.find("r").exists() => {}
            "ftr" | "hdr" | "dt" | "sldNum" => appendix.running_text.extend(blocks),
            _ => slide.add(blocks, kind == "title"),
        }
    }
}

/// Returns the list styles that a placeholder inherits, from the nearest on.
fn list_styles<'a>(shape: &Element, kind: &str, layout: &'a Template) -> Vec<&'a Element> {
    let shapes_of = |template: &'a Template| template.root.get("cSld").get("spTree").all("sp");
    let index = placeholder(shape).attribute("idx");
    let is_same_kind = |own: &&Element| placeholder_kind(own) == Some(kind);
    let in_layout = shapes_of(layout)
        .filter(is_same_kind)
        .min_by_key(|own| placeholder(own).attribute("idx") != index);
    let master = layout.master.as_deref();
    let in_master = master.and_then(|master| shapes_of(master).find(is_same_kind));
    let mut styles: Vec<_> = [in_layout, in_master]
        .into_iter()
        .flatten()
        .map(|own| own.get("txBody").get("lstStyle"))
        .collect();
    styles.extend(
        master
            .filter(|_| kind == "body")
            .map(|master| master.root.get("txStyles").get("bodyStyle")),
    );
    styles
}

fn comments(slide: &Part, authors: &HashMap<&str, &str>, appendix: &mut Appendix) -> Vec<Block> {
    let mut blocks = Vec::new();
    for part in slide.related("comments") {
        let list = part.xml();
        for comment in list
            .all("cm")
            .flat_map(|own| [own].into_iter().chain(own.find_all("reply")))
        {
            let mut text = shape_text::read(&part, comment.get("txBody"), &[], appendix);
            text.push(Block::plain(comment.get("text").text()));
            let author = comment.attribute("authorId").and_then(|id| authors.get(id));
            blocks.extend(labelled(author.unwrap_or(&""), text));
        }
    }
    blocks
}

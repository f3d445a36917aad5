//! Reads what lies on top of a sheet's cells: comments, drawings, controls and embedded objects.

use std::collections::HashSet;

use super::cells;
use crate::{
    office::{
        appendix::Appendix,
        embedded,
        model::Block,
        ooxml::{drawing, part::Part},
        sheet::{Address, Sheet},
    },
    package::file_name,
    symbols,
    xml::Element,
};

pub fn read_comments(part: &Part, people: &Element, sheet: &mut Sheet) {
    let address = |comment: &Element| Address::parse(comment.attribute("ref")?.split(':').next()?);
    let mut threaded = HashSet::new();
    for list in part.related("threadedComment") {
        for comment in list.xml().all("threadedComment") {
            let at = address(comment).unwrap_or_default();
            let person = people
                .children()
                .find(|own| own.attribute("id") == comment.attribute("personId"));
            let author = person
                .and_then(|own| own.attribute("displayName"))
                .unwrap_or("");
            sheet.comment(at, author, vec![Block::plain(comment.get("text").text())]);
            threaded.insert(at);
        }
    }
    for list in part.related("comments") {
        let root = list.xml();
        let authors: Vec<_> = root.get("authors").children().map(Element::text).collect();
        for comment in root.get("commentList").all("comment") {
            let at = address(comment).unwrap_or_default();
            // Each thread has a copy here, for older versions of Excel.
            if !threaded.contains(&at) {
                let author = comment
                    .number("authorId")
                    .and_then(|index: usize| authors.get(index));
                sheet.comment(
                    at,
                    author.unwrap_or(&""),
                    cells::text(comment.get("text")).into_blocks(),
                );
            }
        }
    }
}

pub fn read_drawings(part: &Part, sheet: &mut Sheet, appendix: &mut Appendix) {
    for own in part.related("drawing") {
        // This is SmartArt as it is drawn.
        own.account_for(&["diagramDrawing"]);
        // A control has a copy here, which lacks its state.
        for anchor in own
            .xml()
            .children()
            .filter(|anchor| !anchor.find("compatExt").exists())
        {
            sheet.drawings.extend(drawing::read(&own, anchor, appendix));
        }
    }
    for own in part
        .related("vmlDrawing")
        .filter(|own| own.package.has(&own.path))
    {
        for shape in own.xml().find_all("shape") {
            read_control(shape, sheet);
            sheet
                .drawings
                .extend(drawing::read(&own, shape.get("imagedata"), appendix));
        }
    }
    for path in part.targets("oleObject").chain(part.targets("package")) {
        if let Some(bytes) = part.package.bytes(path) {
            embedded::file(file_name(path), &bytes, appendix);
        }
    }
}

fn read_control(shape: &Element, sheet: &mut Sheet) {
    let data = shape.get("ClientData");
    let label = shape.get("textbox").whole_text();
    let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
    match data.attribute("ObjectType") {
        Some("Note") => {}
        Some("Checkbox" | "Radio") => {
            let anchor = data.get("Anchor").text().split(',');
            let anchor: Vec<u32> = anchor
                .map(|number| number.trim().parse().unwrap_or(0))
                .collect();
            let [column, _, row, ..] = anchor[..] else {
                return sheet.drawings.push(Block::plain(&label));
            };
            let sign = symbols::check_box(data.get("Checked").text().trim() == "1");
            sheet.plain(Address { row, column }, &format!("{sign} {label}"));
        }
        _ => sheet.drawings.push(Block::plain(&label)),
    }
}

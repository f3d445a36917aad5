//! Reads an XLSX or an XLSB workbook. The cells and the shared strings are read as streams.

mod binary;
mod cells;
mod objects;

pub use self::binary::read as read_binary;
use self::cells::Workbook;
use super::part::Part;
use crate::{
    office::{
        appendix::Appendix,
        model::Block,
        sheet::{Area, Sheet},
    },
    xml::Element,
};

pub fn read(main: &Part, root: &Element, appendix: &mut Appendix) -> Vec<Block> {
    let workbook = Workbook::read(main, root, appendix);
    let people = main.optional_xml("person");
    let mut blocks = Vec::new();
    for entry in root.get("sheets").all("sheet") {
        let mut sheet = Sheet::new(entry.attribute("name").unwrap_or("Sheet"), appendix);
        sheet.has_hidden_content = entry
            .attribute("state")
            .is_some_and(|state| state != "visible");
        if let Some(part) = open_sheet(main, main.referenced(entry, "id"), &mut sheet) {
            part.package.stream(&part.path, |xml| {
                workbook.read_cells(&part, xml, &mut sheet, appendix);
            });
            // A pivot table may be saved without its cells, to be worked out when the file is opened.
            for path in part.targets("pivotTable") {
                let table = part.package.optional_xml(path);
                let area = table.get("location").attribute("ref").and_then(Area::parse);
                if area.is_some_and(|area| !sheet.has_text_in(area)) {
                    appendix.note_unread_part(path);
                }
            }
            objects::read_comments(&part, &people, &mut sheet);
            objects::read_drawings(&part, &mut sheet, appendix);
        }
        blocks.extend(sheet.finish(appendix));
    }
    blocks
}

/// Returns the part of a sheet. A module of macros is listed as a sheet too, and has none.
fn open_sheet<'a>(
    main: &Part<'a>,
    relationship: Option<&super::part::Relationship>,
    sheet: &mut Sheet,
) -> Option<Part<'a>> {
    let path = &relationship?.target;
    if main.package.is_too_large(path) {
        main.package.account_for(path);
        sheet.refuse();
    }
    Some(Part::open(main.package, path))
}

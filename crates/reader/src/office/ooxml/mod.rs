//! Reads the Office Open XML formats: DOCX, XLSX, XLSB and PPTX.

mod chart;
mod drawing;
pub mod math;
mod part;
mod shape_text;
mod sheet;
mod slides;
mod word;

use reader_protocol::FileProblem;

use self::part::Part;
use super::{appendix::Appendix, model::Block};
use crate::package::{Package, extension};

/// Office opens a package that does not name its main part, if that is in its usual place.
const USUAL_MAIN_PARTS: [&str; 4] = [
    "word/document.xml",
    "xl/workbook.xml",
    "xl/workbook.bin",
    "ppt/presentation.xml",
];

pub fn read(package: &Package, appendix: &mut Appendix) -> Result<Vec<Block>, FileProblem> {
    let root = Part::open(package, "");
    let mut paths = root.targets("officeDocument").chain(USUAL_MAIN_PARTS);
    let path = paths
        .find(|path| package.has(path))
        .ok_or(FileProblem::NoDocument)?;
    if package.is_too_large(path) {
        return Err(FileProblem::Inflates);
    }
    let properties = package.optional_xml("docProps/core.xml");
    appendix.set_title(properties.get("title").text());
    let main = Part::open(package, path);
    if extension(path) == "bin" {
        return Ok(sheet::read_binary(&main, appendix));
    }
    let content = main.xml();
    let is_damaged = package.damaged_parts() > 0;
    let body = match content.name() {
        "document" | "wordDocument" => word::read(&main, &content, appendix),
        "workbook" => sheet::read(&main, &content, appendix),
        "presentation" => slides::read(&main, &content, appendix),
        _ if is_damaged => Vec::new(),
        _ => return Err(FileProblem::NoDocument),
    };
    if is_damaged && !body.iter().any(Block::is_shown) {
        return Err(FileProblem::broken(format!(
            "its part {path} cannot be read"
        )));
    }
    Ok(body)
}

//! Reads text documents, workbooks and presentations: Microsoft Office, OpenDocument and RTF.
//!
//! Each family of formats has a module: [`ooxml`] for DOCX, XLSX, XLSB and PPTX, [`compound`] for
//! DOC, XLS and PPT, [`odf`] and [`rtf`]. All give the blocks of one [`model`], which [`write`](mod@write)
//! turns into the reply. What the formats have in common is written once: [`text`] has fields
//! and automatic numbers, [`sheet`] has the grid and the number formats, and [`slide`]
//! and [`chart`] have their layouts.
//!
//! What stands outside the body goes to the [`Appendix`], as does each thing that was not read.

mod appendix;
mod chart;
mod compound;
mod embedded;
mod metafile;
mod model;
mod odf;
mod ooxml;
mod parts;
mod rtf;
mod sheet;
mod slide;
mod text;
mod write;

use reader_protocol::{FileContent, FileProblem, is_zip};

use self::{appendix::Appendix, model::Block};
use crate::package::Package;

pub fn is_office_file(bytes: &[u8]) -> bool {
    is_zip(bytes)
        || compound::is_compound_file(bytes)
        || compound::is_bare_workbook(bytes)
        || rtf::is_rich_text(bytes)
}

pub fn read(bytes: &[u8]) -> Result<FileContent, FileProblem> {
    let mut appendix = Appendix::for_file_of(bytes.len());
    let body = read_body(bytes, &mut appendix)?;
    Ok(write::content(body, appendix))
}

fn read_body(bytes: &[u8], appendix: &mut Appendix) -> Result<Vec<Block>, FileProblem> {
    if rtf::is_rich_text(bytes) {
        return Ok(rtf::read(bytes, appendix));
    }
    if compound::is_compound_file(bytes) {
        return compound::read(bytes, appendix);
    }
    if compound::is_bare_workbook(bytes) {
        return compound::read_workbook(bytes.to_vec(), appendix);
    }
    let package = Package::open(bytes)?;
    let body = if odf::is_open_document(&package) {
        odf::read(&package, appendix)?
    } else {
        ooxml::read(&package, appendix)?
    };
    parts::account_for_rest(&package, appendix);
    Ok(body)
}

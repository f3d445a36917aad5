//! Reads a workbook, and gives each sheet a heading and a table.
//!
//! anydoc drops hidden sheets, columns and rows, including the rows that a filter hides, and it
//! does not format dates as the sheet shows them. The workbook is therefore patched before it is
//! parsed: [`xml`] patches XLSX and ODS files with the help of [`dates`], and [`xls`] patches the
//! old binary format. Both return a [`PatchedWorkbook`].

mod dates;
mod xls;
mod xml;

use anydoc::{
    Format,
    model::{Block, CellSlot, Document, Inline, Table},
};
use reader_protocol::{Caveat, FileProblem};

use crate::package;

#[derive(Default)]
struct PatchedWorkbook {
    /// The patched file, or `None` if the file needed no change.
    bytes: Option<Vec<u8>>,
    /// The name of the first sheet. anydoc gives the names of sheets only when there are several.
    first_sheet: Option<String>,
    caveats: Vec<Caveat>,
}

pub fn read(
    bytes: &[u8],
    format: Format,
    caveats: &mut Vec<Caveat>,
) -> Result<Document, FileProblem> {
    let patched = if package::is_zip(bytes) {
        xml::patch(bytes)?
    } else {
        xls::patch(bytes).map_err(FileProblem::broken)?
    };
    caveats.extend(patched.caveats);
    let mut document = super::parse(patched.bytes.as_deref().unwrap_or(bytes), format)?;
    if let (Some(Block::Table(_)), Some(name)) = (document.blocks.first(), patched.first_sheet) {
        document
            .blocks
            .insert(0, Block::heading(2, vec![Inline::plain(name)]));
    }
    for mut block in std::mem::take(&mut document.blocks) {
        if let Block::Table(table) = &mut block {
            document.blocks.extend(take_titles(table));
        }
        document.blocks.push(block);
    }
    Ok(document)
}

/// Removes and returns the title rows at the top of a table, which have a single cell each, so that
/// the real header becomes the first row.
fn take_titles(table: &mut Table) -> Vec<Block> {
    let is_filled = |slot: &&CellSlot| matches!(slot, CellSlot::Origin(cell) if !cell.is_empty());
    let first_column = table
        .grid
        .iter()
        .filter_map(|row| row.iter().position(|slot| is_filled(&slot)))
        .min();
    // A single cell further right is no title, but the heading of a group of columns.
    let is_title = |row: &&Vec<CellSlot>| {
        row.iter()
            .skip(first_column.unwrap_or(0) + 1)
            .all(|slot| !is_filled(&slot))
    };
    let titles = table.grid.iter().take_while(is_title).count();
    let cells = table.grid.drain(..titles).flatten();
    cells
        .flat_map(|slot| {
            if let CellSlot::Origin(cell) = slot {
                cell.blocks
            } else {
                Vec::new()
            }
        })
        .collect()
}

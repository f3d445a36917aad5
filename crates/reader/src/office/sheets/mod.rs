//! A heading and a table for each sheet. anydoc drops what a workbook hides, as a filter does rows,
//! and has its own way with dates, so the workbook is mended before it is parsed.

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
struct Mended {
    /// `None` if the file needed no change.
    bytes: Option<Vec<u8>>,
    /// anydoc names the sheets only when there are several.
    first_sheet: Option<String>,
    caveats: Vec<Caveat>,
}

pub fn read(
    bytes: &[u8],
    format: Format,
    caveats: &mut Vec<Caveat>,
) -> Result<Document, FileProblem> {
    let mended = if package::is_zip(bytes) {
        xml::mend(bytes)?
    } else {
        xls::mend(bytes).map_err(FileProblem::broken)?
    };
    caveats.extend(mended.caveats);
    let mut document = super::parse(mended.bytes.as_deref().unwrap_or(bytes), format)?;
    if let (Some(Block::Table(_)), Some(name)) = (document.blocks.first(), mended.first_sheet) {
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

/// Takes out the lone cells above the first row of several, so that the real header heads the
/// table.
fn take_titles(table: &mut Table) -> Vec<Block> {
    let is_filled = |slot: &&CellSlot| matches!(slot, CellSlot::Origin(cell) if !cell.is_empty());
    let first_column = table
        .grid
        .iter()
        .filter_map(|row| row.iter().position(|slot| is_filled(&slot)))
        .min();
    // A lone cell further right heads a group of columns.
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

//! Finds the positions of a ruled table to which a cell of a row above reaches down.

use std::collections::{HashMap, HashSet};

use super::lattice::Lattice;
use crate::pdf::block::{CellWords, PdfTable};

/// Returns the row and the column of each such position. A cell of the header has none.
pub fn covered(table: &PdfTable, lattice: &Lattice) -> HashSet<(usize, usize)> {
    let origin_of =
        |cell: &CellWords| Some(lattice.origin_of(lattice.position_of(cell.first()?.rect)));
    // Several texts with no rule between them are separate cells, and so are the gaps among them.
    let mut texts = HashMap::new();
    for origin in table.rows.iter().flatten().filter_map(origin_of) {
        *texts.entry(origin).or_insert(0) += 1;
    }
    let mut origins_above = vec![None; table.width()];
    let mut covered = HashSet::new();
    for (index, row) in table.rows.iter().enumerate().skip(1) {
        let words = row.iter().flatten();
        let grid_row = words.map(|word| lattice.position_of(word.rect).0).min();
        for (column, (cell, above)) in row.iter().zip(&mut origins_above).enumerate() {
            let reaches_here = |&(top, left): &(usize, usize)| {
                grid_row
                    .is_some_and(|own| own > top && lattice.origin_of((own, left)) == (top, left))
            };
            *above = match origin_of(cell) {
                Some(origin) => Some(origin).filter(|origin| texts[origin] == 1),
                None => above.filter(reaches_here),
            };
            covered.extend((cell.is_empty() && above.is_some()).then_some((index, column)));
        }
    }
    covered
}

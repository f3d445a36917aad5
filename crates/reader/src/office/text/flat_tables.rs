//! Builds the tables of DOC and RTF, which store a table as paragraphs that each have a depth, and
//! marks for the ends of cells and rows.

use crate::office::model::{Block, Row};

const MAX_DEPTH: usize = 16;
/// Cells whose edges are this many twips apart start in the same column.
const SAME_EDGE: i32 = 60;
/// The rows of a table with more edges than this have no columns in common.
const MAX_COLUMNS: usize = 128;

#[derive(Default)]
pub struct FlatTables {
    body: Vec<Block>,
    open: Vec<OpenTable>,
}

#[derive(Default)]
struct OpenTable {
    /// Each row has the left edges of its cells.
    rows: Vec<(Row, Vec<i32>)>,
    row: Row,
    cell: Vec<Block>,
}

impl FlatTables {
    /// Appends blocks that are inside this many tables.
    pub fn push(&mut self, depth: usize, blocks: Vec<Block>) {
        let depth = depth.min(MAX_DEPTH);
        while self.open.len() > depth {
            let table = self.open.pop().map(OpenTable::finish);
            self.innermost().extend(table);
        }
        self.open.resize_with(depth, OpenTable::default);
        self.innermost().extend(blocks);
    }

    fn innermost(&mut self) -> &mut Vec<Block> {
        self.open
            .last_mut()
            .map_or(&mut self.body, |table| &mut table.cell)
    }

    pub fn end_cell(&mut self) {
        if let Some(table) = self.open.last_mut() {
            table.row.push(std::mem::take(&mut table.cell));
        }
    }

    pub fn end_row(&mut self, edges: Vec<i32>) {
        if let Some(table) = self.open.last_mut() {
            table.end_row(edges);
        }
    }

    pub fn finish(mut self, last: Vec<Block>) -> Vec<Block> {
        self.push(0, last);
        self.body
    }
}

impl OpenTable {
    fn end_row(&mut self, edges: Vec<i32>) {
        if !self.cell.is_empty() {
            self.row.push(std::mem::take(&mut self.cell));
        }
        if !self.row.is_empty() {
            self.rows.push((std::mem::take(&mut self.row), edges));
        }
    }

    fn finish(mut self) -> Block {
        self.end_row(Vec::new());
        Block::Table(align(self.rows))
    }
}

/// Puts each cell into the column in which its left edge lies, so that a cell which spans does not
/// move its neighbours.
fn align(rows: Vec<(Row, Vec<i32>)>) -> Vec<Row> {
    let is_regular = rows
        .windows(2)
        .all(|pair| pair[0].0.len() == pair[1].0.len());
    let mut columns: Vec<i32> = rows.iter().flat_map(|(_, edges)| edges).copied().collect();
    columns.sort_unstable();
    columns.dedup_by(|next, first| next.abs_diff(*first) <= SAME_EDGE.unsigned_abs());
    if is_regular || columns.len() > MAX_COLUMNS {
        return rows.into_iter().map(|(row, _)| row).collect();
    }
    let align_row = |(cells, edges): (Row, Vec<i32>)| {
        let mut row = Row::new();
        for (index, cell) in cells.into_iter().enumerate() {
            let before = edges
                .get(index)
                .map_or(0, |edge| columns.partition_point(|own| own <= edge));
            row.resize(before.saturating_sub(1).max(row.len()), Vec::new());
            row.push(cell);
        }
        row
    };
    rows.into_iter().map(align_row).collect()
}

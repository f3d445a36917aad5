//! Tells data tables from layout tables, and lays the data out on a grid.

use super::{code, pictures};
use crate::html::dom::{tree::Node, visible_tree::VisibleTree};

const MAX_SPAN: usize = 100;
/// A cell longer than this is a column of the page, unless the table has headers.
const LONG_CELL: u32 = 600;
/// How many nodes of a cell with no text are examined for an icon.
const ICON_REACH: usize = 4;

pub struct DataTable {
    pub caption: Option<usize>,
    pub rows: Vec<Vec<Position>>,
}

/// What stands at one position of the grid.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// The cell with this node starts here.
    Cell(usize),
    /// A cell of a row above reaches down to here, so its value holds for this row too.
    Below(usize),
    /// There is no cell, or only the rest of a column's header or of a cell to the left.
    Empty,
}

pub fn is_table(node: &Node) -> bool {
    node.tag() == "table"
        || node.is_block && matches!(node.attribute("role"), Some("table" | "grid"))
}

pub fn is_row(node: &Node) -> bool {
    node.tag() == "tr" || node.attribute("role") == Some("row")
}

fn is_header(node: &Node) -> bool {
    node.tag() == "th" || matches!(node.attribute("role"), Some("columnheader" | "rowheader"))
}

fn is_cell(node: &Node) -> bool {
    node.tag() == "td"
        || is_header(node)
        || matches!(node.attribute("role"), Some("cell" | "gridcell"))
}

/// Returns the grid of a data table, or `None` for a layout table.
pub fn read(visible: &VisibleTree, id: usize) -> Option<DataTable> {
    let tree = visible.tree;
    // This is checked first and lazily, so that nested tables are not each walked to their end.
    if visible
        .descendants(id)
        .any(|inner| is_table(&tree[inner]) || is_multiline_code(visible, inner))
    {
        return None;
    }
    let mut row_ids: Vec<_> = visible
        .descendants(id)
        .filter(|&inner| is_row(&tree[inner]))
        .collect();
    row_ids.sort_by_key(|&row| match tree[tree[row].parent].tag() {
        "thead" => 0,
        "tfoot" => 2,
        _ => 1,
    });
    let cells_of = |row| {
        visible
            .child_elements(row)
            .filter(|&cell| is_cell(&tree[cell]))
            .collect()
    };
    // A row with no cells still counts in the span of a cell above it.
    let (numbers, rows): (Vec<_>, Vec<Vec<usize>>) = row_ids
        .into_iter()
        .map(cells_of)
        .enumerate()
        .filter(|(_, cells): &(_, Vec<_>)| !cells.is_empty())
        .unzip();
    let caption = visible
        .child_elements(id)
        .find(|&child| tree[child].tag() == "caption");
    // A grid has no place for text outside its cells.
    let placed: u64 = rows
        .iter()
        .flatten()
        .chain(&caption)
        .map(|&part| u64::from(visible.size(part)))
        .sum();
    (placed == u64::from(visible.size(id)) && holds_data(visible, id, &rows)).then(|| DataTable {
        caption,
        rows: grid(visible, &numbers, &rows),
    })
}

fn is_multiline_code(visible: &VisibleTree, id: usize) -> bool {
    visible.tree[id].tag() == "pre" && code::read(visible, id).text.contains('\n')
}

fn holds_data(visible: &VisibleTree, id: usize, rows: &[Vec<usize>]) -> bool {
    let tree = visible.tree;
    let cells = || rows.iter().flatten().copied();
    let is_filled = |cell: usize| {
        visible.size(cell) > 0
            || visible
                .descendants(cell)
                .take(ICON_REACH)
                .any(|inner| pictures::icon_name(visible, inner).is_some())
    };
    let filled_in = |row: &Vec<usize>| row.iter().filter(|&&cell| is_filled(cell)).count();
    let wide_rows = rows.iter().filter(|row| filled_in(row) >= 2).count();
    if wide_rows == 0
        || tree[id].attribute_is("role", "presentation")
        || tree[id].attribute_is("role", "none")
    {
        return false;
    }
    if cells().any(|cell| is_header(&tree[cell])) {
        return rows.len() >= 2 || cells().all(|cell| visible.size(cell) <= LONG_CELL);
    }
    let is_page_column = |cell: usize| {
        visible.size(cell) > LONG_CELL
            || (visible.size(cell) > 100
                && visible
                    .descendants(cell)
                    .any(|inner| tree[inner].heading_level().is_some()))
    };
    let long_cells = cells().filter(|&cell| is_page_column(cell)).count();
    wide_rows >= 2 && wide_rows * 3 >= rows.len() && long_cells * 10 <= cells().count()
}

fn grid(visible: &VisibleTree, numbers: &[usize], rows: &[Vec<usize>]) -> Vec<Vec<Position>> {
    let tree = visible.tree;
    let span = |cell: usize, name| {
        tree[cell]
            .attribute(name)
            .and_then(|span| span.trim().parse().ok())
            .unwrap_or(1_usize)
    };
    // Spans are honoured only while the padding stays in proportion to the cells.
    let mut padding_left = 1000 + 4 * rows.iter().map(Vec::len).sum::<usize>();
    // For each column, the number of the row at which its last cell ends, and what stands until then.
    let mut spans: Vec<(usize, Position)> = Vec::new();
    let mut last_group = 0;
    let mut grid = Vec::with_capacity(rows.len());
    for (&number, cells) in numbers.iter().zip(rows) {
        let group = tree[tree[cells[0]].parent].parent;
        if std::mem::replace(&mut last_group, group) != group {
            spans.clear();
        }
        while spans.pop_if(|(end, _)| *end <= number).is_some() {}
        let is_head =
            tree[group].tag() == "thead" || cells.iter().all(|&cell| is_header(&tree[cell]));
        let is_head = is_head && (grid.is_empty() || cells.len() > 1);
        let mut row = Vec::new();
        for &cell in cells {
            while padding_left > 0
                && let Some(&(_, below)) = spans.get(row.len()).filter(|(end, _)| *end > number)
            {
                row.push(below);
                padding_left -= 1;
            }
            let start = row.len();
            let extra = (span(cell, "colspan").clamp(1, MAX_SPAN) - 1).min(padding_left);
            padding_left -= extra;
            row.push(Position::Cell(cell));
            row.extend(std::iter::repeat_n(Position::Empty, extra));
            let end = number.saturating_add(span(cell, "rowspan"));
            spans.resize(spans.len().max(row.len()), (0, Position::Empty));
            spans[start..row.len()].fill((end, Position::Empty));
            if !is_head {
                spans[start].1 = Position::Below(cell);
            }
        }
        while padding_left > 0
            && let Some(&(end, below)) = spans.get(row.len())
        {
            row.push(if end > number { below } else { Position::Empty });
            padding_left -= 1;
        }
        while row.last() == Some(&Position::Empty) {
            row.pop();
        }
        grid.push(row);
    }
    grid
}

//! Reads the tag tree of a tagged PDF, in which the author gives the role of each piece of content
//! and the reading order.

use std::collections::{HashMap, HashSet};

use hayro::hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier};

use super::{block::PdfBlock, geometry::share, words::Word};

const MAX_SPAN: usize = 200;

/// The tags of one page, by the ID of their marked content.
#[derive(Default)]
pub struct PageTags(HashMap<i32, Tag>);

#[derive(Default, Clone, Copy)]
pub struct Tag {
    order: usize,
    pub heading_level: Option<usize>,
    pub cell: Option<CellPosition>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellPosition {
    pub table: usize,
    pub row: usize,
    pub column: usize,
    pub column_span: usize,
}

impl PageTags {
    pub fn of(&self, word: &Word) -> Option<&Tag> {
        self.0.get(&word.mark?)
    }

    /// Sorts the blocks into the author's reading order, if nearly all words are tagged. An
    /// untagged block stays after the block that preceded it.
    pub fn reorder(&self, blocks: &mut Vec<PdfBlock>) {
        if share(blocks.iter().flat_map(PdfBlock::words), |word| {
            self.of(word).is_some()
        }) < 0.9
        {
            return;
        }
        let mut last = 0;
        let mut ordered = Vec::new();
        for block in blocks.drain(..) {
            last = block
                .words()
                .filter_map(|word| self.of(word))
                .map(|tag| tag.order)
                .min()
                .unwrap_or(last);
            ordered.push((last, block));
        }
        ordered.sort_by_key(|(order, _)| *order);
        blocks.extend(ordered.into_iter().map(|(_, block)| block));
    }
}

/// The properties that an element passes on to its children.
#[derive(Default, Clone, Copy)]
struct InheritedState {
    page: Option<usize>,
    table: Option<usize>,
    tag: Tag,
}

/// The position of the next cell in a table.
#[derive(Default)]
struct CellCursor {
    row: usize,
    column: usize,
    /// For each column, the first row that is not covered by a row span from above.
    free_from: Vec<usize>,
}

pub fn read(
    catalog: &Dict,
    page_ids: &HashMap<ObjectIdentifier, usize>,
    page_count: usize,
) -> Vec<PageTags> {
    let mut pages: Vec<_> = (0..page_count).map(|_| PageTags::default()).collect();
    let Some(root) = catalog.get::<Dict>("StructTreeRoot") else {
        return pages;
    };
    let roles = root.get::<Dict>("RoleMap").unwrap_or_default();
    let mut tables: Vec<CellCursor> = Vec::new();
    let mut seen = HashSet::new();
    let mut order = 0;
    let mut pending: Vec<_> = root
        .get::<Object>("K")
        .map(|kids| (kids, InheritedState::default()))
        .into_iter()
        .collect();
    while let Some((object, mut state)) = pending.pop() {
        match object {
            Object::Array(kids) => {
                let kids: Vec<_> = kids.filter_iter::<Object>().collect();
                pending.extend(kids.into_iter().rev().map(|kid| (kid, state)));
            }
            Object::Number(mark) => {
                order += 1;
                if let Some((page, mark)) = state.page.zip(i32::try_from(mark.as_i64()).ok()) {
                    pages[page].0.insert(mark, Tag { order, ..state.tag });
                }
            }
            // An element with `Stm` belongs to a form XObject, whose IDs are separate from those of
            // the page. The address of an element's data shows whether it was already visited.
            Object::Dict(element)
                if !element.contains_key("Stm") && seen.insert(element.data().as_ptr()) =>
            {
                let page = element
                    .get_ref("Pg")
                    .and_then(|page| page_ids.get(&page.into()));
                state.page = page.copied().or(state.page);
                if let Some(role) = element.get::<Name>("S") {
                    let role = roles.get::<Name>(role.clone()).unwrap_or(role);
                    enter(role.as_str(), &element, &mut state, &mut tables);
                }
                pending.extend(
                    element
                        .get::<Object>("K")
                        .or(element.get("MCID"))
                        .map(|kids| (kids, state)),
                );
            }
            _ => {}
        }
    }
    pages
}

fn enter(role: &str, element: &Dict, state: &mut InheritedState, tables: &mut Vec<CellCursor>) {
    match (role, state.table) {
        ("H1" | "H2" | "H3" | "H4" | "H5" | "H6", _) => {
            state.tag.heading_level = role[1..].parse().ok();
        }
        ("Table", _) => {
            state.table = Some(tables.len());
            tables.push(CellCursor::default());
        }
        ("TR", Some(table)) => {
            tables[table].row += 1;
            tables[table].column = 0;
        }
        ("TD" | "TH", Some(table)) => {
            let CellCursor {
                row,
                column,
                free_from,
            } = &mut tables[table];
            while free_from.get(*column).is_some_and(|free| free > row) {
                *column += 1;
            }
            let column_span = span(element, "ColSpan");
            state.tag.cell = Some(CellPosition {
                table,
                row: *row,
                column: *column,
                column_span,
            });
            free_from.resize(free_from.len().max(*column + column_span), 0);
            free_from[*column..*column + column_span].fill(*row + span(element, "RowSpan"));
            *column += column_span;
        }
        _ => {}
    }
}

fn span(cell: &Dict, name: &str) -> usize {
    let listed = || {
        cell.get::<Array>("A")?
            .filter_iter::<Dict>()
            .find_map(|attributes| attributes.get(name))
    };
    let span = cell
        .get::<Dict>("A")
        .and_then(|attributes| attributes.get(name))
        .or_else(listed);
    span.unwrap_or(1_usize).clamp(1, MAX_SPAN)
}

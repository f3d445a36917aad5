//! Columns of line numbers that stand beside a block of code.

use super::{
    gutter::{counts, is_named},
    lines,
};
use crate::html::view::View;

/// How many elements, the code included, may wrap one column.
const WRAPPER_REACH: usize = 4;
/// How many of a row's children are examined for its two columns.
const MAX_ROW_CHILDREN: usize = 8;

/// Those with as many numbers as their code has lines, in document order.
pub fn find(view: &View) -> Vec<usize> {
    let tree = view.tree;
    let mut columns = Vec::new();
    for code in
        (1..tree.len()).filter(|&id| matches!(tree[id].tag(), "pre" | "code") && view.size(id) > 0)
    {
        let wrappers = std::iter::once(code).chain(tree.ancestors(code));
        let outermost = wrappers
            .take(WRAPPER_REACH)
            .take_while(|&outer| view.size(outer) == view.size(code))
            .last();
        let row = tree[outermost.unwrap_or(code)].parent;
        if tree[row].tag() == "tr" || tree.budget.is_spent() {
            continue;
        }
        let mut filled = view
            .tree
            .children(row)
            .take(MAX_ROW_CHILDREN)
            .filter(|&child| view.size(child) > 0);
        let (Some(left), Some(right), None) = (filled.next(), filled.next(), filled.next()) else {
            continue;
        };
        let is_left = Some(right) == outermost;
        let column = if is_left { left } else { right };
        // Numbers after the code, in a block like its own, are what it prints.
        let is_output =
            !is_left && !matches!(tree[column].tag(), "ul" | "ol") && !is_named(view, column);
        let Some(numbers) = counts(view, column).filter(|run| run.len() > 1 && !is_output) else {
            continue;
        };
        if lines::read(view, code)
            .lines()
            .count()
            .abs_diff(numbers.len())
            <= 1
        {
            columns.push(column);
        }
    }
    columns.sort_unstable();
    columns
}

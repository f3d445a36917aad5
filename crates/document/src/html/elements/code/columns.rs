//! Finds the columns of line numbers that stand beside a block of code.

use super::{
    gutter::{counts, is_named},
    lines,
};
use crate::html::dom::visible_tree::VisibleTree;

/// How many elements, the code included, may wrap one column.
const WRAPPER_REACH: usize = 4;
/// How many of a row's children are examined for its two columns.
const MAX_ROW_CHILDREN: usize = 8;

/// Finds the columns that have as many numbers as their code has lines, in document order.
pub fn find(visible: &VisibleTree) -> Vec<usize> {
    let tree = visible.tree;
    let mut columns = Vec::new();
    for code in (1..tree.len())
        .filter(|&id| matches!(tree[id].tag(), "pre" | "code") && visible.size(id) > 0)
    {
        let wrappers = std::iter::once(code).chain(tree.ancestors(code));
        let outermost = wrappers
            .take(WRAPPER_REACH)
            .take_while(|&outer| visible.size(outer) == visible.size(code))
            .last();
        let row = tree[outermost.unwrap_or(code)].parent;
        if tree[row].tag() == "tr" || tree.budget.is_spent() {
            continue;
        }
        let mut filled = visible
            .tree
            .children(row)
            .take(MAX_ROW_CHILDREN)
            .filter(|&child| visible.size(child) > 0);
        let (Some(left), Some(right), None) = (filled.next(), filled.next(), filled.next()) else {
            continue;
        };
        let is_left = Some(right) == outermost;
        let column = if is_left { left } else { right };
        // Numbers that follow the code in a block of the same kind are the code's output.
        let is_output =
            !is_left && !matches!(tree[column].tag(), "ul" | "ol") && !is_named(visible, column);
        let Some(numbers) = counts(visible, column).filter(|run| run.len() > 1 && !is_output)
        else {
            continue;
        };
        if lines::read(visible, code)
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

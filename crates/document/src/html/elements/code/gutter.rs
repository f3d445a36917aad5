//! Tells line numbers from numbers that are part of the code.

use std::ops::Range;

use super::marks::{class_has, is_line};
use crate::html::dom::visible_tree::VisibleTree;

/// Whether the element is marked as line numbers, and holds only digits.
pub fn is_named(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    let is_marked = class_has(
        node,
        &[
            "lineno",
            "linenum",
            "linesnum",
            "linenr",
            "gutter",
            "numbering",
            "lnnumbers",
            "blobnum",
            "crayonnums",
        ],
    ) || node
        .classes()
        .any(|class| matches!(class, "ln" | "lnt" | "lnr" | "select-none"))
        || node
            .inline_style("user-select")
            .or_else(|| node.inline_style("-webkit-user-select"))
            == Some("none");
    let is_numeral =
        |c: char| c.is_ascii_digit() || c.is_whitespace() || matches!(c, '.' | ':' | '|');
    // A numbered line that is blank, or a whole block that happens to hold only digits, is still
    // code.
    is_marked
        && !is_line(node)
        && !matches!(node.tag(), "code" | "ol")
        && visible
            .descendants(id)
            .all(|inner| tree[inner].text().chars().all(is_numeral))
}

/// Returns the range of numbers in an element, if it holds nothing else and they count upward.
pub fn counts(visible: &VisibleTree, id: usize) -> Option<Range<u32>> {
    let words = visible
        .descendants(id)
        .flat_map(|inner| visible.tree[inner].text().split_whitespace());
    let mut numbers = words.map(|word| word.parse::<u32>().ok());
    let first = numbers.next()??;
    numbers.try_fold(first..first.checked_add(1)?, |run, number| {
        (number? == run.end).then_some(run.start..run.end.checked_add(1)?)
    })
}

/// An element that holds one number, and is the first thing on its line.
pub struct Numeral {
    pub value: u32,
    /// The bytes of the number within the code.
    pub text: Range<usize>,
    /// Whether the markup sets the number apart from the rest of the line.
    pub is_boxed: bool,
}

/// Removes the numerals if they number the lines. A table of data may count in its first column
/// too, but there the numbers are plain tokens, with a space or a sign after each.
pub fn strip(code: String, numerals: &[Numeral]) -> String {
    let counts = numerals
        .windows(2)
        .all(|pair| pair[0].value.checked_add(1) == Some(pair[1].value));
    let touches_word =
        |numeral: &Numeral| code[numeral.text.end..].starts_with(char::is_alphabetic);
    let is_gutter = counts
        && numerals.len() >= 2
        && numerals.len() == code.lines().filter(|line| !line.trim().is_empty()).count()
        && numerals
            .iter()
            .any(|numeral| numeral.is_boxed || touches_word(numeral));
    if !is_gutter {
        return code;
    }
    let mut stripped = String::with_capacity(code.len());
    let mut copied = 0;
    for numeral in numerals {
        stripped.push_str(&code[copied..numeral.text.start]);
        copied = numeral.text.end;
    }
    stripped.push_str(&code[copied..]);
    if stripped.trim().is_empty() {
        code
    } else {
        stripped
    }
}

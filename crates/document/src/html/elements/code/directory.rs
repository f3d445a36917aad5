//! Recognizes a web server's directory listing, which is a `<pre>`. Its links are its content,
//! unlike the cross-references in code.

use percent_encoding::percent_decode_str;

use crate::html::dom::visible_tree::VisibleTree;

/// The number of lines that name no file: the column headings, and the link to the parent folder.
const HEAD_LINES: usize = 2;

/// Whether nearly every line of a `<pre>` links to the file that it names.
pub fn is_listing(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let files = visible
        .child_elements(id)
        .filter(|&child| names_its_file(visible, child))
        .count();
    if files == 0 || tree[id].tag() != "pre" {
        return false;
    }
    let lines = super::lines::read(visible, id)
        .lines()
        .filter(|line| !line.trim().is_empty())
        .count();
    lines <= HEAD_LINES + files + files / 4
}

fn names_its_file(visible: &VisibleTree, id: usize) -> bool {
    let tree = visible.tree;
    let node = &visible.tree[id];
    let Some(href) = node.attribute("href").filter(|_| node.tag() == "a") else {
        return false;
    };
    // In code, a file's name is in quotes or brackets.
    let is_quoted = node.end < tree.len()
        && tree[node.end]
            .text()
            .starts_with(['"', '\'', '>', ';', ')']);
    let Some(label) = tree.label_of(id).filter(|_| !is_quoted) else {
        return false;
    };
    let file = percent_decode_str(
        href.trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or(href),
    )
    .decode_utf8_lossy();
    match ["..>", "...", "…"]
        .iter()
        .find_map(|cut| label.strip_suffix(cut))
    {
        Some(start) => !start.is_empty() && file.starts_with(start),
        None => label.trim_end_matches(['/', '@']) == file,
    }
}

//! Finds the operations of a web API. A reference draws them as buttons and gives them the classes
//! of their tags, so they would pass for boilerplate.

use super::{blocks::BlockKind, segmented::SegmentedPage};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// Returns the blocks that name an HTTP method with a path right after it.
pub fn find(page: &SegmentedPage) -> Vec<usize> {
    let is_operation = |&index: &usize| {
        let block = &page.blocks[index];
        let is_start = |method: &&&str| {
            block
                .text
                .get(..method.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(method))
        };
        let Some(method) = METHODS
            .iter()
            .find(is_start)
            .filter(|_| block.kind == BlockKind::Text)
        else {
            return false;
        };
        match block.text[method.len()..].trim_start() {
            "" => page
                .blocks
                .get(index + 1)
                .is_some_and(|next| next.text.starts_with('/')),
            path => path.starts_with('/') && !path.starts_with("/ "),
        }
    };
    (0..page.blocks.len()).filter(is_operation).collect()
}

//! Finds good places to cut a text.

use crate::markdown::syntax::{self, LineKind};

/// Returns the byte at which to end a window. That is a block boundary in the text's second half,
/// or else the end of a line, a sentence or a word.
pub fn best_cut(text: &str) -> usize {
    let half = text.floor_char_boundary(text.len() / 2);
    let after_last = |marks: &[&str]| {
        marks
            .iter()
            .filter_map(|mark| text[half..].rfind(mark).map(|at| half + at + mark.len()))
            .max()
    };
    let block = last_block_boundary(text).filter(|&at| at > half);
    block
        .or_else(|| after_last(&["\n\n"]))
        .or_else(|| after_last(&["\n"]))
        .or_else(|| after_last(&[". ", "。", "！", "？", "；"]))
        .or_else(|| after_last(&[" ", "，"]))
        .unwrap_or(text.len())
}

/// Finds the end of the last blank line that is outside a fence and does not part a heading from
/// its text.
fn last_block_boundary(text: &str) -> Option<usize> {
    let mut boundary = None;
    let mut is_after_heading = false;
    for line in syntax::lines(text) {
        if line.kind != LineKind::Blank {
            is_after_heading = line.kind == LineKind::Heading;
        } else if !is_after_heading && line.text.ends_with('\n') {
            boundary = Some(line.end());
        }
    }
    boundary
}

//! Repeats a table's cell in the later rows that it spans, where an empty cell would read as no
//! value.

use reader_protocol::{DITTO, MAX_REPEATED_CHARS};

use crate::office::model::{Block, Inline, Row, text_of};

/// Fills the `covered` columns of the last row from the row above it. The first row is the header,
/// which is not repeated.
pub fn fill(rows: &mut [Row], covered: &[usize]) {
    let is_filled = |cell: &Vec<Block>| cell.iter().any(Block::is_shown);
    let [_, earlier @ .., row] = rows else { return };
    let Some(above) = earlier.last().filter(|_| row.iter().any(is_filled)) else {
        return;
    };
    for &column in covered {
        if let (Some(cell), Some(source)) = (row.get_mut(column), above.get(column))
            && !is_filled(cell)
            && is_filled(source)
        {
            cell.push(repeat(source));
        }
    }
}

fn repeat(cell: &[Block]) -> Block {
    let is_text = |inline: &Inline| matches!(inline, Inline::Text(run) if run.link.is_none() && run.style.is_shown());
    match cell
        .iter()
        .filter(|block| block.is_shown())
        .collect::<Vec<_>>()[..]
    {
        [only @ Block::Paragraph(paragraph)]
            if paragraph.marker.is_none()
                && paragraph.inlines.iter().all(is_text)
                && text_of(&paragraph.inlines).chars().count() <= MAX_REPEATED_CHARS =>
        {
            only.clone()
        }
        _ => Block::plain(DITTO),
    }
}

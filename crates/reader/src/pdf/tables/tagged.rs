//! Detects the tables that the tag tree declares. Tags are often generated automatically, so a
//! table is accepted only if the layout of the page agrees with them.

use std::collections::BTreeMap;

use super::DetectedTable;
use crate::pdf::{
    block::{CellWords, PdfBlock, PdfTable},
    geometry::Rect,
    lines,
    tags::{CellPosition, PageTags},
    words::Word,
};

pub fn find<'a>(words: &[&'a Word], tags: &PageTags) -> Vec<DetectedTable<'a>> {
    let mut cells: BTreeMap<CellPosition, CellWords> = BTreeMap::new();
    for &word in words {
        if let Some(place) = tags.of(word).and_then(|tag| tag.cell) {
            cells.entry(place).or_default().push(word);
        }
    }
    let cells: Vec<_> = cells.into_iter().collect();
    cells
        .chunk_by(|a, b| a.0.table == b.0.table)
        .filter_map(|cells| read(cells, words))
        .collect()
}

fn read<'a>(
    cells: &[(CellPosition, CellWords<'a>)],
    page: &[&'a Word],
) -> Option<DetectedTable<'a>> {
    let rect = Rect::around(cells.iter().map(|(_, words)| lines::rect_of(words)));
    let mut columns: BTreeMap<usize, Rect> = BTreeMap::new();
    for (place, words) in cells.iter().filter(|(place, _)| place.column_span == 1) {
        let own = lines::rect_of(words);
        columns
            .entry(place.column)
            .and_modify(|column| *column = column.union(own))
            .or_insert(own);
    }
    let columns: Vec<_> = columns.into_values().collect();
    let are_columns_apart = columns
        .windows(2)
        .all(|pair| pair[0].right <= pair[1].left + 1.0);
    let holds_many_numbers = |(_, words): &(CellPosition, CellWords)| {
        let lines = lines::of_words(words.iter().copied());
        let numbers = lines
            .iter()
            .flat_map(lines::TextLine::phrases)
            .map(lines::text_of);
        numbers.filter(|text| lines::is_number(text)).count() > 1
    };
    let tagged: usize = cells.iter().map(|(_, words)| words.len()).sum();
    let has_untagged_words = page
        .iter()
        .filter(|word| rect.contains_centre_of(word.rect))
        .count()
        > tagged;
    if !are_columns_apart || has_untagged_words || cells.iter().any(holds_many_numbers) {
        return None;
    }
    let mut rows = Vec::new();
    for cells in cells.chunk_by(|a, b| a.0.row == b.0.row) {
        let mut row = vec![Vec::new(); cells[cells.len() - 1].0.column + 1];
        for (place, words) in cells {
            row[place.column].extend(words);
        }
        rows.push(row);
    }
    let table = PdfTable::new(rows);
    (table.full_rows() >= 2).then_some(DetectedTable {
        rect,
        block: PdfBlock::Table(table),
    })
}

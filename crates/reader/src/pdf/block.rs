//! The blocks that layout analysis finds on a page: paragraphs, tables and preformatted text.

use std::collections::HashSet;

use super::{geometry::Rect, lines::TextLine, words::Word};

pub enum PdfBlock<'a> {
    Paragraph(Paragraph<'a>),
    /// A heading that comes from a bookmark whose title does not appear on its page.
    Bookmark {
        title: String,
        level: usize,
    },
    Table(PdfTable<'a>),
    /// A table whose structure is in doubt. Its words keep their positions, as preformatted text.
    Layout(Vec<TextLine<'a>>),
    /// Code, a formula or the labels of a chart. Their words also keep their positions.
    Figure(Vec<TextLine<'a>>),
}

pub struct Paragraph<'a> {
    pub lines: Vec<TextLine<'a>>,
    pub role: ParagraphRole,
    /// The right edge of the paragraph's column. It shows whether a line wrapped or was ended on
    /// purpose.
    pub margin: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ParagraphRole {
    Text,
    Heading(usize),
    /// A list item whose first word is the bullet.
    Bullet,
    /// A list item whose first word is the number.
    Numbered(u32),
}

pub type CellWords<'a> = Vec<&'a Word>;

/// A table as a rectangular grid. The words of a cell that spans several positions are in the first
/// of them.
#[derive(Clone)]
pub struct PdfTable<'a> {
    pub rows: Vec<Vec<CellWords<'a>>>,
    /// The row and the column of each position to which a cell above reaches down.
    pub covered: HashSet<(usize, usize)>,
}

impl<'a> PdfBlock<'a> {
    pub fn words(&self) -> Box<dyn Iterator<Item = &'a Word> + '_> {
        match self {
            Self::Paragraph(Paragraph { lines, .. })
            | Self::Layout(lines)
            | Self::Figure(lines) => Box::new(lines.iter().flat_map(|line| &line.words).copied()),
            Self::Table(table) => Box::new(table.rows.iter().flatten().flatten().copied()),
            Self::Bookmark { .. } => Box::new(std::iter::empty()),
        }
    }

    pub fn rect(&self) -> Rect {
        Rect::around(self.words().map(|word| word.rect))
    }
}

impl<'a> PdfTable<'a> {
    /// Builds a table without its empty rows and columns.
    pub fn new(mut rows: Vec<Vec<CellWords<'a>>>) -> Self {
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut is_used = vec![false; width];
        for row in &mut rows {
            row.resize(width, Vec::new());
            row.iter()
                .zip(&mut is_used)
                .for_each(|(cell, is_used)| *is_used |= !cell.is_empty());
        }
        for row in &mut rows {
            let mut is_used = is_used.iter();
            row.retain(|_| is_used.next() == Some(&true));
        }
        Self {
            rows,
            covered: HashSet::new(),
        }
    }

    pub fn insert_header(&mut self, header: &[Vec<CellWords<'a>>]) {
        self.rows.splice(0..0, header.iter().cloned());
        let moved = |(row, column)| (row + header.len(), column);
        self.covered = self.covered.drain().map(moved).collect();
    }

    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// Returns the share of the cells that are not empty.
    pub fn density(&self) -> f32 {
        super::geometry::share(self.rows.iter().flatten(), |cell| !cell.is_empty())
    }

    /// Returns the number of rows with at least two cells that are not empty.
    pub fn full_rows(&self) -> usize {
        self.rows
            .iter()
            .filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() >= 2)
            .count()
    }
}

//! What a page is made of, once its layout is understood.

use super::{geometry::Rect, lines::Line, words::Word};

pub enum Block<'a> {
    Paragraph(Paragraph<'a>),
    /// A bookmark whose words are not on its page.
    Bookmark {
        title: String,
        level: usize,
    },
    Table(Table<'a>),
    /// Lines whose words must stay where they are: a table whose structure is in doubt.
    Layout(Vec<Line<'a>>),
    /// The same for code, and for the labels of a chart.
    Figure(Vec<Line<'a>>),
}

pub struct Paragraph<'a> {
    pub lines: Vec<Line<'a>>,
    pub role: Role,
    /// The right edge of its column, which tells a line that was wrapped from one that was ended.
    pub margin: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Text,
    Heading(usize),
    /// Its first word is the bullet.
    Bullet,
    /// Its first word is the number.
    Numbered(u32),
}

pub type Cell<'a> = Vec<&'a Word>;

/// A cell that spans several places stands in the first of them.
#[derive(Clone)]
pub struct Table<'a> {
    pub rows: Vec<Vec<Cell<'a>>>,
}

impl<'a> Block<'a> {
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

impl<'a> Table<'a> {
    /// Leaves out the rows and columns that hold nothing.
    pub fn new(mut rows: Vec<Vec<Cell<'a>>>) -> Self {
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
        Self { rows }
    }

    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// The share of its places that hold something.
    pub fn density(&self) -> f32 {
        super::geometry::share(self.rows.iter().flatten(), |cell| !cell.is_empty())
    }

    /// How many rows have several cells.
    pub fn full_rows(&self) -> usize {
        self.rows
            .iter()
            .filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() >= 2)
            .count()
    }
}

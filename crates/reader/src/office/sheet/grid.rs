//! Keeps the text of a sheet's cells compactly, and writes them as rows.
//!
//! A cell's text has the form that [`reader_protocol::Part::Rows`] describes. Rows and columns with
//! no text are left out.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};

use reader_protocol::{DITTO, MAX_REPEATED_CHARS};

use super::address::{Address, Area};
use crate::{html::Html, office::model::Block};

/// A cell counts as at least this much text, since it has a place in memory too.
const MIN_CELL_BYTES: usize = 8;
/// In Markdown, each place of a row takes this much besides its text.
const SEPARATOR_BYTES: usize = 3;
/// More rows with one cell each are a list, and no title.
const MAX_TITLE_ROWS: usize = 20;
const EXCERPT_CHARS: usize = 40;

struct Cell {
    at: Address,
    /// The bytes of the cell's text in [`Grid::text`].
    start: u32,
    end: u32,
}

pub struct Grid {
    cells: Vec<Cell>,
    text: String,
    links: Vec<(Area, String)>,
    /// The bytes that may still be added.
    allowance: usize,
    pub is_too_large: bool,
}

impl Grid {
    pub fn new(allowance: usize) -> Self {
        Self {
            cells: Vec::new(),
            text: String::new(),
            links: Vec::new(),
            allowance,
            is_too_large: false,
        }
    }

    pub fn refuse(&mut self) {
        *self = Self::new(0);
        self.is_too_large = true;
    }

    pub fn push_text(&mut self, at: Address, text: &str) {
        self.fill_text(at.into(), text);
    }

    pub fn fill_text(&mut self, area: Area, text: &str) {
        let mut text = Cow::from(text.trim());
        if text.bytes().any(|byte| byte < b' ') {
            text = text
                .replace("\r\n", "\r")
                .replace('\n', "\r")
                .replace('\t', " ")
                .into();
        }
        if text.starts_with('<') {
            text = html_of_text(&text).into();
        }
        self.fill(area, &text);
    }

    pub fn fill_html(&mut self, area: Area, html: &str) {
        self.fill(area, &html.replace(['\t', '\n', '\r'], " "));
    }

    fn fill(&mut self, Area { first, last }: Area, text: &str) {
        if text.is_empty() {
            return;
        }
        let (rows, columns) = (first.row..=last.row, first.column..=last.column);
        let count = rows.size_hint().0.saturating_mul(columns.size_hint().0);
        let cost = count.saturating_mul(MIN_CELL_BYTES.max(text.len() + SEPARATOR_BYTES));
        let bounds = (
            self.text.len().try_into(),
            (self.text.len() + text.len()).try_into(),
        );
        let (Some(left), (Ok(start), Ok(end))) = (self.allowance.checked_sub(cost), bounds) else {
            return self.refuse();
        };
        self.allowance = left;
        self.text.push_str(text);
        for row in rows {
            let addresses = columns.clone().map(|column| Address { row, column });
            self.cells
                .extend(addresses.map(|at| Cell { at, start, end }));
        }
    }

    pub fn link(&mut self, area: Area, url: &str) {
        self.links.push((area, url.to_owned()));
    }

    pub fn has_text_in(&self, Area { first, last }: Area) -> bool {
        let (rows, columns) = (first.row..=last.row, first.column..=last.column);
        let mut addresses = self.cells.iter().map(|cell| cell.at);
        addresses.any(|at| rows.contains(&at.row) && columns.contains(&at.column))
    }

    /// Puts the cells in the order of their rows, which the methods below rely on.
    pub fn sort(&mut self) {
        if !self.cells.is_sorted_by_key(|cell| cell.at) {
            self.cells.sort_by_key(|cell| cell.at);
        }
    }

    /// Repeats each merged cell in the later rows that it spans, where an empty cell would read as
    /// no value. A row with no text of its own stays empty.
    pub fn repeat_merged(&mut self, areas: &[Area]) {
        let mut repeats = Vec::new();
        // Only areas that overlap, which no valid file has, can need more steps.
        let mut steps_left = 1000 + 4 * self.cells.len();
        let top = self.cells.first().map(|cell| cell.at.row);
        let cell_at = |at| self.cells_from(at).first().filter(|cell| cell.at == at);
        // The first row is a title or a header.
        for area in areas.iter().filter(|area| Some(area.first.row) != top) {
            let Some(text) = cell_at(area.first).map(|cell| self.text_of(cell)) else {
                continue;
            };
            let is_short = text.chars().nth(MAX_REPEATED_CHARS).is_none();
            let mut at = area.first;
            while at.row < area.last.row && steps_left > 0 {
                steps_left -= 1;
                let next = self.cells_from(Address::new(at.row + 1, 0_u32)).first();
                at.row = next.map_or(u32::MAX, |cell| cell.at.row);
                if next.is_some() && at.row <= area.last.row && cell_at(at).is_none() {
                    repeats.push((at, if is_short { text } else { DITTO }.to_owned()));
                }
            }
        }
        for (at, text) in repeats {
            self.fill(at.into(), &text);
        }
        self.sort();
    }

    fn text_of(&self, cell: &Cell) -> &str {
        &self.text[cell.start as usize..cell.end as usize]
    }

    fn cells_from(&self, at: Address) -> &[Cell] {
        &self.cells[self.cells.partition_point(|cell| cell.at < at)..]
    }

    pub fn excerpt(&self, at: Address) -> Option<String> {
        let cell = self.cells_from(at).first().filter(|cell| cell.at == at)?;
        let text = Some(self.text_of(cell)).filter(|text| !text.starts_with('<'))?;
        let mut excerpt: String = text.chars().take(EXCERPT_CHARS).collect();
        excerpt.extend((excerpt.len() < text.len()).then_some('…'));
        Some(excerpt.replace('\r', " "))
    }

    fn columns(cells: &[Cell]) -> Vec<u32> {
        let mut columns = BTreeSet::new();
        let mut last_row: &[Cell] = &[];
        for row in cells.chunk_by(|one, next| one.at.row == next.at.row) {
            let of = |cell: &Cell| cell.at.column;
            if !row.iter().map(of).eq(last_row.iter().map(of)) {
                columns.extend(row.iter().map(of));
            }
            last_row = row;
        }
        columns.into_iter().collect()
    }

    pub fn has_cell_in(
        &self,
        rows: Vec<RangeInclusive<u32>>,
        columns: Vec<RangeInclusive<u32>>,
    ) -> bool {
        let has_row = |rows: RangeInclusive<u32>| {
            let next = self.cells_from(Address::new(*rows.start(), 0_u32)).first();
            next.is_some_and(|cell| rows.contains(&cell.at.row))
        };
        let used = if columns.is_empty() {
            Vec::new()
        } else {
            Self::columns(&self.cells)
        };
        let has_column = |columns: RangeInclusive<u32>| {
            let next = used.get(used.partition_point(|own| own < columns.start()));
            next.is_some_and(|column| columns.contains(column))
        };
        rows.into_iter().any(has_row) || columns.into_iter().any(has_column)
    }

    fn links_by_cell(&self) -> HashMap<Address, &str> {
        let mut links = HashMap::new();
        for (Area { first, last }, url) in &self.links {
            let cells = self
                .cells_from(*first)
                .iter()
                .take_while(|cell| cell.at <= *last);
            let inside =
                cells.filter(|cell| (first.column..=last.column).contains(&cell.at.column));
            links.extend(inside.map(|cell| (cell.at, url.as_str())));
        }
        links
    }

    /// Returns the text of the cells that share one address, such as a value and a check box.
    fn content<'a>(&'a self, same: &[Cell], links: &HashMap<Address, &str>) -> Cow<'a, str> {
        let link = links.get(&same[0].at);
        if let ([only], None) = (same, link) {
            return self.text_of(only).into();
        }
        let mut html = Html::default();
        for text in same.iter().map(|cell| self.text_of(cell)) {
            let own = if text.starts_with('<') {
                text.into()
            } else {
                html_of_text(text)
            };
            html.open("p");
            if let Some(url) = link {
                html.open_with("a", &[("href", &url.replace(['\t', '\n', '\r'], ""))]);
            }
            html.markup(own.trim_start_matches("<p>"));
        }
        html.into_part().html.into()
    }

    /// Returns the titles above the table as paragraphs, and then the table. Returns `None` if they
    /// would take more than `allowance`, from which they are otherwise deducted.
    pub fn into_blocks(self, allowance: &mut usize) -> Option<Vec<Block>> {
        if self.is_too_large {
            return None;
        }
        let links = self.links_by_cell();
        let same_row = |one: &Cell, next: &Cell| one.at.row == next.at.row;
        let first_column = self.cells.iter().map(|cell| cell.at.column).min();
        // A single cell further right is no title, but the heading of a group of columns.
        let is_title = |row: &&[Cell]| row.iter().all(|cell| Some(cell.at.column) == first_column);
        let titles = self.cells.chunk_by(same_row).take_while(is_title);
        let mut titles: Vec<_> = titles.take(MAX_TITLE_ROWS + 1).collect();
        if titles.len() > MAX_TITLE_ROWS {
            titles.clear();
        }
        let cells = &self.cells[titles.iter().map(|row| row.len()).sum()..];
        let title = |row: &[Cell]| match self.content(row, &links) {
            html if html.starts_with('<') => Block::Html(html.into()),
            text => Block::plain(&text.replace('\r', "\n")),
        };
        let mut blocks: Vec<_> = titles.into_iter().map(title).collect();

        let columns = Self::columns(cells);
        let mut rows = String::new();
        let mut places = 0;
        for row in cells.chunk_by(same_row) {
            let mut place = 0;
            for same in row.chunk_by(|one, next| one.at == next.at) {
                while columns[place] < same[0].at.column {
                    rows.push('\t');
                    place += 1;
                }
                rows.push_str(&self.content(same, &links));
            }
            rows.push('\n');
            places += place + 1;
            if rows.len() + places * (SEPARATOR_BYTES - 1) > *allowance {
                return None;
            }
        }
        *allowance -= rows.len() + places * (SEPARATOR_BYTES - 1);
        blocks.extend((!rows.is_empty()).then_some(Block::Rows(rows)));
        Some(blocks)
    }
}

fn html_of_text(text: &str) -> String {
    format!(
        "<p>{}",
        html_escape::encode_text(text).replace('\r', "<br>")
    )
}

//! Collects one sheet of a workbook, and lays it out: a heading, a table, and then its drawings and
//! comments. Cells arrive one at a time and are kept only as their text.

mod address;
mod format;
mod grid;
pub mod print_header;
mod styles;

use std::{collections::BTreeSet, ops::RangeInclusive};

use reader_protocol::Caveat;

use self::grid::Grid;
pub use self::{
    address::{Address, Area},
    format::{NumberFormat, general, serial_of_iso_date},
    styles::{CellStyles, CellText},
};
use super::{
    appendix::Appendix,
    model::{Block, Inline, Run, Style, labelled},
    text::story::Story,
};

pub struct Sheet {
    name: String,
    grid: Grid,
    hidden_rows: Vec<RangeInclusive<u32>>,
    hidden_columns: Vec<RangeInclusive<u32>>,
    merged: Vec<Area>,
    /// The areas in which a conditional rule sets a number format.
    conditional: BTreeSet<Area>,
    has_unnamed_currency: bool,
    /// Whether the whole sheet is hidden, or a value by its number format.
    pub has_hidden_content: bool,
    pub has_formulas_without_values: bool,
    pub drawings: Vec<Block>,
    comments: Vec<(Address, Vec<Block>)>,
}

impl Sheet {
    pub fn new(name: &str, appendix: &Appendix) -> Self {
        Self {
            name: name.to_owned(),
            grid: Grid::new(appendix.sheet_allowance),
            hidden_rows: Vec::new(),
            hidden_columns: Vec::new(),
            merged: Vec::new(),
            conditional: BTreeSet::new(),
            has_unnamed_currency: false,
            has_hidden_content: false,
            has_formulas_without_values: false,
            drawings: Vec::new(),
            comments: Vec::new(),
        }
    }

    /// Whether the sheet is past the limit, so that reading on is useless.
    pub fn is_too_large(&self) -> bool {
        self.grid.is_too_large
    }

    pub fn refuse(&mut self) {
        self.grid.refuse();
    }

    pub fn number(&mut self, at: Address, value: f64, style: usize, styles: &CellStyles) {
        let (format, mut font) = styles.get(style);
        self.has_hidden_content |= format.hides(value);
        self.has_unnamed_currency |= format.has_unnamed_currency;
        font.font = None;
        self.styled(at, &format.number(value, styles.is_1904), font);
    }

    pub fn text(&mut self, at: Address, text: &CellText, style: usize, styles: &CellStyles) {
        let (format, font) = styles.get(style);
        match text {
            CellText::Plain(text) => self.styled(at, &format.text(text), font),
            CellText::Rich(runs) => {
                let runs = runs
                    .iter()
                    .map(|(text, own)| (text.as_str(), own.unwrap_or(font)));
                self.runs(at, runs);
            }
        }
    }

    pub fn plain(&mut self, at: Address, text: &str) {
        self.grid.push_text(at, text);
    }

    fn styled(&mut self, at: Address, text: &str, style: Style) {
        if style == Style::default() {
            self.plain(at, text);
        } else {
            self.runs(at, [(text, style)].into_iter());
        }
    }

    fn runs<'a>(&mut self, at: Address, runs: impl Iterator<Item = (&'a str, Style)>) {
        let mut story = Story::default();
        runs.for_each(|(text, style)| story.text(text, style));
        self.fill(at.into(), super::model::into_inlines(story.finish()));
    }

    /// Gives each cell of an area the same content.
    pub fn fill(&mut self, area: Area, inlines: Vec<Inline>) {
        let is_plain = |inline: &Inline| match inline {
            Inline::Text(Run { style, link, .. }) => *style == Style::default() && link.is_none(),
            other => matches!(other, Inline::LineBreak),
        };
        if inlines.iter().all(is_plain) {
            self.grid.fill_text(area, &super::model::text_of(&inlines));
        } else if inlines.iter().any(Inline::is_shown) {
            self.grid.fill_html(area, &super::write::cell_html(inlines));
        }
    }

    pub fn link(&mut self, area: Area, url: &str) {
        self.grid.link(area, url);
    }

    pub fn merge(&mut self, area: Area) {
        self.merged
            .extend((area.first.row < area.last.row).then_some(area));
    }

    /// Records that a conditional rule sets the number format of an area. The rule is a formula,
    /// which is not evaluated.
    pub fn format_conditionally(&mut self, area: Area) {
        self.conditional.insert(area);
    }

    pub fn has_text_in(&self, area: Area) -> bool {
        self.grid.has_text_in(area)
    }

    pub fn hide_rows(&mut self, rows: RangeInclusive<u32>) {
        self.hidden_rows.push(rows);
    }

    pub fn hide_columns(&mut self, columns: RangeInclusive<u32>) {
        self.hidden_columns.push(columns);
    }

    pub fn comment(&mut self, at: Address, author: &str, text: Vec<Block>) {
        if text.iter().any(Block::is_shown) {
            self.comments.push((at, labelled(author, text)));
        }
    }

    pub fn finish(mut self, appendix: &mut Appendix) -> Vec<Block> {
        self.grid.sort();
        let hides_cells = self.grid.has_cell_in(self.hidden_rows, self.hidden_columns);
        self.grid.repeat_merged(&self.merged);
        let mut comments = Vec::new();
        for (at, text) in self.comments {
            // The table has no addresses, so the cell is named by its text too.
            let place = match self.grid.excerpt(at) {
                Some(excerpt) => format!("{at} ({excerpt})"),
                None => at.to_string(),
            };
            comments.extend(labelled(&place, text));
        }
        let mut blocks = self
            .grid
            .into_blocks(&mut appendix.sheet_allowance)
            .unwrap_or_else(|| {
                appendix.note(Caveat::SheetsTooLarge(vec![self.name.clone()]));
                vec![Block::plain(
                    "(The cells of this sheet are left out for their size.)",
                )]
            });
        blocks.extend(self.drawings);
        if !comments.is_empty() {
            blocks.push(Block::heading(3, "Comments"));
            blocks.extend(comments);
        }
        if self.has_formulas_without_values {
            appendix.note(Caveat::FormulasWithoutValues);
        }
        if blocks.iter().any(Block::is_shown) {
            blocks.insert(0, Block::heading(2, &self.name));
            if hides_cells || self.has_hidden_content {
                appendix.note(Caveat::HiddenCellsShown);
            }
            if !self.conditional.is_empty() {
                let areas: Vec<_> = self.conditional.iter().map(Area::to_string).collect();
                let place = format!("{}!{}", self.name, areas.join(" "));
                appendix.note(Caveat::ConditionalFormats(vec![place]));
            }
            if self.has_unnamed_currency {
                appendix.note(Caveat::UnnamedCurrency(vec![self.name]));
            }
        }
        blocks
    }
}

/// Returns the text of the error value that the binary formats store as this code.
pub fn error_text(code: u8) -> &'static str {
    match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0f => "#VALUE!",
        0x17 => "#REF!",
        0x1d => "#NAME?",
        0x24 => "#NUM!",
        _ => "#N/A",
    }
}

pub fn boolean_text(is_true: bool) -> &'static str {
    if is_true { "TRUE" } else { "FALSE" }
}

/// Decodes the short form in which the binary formats store most numbers.
pub fn rk_number(rk: i32) -> f64 {
    let value = if rk & 2 == 0 {
        f64::from_bits(u64::from(rk.cast_unsigned() & !3) << 32)
    } else {
        f64::from(rk >> 2)
    };
    if rk & 1 == 0 { value } else { value / 100.0 }
}

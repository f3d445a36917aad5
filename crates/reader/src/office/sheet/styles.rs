//! The cell styles of a workbook, as far as they change what a cell says.

use std::{collections::HashMap, rc::Rc};

use super::format::NumberFormat;
use crate::{
    office::model::{Mark, Script, Style},
    symbols::SymbolFont,
};

pub enum CellText {
    Plain(String),
    /// A run without a style has the font of its cell.
    Rich(Vec<(String, Option<Style>)>),
}

#[derive(Default)]
pub struct CellStyles {
    /// Whether dates count from 1904, as they did on the Macintosh.
    pub is_1904: bool,
    pub fonts: Vec<Style>,
    /// Whether each of the styles for conditional rules sets a number format.
    pub rule_sets_format: Vec<bool>,
    formats: HashMap<u32, Rc<NumberFormat>>,
    styles: Vec<(Rc<NumberFormat>, usize)>,
    general: NumberFormat,
}

impl CellStyles {
    pub fn font(name: &str, is_struck: bool, script: Script) -> Style {
        let mut style = Style::default();
        style.set(Mark::Struck, is_struck);
        style.script = script;
        style.font = SymbolFont::named(name);
        style
    }

    /// Adds a font from the fields that XLS and XLSB have in common.
    pub fn add_binary_font(&mut self, name: &str, flags: u16, script: u16) {
        let script = match script {
            1 => Script::Super,
            2 => Script::Sub,
            _ => Script::Baseline,
        };
        self.fonts.push(Self::font(name, flags & 8 != 0, script));
    }

    pub fn add_format(&mut self, id: u32, code: &str) {
        self.formats.insert(id, NumberFormat::parse(code).into());
    }

    pub fn add_style(&mut self, format: u32, font: usize) {
        let built_in = || NumberFormat::built_in(format).into();
        let format = self.formats.entry(format).or_insert_with(built_in);
        self.styles.push((format.clone(), font));
    }

    pub fn is_date(&self, index: usize) -> bool {
        self.get(index).0.is_date()
    }

    /// Writes a value that a chart draws. Its format counts only if it makes a date of it.
    pub fn date_or_number(&self, value: f64, style: usize) -> String {
        let format = if self.is_date(style) {
            self.get(style).0
        } else {
            &self.general
        };
        format.number(value, self.is_1904)
    }

    pub(super) fn get(&self, index: usize) -> (&NumberFormat, Style) {
        match self.styles.get(index) {
            Some((format, font)) => (format, self.fonts.get(*font).copied().unwrap_or_default()),
            None => (&self.general, Style::default()),
        }
    }

    /// Builds a text from its UTF-16 units, and the offset and the font with which each run starts.
    pub fn rich_text(&self, units: &[u16], runs: impl Iterator<Item = (usize, usize)>) -> CellText {
        let mut pieces = Vec::new();
        let (mut start, mut style) = (0, None);
        for (offset, font) in runs {
            let end = offset.clamp(start, units.len());
            pieces.push((String::from_utf16_lossy(&units[start..end]), style));
            (start, style) = (end, self.fonts.get(font).copied());
        }
        let rest = String::from_utf16_lossy(&units[start..]);
        if pieces.is_empty() {
            return CellText::Plain(rest);
        }
        pieces.push((rest, style));
        CellText::Rich(pieces)
    }
}

impl CellText {
    pub fn into_blocks(self) -> Vec<crate::office::model::Block> {
        let mut story = crate::office::text::story::Story::default();
        match self {
            Self::Plain(text) => story.text(&text, Style::default()),
            Self::Rich(runs) => {
                for (text, style) in runs {
                    story.text(&text, style.unwrap_or_default());
                }
            }
        }
        story.finish()
    }
}

//! Reads the sheets of an OpenDocument workbook as a stream. Each cell has the text that it shows.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{Reader, drawing};
use crate::{
    office::{
        model::{Block, Inline, Mark, Style, into_inlines},
        sheet::{Address, Area, Sheet},
        text::story::Story,
    },
    xml::{Element, XmlStream},
};

/// Returns the last of the rows or columns for which an element stands.
fn last_of(element: &Element, first: u32, repeats: &str) -> u32 {
    first.saturating_add(element.number(repeats).unwrap_or(1_u32).max(1) - 1)
}

fn is_hidden(element: &Element) -> bool {
    matches!(element.attribute("visibility"), Some("collapse" | "filter"))
}

impl Reader<'_> {
    pub(super) fn sheets(&mut self, xml: &mut XmlStream) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut current: Option<Sheet> = None;
        let mut next = Address::default();
        let mut prompts = HashMap::new();
        while let Some(start) = xml.next_start() {
            match (start.name(), &mut current) {
                ("table", _) => {
                    blocks.extend(
                        current
                            .take()
                            .into_iter()
                            .flat_map(|own| own.finish(self.appendix)),
                    );
                    let sheet = current.insert(Sheet::new(
                        start.attribute("name").unwrap_or("Sheet"),
                        self.appendix,
                    ));
                    let mut styles = self.styles.chain("table", &start);
                    sheet.has_hidden_content = styles
                        .any(|own| own.get("table-properties").flag("display") == Some(false));
                    next = Address::default();
                }
                // These hold earlier values of cells, and a copy of the data of other files.
                ("tracked-changes" | "dde-links", _) => drop(xml.finish(start)),
                ("content-validation", _) => {
                    let rule = xml.finish(start);
                    prompts.insert(
                        rule.attribute("name").unwrap_or("").to_owned(),
                        rule.get("help-message").clone(),
                    );
                }
                ("forms", _) => self.read_controls(&xml.finish(start)),
                ("shapes", Some(sheet)) => sheet.drawings.extend(self.blocks(&xml.finish(start))),
                ("table-column", Some(sheet)) => {
                    let last = last_of(&start, next.column, "number-columns-repeated");
                    if is_hidden(&start) {
                        sheet.hide_columns(next.column..=last);
                    }
                    next.column = last.saturating_add(1);
                }
                ("table-row", Some(sheet)) if !sheet.is_too_large() => {
                    let last = last_of(&start, next.row, "number-rows-repeated");
                    if is_hidden(&start) {
                        sheet.hide_rows(next.row..=last);
                    }
                    self.row(&xml.finish(start), next.row..=last, &mut prompts, sheet);
                    next.row = last.saturating_add(1);
                }
                _ => {}
            }
        }
        blocks.extend(
            current
                .into_iter()
                .flat_map(|own| own.finish(self.appendix)),
        );
        blocks
    }

    /// `prompts` has the help of each rule for input, until it is given at the rule's first cell.
    fn row(
        &mut self,
        row: &Element,
        rows: RangeInclusive<u32>,
        prompts: &mut HashMap<String, Element>,
        sheet: &mut Sheet,
    ) {
        let mut column = 0;
        for cell in row.children() {
            let area = Area {
                first: Address::new(*rows.start(), column),
                last: Address::new(
                    *rows.end(),
                    last_of(cell, column, "number-columns-repeated"),
                ),
            };
            column = area.last.column.saturating_add(1);
            if let Some(prompt) = cell
                .attribute("content-validation-name")
                .and_then(|name| prompts.remove(name))
            {
                sheet.comment(
                    area.first,
                    prompt.attribute("title").unwrap_or(""),
                    self.blocks(&prompt),
                );
            }
            let mut story = Story::default();
            for child in cell.children() {
                match child.name() {
                    "annotation" => sheet.comment(area.first, "", self.comment(child)),
                    name if drawing::is_shape(name) => {
                        sheet.drawings.extend(self.shape(child, false));
                    }
                    _ => self.cell_text(child, cell, &mut story),
                }
            }
            let mut inlines = into_inlines(story.finish());
            if !cell.get("p").exists() {
                // A program that formats nothing saves only the value, or only the formula.
                let names = [
                    "string-value",
                    "date-value",
                    "time-value",
                    "boolean-value",
                    "value",
                ];
                let value = names.into_iter().find_map(|name| cell.attribute(name));
                let formula = cell
                    .attribute("formula")
                    .filter(|_| value.is_none() && cell.attribute("value-type").is_some());
                sheet.has_formulas_without_values |= formula.is_some();
                inlines.extend(
                    value
                        .or(formula.map(|own| own.trim_start_matches("of:")))
                        .map(Inline::plain),
                );
            }
            for inline in &mut inlines {
                if let Inline::Text(run) = inline {
                    run.style.set(Mark::Bold, false);
                    run.style.set(Mark::Italic, false);
                }
            }
            sheet.fill(area, inlines);
        }
    }

    fn cell_text(&mut self, content: &Element, cell: &Element, story: &mut Story) {
        match content.name() {
            "p" | "h" => self.paragraph(
                content,
                story,
                self.styles.apply(Style::default(), "table-cell", cell),
            ),
            _ => self.block(content, story),
        }
    }
}

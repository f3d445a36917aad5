//! Writes a chart as its title and a table of its data.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Block, Row};

/// The values of a series or the names of its categories, by the index of their point.
pub type Points = BTreeMap<usize, String>;

#[derive(Default)]
pub struct Chart {
    pub title: String,
    /// The names of the categories' axis and of the values' axis.
    pub category_title: String,
    pub value_title: String,
    pub series: Vec<Series>,
    /// Labels and text boxes that the author has written into the chart.
    pub texts: Vec<String>,
}

#[derive(Default)]
pub struct Series {
    pub name: String,
    /// In a scatter chart, these are the values of x.
    pub categories: Points,
    pub values: Points,
}

impl Chart {
    pub fn into_blocks(self) -> Vec<Block> {
        let mut caption = match self.title.trim() {
            "" => "Chart".to_owned(),
            title => format!("Chart: {}", title.replace('\n', " ")),
        };
        if !self.value_title.trim().is_empty() {
            caption.extend([" (", self.value_title.trim(), ")"]);
        }
        let mut blocks = vec![Block::plain(&caption)];
        // Series share a table only where they share their categories.
        let mut number = 0;
        let groups = self
            .series
            .chunk_by(|one, next| one.categories == next.categories || next.categories.is_empty());
        for group in groups {
            let mut head = vec![cell(&self.category_title)];
            for series in group {
                number += 1;
                let unnamed = format!("Series {number}");
                head.push(cell(if series.name.is_empty() {
                    &unnamed
                } else {
                    &series.name
                }));
            }
            let categories = &group[0].categories;
            let points = group.iter().flat_map(|series| series.values.keys());
            let points: BTreeSet<_> = points.chain(categories.keys()).collect();
            let row = |point: &usize| -> Row {
                let number = categories
                    .is_empty()
                    .then(|| point.saturating_add(1).to_string());
                let values = group.iter().map(|series| series.values.get(point));
                let texts = [categories.get(point).or(number.as_ref())]
                    .into_iter()
                    .chain(values);
                texts
                    .map(|text| cell(text.map_or("", String::as_str)))
                    .collect()
            };
            blocks.push(Block::Table(
                [head]
                    .into_iter()
                    .chain(points.into_iter().map(row))
                    .collect(),
            ));
        }
        let title_alone = Some(self.category_title).filter(|_| self.series.is_empty());
        blocks.extend(
            title_alone
                .iter()
                .chain(&self.texts)
                .map(|text| Block::plain(text)),
        );
        blocks
    }
}

fn cell(text: &str) -> Vec<Block> {
    vec![Block::plain(text)]
}

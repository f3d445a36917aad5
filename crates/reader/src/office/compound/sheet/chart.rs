//! Reads the charts of Excel and of Microsoft Graph.

use std::collections::BTreeMap;

use super::{
    Workbook,
    cells::{LABEL, NUMBER},
    objects::{OBJECT_TEXT, object_text},
    records::{BEGIN, Cursor, END, Record, records},
};
use crate::{
    bytes::Bytes,
    office::{
        chart::{Chart, Series},
        model::Block,
        sheet::general,
    },
};

const SERIES: u16 = 0x1003;
const SERIES_TEXT: u16 = 0x100d;
const TEXT_START: u16 = 0x1025;
/// Says what the text before it is the title of.
const TEXT_OWNER: u16 = 0x1027;
/// Says which of the series' data the next cells are a copy of.
const CACHE_KIND: u16 = 0x1065;
const GRAPH_NUMBER: u16 = 0x0003;

/// Reads the records up to the chart's end. A chart has a copy of its data only if that is not on
/// its own sheet.
pub fn read<'a>(records: &mut impl Iterator<Item = Record<'a>>, workbook: &Workbook) -> Vec<Block> {
    let mut chart = Chart::default();
    let mut boxes = Vec::new();
    // This is `None` while a text would be the name of the last series.
    let mut label: Option<String> = None;
    let mut cache = 0;
    let mut depth = 1;
    for record in records {
        let body = record.body;
        match record.kind {
            BEGIN => depth += 1,
            END if depth == 1 => break,
            END => depth -= 1,
            SERIES => {
                label = None;
                chart.series.push(Series::default());
            }
            TEXT_START => label = Some(String::new()),
            SERIES_TEXT => {
                let own = label
                    .as_mut()
                    .or(chart.series.last_mut().map(|series| &mut series.name));
                if let Some(own) = own {
                    *own = workbook.cursor(&record, 2).string(1);
                }
            }
            TEXT_OWNER => match (body.u16_at(0), label.take().unwrap_or_default()) {
                (1, text) => chart.title = text,
                (2, text) if chart.value_title.is_empty() => chart.value_title = text,
                (3, text) if chart.category_title.is_empty() => chart.category_title = text,
                (_, text) => chart.texts.push(text),
            },
            OBJECT_TEXT => boxes.extend(object_text(&record, workbook).0),
            CACHE_KIND => cache = body.u16_at(0),
            NUMBER | LABEL => {
                let text = match record.kind {
                    LABEL => workbook.cursor(&record, 6).string(2),
                    _ => workbook
                        .styles
                        .date_or_number(body.f64_at(6), body.size16_at(4)),
                };
                match (cache, chart.series.get_mut(body.size16_at(2))) {
                    (1, Some(series)) => drop(series.values.insert(body.size16_at(0), text)),
                    (2, Some(series)) => drop(series.categories.insert(body.size16_at(0), text)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    let (filled, empty): (Vec<_>, Vec<_>) = chart
        .series
        .into_iter()
        .partition(|own| !own.values.is_empty());
    let names: Vec<_> = empty
        .iter()
        .map(|own| own.name.as_str())
        .filter(|name| !name.is_empty())
        .collect();
    chart
        .texts
        .extend((!names.is_empty()).then(|| format!("Series: {}", names.join(", "))));
    chart.series = filled;
    [chart.into_blocks(), boxes].concat()
}

/// Reads a chart of Microsoft Graph, which has a small sheet of its own for its data.
pub fn read_graph(stream: &[u8]) -> Vec<Block> {
    let mut rows: BTreeMap<usize, BTreeMap<usize, String>> = BTreeMap::new();
    for record in records(stream) {
        let text = match record.kind {
            GRAPH_NUMBER => general(record.body.f64_at(7)),
            LABEL => Cursor::new(&record, 7, None).string(1),
            _ => continue,
        };
        let row = rows.entry(record.body.size16_at(0)).or_default();
        row.insert(record.body.size16_at(2).min(4000), text);
    }
    let row = |cells: BTreeMap<usize, String>| {
        let mut row = Vec::new();
        for (column, text) in cells {
            row.resize(column, Vec::new());
            row.push(vec![Block::plain(&text)]);
        }
        row
    };
    let is_label = |record: &Record| !matches!(record.kind, BEGIN | END | LABEL);
    let mut blocks = read(&mut records(stream).filter(is_label), &Workbook::default());
    blocks.insert(1, Block::Table(rows.into_values().map(row).collect()));
    blocks
}

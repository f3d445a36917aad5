//! Reads a chart from the copy of its data that it keeps for drawing.

use super::{part::Part, shape_text};
use crate::{
    office::{
        chart::{Chart, Points, Series},
        model::Block,
        sheet::{NumberFormat, general},
    },
    xml::Element,
};

pub fn read(part: &Part) -> Vec<Block> {
    // The embedded workbook has the same data as the chart.
    part.account_for(&["package", "oleObject"]);
    let space = part.xml();
    let is_1904 =
        space.get("date1904").exists() && space.get("date1904").flag("val") != Some(false);
    let plot = space.get("chart").get("plotArea");
    let mut chart = Chart::default();
    let axes = plot
        .children()
        .filter(|own| own.name().ends_with("Ax") || own.name() == "axis");
    for (index, axis) in axes.enumerate() {
        let is_category = match axis.name() {
            "valAx" => index == 0 && plot.find("xVal").exists(),
            "axis" => axis.get("catScaling").exists(),
            _ => true,
        };
        let own = if is_category {
            &mut chart.category_title
        } else {
            &mut chart.value_title
        };
        let title = text(axis.get("title"));
        own.extend([
            if own.is_empty() || title.is_empty() {
                ""
            } else {
                "; "
            },
            &title,
        ]);
    }
    for series in plot
        .descendants()
        .filter(|own| matches!(own.name(), "ser" | "series"))
    {
        let name = text(series);
        // The charts that came with Office 2016 keep their data apart from their series.
        let id = series.get("dataId").attribute("val");
        let data = space
            .get("chartData")
            .all("data")
            .find(|data| data.attribute("id") == id);
        let mut categories = Points::new();
        for source in data.unwrap_or(series).children() {
            let name = match (source.name(), source.attribute("type")) {
                ("cat" | "xVal", _) | (_, Some("cat" | "x")) => {
                    categories = points(source, is_1904);
                    continue;
                }
                ("val" | "yVal" | "numDim", _) => name.clone(),
                ("bubbleSize", _) => format!("{name} (size)").trim().to_owned(),
                _ => continue,
            };
            let (categories, values) = (categories.clone(), points(source, is_1904));
            chart.series.push(Series {
                name,
                categories,
                values,
            });
        }
        let labels = series
            .find_all("dLbl")
            .filter(|label| !label.find("fld").exists());
        chart.texts.extend(labels.map(text));
        chart.texts.extend(
            series
                .find_all("dlblRangeCache")
                .map(|cache| joined(&points(cache, is_1904))),
        );
    }
    // A title without a text of its own shows the name of the only series, or else these words.
    let title = space.get("chart").get("title");
    chart.title = match (text(title), &chart.series[..]) {
        (own, _) if !own.is_empty() || !title.exists() || title.find("r").exists() => own,
        (_, [only]) if !only.name.is_empty() => only.name.clone(),
        _ => "Chart Title".into(),
    };
    if chart.category_title.is_empty() && plot.find("xVal").exists() {
        chart.category_title = "x".into();
    }
    for shapes in part.related("chartUserShapes") {
        chart
            .texts
            .extend(shapes.xml().find_all("txBody").map(shape_text::plain));
    }
    chart.into_blocks()
}

fn joined(points: &Points) -> String {
    let texts: Vec<_> = points.values().map(String::as_str).collect();
    texts.join(", ")
}

/// Returns the title of a chart or an axis, or the name of a series.
fn text(owner: &Element) -> String {
    let source = owner.get("tx");
    let values: Vec<_> = source.find_all("v").map(Element::text).collect();
    match shape_text::plain(source) {
        rich if !rich.is_empty() => rich,
        _ if values.is_empty() => source.find("f").text().to_owned(),
        _ => values.join(" "),
    }
}

/// Reads a list of values. Categories of several levels are joined, from the outermost in.
fn points(source: &Element, is_1904: bool) -> Points {
    let is_numeric =
        source.name() == "numDim" || source.children().any(|own| own.name().starts_with("num"));
    let mut levels: Vec<_> = source.find_all("lvl").collect();
    if levels.is_empty() {
        levels.push(source);
    }
    let mut all = Points::new();
    for level in levels {
        let code = level
            .attribute("formatCode")
            .unwrap_or(level.find("formatCode").text());
        let format = NumberFormat::parse(code);
        let mut own = Points::new();
        for point in level.find_all("pt") {
            let text = if point.get("v").exists() {
                point.get("v").text()
            } else {
                point.text()
            };
            let text = match text.trim().parse::<f64>().ok().filter(|_| is_numeric) {
                // A chart draws the exact value, so its format counts only if it gives it a meaning.
                Some(value) if format.is_date() => format.number(value, is_1904),
                Some(value) if code.contains('%') => general(value * 100.0) + "%",
                Some(value) => general(value),
                None => text.to_owned(),
            };
            own.insert(point.number("idx").unwrap_or(own.len()), text);
        }
        if all.is_empty() {
            all = own;
            continue;
        }
        for (index, inner) in &mut all {
            if let Some((_, outer)) = own.range(..=index).next_back() {
                *inner = format!("{outer} / {inner}");
            }
        }
    }
    // A program that draws nothing itself saves only the range of cells.
    if all.is_empty() && source.find("f").exists() {
        all.insert(0, format!("={}", source.find("f").text()));
    }
    all
}

//! Reads the text and the tables of DrawingML, which slides, diagrams and a sheet's shapes share.

use super::{math, part::Part};
use crate::{
    office::{
        appendix::Appendix,
        model::{Block, Inline, Mark, Role, Script, Style},
        slide::AutoNumbers,
        text::{fields::ANY_PAGE, lists, row_spans, story::Story},
    },
    symbols::SymbolFont,
    xml::Element,
};

/// Reads a text body. `inherited` has the list styles that apply after its own, from the nearest on.
pub fn read(
    part: &Part,
    body: &Element,
    inherited: &[&Element],
    appendix: &mut Appendix,
) -> Vec<Block> {
    let mut story = Story::default();
    let mut numbers = AutoNumbers::default();
    for paragraph in body.all("p") {
        let own = paragraph.get("pPr");
        let level = own.number("lvl").unwrap_or(0_usize).min(lists::LEVELS - 1);
        let level_name = format!("lvl{}pPr", level + 1);
        let styles = [body.get("lstStyle")]
            .into_iter()
            .chain(inherited.iter().copied());
        let cascade: Vec<_> = [own]
            .into_iter()
            .chain(styles.map(|own| own.get(&level_name)))
            .collect();
        for run in paragraph.children() {
            read_run(part, run, &mut story);
        }
        let settings = || cascade.iter().flat_map(|properties| properties.children());
        let is_bullet =
            |own: &&Element| matches!(own.name(), "buNone" | "buChar" | "buAutoNum" | "buBlip");
        let bullet = settings().find(is_bullet).unwrap_or(Element::missing());
        let marker = match bullet.name() {
            _ if !story.has_content() => None,
            "buAutoNum" => {
                let scheme = bullet.attribute("type").unwrap_or("arabicPeriod");
                Some(numbers.advance(
                    level,
                    scheme,
                    bullet.number("startAt").unwrap_or(1),
                    appendix,
                ))
            }
            name => {
                numbers.interrupt(level);
                let font = settings()
                    .find(|own| own.name() == "buFont")
                    .and_then(font_of);
                let sign = bullet.attribute("char").unwrap_or("");
                Some(lists::bullet(sign, font, level))
                    .filter(|_| matches!(name, "buChar" | "buBlip"))
            }
        };
        story.end_paragraph(Role::Body, marker);
    }
    story.finish()
}

fn font_of(font: &Element) -> Option<SymbolFont> {
    SymbolFont::named(font.attribute("typeface")?)
}

fn read_run(part: &Part, run: &Element, story: &mut Story) {
    match run.name() {
        "br" => story.inline(Inline::LineBreak),
        "m" | "oMath" | "oMathPara" => story.inline(math::read(run)),
        "fld" if run.get("t").text() == "‹#›" => story.text(ANY_PAGE, Style::default()),
        "r" | "fld" => {
            let properties = run.get("rPr");
            let mut style = Style::default();
            style.set(Mark::Bold, properties.flag("b") == Some(true));
            style.set(Mark::Italic, properties.flag("i") == Some(true));
            style.set(
                Mark::Struck,
                matches!(
                    properties.attribute("strike"),
                    Some("sngStrike" | "dblStrike")
                ),
            );
            style.set(Mark::Capitals, properties.attribute("cap") == Some("all"));
            let baseline = properties.attribute("baseline").unwrap_or("");
            style.script = match baseline.trim_end_matches('%').parse::<f32>() {
                Ok(offset) if offset > 0.0 => Script::Super,
                Ok(offset) if offset < 0.0 => Script::Sub,
                _ => Script::Baseline,
            };
            style.font = font_of(properties.get("latin"));
            story.link = part.link(properties.get("hlinkClick")).map(Into::into);
            let text = run.get("t").text().replace("_x000B_", "\n");
            match font_of(properties.get("sym")) {
                Some(font) => story.text(&font.translate_private(&text), style),
                None => story.text(&text, style),
            }
        }
        _ => {}
    }
}

pub fn table(part: &Part, table: &Element, appendix: &mut Appendix) -> Block {
    let mut rows = Vec::new();
    for row in table.all("tr") {
        let cells = row.all("tc");
        let is_covered = |cell: &Element| cell.flag("vMerge") == Some(true);
        let columns = cells.clone().enumerate();
        let covered: Vec<_> = columns
            .filter_map(|(column, cell)| is_covered(cell).then_some(column))
            .collect();
        let texts = cells.map(|cell| read(part, cell.get("txBody"), &[], appendix));
        rows.push(texts.collect());
        row_spans::fill(&mut rows, &covered);
    }
    Block::Table(rows)
}

/// Returns the text of a body without its formatting, with a line for each paragraph.
pub fn plain(body: &Element) -> String {
    let line = |paragraph: &Element| {
        paragraph
            .find_all("t")
            .map(Element::text)
            .collect::<String>()
    };
    let lines: Vec<_> = body.find_all("p").map(line).collect();
    lines.join("\n").trim().to_owned()
}

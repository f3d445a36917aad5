//! Carries out the control words of RTF.

use super::{FontScript, Format, ParagraphFormat, Reader};
use crate::office::{
    model::{Mark, Role, Script, Style},
    text::fields::ANY_PAGE,
};

/// Returns the text for which a control word stands.
fn character(name: &str) -> Option<&'static str> {
    Some(match name {
        "line" | "page" | "column" => "\n",
        "tab" => "\t",
        "~" | "emspace" | "enspace" | "qmspace" => " ",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        "chpgn" => ANY_PAGE,
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn control(&mut self, name: &str, number: Option<i32>, format: &mut Format) {
        let size = usize::try_from(number.unwrap_or(0)).unwrap_or(0);
        let paragraph = &mut format.paragraph;
        match name {
            "u" => self.unicode(number.unwrap_or(0), *format),
            "uc" => format.replacement_length = size,
            "par" | "sect" if self.flow.story.ends_at(format.style) => {
                self.end_paragraph(*format, format.paragraph.table_depth);
            }
            "par" | "sect" => self.flow.marker = None,
            "cell" | "nestcell" => {
                let depth = if name == "cell" {
                    1
                } else {
                    paragraph.table_depth.max(2)
                };
                self.end_paragraph(*format, depth);
                self.flow.tables.end_cell();
            }
            "row" | "nestrow" => {
                let depth = if name == "row" {
                    1
                } else {
                    paragraph.table_depth.max(2)
                };
                self.flow.tables.push(depth, self.flow.story.take_blocks());
                self.flow.tables.end_row(self.flow.edges.clone());
            }
            "trowd" => self.flow.edges = vec![0],
            "trleft" => self.flow.edges = vec![number.unwrap_or(0)],
            "cellx" => self.flow.edges.push(number.unwrap_or(0)),
            "pard" => *paragraph = ParagraphFormat::default(),
            "intbl" => paragraph.table_depth = paragraph.table_depth.max(1),
            "itap" => paragraph.table_depth = size,
            "s" => {
                paragraph.role = number
                    .and_then(|own| self.header.roles.get(&own))
                    .copied()
                    .unwrap_or_default();
            }
            "outlinelevel" if paragraph.role == Role::Body => {
                paragraph.role = Role::of_outline_level(size);
            }
            "ls" => paragraph.list = number.map(i32::cast_unsigned),
            "ilvl" => paragraph.list_level = size,
            "plain" => {
                (format.style, format.font, format.script) =
                    (Style::default(), self.header.default_font, None);
            }
            "loch" | "hich" => format.script = Some(FontScript::SingleByte),
            "dbch" => format.script = Some(FontScript::DoubleByte),
            "f" => {
                format.font = number.unwrap_or(0);
                format.script.take_if(|own| *own == FontScript::DoubleByte);
            }
            "af" if format.script == Some(FontScript::DoubleByte) => {
                format.east_asian_font = number;
            }
            _ => match character(name) {
                Some(text) => self.flow.story.text(text, format.style),
                None => apply(&mut format.style, name, number),
            },
        }
    }

    fn unicode(&mut self, code: i32, format: Format) {
        let [low, high, ..] = code.to_le_bytes();
        let unit = u16::from_le_bytes([low, high]);
        let before = self.high_surrogate.take();
        if (0xd800..0xdc00).contains(&unit) {
            self.high_surrogate = Some(unit);
            return;
        }
        let units: Vec<_> = before.into_iter().chain([unit]).collect();
        let mut style = format.style;
        style.font = self.font(format.font).symbols;
        self.flow
            .story
            .text(&String::from_utf16_lossy(&units), style);
    }
}

fn apply(style: &mut Style, name: &str, number: Option<i32>) {
    let is_on = number != Some(0);
    match name {
        "b" => style.set(Mark::Bold, is_on),
        "i" => style.set(Mark::Italic, is_on),
        "strike" | "striked" => style.set(Mark::Struck, is_on),
        "caps" => style.set(Mark::Capitals, is_on),
        "v" => style.set(Mark::Hidden, is_on),
        "deleted" | "mvf" => style.set(Mark::Deleted, is_on),
        "super" if is_on => style.script = Script::Super,
        "sub" if is_on => style.script = Script::Sub,
        "super" | "sub" | "nosupersub" => style.script = Script::Baseline,
        "up" => style.shift(number.unwrap_or(6)),
        "dn" => style.shift(number.unwrap_or(6).saturating_neg()),
        _ => {}
    }
}

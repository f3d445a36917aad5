//! Reads the content of a run: text, symbols, the marks of fields, notes and drawings.

use super::{StoryReader, styles, switch};
use crate::{
    office::{
        model::{Mark, NoteKind, Style},
        ooxml::drawing::Graphics,
        text::story::Story,
    },
    symbols::{self, SymbolFont},
    xml::Element,
};

impl StoryReader<'_, '_> {
    pub(super) fn run(&mut self, run: &Element, base: Style) {
        let properties = run.get("rPr");
        let mut style = self.document.styles.run_style(base, properties);
        if self.is_deleted {
            style.set(Mark::Deleted, true);
        }
        for element in run.children() {
            match element.name() {
                "t" | "delText" | "instrText" | "delInstrText" => {
                    let is_stray =
                        element.name().ends_with("nstrText") && !self.story.is_in_instruction();
                    // A line feed in the XML is only a space.
                    let text = if is_stray {
                        String::new()
                    } else {
                        element.text().replace('\n', " ")
                    };
                    match styles::any_symbol_font(properties) {
                        Some(font) => self.story.text(&font.translate_private(&text), style),
                        None => self.story.text(&text, style),
                    }
                }
                "tab" | "ptab" => self.story.text("\t", style),
                "br" | "cr" => self.story.text("\n", style),
                "noBreakHyphen" => self.story.text("-", without_font(style)),
                "sym" => {
                    let font = element.attribute("font").and_then(SymbolFont::named);
                    let code = u32::from_str_radix(element.attribute("char").unwrap_or(""), 16);
                    let symbol = symbols::character(font, code.unwrap_or(0xfffd));
                    self.story.text(&symbol, without_font(style));
                }
                "fldChar" => self.field_mark(element, style),
                "ruby" => {
                    self.children(element.get("rubyBase"), base);
                    let reading: String =
                        element.get("rt").find_all("t").map(Element::text).collect();
                    self.story.ruby(&reading, style);
                }
                "footnoteReference" => self.note(NoteKind::Footnote, element, style),
                "endnoteReference" => self.note(NoteKind::Endnote, element, style),
                "commentReference" => self.note(NoteKind::Comment, element, style),
                "drawing" | "pict" | "object" => self.drawing(element, style),
                "p" | "tbl" | "r" | "sdt" | "hyperlink" => self.element(element, base),
                _ => {}
            }
        }
    }

    fn field_mark(&mut self, mark: &Element, style: Style) {
        match mark.attribute("fldCharType") {
            Some("begin") => self.story.begin_field(style),
            Some("separate") => return self.story.separate_field(),
            _ => return self.story.end_field(),
        }
        let (check_box, list) = (
            mark.get("ffData").get("checkBox"),
            mark.get("ffData").get("ddList"),
        );
        if check_box.exists() {
            let is_checked = switch(check_box, "checked").or(switch(check_box, "default"));
            self.story
                .set_field_value(symbols::check_box(is_checked == Some(true)));
        }
        let choice = list
            .get("result")
            .number("val")
            .or(list.get("default").number("val"));
        if let Some(entry) = list.all("listEntry").nth(choice.unwrap_or(0)) {
            self.story
                .set_field_value(entry.attribute("val").unwrap_or(""));
        }
    }

    fn note(&mut self, kind: NoteKind, reference: &Element, style: Style) {
        let key = (
            kind,
            reference.attribute("id").unwrap_or_default().to_owned(),
        );
        if let Some(blocks) = self.document.notes.remove(&key) {
            self.story.note(kind, blocks, style);
        }
    }

    fn drawing(&mut self, drawing: &Element, style: Style) {
        let mut graphics = Graphics::new(self.part);
        let (part, document, is_running) = (self.part, &mut *self.document, self.story.is_running);
        graphics.walk(drawing, self.appendix, &mut |content, appendix| {
            let story = if is_running {
                Story::running()
            } else {
                Story::default()
            };
            document.read_story(part, content, story, appendix)
        });
        self.story.anchored_graphics(graphics.finish(), style);
    }
}

fn without_font(mut style: Style) -> Style {
    style.font = None;
    style
}

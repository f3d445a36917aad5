//! Reads the groups of RTF that are no plain text: fields, notes, headers, pictures and objects.

use encoding_rs::WINDOWS_1252;
use reader_protocol::Caveat;

use super::{Format, Reader, tree::Group};
use crate::{
    bytes::Bytes,
    office::{
        embedded, metafile,
        model::{Block, Inline, Mark, NoteKind, Role, Style, into_inlines, labelled, text_of},
        ooxml::math,
        text::story::Story,
    },
    symbols,
    xml::Element,
};

/// These hold settings, or repeat for older programs what stands beside them.
#[rustfmt::skip]
const WITHOUT_CONTENT: [&str; 18] = [
    "fonttbl", "colortbl", "stylesheet", "listtable", "listoverridetable", "filetbl", "nonshppict",
    "nonesttables", "shprslt", "xe", "tc", "pn", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc",
    "mmathPr", "mmathPict",
];
/// Most groups that a reader may skip hold settings. These hold content.
const OPTIONAL_WITH_CONTENT: [&str; 6] = [
    "shppict",
    "shpinst",
    "nesttableprops",
    "do",
    "ud",
    "fldinst",
];

impl Reader<'_> {
    pub(super) fn group(&mut self, group: &Group, format: Format) {
        let mut inside = format;
        inside.style = Style::default();
        match group.name() {
            "info" => {
                let title = group.find("title").map(|own| self.plain_text(own, inside));
                self.appendix.set_title(&title.unwrap_or_default());
            }
            "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr"
            | "footerf" => {
                let blocks = self.apart(group, inside, Story::running());
                self.appendix.running_text.extend(blocks);
            }
            "footnote" => {
                let kind = if group.number("ftnalt").is_some() {
                    NoteKind::Endnote
                } else {
                    NoteKind::Footnote
                };
                let blocks = self.apart(group, inside, Story::default());
                self.flow.story.note(kind, blocks, format.style);
            }
            "atnauthor" => self.author = self.plain_text(group, inside),
            "annotation" => {
                let blocks = self.apart(group, inside, Story::default());
                self.flow.story.note(
                    NoteKind::Comment,
                    labelled(&self.author, blocks),
                    format.style,
                );
            }
            "shptxt" | "dptxbxtext" => {
                let story = if self.flow.story.is_running {
                    Story::running()
                } else {
                    Story::default()
                };
                let blocks = self.apart(group, inside, story);
                self.flow.story.graphics(blocks);
            }
            "listtext" | "pntext" => {
                self.flow.marker = Some(self.plain_text(group, inside).trim().to_owned());
            }
            "field" => self.field(group, format),
            "pict" if !format.style.has(Mark::Deleted) => self.picture(group, format),
            "pict" => {}
            "object" => self.object(group, format),
            "mmath" => {
                let formula = self.math_element(group, inside);
                self.flow.story.inline(math::read(&formula));
            }
            // The text is here twice, and the second time in Unicode.
            "upr" => group
                .find("ud")
                .into_iter()
                .for_each(|own| self.group(own, format)),
            "sp" => self.shape_property(group, format),
            name if WITHOUT_CONTENT.contains(&name) => {}
            name if group.is_optional() && !OPTIONAL_WITH_CONTENT.contains(&name) => {}
            _ => drop(self.content(group, format)),
        }
    }

    fn plain_text(&mut self, group: &Group, format: Format) -> String {
        text_of(&into_inlines(self.apart(group, format, Story::default())))
    }

    fn field(&mut self, field: &Group, format: Format) {
        self.flow.story.begin_field(format.style);
        if let Some(instruction) = field.groups().find(|own| own.name() == "fldinst") {
            self.content(instruction, format);
        }
        if let Some(form) = field.find("formfield") {
            let form = form
                .groups()
                .find(|own| own.number("fftype").is_some())
                .unwrap_or(form);
            // The result is 25 until a person has changed the field.
            let result = form
                .number("ffres")
                .filter(|own| *own != 25)
                .or(form.number("ffdefres"))
                .unwrap_or(0);
            let chosen = form
                .groups()
                .filter(|own| own.name() == "ffl")
                .nth(result.try_into().unwrap_or(0));
            let value = chosen.map(|own| self.plain_text(own, format));
            self.flow
                .story
                .set_field_value(value.as_deref().unwrap_or(symbols::check_box(result != 0)));
        }
        self.flow.story.separate_field();
        for result in field.groups().filter(|own| own.name() != "fldinst") {
            self.group(result, format);
        }
        self.flow.story.end_field();
    }

    fn shape_property(&mut self, property: &Group, format: Format) {
        let (Some(name), Some(value)) = (property.find("sn"), property.find("sv")) else {
            return;
        };
        match self.plain_text(name, format).trim() {
            "pib" => drop(self.content(value, format)),
            "gtextUNICODE" => {
                let word_art = self.plain_text(value, format);
                self.flow.story.graphics(vec![Block::plain(&word_art)]);
            }
            _ => {}
        }
    }

    fn picture(&mut self, picture: &Group, format: Format) {
        let mut alt = String::new();
        for property in picture.find("picprop").into_iter().flat_map(Group::groups) {
            let [name, value] =
                ["sn", "sv"].map(|own| property.find(own).map(|own| self.plain_text(own, format)));
            if name.as_deref() == Some("wzDescription") {
                alt = value.unwrap_or_default();
            }
        }
        let mut blocks = vec![Block::of_inlines(Role::Body, vec![Inline::picture(&alt)])];
        if picture
            .number("wmetafile")
            .or(picture.number("emfblip"))
            .is_some()
        {
            blocks.extend(metafile::text_blocks(&picture.data()));
        }
        self.flow.story.graphics(blocks);
    }

    /// The data of an object has the name of its class, two more strings, and then its bytes.
    fn object(&mut self, object: &Group, format: Format) {
        let data = object.find("objdata").map(Group::data).unwrap_or_default();
        let class = data
            .slice(12, data.size32_at(8))
            .decode_to_null(WINDOWS_1252);
        let rest = (0..3).fold(data.tail(8), |rest, _| rest.tail(4 + rest.size32_at(0)));
        let bytes = rest.slice(4, rest.size32_at(0));
        match class.as_str() {
            "" => {}
            "Package" => embedded::packaged_file(bytes, self.appendix),
            _ if class.starts_with("Equation") => self.appendix.note(Caveat::FormulaObjects(1)),
            _ => embedded::file(&class, bytes, self.appendix),
        }
        object
            .find("result")
            .into_iter()
            .for_each(|own| self.group(own, format));
    }

    /// The groups of a formula are the elements of OMML, each with an `m` before its name.
    fn math_element(&mut self, group: &Group, format: Format) -> Element {
        let name = group.name().strip_prefix('m').unwrap_or("r");
        let is_formula_part = |own: &&Group| {
            own.name().starts_with('m')
                || own.groups().any(|inner| inner.name().starts_with('m'))
                || own.number("mr").is_some()
        };
        let parts: Vec<_> = group
            .groups()
            .filter(is_formula_part)
            .filter(|own| own.name() != "mmathPict")
            .collect();
        if parts.is_empty() || group.number("mr").is_some() {
            let text = self.plain_text(group, format);
            let name = if group.number("mr").is_some() {
                "r"
            } else {
                name
            };
            return Element::new(
                name,
                &[("val", &text)],
                vec![Element::with_text("t", text.clone())],
            );
        }
        let name = if group.name().starts_with('m') {
            name
        } else {
            "group"
        };
        Element::new(
            name,
            &[],
            parts
                .into_iter()
                .map(|own| self.math_element(own, format))
                .collect(),
        )
    }
}

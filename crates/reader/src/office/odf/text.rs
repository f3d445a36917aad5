//! Reads the paragraphs and the tables of an OpenDocument file.

use super::{Reader, drawing};
use crate::{
    office::{
        model::{Block, Mark, NoteKind, Role, Row, Style, labelled, withheld_text},
        text::{fields::ANY_PAGE, story::Story},
    },
    symbols,
    xml::{Element, Node},
};

/// The tables of a text or a slide are never this large. Those of a sheet are not read here.
const MAX_REPEATS: usize = 1024;
const MAX_SPACES: usize = 256;

impl Reader<'_> {
    /// Reads the content of a cell, a note or a box, which is no part of a list around it.
    pub(super) fn apart(&mut self, parent: &Element, story: &mut Story, style: Style) {
        let outer = self.lists.open.take();
        for element in parent.children() {
            match element.name() {
                "p" | "h" => self.paragraph(element, story, style),
                _ => self.block(element, story),
            }
        }
        self.lists.open = outer;
    }

    pub(super) fn block(&mut self, element: &Element, story: &mut Story) {
        match element.name() {
            "p" | "h" => self.paragraph(element, story, Style::default()),
            "list" => self.list(element, story),
            "table" => {
                let rows = self.rows(element, story.is_running);
                story.block(Block::Table(rows));
            }
            "tracked-changes" => {
                for change in element
                    .children()
                    .filter(|own| own.get("deletion").exists())
                {
                    self.deletions.insert(
                        change.attribute("id").unwrap_or("").into(),
                        change.get("deletion").clone(),
                    );
                }
            }
            "forms" => self.read_controls(element),
            "section" if element.attribute("display") == Some("none") => {
                story.text(
                    &withheld_text(self.blocks(element)),
                    Style::default().with(Mark::Hidden),
                );
            }
            "change" => self.inline(element, story, Style::default()),
            name if drawing::is_shape(name) => self
                .shape(element, story.is_running)
                .into_iter()
                .for_each(|own| story.block(own)),
            // These are the templates from which an index is made, and the declarations of variables.
            name if name.ends_with("-source") || name.ends_with("-decls") => {}
            _ => element.children().for_each(|own| self.block(own, story)),
        }
    }

    pub(super) fn paragraph(&mut self, paragraph: &Element, story: &mut Story, outer: Style) {
        let role = self.styles.role(paragraph);
        let mut style = self.styles.apply(outer, "paragraph", paragraph);
        if matches!(role, Role::Heading(_) | Role::Quote) {
            style.set(Mark::Italic, false);
        }
        let marker = self.marker(paragraph);
        self.inlines(paragraph, story, style);
        story.end_paragraph(role, marker);
    }

    fn inlines(&mut self, parent: &Element, story: &mut Story, style: Style) {
        for node in &parent.nodes {
            match node {
                Node::Text(text) => story.text(&text.replace('\n', " "), style),
                Node::Element(element) => self.inline(element, story, style),
            }
        }
    }

    fn inline(&mut self, element: &Element, story: &mut Story, style: Style) {
        match element.name() {
            "span" => self.inlines(element, story, self.styles.apply(style, "text", element)),
            "s" => story.text(
                &" ".repeat(element.number("c").unwrap_or(1).min(MAX_SPACES)),
                style,
            ),
            "tab" => story.text("\t", style),
            "line-break" => story.text("\n", style),
            "a" => {
                let url = element
                    .attribute("href")
                    .filter(|url| !url.is_empty() && !url.starts_with('#'));
                let outer = std::mem::replace(&mut story.link, url.map(Into::into));
                self.inlines(element, story, style);
                story.link = outer;
            }
            "note" => {
                let is_endnote = element.attribute("note-class") == Some("endnote");
                let kind = if is_endnote {
                    NoteKind::Endnote
                } else {
                    NoteKind::Footnote
                };
                story.note(kind, self.blocks(element.get("note-body")), style);
            }
            "annotation" => story.note(NoteKind::Comment, self.comment(element), style),
            "ruby" => {
                self.inlines(element.get("ruby-base"), story, style);
                story.ruby(&element.get("ruby-text").whole_text(), style);
            }
            "bookmark" | "bookmark-start" => {
                story.bookmark(element.attribute("name").unwrap_or(""));
            }
            "change" => {
                if let Some(deletion) = element
                    .attribute("change-id")
                    .and_then(|id| self.deletions.remove(id))
                {
                    let paragraphs = deletion
                        .descendants()
                        .filter(|own| matches!(own.name(), "p" | "h"));
                    let texts: Vec<_> = paragraphs.map(Element::whole_text).collect();
                    story.text(&texts.join(" "), style.with(Mark::Deleted));
                }
            }
            "hidden-text" if element.flag("is-hidden") == Some(true) => {
                story.text(
                    element.attribute("string-value").unwrap_or(""),
                    style.with(Mark::Hidden),
                );
            }
            "fieldmark" => story.text(&form_field(element), style),
            "page-number" | "page-count" if story.is_running || element.text().starts_with('<') => {
                story.text(ANY_PAGE, style);
            }
            // On a page that is printed, these stand for the values of that moment.
            "sheet-name" | "title" | "date" | "time"
                if story.is_running
                    && element.flag("fixed") != Some(true)
                    && !element.text().contains(char::is_alphabetic) => {}
            "sheet-name" if story.is_running => {}
            "number" | "script" => {}
            name if drawing::is_shape(name) => {
                story.graphics(self.shape(element, story.is_running));
            }
            _ => self.inlines(element, story, style),
        }
    }

    pub(super) fn comment(&mut self, annotation: &Element) -> Vec<Block> {
        labelled(annotation.get("creator").text(), self.blocks(annotation))
    }

    pub(super) fn rows(&mut self, parent: &Element, is_running: bool) -> Vec<Row> {
        let repeats = |own: &Element, name| own.number(name).unwrap_or(1).min(MAX_REPEATS);
        let mut rows = Vec::new();
        for child in parent.children() {
            if child.name() != "table-row" {
                rows.extend(self.rows(child, is_running));
                continue;
            }
            let mut row = Row::new();
            for cell in child
                .children()
                .filter(|own| own.name().ends_with("table-cell"))
            {
                let mut story = if is_running {
                    Story::running()
                } else {
                    Story::default()
                };
                self.apart(cell, &mut story, Style::default());
                row.extend(std::iter::repeat_n(
                    story.finish(),
                    repeats(cell, "number-columns-repeated"),
                ));
            }
            rows.extend(std::iter::repeat_n(
                row,
                repeats(child, "number-rows-repeated"),
            ));
        }
        rows
    }

    pub(super) fn read_controls(&mut self, forms: &Element) {
        for control in forms.descendants() {
            let first = |names: &[&str]| {
                names
                    .iter()
                    .find_map(|name| control.attribute(name))
                    .unwrap_or("")
            };
            let text = match control.name() {
                "checkbox" | "radio" => {
                    let state = first(&["current-state", "current-selected", "state", "selected"]);
                    format!(
                        "{} {}",
                        symbols::check_box(matches!(state, "checked" | "true")),
                        first(&["label"])
                    )
                }
                "listbox" => {
                    let chosen = control
                        .children()
                        .filter(|own| own.flag("current-selected") == Some(true));
                    chosen
                        .filter_map(|own| own.attribute("label"))
                        .collect::<Vec<_>>()
                        .join(", ")
                }
                "password" | "hidden" => continue,
                _ => first(&["current-value", "label", "value"]).to_owned(),
            };
            self.controls
                .extend(control.attribute("id").map(|id| (id.to_owned(), text)));
        }
    }
}

/// Returns the state of a check box or a drop-down list that came from one of Word's forms.
fn form_field(field: &Element) -> String {
    let values = |name| {
        field
            .children()
            .filter(move |own| own.attribute("name") == Some(name))
            .filter_map(|own| own.attribute("value"))
    };
    if field
        .attribute("type")
        .is_some_and(|kind| kind.ends_with("FORMCHECKBOX"))
    {
        return symbols::check_box(values("Checkbox_Checked").any(|own| own == "true")).into();
    }
    let chosen = values("Dropdown_Selected").find_map(|own| own.parse().ok());
    values("Dropdown_ListEntry")
        .nth(chosen.unwrap_or(0))
        .unwrap_or("")
        .into()
}

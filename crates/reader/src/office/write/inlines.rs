//! Writes the content of a paragraph.

use std::rc::Rc;

use super::{Writer, note_id, scripts};
use crate::{
    office::model::{Block, Inline, Mark, NoteKind, Run},
    symbols,
};

const MARK_TAGS: [(Mark, &str); 4] = [
    (Mark::Bold, "b"),
    (Mark::Italic, "i"),
    (Mark::Struck, "del"),
    (Mark::Code, "code"),
];

impl Writer {
    pub(super) fn inlines(&mut self, mut inlines: Vec<Inline>) {
        self.withheld.collect(&inlines);
        inlines.retain(|inline| !matches!(inline, Inline::Text(run) if !run.style.is_shown()));
        scripts::resolve(&mut inlines);
        let mut link = None;
        for inline in inlines {
            let own_link = match &inline {
                Inline::Text(run) => run.link.clone(),
                _ => None,
            };
            self.change_link(&mut link, own_link);
            self.inline(inline);
        }
        self.change_link(&mut link, None);
    }

    fn change_link(&mut self, open: &mut Option<Rc<str>>, next: Option<Rc<str>>) {
        if *open == next {
            return;
        }
        if open.is_some() {
            self.html.close("a");
        }
        if let Some(url) = &next {
            self.html.open_with("a", &[("href", url)]);
        }
        *open = next;
    }

    fn inline(&mut self, inline: Inline) {
        match inline {
            Inline::Text(run) => self.run(&run),
            Inline::LineBreak => self.html.open("br"),
            Inline::Picture { alt, url } => {
                self.pictures += 1;
                let alt = Some(alt.trim()).filter(|alt| !alt.is_empty());
                let attributes = [("alt", alt.unwrap_or("picture")), ("src", &url)];
                self.html.open_with("img", &attributes);
            }
            Inline::Note(kind, blocks) => self.note(kind, blocks),
            Inline::Formula { tex, is_display } => {
                let tag = if is_display { "div" } else { "span" };
                self.html.open_with(tag, &[("data-formula", &tex)]);
                self.html.close(tag);
            }
            Inline::MathMl(markup) => self.html.markup(&markup),
            Inline::Anchor(name) => {
                self.html.open_with("span", &[("id", &name)]);
                self.html.close("span");
            }
        }
    }

    fn run(&mut self, run: &Run) {
        self.has_unknown_symbols |= run.text.contains(symbols::is_font_specific);
        let marks = MARK_TAGS.iter().filter(|(mark, _)| run.style.has(*mark));
        let tags = scripts::tag(run.style.script).into_iter();
        let tags = tags.chain(marks.map(|(_, tag)| *tag));
        tags.clone().for_each(|tag| self.html.open(tag));
        for (index, line) in run.text.split('\n').enumerate() {
            if index > 0 {
                self.html.open("br");
            }
            self.html.text(line);
        }
        tags.rev().for_each(|tag| self.html.close(tag));
    }

    fn note(&mut self, kind: NoteKind, blocks: Vec<Block>) {
        let label = self.note_labels.next(kind);
        if !blocks.iter().any(Block::is_shown) {
            return self.withheld.collect_from(blocks);
        }
        let href = format!("#{}", note_id(&label));
        self.html
            .open_with("a", &[("role", "doc-noteref"), ("href", &href)]);
        self.html.text(&label);
        self.html.close("a");
        self.notes.push((kind, label, blocks));
    }
}

//! Collects the text that the author's program does not show: deleted text and hidden text.

use reader_protocol::{Caveat, HtmlPart};

use crate::{
    html::Html,
    office::model::{Block, Inline, Mark, into_inlines, text_of},
};

/// Each passage follows this much of the text before it, by which a reader finds its place.
const CONTEXT_CHARS: usize = 40;

#[derive(Default)]
pub struct WithheldText {
    deleted: Html,
    hidden: Html,
}

/// Returns the reason why an inline is not shown, as the tag that marks its text.
fn tag_of(inline: &Inline) -> Option<&'static str> {
    match inline {
        Inline::Text(run) if run.style.has(Mark::Deleted) => Some("del"),
        Inline::Text(run) if run.style.has(Mark::Hidden) => Some("b"),
        _ => None,
    }
}

impl WithheldText {
    pub fn collect_from(&mut self, blocks: Vec<Block>) {
        self.collect(&into_inlines(blocks));
    }

    pub fn collect(&mut self, inlines: &[Inline]) {
        let mut before: &[Inline] = &[];
        for stretch in inlines.chunk_by(|one, next| tag_of(one) == tag_of(next)) {
            let Some(tag) = tag_of(&stretch[0]) else {
                before = stretch;
                continue;
            };
            let texts = stretch.iter().map(|inline| match inline {
                Inline::Text(run) => run.text.as_str(),
                _ => "",
            });
            let text: String = texts.collect();
            if text.trim().is_empty() {
                continue;
            }
            let context = text_of(std::mem::take(&mut before));
            let cut = context.char_indices().nth_back(CONTEXT_CHARS);
            let html = if tag == "del" {
                &mut self.deleted
            } else {
                &mut self.hidden
            };
            html.open("p");
            html.text(if cut.is_some() { "…" } else { "" });
            html.text(&context[cut.map_or(0, |(at, _)| at)..]);
            html.element(tag, &text);
            html.close("p");
        }
    }

    pub fn caveats(&self) -> Vec<Caveat> {
        let kinds = [
            (&self.deleted, Caveat::DeletedText),
            (&self.hidden, Caveat::HiddenText),
        ];
        let found = kinds.into_iter().filter(|(html, _)| !html.is_empty());
        found.map(|(_, caveat)| caveat).collect()
    }

    pub fn into_part(self) -> Option<HtmlPart> {
        let mut all = Html::default();
        for (heading, passages) in [
            (
                "Text that tracked changes delete (struck out)",
                self.deleted,
            ),
            ("Hidden text (in bold)", self.hidden),
        ] {
            if !passages.is_empty() {
                all.element("h2", heading);
                all.markup(&passages.into_part().html);
            }
        }
        (!all.is_empty()).then(|| all.into_part())
    }
}

//! Links, pictures and code inside a line.

use super::{Entered, Writer, number};
use crate::{
    html::{
        frames,
        markdown::{self, Gap, Mark},
        pictures,
        tree::Node,
    },
    text,
};

const MAX_FRAME_NAME_CHARS: usize = 120;

impl Writer<'_> {
    pub(super) fn link(&mut self, id: usize, node: &Node) -> Entered {
        let view = self.page.view;
        if let Some(label) = self.page.footnotes.reference(id) {
            self.out.inline(&format!("[^{label}]"));
            return Entered::Done;
        }
        let Some(href) = node.attribute("href").map(str::trim) else {
            return Entered::Children(None);
        };
        let is_symbol = |label: String| {
            label
                .chars()
                .all(|c| "#¶§🔗↩↑^\u{fe0e}\u{fe0f}\u{200b}\u{f0c1}".contains(c))
        };
        if href.contains('#')
            && (1..=3).contains(&view.size(id))
            && view.tree.label_of(id).is_some_and(is_symbol)
        {
            // A permalink sign, or a footnote's way back.
            return Entered::Done;
        }
        match self
            .page
            .links
            .destination(href)
            .filter(|_| !(self.in_heading && href.starts_with('#')))
        {
            Some(url) => self.mark(Mark::Link(url)),
            None => Entered::Children(None),
        }
    }

    pub(super) fn image(&mut self, id: usize, node: &Node) -> Entered {
        let name = node
            .attribute("alt")
            .or_else(|| node.attribute("aria-label"))
            .unwrap_or("");
        let alt = markdown::bracket_text(name);
        let is_tiny = |side| number(node, side).is_some_and(|pixels| pixels < 50);
        match pictures::sources(self.page.view.tree, id)
            .find_map(|source| self.page.links.destination(source))
        {
            _ if alt.is_empty() && (is_tiny("width") || is_tiny("height")) => {}
            _ if node.class().contains("emoji") => self.out.text(name),
            None if alt.is_empty() => {}
            url => self
                .out
                .inline(&format!("![{alt}]({})", url.unwrap_or_default())),
        }
        Entered::Done
    }

    pub(super) fn frame(&mut self, id: usize, node: &Node) -> Entered {
        if frames::is_inlined(self.page.view.tree, id) {
            return Entered::Done;
        }
        let name = node
            .attribute("title")
            .or_else(|| node.attribute("name"))
            .map(text::one_line)
            .unwrap_or_default();
        let label = if name.is_empty() {
            "Frame".into()
        } else {
            format!("Frame: {}", text::shorten(&name, MAX_FRAME_NAME_CHARS))
        };
        let written = match frames::sources(node).find_map(|source| self.page.links.address(source))
        {
            Some(url) => format!("[{}]({url})", markdown::bracket_text(&label)),
            None if node.attribute("srcdoc").is_some() => {
                markdown::bracket_text(&label) + " (only a browser shows it)"
            }
            None => return Entered::Done,
        };
        self.out.gap(Gap::Space);
        self.out.inline(&written);
        self.out.gap(Gap::Space);
        Entered::Done
    }

    pub(super) fn icon(&mut self, id: usize, name: &str) -> Entered {
        if self.page.view.tree[id].tag() == "svg" {
            return self.drawing(id, Some(name));
        }
        self.words(name)
    }

    /// A diagram is written as a picture whose text is its name and its labels.
    pub(super) fn drawing(&mut self, id: usize, name: Option<&str>) -> Entered {
        let words = pictures::drawn_words(self.page.view.tree, id);
        if words.is_empty() {
            return name.map_or(Entered::Done, |name| self.words(name));
        }
        let said = name.map_or(words.clone(), |name| format!("{name}: {words}"));
        self.out
            .inline(&format!("![{}]()", markdown::bracket_text(&said)));
        Entered::Done
    }

    fn words(&mut self, words: &str) -> Entered {
        self.out.gap(Gap::Space);
        self.out.text(words);
        self.out.gap(Gap::Space);
        Entered::Done
    }

    pub(super) fn code_span(&mut self, id: usize) -> Entered {
        let view = self.page.view;
        let tree = self.page.view.tree;
        let whole_link = view
            .child_elements(id)
            .find(|&child| tree[child].tag() == "a" && view.size(child) == view.size(id));
        let url =
            whole_link.and_then(|link| self.page.links.destination(tree[link].attribute("href")?));
        let parts = view.descendants(id).map(|inner| &tree[inner]);
        let code: String = parts
            .map(|part| {
                if part.tag() == "br" || part.is_block {
                    " "
                } else {
                    part.text()
                }
            })
            .collect();
        self.out.gap(if code.starts_with(char::is_whitespace) {
            Gap::Space
        } else {
            Gap::None
        });
        if view.size(id) > 0 {
            let is_linked = url.is_some_and(|url| self.out.open_mark(Mark::Link(url)));
            self.out.code_span(&text::one_line(&code));
            if is_linked {
                self.out.close_mark();
            }
        }
        self.out.gap(if code.ends_with(char::is_whitespace) {
            Gap::Space
        } else {
            Gap::None
        });
        Entered::Done
    }
}

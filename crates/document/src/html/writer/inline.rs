//! Writes links, pictures, embeds and code inside a line.

use super::{PageWriter, Traversal, number};
use crate::{
    html::{
        dom::tree::Node,
        elements::{
            embeds::{self, EmbedKind},
            frames, pictures,
        },
    },
    markdown::{
        builder::{InlineMark, Spacing},
        escape::bracket_text,
    },
    text,
};

const MAX_FRAME_NAME_CHARS: usize = 120;

impl PageWriter<'_> {
    pub(super) fn link(&mut self, id: usize, node: &Node) -> Traversal {
        let visible = self.page.visible;
        if let Some(label) = self.page.footnotes.reference(id) {
            self.out.inline(&format!("[^{label}]"));
            return Traversal::Done;
        }
        let Some(href) = node.attribute("href").map(str::trim) else {
            return Traversal::Children(None);
        };
        let is_symbol = |label: String| {
            label
                .chars()
                .all(|c| "#¶§🔗↩↑^\u{fe0e}\u{fe0f}\u{200b}\u{f0c1}".contains(c))
        };
        if href.contains('#')
            && (1..=3).contains(&visible.size(id))
            && visible.tree.label_of(id).is_some_and(is_symbol)
        {
            // The link is a permalink sign, or leads back from a footnote.
            return Traversal::Done;
        }
        match self
            .page
            .links
            .destination(href)
            .filter(|_| !(self.in_heading && href.starts_with('#')))
        {
            Some(url) => self.mark(InlineMark::Link(url)),
            None => Traversal::Children(None),
        }
    }

    pub(super) fn image(&mut self, id: usize, node: &Node) -> Traversal {
        let name = node
            .attribute("alt")
            .or_else(|| node.attribute("aria-label"))
            .unwrap_or("");
        let alt = bracket_text(name);
        let is_tiny = |side| number(node, side).is_some_and(|pixels| pixels < 50);
        match pictures::sources(self.page.visible.tree, id)
            .find_map(|source| self.page.links.destination(source))
        {
            _ if alt.is_empty() && (is_tiny("width") || is_tiny("height")) => {}
            _ if node.class().contains("emoji") => self.out.text(name),
            None if alt.is_empty() => {
                if pictures::is_embedded(self.page.visible.tree, id) {
                    self.out.inline("![Picture]()");
                }
            }
            url => self
                .out
                .inline(&format!("![{alt}]({})", url.unwrap_or_default())),
        }
        Traversal::Done
    }

    pub(super) fn frame(&mut self, id: usize, node: &Node) -> Traversal {
        if frames::is_inlined(self.page.visible.tree, id) {
            return Traversal::Done;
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
            Some(url) => self.link_to(&bracket_text(&label), &url),
            None if node.attribute("srcdoc").is_some() => {
                bracket_text(&label) + " (only a browser shows it)"
            }
            None => return Traversal::Done,
        };
        self.set_off(&written)
    }

    /// Writes a link to an embedded file or to what a player plays, or else a label in its place.
    pub(super) fn embed(&mut self, id: usize, kind: EmbedKind) -> Traversal {
        let tree = self.page.visible.tree;
        let label = bracket_text(&embeds::label(tree, id, kind));
        let written =
            match embeds::sources(tree, id).find_map(|source| self.page.links.address(source)) {
                Some(url) => self.link_to(&label, &url),
                None => format!("![{label}]()"),
            };
        self.set_off(&written)
    }

    /// A link cannot hold another, so inside one the address is written as a picture's.
    fn link_to(&self, label: &str, url: &str) -> String {
        let sign = if self.out.is_in_link() { "!" } else { "" };
        format!("{sign}[{label}]({url})")
    }

    fn set_off(&mut self, markdown: &str) -> Traversal {
        self.out.gap(Spacing::Space);
        self.out.inline(markdown);
        self.out.gap(Spacing::Space);
        Traversal::Done
    }

    pub(super) fn icon(&mut self, id: usize, name: &str) -> Traversal {
        if self.page.visible.tree[id].tag() == "svg" {
            return self.drawing(id, Some(name));
        }
        self.words(name)
    }

    /// A diagram is written as a picture whose text is its name and its labels.
    pub(super) fn drawing(&mut self, id: usize, name: Option<&str>) -> Traversal {
        let words = pictures::drawn_words(self.page.visible.tree, id);
        if words.is_empty() {
            return name.map_or(Traversal::Done, |name| self.words(name));
        }
        let description = name.map_or(words.clone(), |name| format!("{name}: {words}"));
        self.out
            .inline(&format!("![{}]()", bracket_text(&description)));
        Traversal::Done
    }

    pub(super) fn words(&mut self, words: &str) -> Traversal {
        self.out.gap(Spacing::Space);
        self.out.text(words);
        self.out.gap(Spacing::Space);
        Traversal::Done
    }

    pub(super) fn code_span(&mut self, id: usize) -> Traversal {
        let visible = self.page.visible;
        let tree = self.page.visible.tree;
        let whole_link = visible
            .child_elements(id)
            .find(|&child| tree[child].tag() == "a" && visible.size(child) == visible.size(id));
        let url =
            whole_link.and_then(|link| self.page.links.destination(tree[link].attribute("href")?));
        let parts = visible.descendants(id).map(|inner| &tree[inner]);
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
            Spacing::Space
        } else {
            Spacing::None
        });
        if visible.size(id) > 0 {
            let is_linked = url.is_some_and(|url| self.out.open_mark(InlineMark::Link(url)));
            self.out.code_span(&text::one_line(&code));
            if is_linked {
                self.out.close_mark();
            }
        }
        self.out.gap(if code.ends_with(char::is_whitespace) {
            Spacing::Space
        } else {
            Spacing::None
        });
        Traversal::Done
    }
}

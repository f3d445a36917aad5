//! Walks the visible nodes once, and writes each element as Markdown.
//!
//! [`PageWriter`] decides what an element means, and [`MarkdownBuilder`] takes care of the syntax.
//! The methods for blocks, inline elements and lists each have a file.

mod blocks;
mod inline;
mod lists;

use super::{
    dom::{style::Style, tree::Node, visible_tree::VisibleTree},
    elements::{boxes, code, embeds, fields, footnotes::Footnotes, math, pictures, table},
};
use crate::{
    error::Result,
    links::resolver::LinkResolver,
    markdown::builder::{Emphasis, InlineMark, LineMap, MarkdownBuilder, Spacing},
};

/// How many of a superscript's nodes are examined for a link.
const REFERENCE_REACH: usize = 4;

pub fn write(visible: &VisibleTree, links: &LinkResolver) -> Result<(String, LineMap)> {
    write_with(visible, links, MarkdownBuilder::for_page())
}

pub fn write_with(
    visible: &VisibleTree,
    links: &LinkResolver,
    out: MarkdownBuilder,
) -> Result<(String, LineMap)> {
    let page = PageContext {
        visible,
        links,
        footnotes: Footnotes::find(visible),
    };
    let written = PageWriter::new(&page, out).write(0);
    visible.tree.budget.check().map(|()| written)
}

struct PageContext<'a> {
    visible: &'a VisibleTree<'a>,
    links: &'a LinkResolver<'a>,
    footnotes: Footnotes,
}

/// The action to take when an element ends.
enum CloseAction {
    Gap(Spacing),
    Mark,
    Container(Spacing),
    List(Spacing),
    StrayList,
    Heading,
    Term,
    Definition,
    DirectoryListing,
}

enum Traversal {
    /// The element was written, or skipped, whole.
    Done,
    Children(Option<CloseAction>),
}

struct OpenList {
    /// The indent of the last item, once there is one.
    indent: Option<&'static str>,
}

struct PageWriter<'a> {
    page: &'a PageContext<'a>,
    out: MarkdownBuilder,
    lists: Vec<OpenList>,
    in_heading: bool,
    in_directory_listing: bool,
}

impl<'a> PageWriter<'a> {
    fn new(page: &'a PageContext<'a>, out: MarkdownBuilder) -> Self {
        Self {
            page,
            out,
            lists: Vec::new(),
            in_heading: false,
            in_directory_listing: false,
        }
    }

    fn write(mut self, root: usize) -> (String, LineMap) {
        let visible = self.page.visible;
        let tree = self.page.visible.tree;
        let mut open: Vec<(usize, CloseAction)> = Vec::new();
        // A cell is written as a root, and may be struck out itself or with its row.
        let is_struck = [root, tree[root].parent]
            .iter()
            .any(|&id| tree[id].style.contains(Style::STRUCK));
        if is_struck && self.out.open_mark(InlineMark::Emphasis(Emphasis::Struck)) {
            open.push((tree[root].end, CloseAction::Mark));
        }
        let mut id = root + 1;
        while id < tree[root].end && !tree.budget.is_spent() {
            let node = &tree[id];
            let mut next = id + 1;
            self.out.move_to(id);
            if !visible.is_shown(id) {
                self.out.gap(if node.is_block {
                    Spacing::Space
                } else {
                    Spacing::None
                });
                next = node.end;
            } else if node.is_text() {
                self.set_apart(id);
                self.text(node);
            } else {
                self.set_apart(id);
                self.name_tab(id);
                if node.style.contains(Style::STRUCK)
                    && self.out.open_mark(InlineMark::Emphasis(Emphasis::Struck))
                {
                    open.push((node.end, CloseAction::Mark));
                }
                match self.enter(id, node) {
                    Traversal::Children(close) => open.extend(close.map(|close| (node.end, close))),
                    Traversal::Done => {
                        self.out.cover(id..node.end);
                        next = node.end;
                    }
                }
            }
            id = next;
            while let Some((_, close)) = open.pop_if(|(end, _)| *end <= id) {
                self.leave(&close);
            }
        }
        self.out.finish()
    }

    fn text(&mut self, node: &Node) {
        let holder = &self.page.visible.tree[node.parent];
        if !self.in_directory_listing && !holder.style.contains(Style::KEEPS_LINES) {
            return self.out.text(node.text());
        }
        for (index, line) in node.text().split('\n').enumerate() {
            if index > 0 && self.in_directory_listing {
                self.out.gap(Spacing::Line);
            } else if index > 0 {
                self.out.line_break();
            }
            self.out.text(line);
        }
    }

    /// Puts a space between a node and the box before it.
    fn set_apart(&mut self, id: usize) {
        let visible = self.page.visible;
        let tree = self.page.visible.tree;
        if !self.out.has_gap()
            && !tree[id].is_block
            && visible.size(id) > 0
            && boxes::starts_new_box(visible, id)
        {
            self.out.gap(Spacing::Space);
        }
    }

    fn name_tab(&mut self, id: usize) {
        if let Some(tab) = self.page.visible.tabs.paired.get(&id) {
            self.label(&tab.name);
        }
    }

    fn enter(&mut self, id: usize, node: &Node) -> Traversal {
        let visible = self.page.visible;
        let tree = self.page.visible.tree;
        if let Some(formula) = math::read(tree, id) {
            return self.formula(formula);
        }
        if code::is_block(visible, id) {
            return self.code_block(id);
        }
        if let Some(label) = self.page.footnotes.note(id) {
            return self.container(format!("[^{label}]: "), "    ", Spacing::Paragraph);
        }
        if let Some(name) = pictures::icon_name(visible, id) {
            return self.icon(id, &name);
        }
        if table::is_table(node) && !self.out.is_one_line() {
            return self.table(id);
        }
        if let Some(level) = node.heading_level().filter(|_| !self.out.is_one_line()) {
            return self.heading(level);
        }
        if let Some(kind) = embeds::kind_of(node) {
            return self.embed(id, kind);
        }
        match node.tag() {
            "a" => self.link(id, node),
            "img" => self.image(id, node),
            "iframe" | "frame" => self.frame(id, node),
            "svg" => self.drawing(id, None),
            "strong" | "b" if !self.in_heading => self.mark(InlineMark::Emphasis(Emphasis::Bold)),
            "em" | "i" => self.mark(InlineMark::Emphasis(Emphasis::Italic)),
            "q" => self.mark(InlineMark::Around("“", "”")),
            "rt" => self.mark(InlineMark::Around("(", ")")),
            "sup"
                if !tree
                    .descendants(id)
                    .take(REFERENCE_REACH)
                    .any(|inner| tree[inner].tag() == "a") =>
            {
                self.mark(InlineMark::Around("<sup>", "</sup>"))
            }
            "sub" => self.mark(InlineMark::Around("<sub>", "</sub>")),
            "code" | "kbd" | "samp" | "tt" => self.code_span(id),
            "br" => {
                self.out.line_break();
                Traversal::Done
            }
            "input" => match fields::value_of(node) {
                Some(value) => self.words(value),
                None => self.checkbox(node),
            },
            "select" => self.words(&fields::choices_of(tree, id).unwrap_or_default()),
            "hr" if !self.out.is_one_line() => self.rule(),
            "blockquote" => self.container("> ".into(), "> ", Spacing::Paragraph),
            "ul" | "ol" | "menu" | "dir" => self.list(node),
            "li" => self.item(node),
            "dt" | "summary" => self.term(),
            "dd" => self.definition(),
            "td" | "th" if visible.size(id) < 80 => self.spaced(Spacing::Space),
            "button" | "label" | "option" | "progress" | "meter" => self.spaced(Spacing::Space),
            "tr" => self.spaced(Spacing::Line),
            "span" if visible.size(id) == 0 => {
                if boxes::breaks_line(node) {
                    self.out.gap(Spacing::Space);
                }
                self.out.text(code::sign_of_change(node).unwrap_or(""));
                Traversal::Children(None)
            }
            _ if node.is_block => self.plain_block(id, node),
            _ if node.style.contains(Style::OFF_SCREEN) => self.spaced(Spacing::Space),
            _ => Traversal::Children(None),
        }
    }

    fn leave(&mut self, close: &CloseAction) {
        match *close {
            CloseAction::Gap(gap) => self.out.gap(gap),
            CloseAction::Mark => self.out.close_mark(),
            CloseAction::Container(gap) => {
                self.out.close_container();
                self.out.gap(gap);
            }
            CloseAction::List(gap) => {
                self.lists.pop();
                self.out.gap(gap);
            }
            CloseAction::StrayList => {
                self.out.close_container();
                self.leave(&CloseAction::List(Spacing::Line));
            }
            CloseAction::Heading => {
                self.in_heading = false;
                self.out.close_heading();
                self.out.gap(Spacing::Paragraph);
            }
            CloseAction::Term => {
                self.out.close_mark();
                self.out.gap(Spacing::Line);
            }
            CloseAction::Definition => {
                self.out.mark_definition(false);
                self.out.gap(Spacing::Line);
            }
            CloseAction::DirectoryListing => {
                self.in_directory_listing = false;
                self.out.gap(Spacing::Paragraph);
            }
        }
    }

    fn spaced(&mut self, gap: Spacing) -> Traversal {
        self.out.gap(gap);
        Traversal::Children(Some(CloseAction::Gap(gap)))
    }

    fn mark(&mut self, mark: InlineMark) -> Traversal {
        Traversal::Children(self.out.open_mark(mark).then_some(CloseAction::Mark))
    }

    fn container(&mut self, marker: String, indent: &'static str, gap: Spacing) -> Traversal {
        self.out.gap(gap);
        let is_open = self.out.open_container(marker, indent);
        Traversal::Children(Some(if is_open {
            CloseAction::Container(gap)
        } else {
            CloseAction::Gap(gap)
        }))
    }
}

fn number(node: &Node, attribute: &str) -> Option<u32> {
    node.attribute(attribute)?.trim().parse().ok()
}

//! Walks the shown nodes once, and says what each element means in Markdown.

mod blocks;
mod inline;
mod lists;

use super::{
    boxes, code,
    footnotes::Footnotes,
    links::Links,
    markdown::{Emphasis, Gap, LineMap, Mark, Markdown},
    math, pictures,
    strikes::Strikes,
    table,
    tree::Node,
    view::{self, View},
};
use crate::error::Result;

/// How many of a superscript's nodes are examined for a link.
const REFERENCE_REACH: usize = 4;

pub fn write(view: &View, links: &Links) -> Result<(String, LineMap)> {
    let page = Page {
        view,
        links,
        footnotes: Footnotes::find(view),
        strikes: Strikes::read(view.tree),
    };
    let written = Writer::new(&page, Markdown::for_page()).write(0);
    view.tree.budget.check().map(|()| written)
}

struct Page<'a> {
    view: &'a View<'a>,
    links: &'a Links<'a>,
    footnotes: Footnotes,
    strikes: Strikes<'a>,
}

/// What to do when an element ends.
enum Close {
    Gap(Gap),
    Mark,
    Container(Gap),
    List(Gap),
    StrayList,
    Heading,
    Term,
    Definition,
    DirectoryListing,
}

enum Entered {
    /// The element was written, or skipped, whole.
    Done,
    Children(Option<Close>),
}

struct List {
    /// The next number, if the list is ordered.
    next: Option<u32>,
    /// That of the last item, once there is one.
    indent: Option<&'static str>,
}

struct Writer<'a> {
    page: &'a Page<'a>,
    out: Markdown,
    lists: Vec<List>,
    in_heading: bool,
    in_directory_listing: bool,
}

impl<'a> Writer<'a> {
    fn new(page: &'a Page<'a>, out: Markdown) -> Self {
        Self {
            page,
            out,
            lists: Vec::new(),
            in_heading: false,
            in_directory_listing: false,
        }
    }

    fn write(mut self, root: usize) -> (String, LineMap) {
        let view = self.page.view;
        let tree = self.page.view.tree;
        let mut open: Vec<(usize, Close)> = Vec::new();
        // A cell is written as a root, and may be struck out itself or with its row.
        let is_struck = [root, tree[root].parent]
            .iter()
            .any(|&id| self.page.strikes.covers(&tree[id]));
        if is_struck && self.out.open_mark(Mark::Emphasis(Emphasis::Struck)) {
            open.push((tree[root].end, Close::Mark));
        }
        let mut id = root + 1;
        while id < tree[root].end && !tree.budget.is_spent() {
            let node = &tree[id];
            let mut next = id + 1;
            self.out.move_to(id);
            if !view.is_shown(id) {
                self.out
                    .gap(if node.is_block { Gap::Space } else { Gap::None });
                next = node.end;
            } else if node.is_text() {
                self.set_apart(id);
                self.text(node.text());
            } else {
                self.set_apart(id);
                self.name_tab(id);
                if self.page.strikes.covers(node)
                    && self.out.open_mark(Mark::Emphasis(Emphasis::Struck))
                {
                    open.push((node.end, Close::Mark));
                }
                match self.enter(id, node) {
                    Entered::Children(close) => open.extend(close.map(|close| (node.end, close))),
                    Entered::Done => {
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

    fn text(&mut self, text: &str) {
        if !self.in_directory_listing {
            return self.out.text(text);
        }
        for (index, line) in text.split('\n').enumerate() {
            self.out.gap(if index > 0 { Gap::Line } else { Gap::None });
            self.out.text(line);
        }
    }

    /// Puts a space between a node and the box before it.
    fn set_apart(&mut self, id: usize) {
        let view = self.page.view;
        let tree = self.page.view.tree;
        if !self.out.has_gap()
            && !tree[id].is_block
            && view.size(id) > 0
            && boxes::starts_new_box(view, id)
        {
            self.out.gap(Gap::Space);
        }
    }

    fn name_tab(&mut self, id: usize) {
        if let Some(tab) = self.page.view.tabs.paired.get(&id) {
            self.label(&tab.name);
        }
    }

    fn enter(&mut self, id: usize, node: &Node) -> Entered {
        let view = self.page.view;
        let tree = self.page.view.tree;
        if let Some(formula) = math::read(tree, id) {
            return self.formula(formula);
        }
        if code::is_block(view, id) {
            return self.code_block(id);
        }
        if let Some(label) = self.page.footnotes.note(id) {
            return self.container(format!("[^{label}]: "), "    ", Gap::Paragraph);
        }
        if let Some(name) = pictures::icon_name(view, id) {
            return self.icon(id, &name);
        }
        if table::is_table(node) && !self.out.is_one_line() {
            return self.table(id);
        }
        if let Some(level) = node.heading_level().filter(|_| !self.out.is_one_line()) {
            return self.heading(level);
        }
        match node.tag() {
            "a" => self.link(id, node),
            "img" => self.image(id, node),
            "iframe" | "frame" => self.frame(id, node),
            "svg" => self.drawing(id, None),
            "strong" | "b" if !self.in_heading => self.mark(Mark::Emphasis(Emphasis::Bold)),
            "em" | "i" => self.mark(Mark::Emphasis(Emphasis::Italic)),
            "q" => self.mark(Mark::Around("“", "”")),
            "rt" => self.mark(Mark::Around("(", ")")),
            "sup"
                if !tree
                    .descendants(id)
                    .take(REFERENCE_REACH)
                    .any(|inner| tree[inner].tag() == "a") =>
            {
                self.mark(Mark::Around("<sup>", "</sup>"))
            }
            "sub" => self.mark(Mark::Around("<sub>", "</sub>")),
            "code" | "kbd" | "samp" | "tt" => self.code_span(id),
            "br" => {
                self.out.line_break();
                Entered::Done
            }
            "input" => self.checkbox(node),
            "hr" if !self.out.is_one_line() => self.rule(),
            "blockquote" => self.container("> ".into(), "> ", Gap::Paragraph),
            "ul" | "ol" | "menu" | "dir" => self.list(node),
            "li" => self.item(node),
            "dt" | "summary" => self.term(),
            "dd" => self.definition(),
            "td" | "th" if view.size(id) < 80 => self.spaced(Gap::Space),
            "button" | "label" | "option" => self.spaced(Gap::Space),
            "tr" => self.spaced(Gap::Line),
            _ if node.is_block => self.plain_block(id, node),
            _ if view::is_for_screen_readers(node) => self.spaced(Gap::Space),
            _ => Entered::Children(None),
        }
    }

    fn leave(&mut self, close: &Close) {
        match *close {
            Close::Gap(gap) => self.out.gap(gap),
            Close::Mark => self.out.close_mark(),
            Close::Container(gap) => {
                self.out.close_container();
                self.out.gap(gap);
            }
            Close::List(gap) => {
                self.lists.pop();
                self.out.gap(gap);
            }
            Close::StrayList => {
                self.out.close_container();
                self.leave(&Close::List(Gap::Line));
            }
            Close::Heading => {
                self.in_heading = false;
                self.out.close_heading();
                self.out.gap(Gap::Paragraph);
            }
            Close::Term => {
                self.out.close_mark();
                self.out.gap(Gap::Line);
            }
            Close::Definition => {
                self.out.mark_definition(false);
                self.out.gap(Gap::Line);
            }
            Close::DirectoryListing => {
                self.in_directory_listing = false;
                self.out.gap(Gap::Paragraph);
            }
        }
    }

    fn spaced(&mut self, gap: Gap) -> Entered {
        self.out.gap(gap);
        Entered::Children(Some(Close::Gap(gap)))
    }

    fn mark(&mut self, mark: Mark) -> Entered {
        Entered::Children(self.out.open_mark(mark).then_some(Close::Mark))
    }

    fn container(&mut self, marker: String, indent: &'static str, gap: Gap) -> Entered {
        self.out.gap(gap);
        let is_open = self.out.open_container(marker, indent);
        Entered::Children(Some(if is_open {
            Close::Container(gap)
        } else {
            Close::Gap(gap)
        }))
    }
}

fn number(node: &Node, attribute: &str) -> Option<u32> {
    node.attribute(attribute)?.trim().parse().ok()
}

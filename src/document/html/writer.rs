//! Walks the shown nodes once, and says what each element means in Markdown.

use super::{
    code,
    footnotes::Footnotes,
    links::Links,
    markdown::{self, Gap, Markdown},
    math::{self, Math},
    table::{self, Table},
    tree::Node,
    view::View,
};
use crate::{error::Result, text};

const INDENT: &str = "            ";

/// The Markdown, and the offset of each element id in it.
pub fn write(view: &View, links: &Links) -> Result<(String, Vec<(String, usize)>)> {
    let page = Page { view, links, footnotes: Footnotes::find(view) };
    let written = Writer::new(&page, Markdown::default()).write(0);
    view.tree.budget.check().map(|()| written)
}

struct Page<'a> {
    view: &'a View<'a>,
    links: &'a Links<'a>,
    footnotes: Footnotes,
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
}

enum Entered {
    /// The element was written, or skipped, whole.
    Done,
    Children(Option<Close>),
}

struct Writer<'a> {
    page: &'a Page<'a>,
    out: Markdown,
    /// For each open list, the next number if it is ordered.
    lists: Vec<Option<i64>>,
    in_heading: bool,
}

impl<'a> Writer<'a> {
    fn new(page: &'a Page<'a>, out: Markdown) -> Self {
        Self { page, out, lists: Vec::new(), in_heading: false }
    }

    fn write(mut self, root: usize) -> (String, Vec<(String, usize)>) {
        let (view, tree) = (self.page.view, self.page.view.tree);
        let mut open: Vec<(usize, Close)> = Vec::new();
        let mut id = root + 1;
        while id < tree[root].end && !tree.budget.is_spent() {
            let node = &tree[id];
            if !view.is_shown(id) {
                self.out.gap(if node.is_block { Gap::Space } else { Gap::None });
                id = node.end;
            } else if node.is_text() {
                self.out.text(node.text());
                id += 1;
            } else if let Entered::Children(close) = self.enter(id, node) {
                open.extend(close.map(|close| (node.end, close)));
                id += 1;
            } else {
                id = node.end;
            }
            while let Some((_, close)) = open.pop_if(|(end, _)| *end <= id) {
                self.leave(&close);
            }
        }
        self.out.finish()
    }

    fn enter(&mut self, id: usize, node: &Node) -> Entered {
        let (view, tree) = (self.page.view, self.page.view.tree);
        if let Some(name) = node.attribute("id").or_else(|| node.attribute("name").filter(|_| node.tag() == "a")) {
            self.out.anchor(name.into());
        }
        if let Some(formula) = math::read(tree, id) {
            return self.formula(formula);
        }
        if code::is_block(view, id) {
            return self.code_block(id);
        }
        if let Some(label) = self.page.footnotes.note(id) {
            return self.container(format!("[^{label}]: "), "    ", Gap::Paragraph);
        }
        match node.tag() {
            "a" => self.link(id, node),
            "img" => self.image(node),
            "strong" | "b" if !self.in_heading => self.mark("**", "**"),
            "em" | "i" => self.mark("*", "*"),
            "del" | "s" | "strike" => self.mark("~~", "~~"),
            "q" => self.mark("“", "”"),
            "rt" => self.mark("(", ")"),
            "sup" if !tree.descendants(id).take(4).any(|inner| tree[inner].tag() == "a") => {
                self.mark("<sup>", "</sup>")
            }
            "sub" => self.mark("<sub>", "</sub>"),
            "code" | "kbd" | "samp" | "tt" => self.code_span(id),
            "br" => {
                self.out.line_break();
                Entered::Done
            }
            "input" => self.checkbox(node),
            "hr" if !self.out.is_one_line() => self.raw_block(["---"]),
            "blockquote" => self.container("> ".into(), "> ", Gap::Paragraph),
            "ul" | "ol" | "menu" | "dir" => self.list(node),
            "li" => self.item(node),
            "dt" | "summary" => {
                self.out.gap(Gap::Paragraph);
                Entered::Children(Some(if self.out.open_mark("**", "**".into()) {
                    Close::Term
                } else {
                    Close::Gap(Gap::Line)
                }))
            }
            "dd" => self.container(": ".into(), "  ", Gap::Line),
            "table" if !self.out.is_one_line() => match table::read(view, id) {
                Some(table) => self.table(&table),
                None => self.spaced(Gap::Paragraph),
            },
            "td" | "th" if view.size(id) < 80 => self.spaced(Gap::Space),
            "button" | "label" | "option" => self.spaced(Gap::Space),
            "tr" => self.spaced(Gap::Line),
            _ => match node.heading_level() {
                Some(level) if !self.out.is_one_line() => self.heading(level),
                // The only block of a list item must not loosen the list.
                _ if node.is_block
                    && tree[node.parent].tag() == "li"
                    && (node.tag() != "p" || view.size(id) == view.size(node.parent)) =>
                {
                    self.spaced(Gap::Line)
                }
                _ if node.is_block
                    && tree[node.parent].tag() == "dd"
                    && tree.child_elements(node.parent).next() == Some(id) =>
                {
                    Entered::Children(Some(Close::Gap(Gap::Paragraph)))
                }
                _ if node.is_block => self.spaced(Gap::Paragraph),
                _ => Entered::Children(None),
            },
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
                self.out.keep_on_one_line(false);
                self.leave(&Close::Container(Gap::Paragraph));
            }
            Close::Term => {
                self.out.close_mark();
                self.out.gap(Gap::Line);
            }
        }
    }

    fn spaced(&mut self, gap: Gap) -> Entered {
        self.out.gap(gap);
        Entered::Children(Some(Close::Gap(gap)))
    }

    fn mark(&mut self, opener: &'static str, closer: &str) -> Entered {
        Entered::Children(self.out.open_mark(opener, closer.into()).then_some(Close::Mark))
    }

    fn container(&mut self, marker: String, indent: &'static str, gap: Gap) -> Entered {
        self.out.gap(gap);
        Entered::Children(Some(if self.out.open_container(marker, indent) {
            Close::Container(gap)
        } else {
            Close::Gap(gap)
        }))
    }

    fn heading(&mut self, level: usize) -> Entered {
        match self.container(format!("{} ", "#".repeat(level)), "", Gap::Paragraph) {
            Entered::Children(Some(Close::Container(_))) => {
                self.in_heading = true;
                self.out.keep_on_one_line(true);
                Entered::Children(Some(Close::Heading))
            }
            too_deep => too_deep,
        }
    }

    fn list(&mut self, node: &Node) -> Entered {
        let gap = if self.lists.is_empty() { Gap::Paragraph } else { Gap::Line };
        self.out.gap(gap);
        // Editors often nest a list directly in a list, meaning it to belong to the item before.
        let is_stray = matches!(self.page.view.tree[node.parent].tag(), "ul" | "ol");
        self.lists.push((node.tag() == "ol").then(|| number(node, "start").unwrap_or(1)));
        if is_stray && self.out.open_container("  ".into(), "  ") {
            return Entered::Children(Some(Close::StrayList));
        }
        Entered::Children(Some(Close::List(gap)))
    }

    fn item(&mut self, node: &Node) -> Entered {
        let marker = match self.lists.last_mut() {
            Some(Some(next)) => {
                let own = number(node, "value").unwrap_or(*next);
                *next = own + 1;
                format!("{own}. ")
            }
            _ => "- ".into(),
        };
        let indent = &INDENT[..marker.len().min(INDENT.len())];
        self.container(marker, indent, Gap::Line)
    }

    fn checkbox(&mut self, node: &Node) -> Entered {
        if node.attribute_is("type", "checkbox") && node.attribute("disabled").is_some() && !self.lists.is_empty() {
            self.out.inline(if node.attribute("checked").is_some() { "[x]" } else { "[ ]" });
            self.out.gap(Gap::Space);
        }
        Entered::Done
    }

    fn link(&mut self, id: usize, node: &Node) -> Entered {
        let view = self.page.view;
        if let Some(label) = self.page.footnotes.reference(id) {
            self.out.inline(&format!("[^{label}]"));
            return Entered::Done;
        }
        let Some(href) = node.attribute("href").map(str::trim) else { return Entered::Children(None) };
        let is_symbol = |label: String| label.chars().all(|c| "#¶§🔗↩↑^\u{fe0e}\u{fe0f}\u{200b}\u{f0c1}".contains(c));
        if href.contains('#') && (1..=3).contains(&view.size(id)) && view.tree.label_of(id).is_some_and(is_symbol) {
            // A permalink sign, or a footnote's way back.
            return Entered::Done;
        }
        match self.page.links.destination(href).filter(|_| !(self.in_heading && href.starts_with('#'))) {
            Some(url) => self.mark("[", &format!("]({url})")),
            None => Entered::Children(None),
        }
    }

    fn image(&mut self, node: &Node) -> Entered {
        let alt = markdown::bracket_text(node.attribute("alt").unwrap_or(""));
        let is_tiny = |side| number(node, side).is_some_and(|pixels| pixels < 50);
        // Lazy loaders keep a placeholder in `src`.
        let sources = ["data-src", "data-original", "data-lazy-src", "data-actualsrc", "src"];
        let url = sources.iter().find_map(|name| self.page.links.destination(node.attribute(name)?.trim()));
        match url {
            _ if alt.is_empty() && (is_tiny("width") || is_tiny("height")) => {}
            _ if node.class().contains("emoji") => self.out.text(node.attribute("alt").unwrap_or("")),
            None if alt.is_empty() => {}
            url => self.out.inline(&format!("![{alt}]({})", url.unwrap_or_default())),
        }
        Entered::Done
    }

    fn code_span(&mut self, id: usize) -> Entered {
        let (view, tree) = (self.page.view, self.page.view.tree);
        let whole_link =
            view.child_elements(id).find(|&child| tree[child].tag() == "a" && view.size(child) == view.size(id));
        let url = whole_link.and_then(|link| self.page.links.destination(tree[link].attribute("href")?));
        let code: String = view.descendants(id).map(|inner| tree[inner].text()).collect();
        self.out.gap(if code.starts_with(char::is_whitespace) { Gap::Space } else { Gap::None });
        if view.size(id) > 0 {
            let is_linked = url.is_some_and(|url| self.out.open_mark("[", format!("]({url})")));
            self.out.code_span(&text::one_line(&code));
            if is_linked {
                self.out.close_mark();
            }
        }
        self.out.gap(if code.ends_with(char::is_whitespace) { Gap::Space } else { Gap::None });
        Entered::Done
    }

    fn code_block(&mut self, id: usize) -> Entered {
        let code = code::read(self.page.view, id);
        if code.text.is_empty() {
            return Entered::Done;
        }
        if self.out.is_one_line() {
            for line in code.text.lines().filter(|line| !line.trim().is_empty()) {
                self.out.gap(Gap::Line);
                self.out.code_span(line);
            }
            self.out.gap(Gap::Line);
            return Entered::Done;
        }
        let fence = text::fence_for(&code.text, 3);
        let opening = format!("{fence}{}", code.language);
        self.raw_block([opening.as_str()].into_iter().chain(code.text.split('\n')).chain([fence.as_str()]))
    }

    fn formula(&mut self, formula: Math) -> Entered {
        match formula {
            Math::Display(tex) if !self.out.is_one_line() => return self.raw_block([format!("$${tex}$$").as_str()]),
            Math::Display(tex) | Math::Inline(tex) => self.out.inline(&format!("${tex}$")),
            Math::Duplicate => {}
        }
        Entered::Done
    }

    fn raw_block<'t>(&mut self, lines: impl IntoIterator<Item = &'t str>) -> Entered {
        self.out.gap(Gap::Paragraph);
        lines.into_iter().for_each(|line| self.out.raw_line(line));
        self.out.gap(Gap::Paragraph);
        Entered::Done
    }

    fn table(&mut self, table: &Table) -> Entered {
        if let Some(caption) = table.caption.map(|caption| self.cell(caption)).filter(|caption| !caption.is_empty()) {
            self.raw_block([caption.as_str()]);
        }
        self.out.gap(Gap::Paragraph);
        let columns = table.rows.iter().map(Vec::len).max().unwrap_or(0);
        // Short rows are padded only while that is cheap. Markdown needs just the header to be full.
        let padded = if columns <= 32 { columns } else { 0 };
        for (index, row) in table.rows.iter().enumerate() {
            let mut cells: Vec<_> =
                row.iter().map(|cell| cell.map(|cell| self.cell(cell)).unwrap_or_default()).collect();
            if index > 0 && cells.iter().all(String::is_empty) {
                continue;
            }
            cells.resize(cells.len().max(if index == 0 { columns } else { padded }), String::new());
            self.out.raw_line(&format!("| {} |", cells.join(" | ")));
            if index == 0 {
                self.out.raw_line(&format!("|{}", " --- |".repeat(columns)));
            }
        }
        self.out.gap(Gap::Paragraph);
        Entered::Done
    }

    /// Recurses one level only: a writer that is on one line makes no table.
    fn cell(&mut self, id: usize) -> String {
        let (markdown, anchors) = Writer::new(self.page, Markdown::for_cell()).write(id);
        for (name, _) in anchors {
            self.out.anchor(name);
        }
        markdown.replace('|', "\\|")
    }
}

fn number(node: &Node, attribute: &str) -> Option<i64> {
    node.attribute(attribute)?.trim().parse::<u32>().ok().map(i64::from)
}

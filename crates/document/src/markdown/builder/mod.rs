//! Builds Markdown text, and takes care of line breaks, container prefixes and inline marks. It
//! knows nothing of HTML.
//!
//! [`MarkdownBuilder`] writes everything lazily, when text arrives, so an empty element leaves no
//! trace. It also keeps a [`LineMap`] of which node wrote each line.

mod line;
mod line_map;

use std::ops::Range;

use self::line::InlineLine;
pub use self::{line::Emphasis, line_map::LineMap};

/// Deeper lists and quotes are written at this depth, or their prefixes would outgrow the page.
const MAX_NESTING: usize = 12;

#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
pub enum Spacing {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

pub enum InlineMark {
    Emphasis(Emphasis),
    Link(String),
    /// A pair of strings that go before the text and after it.
    Around(&'static str, &'static str),
}

impl InlineMark {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Emphasis(one), Self::Emphasis(other)) => one == other,
            (Self::Around(one, _), Self::Around(other, _)) => one == other,
            (Self::Link(_), Self::Link(_)) => true,
            _ => false,
        }
    }
}

#[derive(PartialEq)]
enum MarkState {
    Waiting,
    Open,
    /// The mark is a link that has been written. A link is written once, even if it wraps several
    /// blocks.
    Written,
}

struct Container {
    /// The marker is written on the container's first line only.
    marker: Option<String>,
    indent: &'static str,
}

#[derive(Default)]
pub struct MarkdownBuilder {
    out: String,
    line: InlineLine,
    has_started: bool,
    gap: Spacing,
    containers: Vec<Container>,
    /// Whether a container has ended since the last line. Text on the very next line would be read
    /// as part of it.
    left_container: bool,
    /// Whether the next text begins a definition.
    starts_definition: bool,
    marks: Vec<(InlineMark, MarkState)>,
    /// The text that stands for a line break inside a heading or a cell.
    line_joint: Option<&'static str>,
    line_start: usize,
    /// The map is `None` for a part that is built separately, such as a cell.
    lines: Option<LineMap>,
}

impl MarkdownBuilder {
    pub fn for_cell() -> Self {
        Self {
            line_joint: Some("<br>"),
            ..Self::default()
        }
    }

    pub fn for_page() -> Self {
        Self {
            lines: Some(LineMap::default()),
            ..Self::default()
        }
    }

    pub fn finish(mut self) -> (String, LineMap) {
        self.end_line();
        let mut lines = self.lines.unwrap_or_default();
        lines.end = self.out.len();
        (self.out, lines)
    }

    pub fn is_one_line(&self) -> bool {
        self.line_joint.is_some()
    }

    /// Attributes all that is written from now on to this node.
    pub fn move_to(&mut self, node: usize) {
        if let Some(lines) = &mut self.lines {
            lines.move_to(node);
        }
    }

    /// Records that these nodes have just been written as one unit.
    pub fn cover(&mut self, nodes: Range<usize>) {
        if let Some(lines) = &mut self.lines {
            lines.cover(nodes);
        }
    }

    pub fn gap(&mut self, gap: Spacing) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    pub fn has_gap(&self) -> bool {
        self.gap > Spacing::None
    }

    /// Adds a line break. Two in a row start a paragraph.
    pub fn line_break(&mut self) {
        self.gap(if self.gap >= Spacing::Line {
            Spacing::Paragraph
        } else {
            Spacing::Line
        });
    }

    /// Opens a list item, quote or footnote. Returns whether there is one to close.
    pub fn open_container(&mut self, marker: String, indent: &'static str) -> bool {
        let fits = self.containers.len() < MAX_NESTING && !self.is_one_line();
        if fits {
            self.containers.push(Container {
                marker: Some(marker),
                indent,
            });
        }
        fits
    }

    pub fn close_container(&mut self) {
        self.left_container |= self
            .containers
            .pop()
            .is_some_and(|container| container.marker.is_none());
    }

    /// Opens a heading. Returns whether there is one to close.
    pub fn open_heading(&mut self, level: usize) -> bool {
        let is_open = self.open_container(format!("{} ", "#".repeat(level)), "");
        if is_open {
            self.line_joint = Some(" ");
        }
        is_open
    }

    pub fn close_heading(&mut self) {
        if self
            .containers
            .last()
            .is_some_and(|heading| heading.marker.is_none())
        {
            self.end_line();
            // Signs that stand alone at the end would be taken for the heading's closing sequence.
            let unsigned = self.out.trim_end_matches('#').len();
            if unsigned < self.out.len() && self.out[..unsigned].ends_with(' ') {
                self.out.insert(unsigned, '\\');
            }
        }
        self.line_joint = None;
        self.close_container();
    }

    /// CommonMark has no definitions. A colon marks one that starts with text, and nothing is
    /// indented, as a parser would take a nested definition for code.
    pub fn mark_definition(&mut self, starts: bool) {
        self.starts_definition = starts && !self.is_one_line();
    }

    /// Opens an inline mark. Returns whether there is one to close.
    pub fn open_mark(&mut self, mark: InlineMark) -> bool {
        let is_new = !self.marks.iter().any(|(other, _)| other.is_like(&mark));
        if is_new {
            self.marks.push((mark, MarkState::Waiting));
        }
        is_new
    }

    pub fn close_mark(&mut self) {
        if let Some((mark, MarkState::Open)) = self.marks.pop() {
            write_closer(&mut self.line, &mark);
        }
    }

    /// Appends text from the page. Spaces collapse, and whatever would read as Markdown is escaped.
    pub fn text(&mut self, text: &str) {
        let is_space = |c: char| {
            c <= ' ' || matches!(c, '\u{7f}' | '\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{85}')
        };
        let is_blank = |c: char| is_space(c) || c.is_whitespace();
        let words = text.trim_matches(|c| is_blank(c) || matches!(c, '\u{200b}' | '\u{feff}'));
        if text.starts_with(is_blank) {
            self.gap(Spacing::Space);
        }
        if words.is_empty() {
            return;
        }
        self.begin_inline();
        for (index, word) in words
            .split(is_space)
            .filter(|word| !word.is_empty())
            .enumerate()
        {
            if index > 0 {
                self.line.text(" ");
            }
            self.line.text(word);
        }
        if text.ends_with(is_blank) {
            self.gap(Spacing::Space);
        }
    }

    /// Appends inline Markdown that is already well formed.
    pub fn inline(&mut self, markdown: &str) {
        self.begin_inline();
        self.line.markup(markdown);
    }

    pub fn code_span(&mut self, code: &str) {
        self.begin_inline();
        self.line.code(code);
    }

    /// Appends one line of a fence, a table or a formula as it is.
    pub fn raw_line(&mut self, line: &str) {
        self.gap(Spacing::Line);
        self.starts_definition = false;
        self.settle_gap();
        self.out.push_str(line);
        if line.is_empty() {
            self.out
                .truncate(self.line_start + self.out[self.line_start..].trim_end().len());
        }
        self.gap = Spacing::Line;
    }

    pub fn is_in_link(&self) -> bool {
        let mut marks = self.marks.iter();
        marks.any(|(mark, _)| matches!(mark, InlineMark::Link(_)))
    }

    fn begin_inline(&mut self) {
        self.settle_gap();
        for (mark, state) in self
            .marks
            .iter_mut()
            .filter(|(_, state)| *state == MarkState::Waiting)
        {
            *state = MarkState::Open;
            match mark {
                InlineMark::Emphasis(emphasis) => self.line.open(*emphasis),
                InlineMark::Around(opener, _) => self.line.markup(opener),
                InlineMark::Link(_) => {
                    self.line.markup("[");
                    self.line.in_link = true;
                }
            }
        }
    }

    fn settle_gap(&mut self) {
        let gap = std::mem::take(&mut self.gap);
        match self.line_joint {
            _ if !self.has_started => self.start_line(),
            _ if gap == Spacing::None => {}
            _ if gap == Spacing::Space => self.line.text(" "),
            Some(" ") if !self.starts_container() => self.line.text(" "),
            Some(joint) if !self.starts_container() => self.line.markup(joint),
            _ => self.new_line(gap),
        }
        if let Some(lines) = &mut self.lines {
            lines.record_line(self.line_start);
        }
    }

    pub fn starts_container(&self) -> bool {
        self.containers
            .last()
            .is_some_and(|container| container.marker.is_some())
    }

    fn end_line(&mut self) {
        for (mark, state) in self
            .marks
            .iter_mut()
            .rev()
            .filter(|(_, state)| *state == MarkState::Open)
        {
            write_closer(&mut self.line, mark);
            *state = if matches!(mark, InlineMark::Link(_)) {
                MarkState::Written
            } else {
                MarkState::Waiting
            };
        }
        self.line.drain_into(&mut self.out);
    }

    fn new_line(&mut self, gap: Spacing) {
        self.end_line();
        self.out.push('\n');
        if gap == Spacing::Paragraph || self.would_continue_paragraph() {
            let started = self
                .containers
                .iter()
                .take_while(|container| container.marker.is_none());
            self.out.push_str(
                started
                    .map(|container| container.indent)
                    .collect::<String>()
                    .trim_end(),
            );
            self.out.push('\n');
            self.line.has_tilde = false;
        }
        self.start_line();
    }

    /// Whether the next line needs a blank line before it. Text on the line after a list item is
    /// read as part of the item, and only a list that starts at 1 can interrupt a paragraph.
    fn would_continue_paragraph(&self) -> bool {
        let mut markers = self
            .containers
            .iter()
            .filter_map(|container| container.marker.as_deref());
        if markers.clone().all(|marker| marker.trim().is_empty()) {
            return self.left_container;
        }
        // Some parsers apply that rule to a list inside a new item too.
        let is_numbered = markers.any(|marker| marker.ends_with(". ") && marker != "1. ");
        is_numbered && (!self.left_container || self.resumes_container())
    }

    /// Whether the next line is indented to stand in an item that has ended.
    fn resumes_container(&self) -> bool {
        self.containers
            .iter()
            .filter_map(|container| container.marker.as_deref())
            .any(|marker| marker.trim().is_empty())
    }

    fn start_line(&mut self) {
        let has_colon = std::mem::take(&mut self.starts_definition) && !self.starts_container();
        self.has_started = true;
        self.left_container = false;
        self.line_start = self.out.len();
        self.line.starts_block = !self.is_one_line();
        for container in &mut self.containers {
            self.out.push_str(
                container
                    .marker
                    .take()
                    .as_deref()
                    .unwrap_or(container.indent),
            );
        }
        if has_colon {
            self.out.push_str(": ");
        }
    }
}

fn write_closer(line: &mut InlineLine, mark: &InlineMark) {
    match mark {
        InlineMark::Emphasis(_) => line.close(),
        InlineMark::Around(_, closer) => line.markup(closer),
        InlineMark::Link(url) => {
            line.markup("](");
            line.markup(url);
            line.markup(")");
            line.in_link = false;
        }
    }
}

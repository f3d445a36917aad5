//! Markdown's syntax: line breaks, container prefixes, inline marks and escapes. It knows nothing of HTML.
//!
//! Everything is written lazily, when text arrives, so an empty element leaves no trace.

use crate::text;

/// Deeper lists and quotes are written at this depth, or their prefixes would outgrow the page.
const MAX_NESTING: usize = 12;

#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
pub enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

struct Container {
    /// Written on the container's first line only.
    marker: Option<String>,
    indent: &'static str,
}

#[derive(PartialEq)]
enum MarkState {
    Waiting,
    Open,
    /// A link is written once, even if it wraps several blocks.
    Spent,
}

struct Mark {
    opener: &'static str,
    closer: String,
    state: MarkState,
}

#[derive(Default)]
pub struct Markdown {
    out: String,
    gap: Gap,
    containers: Vec<Container>,
    marks: Vec<Mark>,
    /// Inside a heading or a cell, what stands for a line break.
    line_joint: Option<&'static str>,
    line_start: usize,
    text_start: usize,
    /// The emphasis closed last and where, so that `**a****b**` becomes `**ab**`.
    last_closed: (&'static str, usize),
    waiting_anchors: Vec<String>,
    anchors: Vec<(String, usize)>,
}

impl Markdown {
    pub fn for_cell() -> Self {
        Self { line_joint: Some("<br>"), ..Self::default() }
    }

    /// The text, and the offset of the line on which each anchor fell.
    pub fn finish(mut self) -> (String, Vec<(String, usize)>) {
        self.anchors.extend(self.waiting_anchors.into_iter().map(|name| (name, self.line_start)));
        (self.out, self.anchors)
    }

    pub fn is_one_line(&self) -> bool {
        self.line_joint.is_some()
    }

    pub fn keep_on_one_line(&mut self, enabled: bool) {
        self.line_joint = enabled.then_some(" ");
    }

    pub fn anchor(&mut self, name: String) {
        self.waiting_anchors.push(name);
    }

    pub fn gap(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    /// Two in a row make a paragraph.
    pub fn line_break(&mut self) {
        self.gap(if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line });
    }

    /// Opens a list item, quote or heading. Returns whether there is one to close.
    pub fn open_container(&mut self, marker: String, indent: &'static str) -> bool {
        let fits = self.containers.len() < MAX_NESTING && !self.is_one_line();
        if fits {
            self.containers.push(Container { marker: Some(marker), indent });
        }
        fits
    }

    pub fn close_container(&mut self) {
        self.containers.pop();
    }

    /// Opens emphasis or a link. Returns whether there is one to close.
    pub fn open_mark(&mut self, opener: &'static str, closer: String) -> bool {
        let is_new = self.marks.iter().all(|mark| mark.opener != opener);
        if is_new {
            self.marks.push(Mark { opener, closer, state: MarkState::Waiting });
        }
        is_new
    }

    pub fn close_mark(&mut self) {
        if let Some(mark) = self.marks.pop().filter(|mark| mark.state == MarkState::Open) {
            self.out.push_str(&mark.closer);
            self.last_closed = (if mark.opener == mark.closer { mark.opener } else { "" }, self.out.len());
        }
    }

    /// Page text: spaces collapse, and whatever would read as Markdown is escaped.
    pub fn text(&mut self, text: &str) {
        let is_space =
            |c: char| c.is_ascii_whitespace() || matches!(c, '\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{85}' | '\u{b}');
        let words = text.trim_matches(|c| is_space(c) || matches!(c, '\u{3000}' | '\u{200b}' | '\u{feff}'));
        if text.starts_with(|c| is_space(c) || c == '\u{3000}') {
            self.gap(Gap::Space);
        }
        if words.is_empty() {
            return;
        }
        self.begin_inline();
        // TeX that a script would have typeset must keep its stars and underscores.
        let is_tex =
            words.contains('\\') && ["\\(", "\\[", "$", "\\begin{"].iter().any(|opener| words.contains(opener));
        let in_link = self.marks.iter().any(|mark| mark.opener == "[" && mark.state == MarkState::Open);
        for (index, word) in words.split(is_space).filter(|word| !word.is_empty()).enumerate() {
            if index > 0 {
                self.out.push(' ');
            }
            if self.out.len() == self.text_start
                && !self.is_one_line()
                && let Some(at) = block_syntax_at(word)
            {
                self.out.push_str(&word[..at]);
                self.out.push('\\');
                self.out.push_str(&word[at..=at]);
                push_word(&mut self.out, &word[at + 1..], is_tex, in_link);
            } else {
                push_word(&mut self.out, word, is_tex, in_link);
            }
        }
        if text.ends_with(|c| is_space(c) || c == '\u{3000}') {
            self.gap(Gap::Space);
        }
    }

    /// Inline Markdown that is already well formed.
    pub fn inline(&mut self, markdown: &str) {
        self.begin_inline();
        self.out.push_str(markdown);
    }

    pub fn code_span(&mut self, code: &str) {
        let fence = text::fence_for(code, 1);
        let pad = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
        self.inline(&format!("{fence}{pad}{code}{pad}{fence}"));
    }

    /// One line of a fence, table or formula, written as it is.
    pub fn raw_line(&mut self, line: &str) {
        self.gap(Gap::Line);
        self.settle_gap();
        self.out.push_str(line);
        if line.is_empty() {
            self.out.truncate(self.line_start + self.out[self.line_start..].trim_end().len());
        }
        self.gap = Gap::Line;
    }

    fn begin_inline(&mut self) {
        self.settle_gap();
        for mark in self.marks.iter_mut().filter(|mark| mark.state == MarkState::Waiting) {
            mark.state = MarkState::Open;
            if self.last_closed == (mark.opener, self.out.len()) {
                self.out.truncate(self.out.len() - mark.opener.len());
                self.last_closed = ("", 0);
                continue;
            }
            if mark.opener == "[" && self.out.ends_with('!') {
                self.out.insert(self.out.len() - 1, '\\');
            }
            self.out.push_str(mark.opener);
        }
    }

    fn settle_gap(&mut self) {
        let gap = std::mem::take(&mut self.gap);
        let starts_container = self.containers.iter().any(|container| container.marker.is_some());
        match self.line_joint {
            _ if self.out.is_empty() => self.write_prefix(),
            Some(joint) if gap >= Gap::Line && !starts_container => self.out.push_str(joint),
            _ if gap >= Gap::Line => self.new_line(gap),
            _ if gap == Gap::Space => self.out.push(' '),
            _ => {}
        }
        self.anchors.extend(self.waiting_anchors.drain(..).map(|name| (name, self.line_start)));
    }

    fn new_line(&mut self, gap: Gap) {
        for mark in self.marks.iter_mut().rev().filter(|mark| mark.state == MarkState::Open) {
            self.out.push_str(&mark.closer);
            mark.state = if mark.opener == "[" { MarkState::Spent } else { MarkState::Waiting };
        }
        self.out.push('\n');
        if gap == Gap::Paragraph {
            let started = self.containers.iter().take_while(|container| container.marker.is_none());
            self.out.push_str(started.map(|container| container.indent).collect::<String>().trim_end());
            self.out.push('\n');
        }
        self.write_prefix();
    }

    fn write_prefix(&mut self) {
        self.line_start = self.out.len();
        for container in &mut self.containers {
            self.out.push_str(container.marker.take().as_deref().unwrap_or(container.indent));
        }
        self.text_start = self.out.len();
    }
}

/// Where a backslash must go so that a line starting with this word stays a paragraph.
fn block_syntax_at(word: &str) -> Option<usize> {
    let only = |c: char| word.chars().all(|other| other == c);
    if word.starts_with(['>', '|']) || word.starts_with("~~~") || ['#', '-', '+', '*', '=', '_'].into_iter().any(only) {
        return Some(0);
    }
    let number = word.strip_suffix(['.', ')'])?;
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(number.len())
}

/// Escapes only what could change the meaning, since a model reads the backslashes too.
fn push_word(out: &mut String, word: &str, is_tex: bool, in_link: bool) {
    let bytes = word.as_bytes();
    let mut written = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        let next = || bytes.get(at + 1).copied().unwrap_or(b' ');
        let needs_escape = match byte {
            b'`' => true,
            b'[' => in_link,
            b']' => in_link || next() == b'(',
            b'*' => !is_tex && bytes.len() > 1,
            b'_' => !is_tex && bytes.len() > 1 && bytes[..at].iter().rev().take(4).all(|&before| before == b'_'),
            b'<' => !is_tex && (next().is_ascii_alphabetic() || matches!(next(), b'/' | b'!')),
            0..0x20 | 0x7f => {
                out.push_str(&word[written..at]);
                written = at + 1;
                false
            }
            _ => false,
        };
        if needs_escape {
            out.push_str(&word[written..at]);
            out.push('\\');
            written = at;
        }
    }
    out.push_str(&word[written..]);
}

/// Text that is safe between square brackets.
pub fn bracket_text(text: &str) -> String {
    let mut out = String::new();
    push_word(&mut out, &text::one_line(text).replace('\\', "\\\\"), false, true);
    out
}

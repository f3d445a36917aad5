//! Builds one line of inline Markdown. Whether a sign needs an escape, and whether stars will be
//! read as emphasis, depends on what follows, so both are decided late.

use std::ops::Range;

use crate::{
    markdown::escape::{self, Surroundings},
    text,
};

/// A run is escaped anew each time it is resumed. Longer runs are not resumed, so that a line does
/// not take quadratic time.
const MAX_RESUMED_BYTES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    Bold,
    Italic,
    Struck,
}

impl Emphasis {
    fn delimiter(self) -> &'static str {
        match self {
            Self::Bold => "**",
            Self::Italic => "*",
            Self::Struck => "~~",
        }
    }

    /// Returns HTML tags for the places where a parser would take the delimiter for text, as in
    /// `**注意：**请`.
    fn tags(self) -> [&'static str; 2] {
        match self {
            Self::Bold => ["<b>", "</b>"],
            Self::Italic => ["<i>", "</i>"],
            Self::Struck => ["<del>", "</del>"],
        }
    }
}

/// One end of a stretch of emphasis.
#[derive(Clone, Copy)]
struct EmphasisEdge {
    at: usize,
    emphasis: Emphasis,
    opens: bool,
    /// The index of the other end.
    partner: usize,
    is_tag: bool,
}

/// Text or code with no markup in it.
#[derive(Default)]
struct Run {
    text: String,
    is_code: bool,
}

#[derive(Default)]
pub struct InlineLine {
    /// The line so far, without its emphasis and its last run.
    written: String,
    /// The last run, which may still grow.
    run: Run,
    /// The previous run, and its bytes in `written`.
    ended: (Run, Range<usize>),
    edges: Vec<EmphasisEdge>,
    /// The indices of the edges that wait for their other end.
    unclosed: Vec<usize>,
    pub in_link: bool,
    pub starts_block: bool,
    /// Whether the paragraph has had a tilde.
    pub has_tilde: bool,
}

impl InlineLine {
    pub fn text(&mut self, text: &str) {
        if self.run.is_code {
            self.end_run(b' ');
        }
        self.run.text.push_str(text);
    }

    /// Appends code. Code that touches other code joins it, as two spans in a row would not parse.
    pub fn code(&mut self, code: &str) {
        if !self.run.is_code {
            self.end_run(b'`');
        }
        self.run.is_code = true;
        self.run.text.push_str(code);
    }

    pub fn markup(&mut self, markup: &str) {
        self.end_run(markup.bytes().next().unwrap_or(b' '));
        self.written.push_str(markup);
    }

    pub fn open(&mut self, emphasis: Emphasis) {
        self.end_run(b'*');
        let at = self.written.len();
        // Touching stretches are merged, so that `**a****b**` becomes `**ab**`.
        if let Some(closer) = self
            .edges
            .pop_if(|edge| !edge.opens && edge.at == at && edge.emphasis == emphasis)
        {
            self.unclosed.push(closer.partner);
            return self.resume_run();
        }
        self.unclosed.push(self.edges.len());
        self.edges.push(EmphasisEdge {
            at,
            emphasis,
            opens: true,
            partner: 0,
            is_tag: false,
        });
    }

    pub fn close(&mut self) {
        self.end_run(b'*');
        if let Some(opener) = self.unclosed.pop() {
            self.edges[opener].partner = self.edges.len();
            self.edges.push(EmphasisEdge {
                at: self.written.len(),
                opens: false,
                partner: opener,
                ..self.edges[opener]
            });
        }
    }

    /// Moves the line to `out`, and starts a new one. All emphasis must be closed.
    pub fn drain_into(&mut self, out: &mut String) {
        self.end_run(b' ');
        let mut copied = 0;
        for index in 0..self.edges.len() {
            if self.edges[index].opens && !self.takes_delimiters(index) {
                let partner = self.edges[index].partner;
                self.edges[index].is_tag = true;
                self.edges[partner].is_tag = true;
            }
            let EmphasisEdge {
                at,
                emphasis,
                opens,
                is_tag,
                ..
            } = self.edges[index];
            out.push_str(&self.written[copied..at]);
            out.push_str(if is_tag {
                emphasis.tags()[usize::from(!opens)]
            } else {
                emphasis.delimiter()
            });
            copied = at;
        }
        out.push_str(&self.written[copied..]);
        self.written.clear();
        self.edges.clear();
        self.ended.1 = 0..0;
    }

    fn end_run(&mut self, after: u8) {
        let Run { text, is_code } = &self.run;
        let start = self.written.len();
        if text.is_empty() {
            return;
        }
        if *is_code {
            let fence = text::fence_for(text, 1);
            let pad = if text.starts_with('`') || text.ends_with('`') {
                " "
            } else {
                ""
            };
            self.written.extend([&fence, pad, text, pad, &fence]);
        } else {
            let follows_edge = self.ends_with_edge();
            let before = if follows_edge {
                b'*'
            } else {
                self.written.bytes().next_back().unwrap_or(b' ')
            };
            let starts_block = self.starts_block && start == 0 && !follows_edge;
            let around = Surroundings {
                before,
                after,
                in_brackets: self.in_link,
                starts_block,
            };
            escape::push(&mut self.written, text, around, &mut self.has_tilde);
        }
        std::mem::swap(&mut self.run, &mut self.ended.0);
        self.ended.1 = start..self.written.len();
        self.run.text.clear();
        self.run.is_code = false;
    }

    /// Lets the last run grow again, if nothing is left between it and what comes next.
    fn resume_run(&mut self) {
        let place = &self.ended.1;
        if place.end == self.written.len()
            && place.len() <= MAX_RESUMED_BYTES
            && !self.ends_with_edge()
        {
            self.written
                .truncate(std::mem::take(&mut self.ended.1).start);
            std::mem::swap(&mut self.run, &mut self.ended.0);
        }
    }

    fn ends_with_edge(&self) -> bool {
        self.edges
            .last()
            .is_some_and(|edge| edge.at == self.written.len())
    }

    /// Applies CommonMark's flanking rule to the stretch that opens at this edge. Earlier stretches
    /// must be decided already.
    fn takes_delimiters(&self, opener: usize) -> bool {
        let closer = self.edges[opener].partner;
        let EmphasisEdge {
            at: start,
            emphasis,
            ..
        } = self.edges[opener];
        let end = self.edges[closer].at;
        let edge_at = |index: usize, at: usize| self.edges.get(index).filter(|edge| edge.at == at);
        let edge_before = edge_at(opener.wrapping_sub(1), start);
        let edge_after = edge_at(closer + 1, end);

        // Stars that touch are read as one run. Only `***both***` is safe.
        let is_star = |edge: &&EmphasisEdge| {
            emphasis != Emphasis::Struck && edge.emphasis != Emphasis::Struck && !edge.is_tag
        };
        let star_before = edge_before.filter(is_star);
        let star_after = edge_after.filter(|edge| !edge.opens).filter(is_star);
        if star_before.is_some() || star_after.is_some() {
            return star_before.is_some_and(|edge| edge.partner == closer + 1)
                && star_after.is_some();
        }

        let inside = &self.written[start..end];
        let starts_with_word =
            edge_at(opener + 1, start).is_none() && inside.starts_with(char::is_alphanumeric);
        let ends_with_word =
            edge_at(closer - 1, end).is_none() && inside.ends_with(char::is_alphanumeric);
        let is_free_before = self.written[..start]
            .chars()
            .next_back()
            .is_none_or(is_space_or_punctuation);
        let is_free_after = self.written[end..]
            .chars()
            .next()
            .is_none_or(is_space_or_punctuation);
        inside.trim().len() == inside.len()
            && (starts_with_word || is_free_before)
            && (ends_with_word || is_free_after)
    }
}

/// Whether a character is a space, or a sign that every version of CommonMark counts as
/// punctuation.
fn is_space_or_punctuation(c: char) -> bool {
    c == ' '
        || c.is_ascii_punctuation()
        || "，。、：；！？（）《》「」『』【】“”‘’–—…«»".contains(c)
}

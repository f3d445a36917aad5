//! Joins the lines of a paragraph or a cell into running text.

use crate::{
    html::Html,
    pdf::{
        graphics::unicode::is_cjk,
        lines::{Words, gap_between, is_space_between},
        reading_order::{self, has_right_to_left},
        text::hyphens::Vocabulary,
        words::Word,
    },
};

pub struct InlineWriter<'a> {
    vocabulary: &'a Vocabulary,
    spans: Vec<InlineSpan<'a>>,
    /// The separator before the next line, if the caller chose one. Otherwise the words at the line
    /// break decide.
    next_separator: Option<Separator>,
}

/// A word or a dot leader, with its formatting and the separator that precedes it.
struct InlineSpan<'a> {
    separator: Separator,
    text: String,
    /// The tag `sup` or `sub`, for raised or lowered text. Without it, 10² would read as 102.
    script: Option<&'static str>,
    link: Option<&'a str>,
    is_struck: bool,
    is_formula: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Tight,
    Space,
    Break,
}

impl<'a> InlineWriter<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self {
            vocabulary,
            spans: Vec::new(),
            next_separator: None,
        }
    }

    pub fn hard_break(&mut self) {
        self.next_separator = Some(Separator::Break);
    }

    pub fn join_next_line(&mut self) {
        self.next_separator = Some(Separator::Tight);
    }

    pub fn line(&mut self, words: &Words<'a>) {
        let mut spans = spans_of(words);
        let Some(first) = spans.first_mut() else {
            return;
        };
        first.separator = self
            .next_separator
            .take()
            .unwrap_or_else(|| self.wrap_before(first));
        self.spans.extend(spans);
    }

    fn wrap_before(&mut self, span: &InlineSpan) -> Separator {
        let next = &span.text;
        let Some(InlineSpan {
            text: last, link, ..
        }) = self.spans.last_mut()
        else {
            return Separator::Tight;
        };
        if last.len() > 1 && last.ends_with('-') {
            if self.vocabulary.is_one_word(last, next) {
                last.pop();
            }
            return Separator::Tight;
        }
        let is_in_link = span.link == *link
            && link.is_some_and(|address| {
                address.contains(&format!("{last}{}", next.trim_end_matches('.')))
            });
        let is_address = last.contains("://")
            && last.ends_with(['/', '_', '=', '?', '&'])
            && next.contains(['/', '.']);
        let ends_in_dash = last.chars().count() > 1 && last.ends_with(['–', '—']);
        if last.ends_with(is_cjk)
            || next.starts_with(is_cjk)
            || is_in_link
            || is_address
            || ends_in_dash
        {
            Separator::Tight
        } else {
            Separator::Space
        }
    }

    pub fn write(&self, html: &mut Html) {
        let is_alike = |a: &InlineSpan, b: &InlineSpan| {
            (a.link, a.script, a.is_struck) == (b.link, b.script, b.is_struck)
        };
        for run in self.spans.chunk_by(is_alike) {
            run[0].separator.write(html);
            if let Some(address) = run[0].link {
                html.open_with("a", &[("href", address)]);
            }
            let tags = run[0]
                .script
                .into_iter()
                .chain(run[0].is_struck.then_some("del"));
            tags.clone().for_each(|tag| html.open(tag));
            run[0].write(html);
            for span in &run[1..] {
                span.separator.write(html);
                span.write(html);
            }
            tags.rev().for_each(|tag| html.close(tag));
            run[0].link.inspect(|_| html.close("a"));
        }
    }
}

impl InlineSpan<'_> {
    fn write(&self, html: &mut Html) {
        if self.is_formula {
            html.open_with("span", &[("data-formula", &self.text)]);
            html.close("span");
        } else {
            html.text(&self.text);
        }
    }
}

/// Returns the words of a line in their reading order, without their formatting.
pub fn plain_text(words: &Words) -> String {
    let spans = spans_of(words);
    let text = |span: &InlineSpan| {
        if span.separator == Separator::Tight {
            span.text.clone()
        } else {
            format!(" {}", span.text)
        }
    };
    spans.iter().map(text).collect()
}

impl Separator {
    fn write(self, html: &mut Html) {
        match self {
            Self::Tight => {}
            Self::Space => html.text(" "),
            Self::Break => html.open("br"),
        }
    }
}

fn spans_of<'a>(words: &Words<'a>) -> Vec<InlineSpan<'a>> {
    let mut spans: Vec<InlineSpan> = Vec::with_capacity(words.len());
    let mut base = None;
    let mut script_base: Option<&Word> = None;
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| words[before]);
        let left_base =
            base.filter(|_| before.is_some_and(|before| gap_between(before, word) < 0.6));
        let right_base = words
            .get(index + 1)
            .copied()
            .filter(|after| gap_between(word, after) < 0.9);
        let script = [left_base, right_base]
            .into_iter()
            .flatten()
            .find_map(|base| script_of(word, base));
        if script.is_none() {
            base = Some(*word);
        }
        let separator = if before.is_some_and(|before| is_space_between(before, word)) {
            Separator::Space
        } else {
            Separator::Tight
        };
        let mut text = without_leader(&word.text);
        // A power within a power has no tag of its own.
        match script_base
            .filter(|_| script.is_some())
            .and_then(|outer| script_of(word, outer))
        {
            Some(inner) if spans.last().is_some_and(|last| last.script == script) => {
                text = format!("{}{{{text}}}", if inner == "sup" { '^' } else { '_' });
            }
            _ => script_base = script.map(|_| *word),
        }
        let is_dots = |text: &str| text.chars().all(|c| matches!(c, '.' | '…'));
        match spans.last_mut() {
            Some(last) if is_dots(&text) && is_dots(&last.text) => last.text = "…".into(),
            _ => spans.push(InlineSpan {
                separator,
                text,
                script,
                link: word.link.as_deref(),
                is_struck: word.is_struck,
                is_formula: word.is_formula,
            }),
        }
    }
    if spans.iter().any(|span| has_right_to_left(&span.text)) {
        put_in_reading_order(&mut spans);
    }
    spans
}

fn script_of(word: &Word, base: &Word) -> Option<&'static str> {
    let rise = (base.baseline - word.baseline) / base.size;
    match rise {
        _ if word.size > 0.9 * base.size => None,
        0.15.. => Some("sup"),
        ..-0.08 => Some("sub"),
        _ => None,
    }
}

/// Replaces a dot leader, the row of dots between a label and its number, with an ellipsis.
fn without_leader(text: &str) -> String {
    let Some((before, after)) = text.split_once(".....") else {
        return text.into();
    };
    match after.trim_start_matches('.') {
        "" => format!("{before}…"),
        after => format!("{before}… {after}"),
    }
}

/// Reorders a line that has Arabic or Hebrew text.
fn put_in_reading_order(spans: &mut [InlineSpan]) {
    let is_reversed = |span: &InlineSpan| has_right_to_left(&span.text);
    let is_latin =
        |span: &InlineSpan| !is_reversed(span) && span.text.contains(char::is_alphabetic);
    let is_number =
        |span: &InlineSpan| !is_reversed(span) && span.text.contains(char::is_alphanumeric);
    let is_from_right =
        reading_order::is_mostly_right_to_left(spans.iter().map(|span| &*span.text));
    if is_from_right {
        // The pieces of one number are read from the left, as Latin words are.
        let is_one = |a: &InlineSpan, b: &InlineSpan| {
            is_latin(a) && is_latin(b)
                || is_number(a) && is_number(b) && b.separator == Separator::Tight
        };
        reverse(spans);
        spans.chunk_by_mut(is_one).for_each(reverse);
    } else {
        spans
            .chunk_by_mut(|a, b| is_reversed(a) && is_reversed(b))
            .for_each(reverse);
    }
    for span in spans
        .iter_mut()
        .filter(|span| is_reversed(span) || is_from_right && !span.is_formula)
    {
        span.text = reading_order::reversed(&span.text);
    }
    if is_from_right {
        reading_order::mend_brackets(spans.iter_mut().map(|span| &mut span.text));
    }
}

/// Reverses the spans, and keeps each separator between the same two neighbours.
fn reverse(spans: &mut [InlineSpan]) {
    let mut separators: Vec<_> = spans.iter().map(|span| span.separator).collect();
    separators[1..].reverse();
    spans.reverse();
    spans
        .iter_mut()
        .zip(separators)
        .for_each(|(span, separator)| span.separator = separator);
}

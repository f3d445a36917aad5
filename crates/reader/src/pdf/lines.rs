//! Gathers words into lines, and cuts lines into phrases at their wide gaps.

use super::{
    geometry::{Rect, median, share},
    graphics::unicode,
    words::{SPACE, Word},
};

/// The number of neighbouring words that are checked for an overlap with a given word.
const COLLISION_REACH: usize = 3;

/// Adjacent words, from left to right.
pub type Words<'a> = [&'a Word];

#[derive(Clone)]
pub struct TextLine<'a> {
    pub words: Vec<&'a Word>,
    pub rect: Rect,
    /// `baseline` and `size` are those of most of the line's text.
    pub baseline: f32,
    pub size: f32,
}

/// Groups words into lines, and returns the lines from top to bottom.
pub fn of_words<'a>(words: impl IntoIterator<Item = &'a Word>) -> Vec<TextLine<'a>> {
    let mut words: Vec<_> = words.into_iter().collect();
    words.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines: Vec<TextLine> = Vec::new();
    let mut rest = &words[..];
    while let Some(first) = rest.first() {
        let count = rest
            .iter()
            .take_while(|word| word.baseline - first.baseline <= 0.15 * first.size)
            .count()
            .max(1);
        let candidate = TextLine::new(rest[..count].to_vec());
        rest = &rest[count..];
        match lines.last_mut() {
            Some(line) if line.includes(&candidate) => {
                *line = TextLine::new([&line.words[..], &candidate.words[..]].concat());
            }
            _ => lines.push(candidate),
        }
    }
    lines
}

impl<'a> TextLine<'a> {
    pub fn new(mut words: Vec<&'a Word>) -> Self {
        words.sort_by(|a, b| a.size.total_cmp(&b.size));
        let mut half = words.iter().map(|word| word.rect.width()).sum::<f32>() / 2.0;
        let usual = words.iter().find(|word| {
            half -= word.rect.width();
            half < 0.0
        });
        let (baseline, size) = usual
            .or(words.last())
            .map_or((0.0, 0.0), |word| (word.baseline, word.size));
        words.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
        Self {
            rect: rect_of(&words),
            words,
            baseline,
            size,
        }
    }

    /// Whether words on a slightly lower baseline belong to this line, as the text beside a
    /// superscript does.
    fn includes(&self, lower: &Self) -> bool {
        let size = self
            .size
            .max(lower.size)
            .min(1.6 * self.size.min(lower.size));
        let collides = |word: &&Word| {
            let from = self
                .words
                .partition_point(|own| own.rect.right < word.rect.left);
            let mut near = self.words[from..].iter().take(COLLISION_REACH);
            near.any(|own| {
                own.size.min(word.size) > 0.85 * size && own.rect.overlap_x(word.rect) > 0.4 * size
            })
        };
        let reach = if self.size < 0.85 * lower.size {
            0.65
        } else {
            0.48
        };
        lower.baseline - self.baseline < reach * size && !lower.words.iter().any(collides)
    }

    pub fn text(&self) -> String {
        text_of(&self.words)
    }

    pub fn is_bold(&self) -> bool {
        self.words
            .iter()
            .filter(|word| word.text.contains(char::is_alphanumeric))
            .all(|word| word.is_bold)
    }

    /// Whether the line is set as code. A comment at its end may be in the font of the text.
    pub fn is_monospace(&self) -> bool {
        let code = &self.words[..self
            .comment_start()
            .map_or(self.words.len(), |start| start.max(1))];
        share(code, |word| word.is_monospace) > 0.8
    }

    /// Returns the index of the word with which a comment starts, if the line is code.
    pub fn comment_start(&self) -> Option<usize> {
        let starts = |word: &&Word| {
            matches!(
                &*word.text,
                "#" | "##" | "###" | "//" | "/*" | ";;" | "#->" | "#>"
            )
        };
        self.words
            .iter()
            .position(starts)
            .filter(|_| self.words[0].is_monospace)
    }

    /// Whether the line leads from a label to a distant number, as in a table of contents. Such a
    /// line never wraps.
    pub fn is_contents_entry(&self) -> bool {
        let has_leader = self.words.iter().any(|word| word.text.contains("....."))
            || self
                .words
                .windows(4)
                .any(|words| words.iter().all(|word| word.text == "."));
        has_leader
            || matches!(self.words[..], [.., before, last] if gap_between(before, last) > 2.5 && is_value(&last.text))
    }

    /// Splits the line at every gap that is too wide to be a space.
    pub fn phrases(&self) -> impl Iterator<Item = &Words<'a>> {
        let gaps = self
            .words
            .windows(2)
            .map(|pair| gap_between(pair[0], pair[1]));
        // Justified text has wide spaces, but they all have the same width.
        let is_running_text =
            self.words.len() >= 5 && share(&self.words, |word| is_mostly_letters(&word.text)) > 0.7;
        let usual = if is_running_text {
            median(gaps.filter(|gap| *gap > SPACE))
        } else {
            0.0
        };
        let widest_space = if usual < 1.2 {
            (1.7 * usual).max(0.75)
        } else {
            0.75
        };
        self.words.chunk_by(move |before, after| {
            let is_drawn_next =
                (before.order..before.order + before.text.len() + 4).contains(&after.order);
            let widest = if !is_drawn_next {
                0.6
            } else if before.is_monospace && after.is_monospace {
                widest_space.max(0.95)
            } else if before.text.ends_with(unicode::is_cjk)
                && after.text.starts_with(unicode::is_cjk)
            {
                widest_space.max(0.9)
            } else if before.text.ends_with(|c: char| c.is_ascii_digit())
                && is_value(&after.text)
                && is_value(&before.text)
            {
                0.5
            } else {
                widest_space
            };
            gap_between(before, after) <= widest
        })
    }
}

/// Returns the gap between two words, in multiples of their font size.
pub fn gap_between(before: &Word, after: &Word) -> f32 {
    (after.rect.left - before.rect.right) / before.size.max(after.size)
}

pub fn rect_around(lines: &[TextLine]) -> Rect {
    Rect::around(lines.iter().map(|line| line.rect))
}

pub fn rect_of(words: &Words) -> Rect {
    Rect::around(words.iter().map(|word| word.rect))
}

pub fn is_space_between(before: &Word, after: &Word) -> bool {
    let gap = gap_between(before, after);
    let is_letter = |word: &Word| word.text.len() == 1 && word.text.starts_with(char::is_uppercase);
    let is_wide_mark = |c: char| unicode::is_cjk(c) && !c.is_alphanumeric();
    let least = match (
        before.text.ends_with(unicode::is_cjk),
        after.text.starts_with(unicode::is_cjk),
    ) {
        // Half of a full-width punctuation mark is blank, and typesetters vary the space around it.
        _ if before.text.ends_with(is_wide_mark) || after.text.starts_with(is_wide_mark) => 0.8,
        (true, true) => 0.45,
        _ if after.follows_space => 0.05,
        (true, false) | (false, true) => 0.35,
        // A heading may have its letters spaced out.
        _ if is_letter(before) && is_letter(after) => 0.24,
        _ => SPACE,
    };
    // Words that are drawn on top of each other belong to different texts.
    gap >= least || gap < -0.8
}

pub fn text_of(words: &Words) -> String {
    let mut text = String::new();
    for (index, word) in words.iter().enumerate() {
        if index > 0 && is_space_between(words[index - 1], word) {
            text.push(' ');
        }
        text.push_str(&word.text);
    }
    text
}

fn is_mostly_letters(text: &str) -> bool {
    text.chars().filter(|c| c.is_alphabetic()).count() * 2 > text.chars().count()
}

/// Whether the text is a value that has digits, unlike a dash or "n/a".
pub fn is_number(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && is_value(text)
}

/// Whether the text is a number, or a placeholder that tables use for one, such as a dash or "n/a".
pub fn is_value(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let letters: usize = text
        .chars()
        .filter(|c| c.is_alphabetic())
        .map(|c| if unicode::is_cjk(c) { 3 } else { 1 })
        .sum();
    let is_placeholder = || {
        let letters = text.trim_matches(['(', ')']).replace(['.', '/'], "");
        ["na", "x", "nd"]
            .iter()
            .any(|mark| letters.eq_ignore_ascii_case(mark))
    };
    letters * 2 <= digits || letters <= 2 && is_placeholder()
}

/// Whether two lines are the halves of one number. A narrow cell wraps a long amount at any digit,
/// as in "1,234,567.8" and "9".
pub fn is_one_number(lines: &[TextLine]) -> bool {
    let [start, end] = lines else { return false };
    let start = start.text();
    let end = end.text();
    let whole = format!("{start}{end}");
    let unsigned = whole.trim_start_matches(['-', '−']).trim_end_matches('%');
    let (integer, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = integer.contains(',')
        && integer.split(',').enumerate().all(|(index, group)| {
            is_digits(group) && (group.len() == 3 || index == 0 && group.len() < 3)
        });
    let is_sign = matches!(&*start, "-" | "−") && is_digits(integer) && !fraction.is_empty();
    (is_grouped || is_sign) && is_digits(fraction) && fraction.len() <= 2
}

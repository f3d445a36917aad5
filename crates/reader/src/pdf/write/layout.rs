//! Writes lines as monospaced text, with each phrase at its position on the page.

use crate::pdf::{
    geometry::quantile,
    graphics::unicode::is_cjk,
    lines::{self, TextLine, Words},
    reading_order::has_right_to_left,
    words::Word,
};

/// The most characters across a block. Tiny text on a huge page must not turn into millions of
/// spaces.
const MAX_COLUMNS: f32 = 400.0;

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a column of at most MAX_COLUMNS"
)]
pub fn of_lines(lines: &[TextLine]) -> String {
    let whole = lines::rect_around(lines);
    let pitch_of =
        |words: &Words| lines::rect_of(words).width() / columns_of(&lines::text_of(words)) as f32;
    let long = lines
        .iter()
        .flat_map(TextLine::phrases)
        .filter(|words| words.len() > 1 || words[0].text.len() > 3);
    // The narrowest characters set the width of a column, so that no phrase pushes its neighbour
    // out of place.
    let narrowest = Some(quantile(long.map(pitch_of), 0.05)).filter(|pitch| *pitch > 0.0);
    let pitch = narrowest
        .unwrap_or(lines[0].size / 2.0)
        .max(whole.width() / MAX_COLUMNS);
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index > 0 {
            text.push_str(
                if line.rect.top - lines[index - 1].rect.bottom > line.size {
                    "\n\n"
                } else {
                    "\n"
                },
            );
        }
        let mut column = 0;
        for phrase in line.phrases() {
            let start = ((phrase[0].rect.left - whole.left) / pitch).round() as usize;
            let spaces = start
                .saturating_sub(column)
                .max(if column > 0 { 2 } else { 0 });
            let words = with_scripts(phrase, line);
            column += spaces + columns_of(&words);
            text.extend([" ".repeat(spaces), words]);
        }
    }
    text
}

fn with_scripts(words: &Words, line: &TextLine) -> String {
    if words.iter().any(|word| has_right_to_left(&word.text)) {
        return super::inline::plain_text(words);
    }
    let is_raised = |word: &Word| {
        word.size < 0.9 * line.size && line.baseline - word.baseline > 0.15 * line.size
    };
    let mut text = String::new();
    let mut before = None;
    for run in words.chunk_by(|a, b| (is_raised(a), a.is_struck) == (is_raised(b), b.is_struck)) {
        let is_apart = before.is_some_and(|before| lines::is_space_between(before, run[0]));
        let own = lines::text_of(run);
        let (open, close) = match is_raised(run[0]) && before.is_some() && !is_apart {
            _ if run[0].is_struck => ("~~", "~~"),
            true if own.chars().all(char::is_alphanumeric) => ("^", ""),
            true => ("^{", "}"),
            false => ("", ""),
        };
        text.extend([if is_apart { " " } else { "" }, open, &own, close]);
        before = run.last().copied();
    }
    text
}

fn columns_of(text: &str) -> usize {
    text.chars().map(|c| if is_cjk(c) { 2 } else { 1 }).sum()
}

//! Gathers the lines of a column into paragraphs, list items and code.

use super::BodyStyle;
use crate::pdf::{
    block::{Paragraph, ParagraphRole, PdfBlock},
    geometry::quantile,
    graphics::unicode,
    lines::{self, TextLine},
    tags::PageTags,
};

/// The number of lines at the start of a paragraph that are measured to find its width.
const MEASURED_LINES: usize = 8;

const BULLETS: [&str; 20] = [
    "•", "◦", "▪", "■", "●", "○", "‣", "·", "∙", "▫", "◆", "♦", "❖", "►", "➢", "➤", "⁃", "–", "-",
    "*",
];

pub fn of_lines<'a>(
    lines: &[TextLine<'a>],
    margin: f32,
    body: &BodyStyle,
    tags: &PageTags,
) -> Vec<PdfBlock<'a>> {
    let steps = lines.windows(2).map(|pair| step(&pair[0], &pair[1]));
    let leading = quantile(steps.filter(|step| *step > 0.9), 0.25).clamp(1.1, 2.2);
    let is_code = |line: &TextLine| line.is_monospace() && !body.is_monospace;
    let heading_level = |line: &TextLine| {
        tags.of(line.words[line.words.len() - 1])
            .and_then(|tag| tag.heading_level)
    };
    let mut blocks = Vec::new();
    for line in lines {
        match blocks.last_mut() {
            Some(PdfBlock::Figure(code))
                if is_code(line) && step(&code[code.len() - 1], line) < 4.0 =>
            {
                code.push(line.clone());
            }
            Some(PdfBlock::Paragraph(paragraph))
                if paragraph.continues_in(line, leading)
                    && heading_level(line) == heading_level(&paragraph.lines[0])
                    && !(is_code(line) && paragraph.is_ended_before(line)) =>
            {
                paragraph.lines.push(line.clone());
            }
            _ if is_code(line) => blocks.push(PdfBlock::Figure(vec![line.clone()])),
            _ => {
                let role =
                    heading_level(line).map_or_else(|| role_of(line), ParagraphRole::Heading);
                blocks.push(PdfBlock::Paragraph(Paragraph {
                    lines: vec![line.clone()],
                    role,
                    margin,
                }));
            }
        }
    }
    blocks
}

/// Returns the distance between two baselines, in multiples of the font size.
fn step(above: &TextLine, below: &TextLine) -> f32 {
    (below.baseline - above.baseline) / above.size.min(below.size)
}

fn role_of(line: &TextLine) -> ParagraphRole {
    let [first, second, ..] = line.words[..] else {
        return ParagraphRole::Text;
    };
    // A dash before a number is a minus sign and not a bullet.
    let is_sign =
        matches!(&*first.text, "-" | "–") && second.text.starts_with(|c: char| c.is_ascii_digit());
    let number = first
        .text
        .strip_suffix('.')
        .filter(|digits| digits.len() <= 3 && !digits.starts_with(['0', '+']));
    if BULLETS.contains(&&*first.text) && !is_sign {
        ParagraphRole::Bullet
    } else if lines::is_space_between(first, second) {
        number
            .and_then(|digits| digits.parse().ok())
            .map_or(ParagraphRole::Text, ParagraphRole::Numbered)
    } else {
        ParagraphRole::Text
    }
}

/// Whether a word is the marker of a list item or a note, such as a bullet, "3.", "(a)" or "二、".
pub fn is_marker(text: &str) -> bool {
    let label = text
        .trim_start_matches(['(', '（', '['])
        .trim_end_matches(['.', ')', '）', ']', '、', '．']);
    let is_counter = label.chars().count() == 1
        || label.len() <= 4 && label.chars().all(|c| "ivxIVX".contains(c))
        || label.split('.').all(|part| {
            (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
        });
    let is_symbol = text.chars().count() == 1 && !text.starts_with(char::is_alphanumeric);
    is_symbol || text == "o" || label.len() < text.len() && is_counter
}

impl Paragraph<'_> {
    fn continues_in(&self, line: &TextLine, leading: f32) -> bool {
        let last = &self.lines[self.lines.len() - 1];
        let is_ended = self.is_ended_before(line);
        let indent = (line.rect.left - last.rect.left) / line.size;
        let is_centred = (line.rect.middle_x() - last.rect.middle_x()).abs() < line.size;
        let ends_sentence = last
            .text()
            .ends_with(['.', '。', ':', '：', ';', '；', '?', '？', '!', '！']);
        let starts_item = match role_of(line) {
            ParagraphRole::Bullet => {
                line.words[0].text != "–" || is_ended || self.role == ParagraphRole::Bullet
            }
            _ => {
                is_marker(&line.words[0].text)
                    && (is_ended || ends_sentence || indent < -0.5 && self.lines.len() > 1)
            }
        };
        // Small capitals may make up most of a line and so lower its size. One word of the right
        // size is therefore enough.
        let has_size_of = |one: &TextLine, other: &TextLine| {
            one.words
                .iter()
                .any(|word| (word.size / other.size - 1.0).abs() < 0.08)
        };
        let is_same_size = (line.size / last.size - 1.0).abs() < 0.08
            || !is_ended && (has_size_of(line, last) || has_size_of(last, line));
        // The second line may be indented under a list marker, or start to the left of an indented
        // first line.
        let is_aligned = indent.abs() < 0.8
            || is_centred && is_ended
            || self.lines.len() == 1
                && !is_ended
                && (indent < 0.0 || !ends_sentence || self.role != ParagraphRole::Text);
        step(last, line) < leading + 0.25
            && is_same_size
            && (line.is_bold() == last.is_bold() || !is_ended && !ends_sentence)
            && line.rect.overlap_x(last.rect) > 0.0
            && is_aligned
            && !starts_item
            && !(is_ended && ends_sentence)
    }

    fn is_ended_before(&self, next: &TextLine) -> bool {
        self.is_ended(&self.lines[self.lines.len() - 1], next)
    }

    /// Whether the author ended `line` on purpose. That is so if the first word of `next` would
    /// have fitted on it.
    pub fn is_ended(&self, line: &TextLine, next: &TextLine) -> bool {
        let first = next.words[0];
        let needed = if first.text.starts_with(unicode::is_cjk) {
            2.0 * first.size
        } else {
            first.rect.width()
        };
        let widest = self
            .lines
            .iter()
            .take(MEASURED_LINES)
            .map(|own| own.rect.right)
            .fold(next.rect.right, f32::max);
        // A quotation or an abstract is narrower than its column.
        let has_own_width = widest - line.rect.left > 0.6 * (self.margin - line.rect.left)
            && widest - line.rect.left > 14.0 * line.size;
        let margin = if has_own_width { widest } else { self.margin };
        line.is_contents_entry() || line.rect.right + needed + 1.5 * line.size < margin
    }
}

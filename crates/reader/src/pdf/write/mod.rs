//! Writes the blocks of a page as HTML.
//!
//! This module writes the elements of paragraphs, headings, lists and tables. [`inline`] joins the
//! lines inside a paragraph or a cell, and [`layout`] writes the blocks whose words keep their
//! positions as preformatted text.

pub mod comments;
mod inline;
mod layout;

use self::inline::InlineWriter;
use super::{
    block::{CellWords, Paragraph, ParagraphRole, PdfBlock, PdfTable},
    lines,
    text::hyphens::Vocabulary,
};
use crate::html::{Html, heading_tag};

/// A list whose closing tag has not been written yet.
struct OpenHtmlList {
    tag: &'static str,
    left: f32,
}

pub fn page(blocks: &[PdfBlock], vocabulary: &Vocabulary) -> Html {
    let mut html = Html::default();
    let mut lists = Vec::new();
    for block in blocks {
        if !matches!(
            block,
            PdfBlock::Paragraph(Paragraph {
                role: ParagraphRole::Bullet | ParagraphRole::Numbered(_),
                ..
            })
        ) {
            lists
                .drain(..)
                .rev()
                .for_each(|list: OpenHtmlList| html.close(list.tag));
        }
        match block {
            PdfBlock::Paragraph(text) => paragraph(&mut html, text, &mut lists, vocabulary),
            PdfBlock::Bookmark { title, level } => html.element(heading_tag(*level), title),
            PdfBlock::Table(cells) => table(&mut html, cells, vocabulary),
            PdfBlock::Layout(lines) | PdfBlock::Figure(lines) => {
                html.element("pre", &layout::of_lines(lines));
            }
        }
    }
    html
}

fn paragraph(
    html: &mut Html,
    paragraph: &Paragraph,
    lists: &mut Vec<OpenHtmlList>,
    vocabulary: &Vocabulary,
) {
    let Paragraph { lines, role, .. } = paragraph;
    let tag = match *role {
        ParagraphRole::Text => "p",
        ParagraphRole::Heading(level) => heading_tag(level),
        ParagraphRole::Bullet | ParagraphRole::Numbered(_) => "li",
    };
    if tag == "li" {
        enter_list(
            html,
            lists,
            if *role == ParagraphRole::Bullet {
                "ul"
            } else {
                "ol"
            },
            &lines[0],
        );
    }
    match role {
        ParagraphRole::Numbered(number) => html.open_with(tag, &[("value", &number.to_string())]),
        _ => html.open(tag),
    }
    let mut inline = InlineWriter::new(vocabulary);
    inline.line(&lines[0].words[usize::from(tag == "li")..]);
    for pair in lines.windows(2) {
        if !matches!(role, ParagraphRole::Heading(_)) && paragraph.is_ended(&pair[0], &pair[1]) {
            inline.hard_break();
        }
        inline.line(&pair[1].words);
    }
    inline.write(html);
    // A list item stays open, since a nested list may follow.
    if tag != "li" {
        html.close(tag);
    }
}

/// Closes and opens lists for a new item. An item that starts further right than the previous item
/// is nested inside it.
fn enter_list(
    html: &mut Html,
    lists: &mut Vec<OpenHtmlList>,
    tag: &'static str,
    line: &lines::TextLine,
) {
    let left = line.rect.left;
    let slack = 0.8 * line.size;
    let is_over = |list: &mut OpenHtmlList| {
        left < list.left - slack
            || left < list.left + slack && list.tag != tag
            || left > list.left + 10.0 * slack
    };
    while let Some(list) = lists.pop_if(is_over) {
        html.close(list.tag);
    }
    if lists.last().is_none_or(|list| left >= list.left + slack) {
        html.open(tag);
        lists.push(OpenHtmlList { tag, left });
    }
}

fn table(html: &mut Html, table: &PdfTable, vocabulary: &Vocabulary) {
    html.open("table");
    for (index, row) in table.rows.iter().enumerate() {
        html.open("tr");
        for (column, words) in row.iter().enumerate() {
            html.open(if index == 0 { "th" } else { "td" });
            // The span is inferred from missing rules, so it is marked and no value is copied.
            if table.covered.contains(&(index, column)) {
                html.text(reader_protocol::DITTO);
            }
            cell(words, vocabulary).write(html);
        }
    }
    html.close("table");
}

fn cell<'a>(words: &CellWords<'a>, vocabulary: &'a Vocabulary) -> InlineWriter<'a> {
    let mut inline = InlineWriter::new(vocabulary);
    let (mut rotated, horizontal): (Vec<_>, Vec<_>) =
        words.iter().copied().partition(|word| word.is_rotated);
    rotated.sort_by_key(|word| word.order);
    for word in rotated {
        inline.line(&[word]);
    }
    let lines = lines::of_words(horizontal);
    let is_one_number = lines::is_one_number(&lines);
    for (index, line) in lines.iter().enumerate() {
        if index > 0 && is_one_number {
            inline.join_next_line();
        }
        inline.line(&line.words);
    }
    inline
}

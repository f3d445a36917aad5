//! A page's blocks as HTML.

mod inline;
mod layout;

use self::inline::Inline;
use super::{
    block::{Block, Cell, Paragraph, Role, Table},
    lines,
    text::hyphens::Lexicon,
};
use crate::html::{Html, heading_tag};

/// A list that is still open.
struct List {
    tag: &'static str,
    left: f32,
}

pub fn page(blocks: &[Block], lexicon: &Lexicon) -> Html {
    let mut html = Html::default();
    let mut lists = Vec::new();
    for block in blocks {
        if !matches!(
            block,
            Block::Paragraph(Paragraph {
                role: Role::Bullet | Role::Numbered(_),
                ..
            })
        ) {
            lists
                .drain(..)
                .rev()
                .for_each(|list: List| html.close(list.tag));
        }
        match block {
            Block::Paragraph(text) => paragraph(&mut html, text, &mut lists, lexicon),
            Block::Bookmark { title, level } => html.element(heading_tag(*level), title),
            Block::Table(cells) => table(&mut html, cells, lexicon),
            Block::Layout(lines) | Block::Figure(lines) => {
                html.element("pre", &layout::of_lines(lines));
            }
        }
    }
    html
}

fn paragraph(html: &mut Html, paragraph: &Paragraph, lists: &mut Vec<List>, lexicon: &Lexicon) {
    let Paragraph { lines, role, .. } = paragraph;
    let tag = match *role {
        Role::Text => "p",
        Role::Heading(level) => heading_tag(level),
        Role::Bullet | Role::Numbered(_) => "li",
    };
    if tag == "li" {
        enter_list(
            html,
            lists,
            if *role == Role::Bullet { "ul" } else { "ol" },
            &lines[0],
        );
    }
    match role {
        Role::Numbered(number) => html.open_with(tag, &[("value", &number.to_string())]),
        _ => html.open(tag),
    }
    let mut inline = Inline::new(lexicon);
    inline.line(&lines[0].words[usize::from(tag == "li")..]);
    for pair in lines.windows(2) {
        if !matches!(role, Role::Heading(_)) && paragraph.is_ended(&pair[0], &pair[1]) {
            inline.hard_break();
        }
        inline.line(&pair[1].words);
    }
    inline.write(html);
    // An item stays open for a list inside it.
    if tag != "li" {
        html.close(tag);
    }
}

/// An item that is further right than the last is inside it.
fn enter_list(html: &mut Html, lists: &mut Vec<List>, tag: &'static str, line: &lines::Line) {
    let left = line.rect.left;
    let slack = 0.8 * line.size;
    let is_over = |list: &mut List| {
        left < list.left - slack
            || left < list.left + slack && list.tag != tag
            || left > list.left + 10.0 * slack
    };
    while let Some(list) = lists.pop_if(is_over) {
        html.close(list.tag);
    }
    if lists.last().is_none_or(|list| left >= list.left + slack) {
        html.open(tag);
        lists.push(List { tag, left });
    }
}

fn table(html: &mut Html, table: &Table, lexicon: &Lexicon) {
    html.open("table");
    for (index, row) in table.rows.iter().enumerate() {
        html.open("tr");
        for words in row {
            html.open(if index == 0 { "th" } else { "td" });
            cell(words, lexicon).write(html);
        }
    }
    html.close("table");
}

fn cell<'a>(words: &Cell<'a>, lexicon: &'a Lexicon) -> Inline<'a> {
    let mut inline = Inline::new(lexicon);
    let (mut turned, level): (Vec<_>, Vec<_>) =
        words.iter().copied().partition(|word| word.is_turned);
    turned.sort_by_key(|word| word.order);
    for word in turned {
        inline.line(&[word]);
    }
    let lines = lines::of_words(level);
    let is_one_number = lines::is_one_number(&lines);
    for (index, line) in lines.iter().enumerate() {
        if index > 0 && is_one_number {
            inline.join_next_line();
        }
        inline.line(&line.words);
    }
    inline
}

//! Rules that hold for many pages. Random inputs come from a fixed seed.

use dsh_uplink_document::Note;
use fastrand::Rng;

use crate::{
    filler::{article, each, paragraph, paragraphs, site},
    request::{Mode, Request},
};

const TOKENS: [&str; 19] = [
    "x", " ", "  ", "\t", "```", "`", "<b>", "&amp;", "*a*", "_", "|", "\\", "# ", "[a](b)", "李",
    "😀", "1", "~~~", "$",
];

/// The ways in which highlighters lay out lines of code.
const HIGHLIGHTERS: [fn(&[String]) -> String; 9] = [
    |lines| format!("<pre><code>{}</code></pre>", lines.join("\n")),
    |lines| format!("<pre>{}</pre>", lines.join("<br>")),
    |lines| {
        let rows = each_line(lines, |_, line| {
            format!(r#"<div class="line">{line}</div>"#)
        });
        format!("<pre><button>Copy</button><code>{rows}</code></pre>")
    },
    |lines| {
        let rows = each_line(lines, |n, line| {
            format!("<span class=\"line\"><span class=\"ln\">{n}</span>{line}\n</span>")
        });
        format!("<pre>{rows}</pre>")
    },
    |lines| {
        let rows = each_line(lines, |_, line| {
            format!(
                "<code>{}</code>",
                if line.is_empty() { "<br>" } else { line }
            )
        });
        format!("<pre>{rows}</pre>")
    },
    |lines| {
        let rows = each_line(lines, |n, line| {
            let n = n + 6;
            format!(r#"<div class="flex"><span class="w-6">{n}</span><span>{line}</span></div>"#)
        });
        format!("<pre>{rows}</pre>")
    },
    |lines| {
        let gutter = each_line(lines, |n, _| format!("<div>{n}</div>"));
        format!(
            "<div><div>{gutter}</div><pre>{}</pre></div>",
            lines.join("\n")
        )
    },
    |lines| {
        let rows = lines.join("</span>\n<span>");
        format!(r#"<code style="white-space: pre"><span>{rows}</span></code>"#)
    },
    |lines| {
        let gutter = each_line(lines, |n, _| format!("{n}\n"));
        let code = lines.join("\n");
        format!(
            r#"<table><tr><td class="gutter"><pre>{gutter}</pre><td class="code"><pre>{code}</pre></table>"#
        )
    },
];

/// Joins the text that `make` gives for each line and its number, which counts from 1.
fn each_line(lines: &[String], make: impl Fn(usize, &str) -> String) -> String {
    each(0..lines.len(), |at| make(at + 1, &lines[at]))
}

fn highlight(tokens: &[&str], random: &mut Rng) -> String {
    each(0..tokens.len(), |at| {
        let escaped = tokens[at].replace('&', "&amp;").replace('<', "&lt;");
        if random.bool() {
            format!(r#"<span class="tok">{escaped}</span>"#)
        } else {
            escaped
        }
    })
}

#[test]
fn code_survives_any_highlighter_in_both_modes() {
    let mut random = Rng::with_seed(8);
    for _ in 0..300 {
        let mut lines = vec![vec!["first"]];
        for _ in 0..random.u8(..6) {
            let tokens = (0..random.u8(..6)).map(|_| random.choice(TOKENS).unwrap());
            lines.push(tokens.collect());
        }
        lines.push(vec!["last"]);
        let highlighted: Vec<_> = lines
            .iter()
            .map(|line| highlight(line, &mut random))
            .collect();
        let html = article(&random.choice(HIGHLIGHTERS).unwrap()(&highlighted));
        let mode = random.choice([Mode::Main, Mode::Full]).unwrap();
        let markdown = Request::mode(mode).convert(&html, None).markdown;

        let is_fence = |line: &&str| line.len() >= 3 && line.chars().all(|c| c == '`');
        let mut rest = markdown.lines();
        let fence = rest.find(is_fence).expect(&html);
        let code: Vec<_> = rest.by_ref().take_while(|line| *line != fence).collect();
        let exact: Vec<_> = lines.iter().map(|tokens| tokens.concat()).collect();
        assert_eq!(code, exact, "{html}");
        assert!(!code.iter().any(|line| line.contains(fence)), "{html}");
    }
}

#[test]
fn raw_is_the_decoded_source() {
    let html = site("<p>中文");
    assert_eq!(Request::mode(Mode::Raw).convert(&html, None).markdown, html);
}

#[track_caller]
fn assert_kept_or_noted(part: &str) {
    let html = site(&format!(
        r#"<article><h1>Title</h1><div class="entry-content">{}</div></article>{part}"#,
        paragraphs(1..13)
    ));
    let document = Request::default().convert(&html, Some("https://site.example/news/story"));
    let is_kept = document.markdown.contains(&paragraph(43));
    let is_noted = matches!(document.notes.first(), Some(Note::LeftOut { .. }));
    assert_ne!(is_kept, is_noted);
}

#[test]
fn much_text_in_a_second_column_is_either_kept_or_noted() {
    assert_kept_or_noted(&format!(
        r#"<div class="second">{}</div>"#,
        paragraphs(40..44)
    ));
}

#[test]
fn much_text_in_a_footer_is_either_kept_or_noted() {
    assert_kept_or_noted(&format!("<footer>{}</footer>", paragraphs(40..46)));
}

#[test]
fn much_text_in_a_box_that_its_class_calls_a_promotion_is_either_kept_or_noted() {
    assert_kept_or_noted(&format!(
        r#"<div class="promo">{}</div>"#,
        paragraphs(40..46)
    ));
}

#[test]
fn much_text_in_a_table_beside_the_text_is_either_kept_or_noted() {
    let rows = each(0..9, |n| {
        format!("<tr><td>{}<td>{}", 2000 + n, paragraph(40 + n))
    });
    assert_kept_or_noted(&format!(
        "<aside><table><tr><th>Year<th>Said{rows}</table></aside>"
    ));
}

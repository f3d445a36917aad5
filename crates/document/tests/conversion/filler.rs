//! Running text and the clutter of a site, for the tests that need a page of a realistic size.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

const WORDS: [&str; 16] = [
    "river", "stone", "lantern", "harbour", "meadow", "copper", "signal", "window", "garden",
    "thread", "marble", "engine", "forest", "ladder", "valley", "candle",
];
const HAN: &str = "山水林田湖草沙城乡道路桥船车书纸笔墨灯火风雨云雪花果茶米";
const SENTENCES_IN_PARAGRAPH: usize = 3;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(prose|chinese|paragraphs) (\d+)(?: (\d+))?\}").unwrap());

/// Joins the text that `make` gives for each number.
pub fn each(numbers: Range<usize>, make: impl FnMut(usize) -> String) -> String {
    numbers.map(make).collect()
}

/// Returns English sentences that differ for each seed.
pub fn prose(seed: usize, sentences: usize) -> String {
    let sentence = |n: usize| {
        let words = each(0..12, |at| {
            let word = WORDS[(seed * 7 + n * 5 + at * at * (seed + 1)) % WORDS.len()];
            format!("{word}{} ", if at == 5 { "," } else { "" })
        });
        format!("The {words}number {seed}.")
    };
    (0..sentences).map(sentence).collect::<Vec<_>>().join(" ")
}

/// Returns the text of the paragraph that [`paragraphs`] writes for this seed.
pub fn paragraph(seed: usize) -> String {
    prose(seed, SENTENCES_IN_PARAGRAPH)
}

pub fn paragraphs(seeds: Range<usize>) -> String {
    each(seeds, |seed| format!("<p>{}</p>", paragraph(seed)))
}

/// Returns a Chinese sentence that differs for each seed.
pub fn chinese(seed: usize) -> String {
    let han: Vec<_> = HAN.chars().collect();
    let text = each(0..60, |at| {
        let comma = if at % 15 == 14 { "，" } else { "" };
        format!("{}{comma}", han[(seed * 5 + at * at) % han.len()])
    });
    format!("第{seed}段，{text}完。")
}

/// Puts a busy site around some content. Every piece of its clutter holds the word CLUTTER.
pub fn site(content: &str) -> String {
    let links = |label: &str, count| {
        let items = each(0..count, |n| {
            let word = WORDS[n];
            format!(r#"<li class="entry"><a href="/{n}">CLUTTER {label} {word}</a></li>"#)
        });
        format!(r#"<ul class="list">{items}</ul>"#)
    };
    format!(
        include_str!("site.html"),
        content = content,
        menu = links("menu", 12),
        related = links("another story about the", 5),
        topics = links("topic", 8),
        legal = links("legal", 6),
    )
}

/// Puts some content between two paragraphs of an article on the busy site.
pub fn article(content: &str) -> String {
    let (before, after) = (paragraphs(1..2), paragraphs(2..3));
    site(&format!(
        "<article><h1>Title</h1>{before}{content}{after}</article>"
    ))
}

/// Returns the part of an [`article`]'s Markdown that its content gave.
pub fn within_article(markdown: &str) -> &str {
    let (_, rest) = markdown.split_once(&paragraph(1)).expect(markdown);
    let (content, _) = rest.split_once(&paragraph(2)).expect(markdown);
    content.trim()
}

/// Replaces these placeholders with running text:
///
/// - `{prose SEED}` is three sentences, and `{prose SEED COUNT}` is that many.
/// - `{chinese SEED}` is a long Chinese sentence.
/// - `{paragraphs SEED COUNT}` is that many `<p>` elements, with seeds that count up.
pub fn expand(source: &str) -> String {
    let html = |placeholder: &Captures| filler_of(placeholder).html;
    PLACEHOLDER.replace_all(source, html).into()
}

/// Puts the placeholders of `source` back wherever its Markdown has their text exactly.
pub fn collapse(markdown: &str, source: &str) -> String {
    let mut texts: Vec<_> = PLACEHOLDER
        .captures_iter(source)
        .map(|placeholder| (filler_of(&placeholder).markdown, placeholder[0].to_owned()))
        .collect();
    // A short text may be the start of a longer one with the same seed.
    texts.sort_by_key(|(text, _)| Reverse(text.len()));
    let replace = |markdown: String, (text, name): &(String, String)| markdown.replace(text, name);
    texts.iter().fold(markdown.into(), replace)
}

struct Filler {
    html: String,
    markdown: String,
}

fn filler_of(placeholder: &Captures) -> Filler {
    let seed = placeholder[2].parse().unwrap();
    let count = placeholder.get(3).map(|n| n.as_str().parse().unwrap());
    let text = match &placeholder[1] {
        "prose" => prose(seed, count.unwrap_or(SENTENCES_IN_PARAGRAPH)),
        "chinese" => chinese(seed),
        _ => {
            let seeds = seed..seed + count.unwrap_or(1);
            let texts: Vec<_> = seeds.clone().map(paragraph).collect();
            return Filler {
                html: paragraphs(seeds),
                markdown: texts.join("\n\n"),
            };
        }
    };
    Filler {
        html: text.clone(),
        markdown: text,
    }
}

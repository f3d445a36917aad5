//! Takes out running headers, footers and page numbers: only what recurs at the same place on other
//! pages.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use super::{
    lines::{self, Line},
    page::Page,
    text::Body,
};
use crate::pattern::pattern;

/// The share of a page's height, at its top and at its bottom, in which they stand.
const MARGIN: f32 = 0.14;
const MAX_LINES: usize = 3;
const MAX_PHRASES: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Says {
    Text(String),
    /// How far the printed number is ahead of the page's place in the file.
    PageNumber(i64),
}

struct Phrase {
    says: Says,
    page: usize,
    baseline: f32,
    /// By their order.
    words: Vec<usize>,
}

/// The first of each header stays, since it may be the only place that names the document or the
/// chapter.
pub fn remove(pages: &mut [Page], body: &Body) {
    let lines: Vec<Vec<Phrase>> = pages
        .iter()
        .enumerate()
        .flat_map(|(index, page)| marginal_lines(page, index, body))
        .collect();
    let mut places: HashMap<&Says, Vec<&Phrase>> = HashMap::new();
    for phrase in lines.iter().flatten() {
        places.entry(&phrase.says).or_default().push(phrase);
    }
    let least = pages.len().clamp(2, 3);
    let first_page_of = |phrase: &Phrase| {
        let alike = places[&phrase.says]
            .iter()
            .filter(|other| (other.baseline - phrase.baseline).abs() < 2.0);
        let mut pages: Vec<_> = alike.take(2 * least).map(|other| other.page).collect();
        pages.dedup();
        (pages.len() >= least).then(|| pages[0])
    };
    let mut running = HashSet::new();
    for line in &lines {
        // In a table's row, one cell may recur by chance.
        let is_repeated = line.iter().all(|phrase| first_page_of(phrase).is_some());
        for phrase in line {
            let is_running = first_page_of(phrase).is_some_and(|first| match phrase.says {
                Says::PageNumber(_) => {
                    is_repeated
                        || line
                            .iter()
                            .filter(|other| matches!(other.says, Says::PageNumber(_)))
                            .count()
                            == 1
                }
                Says::Text(_) => is_repeated && first < phrase.page,
            });
            if is_running {
                running.extend(phrase.words.iter().map(|&word| (phrase.page, word)));
            }
        }
    }
    for (index, page) in pages.iter_mut().enumerate() {
        if let Some(main) = page.layers.first_mut() {
            main.words
                .retain(|word| !running.contains(&(index, word.order)));
        }
    }
}

/// The outermost lines, where a blank line sets them apart from the rest.
fn marginal_lines(page: &Page, index: usize, body: &Body) -> Vec<Vec<Phrase>> {
    let Some(main) = page.layers.first() else {
        return Vec::new();
    };
    let lines = lines::of_words(&main.words);
    let margin = MARGIN * page.bounds.height();
    let is_apart = |&at: &usize| lines[at].rect.top - lines[at - 1].rect.bottom > 0.9 * body.size;
    let at_top = lines
        .iter()
        .take(MAX_LINES)
        .take_while(|line| line.rect.bottom < page.bounds.top + margin)
        .count();
    let at_bottom = lines
        .iter()
        .rev()
        .take(MAX_LINES)
        .take_while(|line| line.rect.top > page.bounds.bottom - margin)
        .count();
    let header_end = (1..=at_top)
        .filter(|&at| at < lines.len())
        .find(is_apart)
        .unwrap_or(0);
    let footer_start = (lines.len() - at_bottom..lines.len())
        .filter(|&at| at > 0)
        .rfind(is_apart)
        .unwrap_or(lines.len());
    let is_in_table = |line: &Line| {
        let walls = main.rules.upright_between(line.rect.left, line.rect.right);
        walls
            .iter()
            .any(|wall| wall.covers(line.baseline) && wall.length() > 4.0 * line.size)
    };
    let outermost = lines[..header_end]
        .iter()
        .chain(&lines[footer_start.max(header_end)..]);
    let small = outermost.filter(|line| line.size < 1.25 * body.size && !is_in_table(line));
    let phrases_of = |line: &Line| -> Vec<Phrase> {
        let phrase = |words: &lines::Words| Phrase {
            says: says(lines::text_of(words), index),
            page: index,
            baseline: line.baseline,
            words: words.iter().map(|word| word.order).collect(),
        };
        line.phrases().map(phrase).collect()
    };
    small
        .map(phrases_of)
        .filter(|phrases| phrases.len() <= MAX_PHRASES)
        .collect()
}

fn says(text: String, page: usize) -> Says {
    static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let source = r"(?i)^[-–—(\[·\s]*(?:page|p\.|seite|página|第)?\s*([0-9]{1,6}|[ivxl]{1,7})\s*[页頁]?\s*(?:(?:of|/|von|de|sur|[,，]?\s*共)\s*[0-9]+\s*[页頁]?)?[-–—)\]·\s]*$";
        pattern(source)
    });
    let number = PAGE_NUMBER
        .captures(&text)
        .map(|found| found[1].parse().unwrap_or_else(|_| roman(&found[1])));
    match number.zip(i64::try_from(page).ok()) {
        Some((number, page)) => Says::PageNumber(number - page),
        None => Says::Text(text),
    }
}

fn roman(numeral: &str) -> i64 {
    let value = |letter: char| match letter.to_ascii_lowercase() {
        'i' => 1,
        'v' => 5,
        'x' => 10,
        _ => 50,
    };
    let values: Vec<i64> = numeral.chars().map(value).collect();
    let is_taken_away = |index: usize| {
        values
            .get(index + 1)
            .is_some_and(|next| *next > values[index])
    };
    (0..values.len())
        .map(|index| {
            if is_taken_away(index) {
                -values[index]
            } else {
                values[index]
            }
        })
        .sum()
}

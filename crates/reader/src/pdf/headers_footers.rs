//! Removes running headers, footers and page numbers. Text is removed only if it recurs at the same
//! height on other pages.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use super::{
    lines::{self, TextLine},
    page::PdfPage,
    text::BodyStyle,
};
use crate::pattern::pattern;

/// Headers and footers lie within this share of the page's height from its top or bottom edge.
const MARGIN: f32 = 0.14;
const MAX_LINES: usize = 3;
const MAX_PHRASES: usize = 3;

/// The value by which phrases on different pages are compared.
#[derive(Clone, PartialEq, Eq, Hash)]
enum PhraseKey {
    Text(String),
    /// A page number, as the difference between the printed number and the page's index in the
    /// file. The difference is the same on consecutive pages.
    PageNumber(i64),
}

struct MarginPhrase {
    key: PhraseKey,
    page: usize,
    baseline: f32,
    /// The `order` of each word in the phrase.
    words: Vec<usize>,
}

/// Removes the repeated text from all pages. The first occurrence of each header stays, since it
/// may be the only place that names the document or the chapter.
pub fn remove(pages: &mut [PdfPage], body: &BodyStyle) {
    let lines: Vec<Vec<MarginPhrase>> = pages
        .iter()
        .enumerate()
        .flat_map(|(index, page)| marginal_lines(page, index, body))
        .collect();
    let mut occurrences: HashMap<&PhraseKey, Vec<&MarginPhrase>> = HashMap::new();
    for phrase in lines.iter().flatten() {
        occurrences.entry(&phrase.key).or_default().push(phrase);
    }
    let least = pages.len().clamp(2, 3);
    let first_page_of = |phrase: &MarginPhrase| {
        let alike = occurrences[&phrase.key]
            .iter()
            .filter(|other| (other.baseline - phrase.baseline).abs() < 2.0);
        let mut pages: Vec<_> = alike.take(2 * least).map(|other| other.page).collect();
        pages.dedup();
        (pages.len() >= least).then(|| pages[0])
    };
    let mut to_remove = HashSet::new();
    for line in &lines {
        // The whole line must recur, since a single cell of a table's row may recur by chance.
        let is_repeated = line.iter().all(|phrase| first_page_of(phrase).is_some());
        for phrase in line {
            let is_removed = first_page_of(phrase).is_some_and(|first| match phrase.key {
                PhraseKey::PageNumber(_) => {
                    is_repeated
                        || line
                            .iter()
                            .filter(|other| matches!(other.key, PhraseKey::PageNumber(_)))
                            .count()
                            == 1
                }
                PhraseKey::Text(_) => is_repeated && first < phrase.page,
            });
            if is_removed {
                to_remove.extend(phrase.words.iter().map(|&word| (phrase.page, word)));
            }
        }
    }
    for (index, page) in pages.iter_mut().enumerate() {
        if let Some(main) = page.layers.first_mut() {
            main.words
                .retain(|word| !to_remove.contains(&(index, word.order)));
        }
    }
}

/// Returns the phrases of the top and bottom lines of a page, if blank space separates those lines
/// from the rest.
fn marginal_lines(page: &PdfPage, index: usize, body: &BodyStyle) -> Vec<Vec<MarginPhrase>> {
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
    let is_in_table = |line: &TextLine| {
        let dividers = main.rules.vertical_between(line.rect.left, line.rect.right);
        dividers
            .iter()
            .any(|divider| divider.covers(line.baseline) && divider.length() > 4.0 * line.size)
    };
    let outermost = lines[..header_end]
        .iter()
        .chain(&lines[footer_start.max(header_end)..]);
    let small = outermost.filter(|line| line.size < 1.25 * body.size && !is_in_table(line));
    let phrases_of = |line: &TextLine| -> Vec<MarginPhrase> {
        let phrase = |words: &lines::Words| MarginPhrase {
            key: key_of(lines::text_of(words), index),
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

fn key_of(text: String, page: usize) -> PhraseKey {
    static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let source = r"(?i)^[-–—(\[·\s]*(?:page|p\.|seite|página|第)?\s*([0-9]{1,6}|[ivxl]{1,7})\s*[页頁]?\s*(?:(?:of|/|von|de|sur|[,，]?\s*共)\s*[0-9]+\s*[页頁]?)?[-–—)\]·\s]*$";
        pattern(source)
    });
    let number = PAGE_NUMBER
        .captures(&text)
        .map(|found| found[1].parse().unwrap_or_else(|_| roman(&found[1])));
    match number.zip(i64::try_from(page).ok()) {
        Some((number, page)) => PhraseKey::PageNumber(number - page),
        None => PhraseKey::Text(text),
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
    let is_subtracted = |index: usize| {
        values
            .get(index + 1)
            .is_some_and(|next| *next > values[index])
    };
    (0..values.len())
        .map(|index| {
            if is_subtracted(index) {
                -values[index]
            } else {
                values[index]
            }
        })
        .sum()
}

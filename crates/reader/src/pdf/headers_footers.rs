//! Removes running headers, footers, page numbers and watermarks. Text is removed only if it recurs
//! at the same height on other pages, or stands beside the page number and repeats the text nearby.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use super::{
    lines::{self, TextLine},
    page::PdfPage,
    text::BodyStyle,
    words::Word,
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
    is_at_top: bool,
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
    let mut to_mark = HashSet::new();
    let mut changing_heads = HashSet::new();
    for line in &lines {
        // The whole line must recur, since a single cell of a table's row may recur by chance.
        let is_repeated = line.iter().all(|phrase| first_page_of(phrase).is_some());
        // A head that changes with the section is known by the page number on its line.
        let is_number = |phrase: &&MarginPhrase| matches!(phrase.key, PhraseKey::PageNumber(_));
        let has_number = line
            .iter()
            .filter(is_number)
            .any(|phrase| first_page_of(phrase).is_some());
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
            let is_changing_head = has_number
                && phrase.is_at_top
                && !is_number(&phrase)
                && (!changing_heads.insert(&phrase.key) || is_in_text_nearby(phrase, pages));
            let words = phrase.words.iter().map(|&word| (phrase.page, word));
            if is_removed || is_changing_head {
                to_remove.extend(words);
            } else if has_number {
                to_mark.extend(words);
            }
        }
    }
    for (index, page) in pages.iter_mut().enumerate() {
        if let Some(main) = page.layers.first_mut() {
            main.words.retain_mut(|word| {
                word.is_running |= to_mark.contains(&(index, word.order));
                !to_remove.contains(&(index, word.order))
            });
        }
    }
    remove_repeated_watermarks(pages);
}

/// Whether all words of a running head are also in the text of its page or of the one before it.
fn is_in_text_nearby(head: &MarginPhrase, pages: &[PdfPage]) -> bool {
    let words_of = |page: usize| {
        pages[page]
            .layers
            .iter()
            .take(1)
            .flat_map(|main| &main.words)
    };
    let letters = |word: &Word| {
        word.text
            .trim_matches(|c: char| !c.is_alphanumeric())
            .to_lowercase()
    };
    let (own, below): (Vec<_>, Vec<_>) =
        words_of(head.page).partition(|word| head.words.contains(&word.order));
    let before = head.page.checked_sub(1).into_iter().flat_map(words_of);
    let nearby = || below.iter().copied().chain(before.clone());
    own.iter().map(|word| letters(word)).all(|text| {
        text.is_empty()
            || nearby().any(|word| {
                word.text.len() >= text.len()
                    && word.text.len() < text.len() + 4
                    && letters(word) == text
            })
    })
}

/// Keeps each line of a watermark only where it first appears.
fn remove_repeated_watermarks(pages: &mut [PdfPage]) {
    let mut seen = HashSet::new();
    for layer in pages
        .iter_mut()
        .flat_map(|page| &mut page.layers)
        .filter(|layer| layer.is_watermark)
    {
        let lines = lines::of_words(&layer.words);
        let phrases = lines.iter().flat_map(TextLine::phrases);
        let repeated = phrases.filter(|words| !seen.insert(lines::text_of(words)));
        let repeated: HashSet<_> = repeated.flatten().map(|word| word.order).collect();
        layer.words.retain(|word| !repeated.contains(&word.order));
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
            is_at_top: line.baseline < page.bounds.middle_y(),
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

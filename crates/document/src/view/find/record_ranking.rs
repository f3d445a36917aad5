//! Ranks the records of a text that is no prose. Exact spelling counts for more here than rarity:
//! one who looks for `FAIL` does not mean `0 failures`.

use std::{borrow::Cow, ops::Range, sync::Arc};

use super::{
    definitions::{KEYWORDS, is_in_code},
    query::{Query, Wording},
    question::without_marks,
    ranking::Candidate,
    records::{self, Record},
};
use crate::{
    cancellation::Cancellation,
    error::Result,
    markdown::contents::{Entry, EntryKind},
    note::Note,
    text,
    text_format::TextFormat,
    values::{self, ValueId, ValueTree},
    view::indexed_text::IndexedText,
};

/// Past this many hits, equal hits that are close together count as one, which bounds the memory.
const MAX_SEPARATE_HITS: usize = 100_000;
/// Any further terms count as the last of these.
const MAX_TERMS: usize = u64::BITS as usize;
/// How many occurrences of a phrase in one record are examined.
const MAX_OCCURRENCES: usize = 20;

/// How a record holds a whole wording. The value multiplies its score. Each is over three times the
/// next, so that the passages of a result are of the best kind that there is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spelling {
    Absent = 1,
    InsideWord = 4,
    OtherCase = 16,
    Exact = 64,
}

/// A value with the tree that gives its pointer.
#[derive(Clone)]
pub struct ValuePlace {
    pub tree: Arc<ValueTree>,
    pub id: ValueId,
}

struct Hit {
    record: Record,
    /// A bit for each term that the record has.
    terms: u64,
    spelling: Spelling,
    /// The wording is in capitals there, is the first word, or follows a word such as `function`.
    is_prominent: bool,
}

/// Returns the candidates, best first. The note says why values are searched by their lines.
pub fn rank(
    document: &IndexedText,
    query: &Query,
    cancel: &Cancellation,
) -> Result<(Vec<Candidate>, Option<Note>)> {
    let (text, format) = (document.as_str(), &document.contents.format);
    let has_values = matches!(format, TextFormat::Json | TextFormat::Yaml);
    let parsed = has_values
        .then(|| ValueTree::parse(text, format, cancel))
        .transpose()?;
    let (tree, note) = match parsed {
        Some(Ok(tree)) => (Some(Arc::new(tree)), None),
        other => (None, other.and_then(Result::err)),
    };
    let (hits, total) = match &tree {
        Some(tree) => hits(document, records::of_values(text, tree), query, cancel)?,
        None => hits(document, records::of_text(text, format), query, cancel)?,
    };
    let rarity = |term: usize| {
        let holders = hits.iter().filter(|hit| hit.terms & bit(term) != 0).count();
        (1.0 + total as f32 / (1 + holders) as f32).ln()
    };
    let rarities: Vec<_> = (0..query.terms.len().min(MAX_TERMS)).map(rarity).collect();
    let weight = |terms: u64| {
        let held = rarities
            .iter()
            .enumerate()
            .filter(|(term, _)| terms & bit(*term) != 0);
        held.map(|(_, rarity)| rarity).sum::<f32>()
    };
    let masks: Vec<_> = (query.wordings.iter())
        .map(|wording| wording.terms.iter().fold(0, |mask, term| mask | bit(*term)))
        .filter(|mask| *mask != 0)
        .collect();
    let candidate = |Hit {
                         record,
                         terms,
                         spelling,
                         is_prominent,
                     }| {
        let share = masks
            .iter()
            .map(|mask| weight(terms & mask) / weight(*mask))
            .fold(0.0, f32::max);
        let share = if spelling == Spelling::Absent {
            share
        } else {
            1.0
        };
        Candidate {
            score: share * share * f32::from(spelling as u8) * if is_prominent { 1.2 } else { 1.0 },
            has_every_term: share >= 1.0,
            entry: document.contents.innermost(record.bytes.start),
            value: tree
                .clone()
                .zip(record.value)
                .map(|(tree, id)| ValuePlace { tree, id }),
            ..Candidate::of_bytes(record.bytes)
        }
    };
    let mut mentions: Vec<_> = hits.into_iter().map(candidate).collect();
    mentions.sort_by(|one, other| other.score.total_cmp(&one.score));
    let mut candidates = definitions(document, query);
    // Beside a definition, a line with only a part of its name is noise.
    mentions.retain(|mention| mention.has_every_term || candidates.is_empty());
    candidates.append(&mut mentions);
    Ok((candidates, note))
}

fn bit(term: usize) -> u64 {
    1 << term.min(MAX_TERMS - 1)
}

/// Returns the records that match, and the number of all records.
fn hits(
    document: &IndexedText,
    records: impl Iterator<Item = Record>,
    query: &Query,
    cancel: &Cancellation,
) -> Result<(Vec<Hit>, usize)> {
    let text = document.as_str();
    let mut hits: Vec<Hit> = Vec::new();
    let mut total = 0;
    for record in records {
        cancel.check()?;
        total += 1;
        let written = &text[record.bytes.clone()];
        // Python writes every Chinese character of JSON as an escape.
        let plain = if document.contents.format.has_pointers() {
            values::unescaped(written)
        } else {
            Cow::from(written)
        };
        let lowercase = text::for_search(&plain);
        let terms = query
            .matches(&lowercase)
            .fold(0, |mask, (_, term)| mask | bit(term));
        let spellings = query
            .wordings
            .iter()
            .map(|wording| spelling_in(&plain, &lowercase, wording));
        let (spelling, is_prominent) = spellings.max().unwrap_or((Spelling::Absent, false));
        if terms == 0 && spelling == Spelling::Absent {
            continue;
        }
        let is_crowded = hits.len() > MAX_SEPARATE_HITS;
        match hits.last_mut() {
            Some(last)
                if is_crowded
                    && (last.terms, last.spelling) == (terms, spelling)
                    && record.bytes.end - last.record.bytes.start
                        < text.len() / MAX_SEPARATE_HITS =>
            {
                last.record.bytes.end = record.bytes.end;
            }
            _ => hits.push(Hit {
                record,
                terms,
                spelling,
                is_prominent,
            }),
        }
    }
    Ok((hits, total))
}

fn spelling_in(plain: &str, lowercase: &str, wording: &Wording) -> (Spelling, bool) {
    let phrase = &wording.phrase;
    if phrase.is_empty() || !lowercase.contains(phrase) {
        return (Spelling::Absent, false);
    }
    let Some(first) = as_words(lowercase, phrase) else {
        return (Spelling::InsideWord, false);
    };
    let is_first = !lowercase[..first.start].contains(char::is_alphabetic);
    let is_prominent = is_first
        || is_in_code(lowercase, phrase)
        || as_words(plain, &phrase.to_uppercase()).is_some();
    // One who types no capital letter does not care about the case.
    let typed = without_marks(&wording.typed);
    let is_exact = typed == phrase || as_words(plain, typed).is_some();
    (
        if is_exact {
            Spelling::Exact
        } else {
            Spelling::OtherCase
        },
        is_prominent,
    )
}

/// Finds a phrase where it is no part of a longer word.
fn as_words(text: &str, phrase: &str) -> Option<Range<usize>> {
    let is_in_word = |c: char| (c.is_alphanumeric() || c == '_') && !text::is_cjk(c);
    let mut places = text
        .match_indices(phrase)
        .take(MAX_OCCURRENCES)
        .map(|(at, _)| at..at + phrase.len());
    places.find(|place| {
        !(phrase.starts_with(is_in_word) && text[..place.start].ends_with(is_in_word)
            || phrase.ends_with(is_in_word) && text[place.end..].starts_with(is_in_word))
    })
}

/// Finds the definitions of the names that the wordings ask for. The best of each wording come first.
fn definitions(document: &IndexedText, query: &Query) -> Vec<Candidate> {
    let entries = &document.contents.entries;
    let mut ranked = Vec::new();
    for wording in &query.wordings {
        let name = name_in(&wording.subject);
        let fits = entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((distance(entry, &name)?, index)));
        let mut fits: Vec<_> = fits.collect();
        fits.sort_unstable();
        let best = fits.first().map(|(distance, _)| distance.is_other_case);
        fits.retain(|(distance, _)| Some(distance.is_other_case) == best);
        ranked.extend(fits.into_iter().map(|(_, index)| index).enumerate());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let candidate = |(_, index): (usize, usize)| Candidate {
        is_definition: true,
        has_every_term: true,
        entry: Some(index),
        ..Candidate::of_bytes(entries[index].bytes.clone())
    };
    ranked.into_iter().map(candidate).collect()
}

/// Writes `def Client::send()` and its like as an anchor has it.
fn name_in(typed: &str) -> String {
    let called = typed
        .split_once('(')
        .map_or(typed, |(name, _)| name)
        .trim_end_matches([' ', ':']);
    let name = match called.split_once(' ') {
        Some((keyword, name)) if KEYWORDS.contains(&keyword) => name,
        _ => called,
    };
    name.replace("::", ".")
        .replace("->", ".")
        .replace(".prototype.", ".")
        .replace('#', ".")
}

/// How far an entry is from being the definition that is asked for. The fields are in the order of
/// their weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_other_case: bool,
    /// The name has qualifiers that the file does not have, such as its module.
    has_other_owner: bool,
    role: DefinitionRole,
    depth: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DefinitionRole {
    Body,
    /// A variable or a macro often only gives a function another name.
    Value,
    Declaration,
}

fn distance(entry: &Entry, name: &str) -> Option<Distance> {
    // A `typedef` also defines the tag of its structure.
    let is_tag = entry.title.starts_with("typedef ") && entry.title.split(' ').nth(2) == Some(name);
    let path = if is_tag {
        name
    } else {
        entry.anchor.as_deref()?
    };
    let pairs = || path.rsplit('.').zip(name.rsplit('.'));
    let is_same = |(own, asked): (&str, &str)| own.eq_ignore_ascii_case(asked);
    pairs().all(is_same).then(|| Distance {
        is_other_case: pairs().any(|(own, asked)| own != asked),
        has_other_owner: name.len() > path.len(),
        role: match entry.kind {
            _ if entry.points_elsewhere => DefinitionRole::Declaration,
            EntryKind::Term => DefinitionRole::Value,
            _ => DefinitionRole::Body,
        },
        depth: path.matches('.').count(),
    })
}

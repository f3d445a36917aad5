//! Finds the entries that define a name, from the name's position in their titles and from their
//! anchors.

use std::collections::HashSet;

use super::{
    query::{Query, Wording},
    term::{is_operator, is_operator_sign},
};
use crate::{
    markdown::contents::{Contents, Entry, EntryKind},
    view::index::Index,
};

/// An entry with fewer points only mentions the name.
const LEAST_POINTS: i32 = 60;
/// Entries within this many points of the best are definitions too, as overloads are.
const CLOSE_POINTS: i32 = 11;
/// How many mentions in one chunk are examined for a declaration.
const MAX_MENTIONS_EXAMINED: usize = 50;
/// How many entries around a name are examined for its owner, such as `Vec` in `Vec::push`.
const MAX_OWNER_DEPTH: usize = 8;
/// The keywords that source code puts before a name that it defines.
pub const KEYWORDS: [&str; 15] = [
    "fn",
    "def",
    "func",
    "function",
    "class",
    "struct",
    "enum",
    "trait",
    "interface",
    "type",
    "const",
    "#define",
    "exception",
    "data",
    "newtype",
];

/// The position of a name in a title. The value is the number of points that the position gives.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum TitleRole {
    /// The name is among other words, as in `Using join with paths`.
    Inside = 35,
    /// The name is the first of several words, as in `join Function`.
    FirstWord = 60,
    /// The name is declared, as in `class DirEntry`, `-p, --patch` or `a ?? b`.
    Declared = 75,
    /// The title is the name's signature, as in `fn join(a, b)` or `join :: a -> b`.
    Signature = 90,
    /// The name is the whole title apart from a number, as in `9.3. join`.
    Whole = 95,
}

struct Name<'a> {
    /// The name with its qualifiers, such as `os.path.join`.
    whole: &'a str,
    /// The last part of the name, such as `join`.
    own: &'a str,
    /// The parts before the last, such as `os` and `path`, in lower case.
    qualifiers: Vec<String>,
    /// The words of `own`, in lower case.
    words: Vec<String>,
}

/// Finds the entries that the wordings of a question look up. The best of each wording come first.
pub fn asked_for(query: &Query, contents: &Contents, index: &Index) -> Vec<usize> {
    let questions = query.wordings.iter().filter(|wording| !wording.is_keyword);
    let mut ranked: Vec<_> = questions
        .flat_map(|wording| looked_up(wording, contents, index).into_iter().enumerate())
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut seen = HashSet::new();
    let entries = ranked.into_iter().map(|(_, entry)| entry);
    entries.filter(|entry| seen.insert(*entry)).collect()
}

/// The `?` of `empty?` may be a part of the name.
fn looked_up(wording: &Wording, contents: &Contents, index: &Index) -> Vec<usize> {
    let as_typed = (wording.typed != wording.subject).then(|| of(&wording.typed, contents, index));
    let as_typed = as_typed.filter(|entries| !entries.is_empty());
    as_typed.unwrap_or_else(|| of(&wording.subject, contents, index))
}

/// Returns the indexes of the entries that define a name, best first.
pub fn of(typed: &str, contents: &Contents, index: &Index) -> Vec<usize> {
    let name = Name::parse(typed);
    if name.own.is_empty() {
        return Vec::new();
    }
    let own = name.own.to_lowercase();
    let holders = index.titles.text.match_indices(&own);
    let mut holders: Vec<_> = holders.map(|(at, _)| index.titles.index_of(at)).collect();
    holders.dedup();
    let mut ranked: Vec<_> = holders
        .into_iter()
        .filter_map(|entry| Some((name.points(&contents.entries[entry], contents)?, entry)))
        .collect();
    ranked.sort_by_key(|(points, _)| -points);
    let least = ranked
        .first()
        .map_or(0, |(best, _)| LEAST_POINTS.max(best - CLOSE_POINTS));
    let close = ranked.into_iter().filter(|(points, _)| *points >= least);
    close.map(|(_, entry)| entry).collect()
}

/// Whether a text has the name after a word such as `def`.
pub fn is_in_code(lowercase: &str, name: &str) -> bool {
    let is_declared = |(at, _): (usize, &str)| {
        let mut line = lowercase[..at].rsplit(['\n', ' ']);
        let is_keyword =
            line.next() == Some("") && line.next().is_some_and(|word| KEYWORDS.contains(&word));
        let after = &lowercase[at + name.len()..];
        is_keyword
            && after
                .trim_start_matches(' ')
                .starts_with(['(', '<', '{', '=', ':'])
    };
    !name.is_empty()
        && !name.contains(' ')
        && lowercase
            .match_indices(name)
            .take(MAX_MENTIONS_EXAMINED)
            .any(is_declared)
}

impl<'a> Name<'a> {
    fn parse(typed: &'a str) -> Self {
        let called = typed.split_once('(').filter(|_| typed.ends_with(')'));
        let called = called.map(|(name, _)| name.trim_end());
        let whole = called
            .filter(|name| name.ends_with(is_in_name))
            .unwrap_or(typed);
        let path = whole.rsplit_once(['.', ':', '#']).filter(|(_, own)| {
            own.starts_with(is_in_name)
                && !whole.contains(' ')
                && !own.starts_with(|c: char| c.is_ascii_digit())
        });
        let (qualifiers, own) = path.unwrap_or(("", whole));
        Self {
            whole,
            own,
            qualifiers: words(qualifiers),
            words: words(own),
        }
    }

    fn points(&self, entry: &Entry, contents: &Contents) -> Option<i32> {
        let exact = role_in(&entry.title, self.own);
        let lowercase = || role_in(&entry.title.to_lowercase(), &self.own.to_lowercase());
        let role = exact.or_else(lowercase)?;
        let anchor = entry.anchor.as_deref().unwrap_or("");
        let signs = [
            (exact.is_some(), 30),
            (entry.anchor.is_some(), 12),
            (entry.points_elsewhere, -45),
            (entry.kind == EntryKind::Row, -5),
        ];
        let signs: i32 = signs
            .iter()
            .map(|(holds, points)| i32::from(*holds) * points)
            .sum();
        Some(
            role as i32 - 30
                + signs
                + self.anchor_points(anchor)
                + self.path_points(entry, contents),
        )
    }

    fn anchor_points(&self, anchor: &str) -> i32 {
        let mut own = words(anchor.split('(').next().unwrap_or(""));
        // Overloads are often numbered.
        while own.len() > self.words.len() && !own.ends_with(&self.words) {
            if own.pop_if(|word| word.parse::<u32>().is_ok()).is_none() {
                break;
            }
        }
        let length = self.words.len();
        match length {
            0 => 0,
            _ if own.ends_with(&self.words) => 25,
            _ if own.windows(length).any(|run| run == self.words) => 15,
            _ => 0,
        }
    }

    /// Scores how well an entry matches the name's qualifiers. `Vec::push` is the `push` under a
    /// heading about `Vec`.
    fn path_points(&self, entry: &Entry, contents: &Contents) -> i32 {
        let Some(owner) = self.qualifiers.last() else {
            return 0;
        };
        let anchor = words(entry.anchor.as_deref().unwrap_or(""));
        let path = [self.qualifiers.clone(), self.words.clone()].concat();
        let own_path = &path[self.qualifiers.len() - 1..];
        let has =
            |words: &[String], run: &[String]| words.windows(run.len()).any(|other| other == run);
        if role_in(&entry.title, self.whole).is_some() || has(&anchor, &path) {
            return 40;
        }
        if has(&words(&entry.title), own_path) || has(&anchor, own_path) {
            return 28;
        }
        let around = contents.around(entry.bytes.start).take(MAX_OWNER_DEPTH);
        let is_inside = around
            .map(|outer| words(&outer.title))
            .any(|title| title.contains(owner));
        let has_other_owner = [".", "::"]
            .iter()
            .any(|mark| entry.title.contains(&format!("{mark}{}", self.own)));
        match (has_other_owner, is_inside) {
            (true, _) => -30,
            (false, true) => 14,
            (false, false) => 0,
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn role_in(title: &str, name: &str) -> Option<TitleRole> {
    let role_at = |(at, _): (usize, &str)| {
        let before = &title[..at];
        let after = &title[at + name.len()..];
        if is_operator(name) {
            role_of_operator(before, after)
        } else {
            role_of_name(before, after)
        }
    };
    title.match_indices(name).filter_map(role_at).max()
}

fn role_of_operator(before: &str, after: &str) -> Option<TitleRole> {
    if before.ends_with(is_operator_sign) || after.starts_with(is_operator_sign) {
        return None;
    }
    let has_words = before.contains(char::is_alphanumeric) || after.contains(char::is_alphanumeric);
    Some(if has_words {
        TitleRole::Declared
    } else {
        TitleRole::Whole
    })
}

fn role_of_name(before: &str, after: &str) -> Option<TitleRole> {
    let goes_on = |rest: &str| {
        let joined = ["-", ".", "::"]
            .iter()
            .find_map(|mark| rest.strip_prefix(mark));
        joined.unwrap_or(rest).starts_with(is_in_name)
    };
    let is_part = before
        .strip_suffix('-')
        .unwrap_or(before)
        .ends_with(is_in_name);
    // A destructor, and a primed name, are other names.
    let is_marked = before.ends_with('~') || after.starts_with('\'') && !before.contains('\'');
    if is_part || is_marked || goes_on(after) {
        return None;
    }
    // In a Lisp form, only spaces and brackets end a name.
    if before == "(" {
        return (after.is_empty() || after.starts_with([' ', ')'])).then_some(TitleRole::Signature);
    }
    let rest = after.trim_start();
    let is_called = rest.starts_with('(') || rest.starts_with('<') && rest.contains(">(");
    // The result of a call may be named before the call.
    let lead = if is_called && before.ends_with("= ") {
        ""
    } else {
        before
    };
    let is_argument = lead.matches(['(', '[']).count() > lead.matches([')', ']']).count();
    let is_constraint = lead.ends_with("=> ") && !lead.contains(" :: ");
    let is_type = ["->", "→", "= ", " : ", " :: "]
        .iter()
        .any(|mark| lead.contains(mark))
        && !is_constraint;
    if is_argument || is_type {
        return None;
    }
    let unnumbered = lead.trim_start_matches(|c: char| !c.is_alphabetic());
    let is_first = !unnumbered.contains(' ');
    let first_word = lead.split([' ', ':']).next().unwrap_or("").to_lowercase();
    let is_after_keyword =
        lead.matches(' ').count() == 1 && KEYWORDS.contains(&first_word.as_str());
    let is_followed_by_word = rest.starts_with(char::is_alphanumeric);
    Some(
        if unnumbered.is_empty() && !rest.contains(char::is_alphanumeric) {
            TitleRole::Whole
        } else if is_called || is_after_keyword || is_constraint || is_first && !is_followed_by_word
        {
            TitleRole::Signature
        } else if !is_followed_by_word {
            TitleRole::Declared
        } else if is_first {
            TitleRole::FirstWord
        } else {
            TitleRole::Inside
        },
    )
}

//! The pages that a crawl has yet to visit, in the order in which they are likely to help.
//!
//! A page's score comes from the labels of the links to it, and from its address. A term counts by
//! how rare it is among all labels.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap, HashMap},
    sync::Arc,
};

use document::view::find::{Query, TermStatistics};

use super::links::LinkLabel;

/// The terms that a page's labels have between them count by this share, beside its best label.
const ALL_LABELS_WEIGHT: f32 = 0.3;
/// A label of up to this many bytes counts in full. A longer one has its terms by chance more often.
const SHORT_LABEL_BYTES: f32 = 60.0;
/// The labels of a link to an index or a table of contents, which tells of many pages at once.
const CONTENTS_LABELS: [&str; 13] = [
    "index",
    "general index",
    "keyword index",
    "a-z index",
    "contents",
    "table of contents",
    "site map",
    "sitemap",
    "all pages",
    "目录",
    "索引",
    "总目录",
    "网站地图",
];
const MAX_CONTENTS_PAGES: usize = 5;

/// The classes of pages, from the last that is visited to the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// The page is indexed, and stale.
    Stale,
    Unread,
    Contents,
    /// The page is about to be quoted, from a copy that is stale or has lost its layout.
    Quoted,
}

pub struct Frontier {
    query: Arc<Query>,
    entries: HashMap<String, FrontierEntry>,
    /// A page is pushed again when its priority rises. Its older items are skipped.
    queue: BinaryHeap<(Priority, String)>,
    /// The number of labels, and of those that have each term.
    labels: TermStatistics,
    rarities: Vec<f32>,
    /// The rarities are worked out again when there are this many labels.
    next_rescoring: usize,
    contents_pages: usize,
    added: usize,
}

struct FrontierEntry {
    urgency: Urgency,
    /// An address that is less likely to be a page of its own has a higher one.
    distance: u32,
    order: usize,
    /// The terms and the weight of each label that has any term.
    matches: Vec<(Vec<usize>, f32)>,
}

/// The bits of a score that is not negative sort as the score does.
type Priority = (Urgency, u32, Reverse<u32>, Reverse<usize>);

impl Frontier {
    pub fn new(query: Arc<Query>) -> Self {
        let terms = query.terms.len();
        Self {
            labels: TermStatistics {
                chunks: 0,
                holders: vec![0; terms],
            },
            rarities: vec![1.0; terms],
            entries: HashMap::new(),
            queue: BinaryHeap::new(),
            next_rescoring: 0,
            contents_pages: 0,
            added: 0,
            query,
        }
    }

    /// Adds a page, or makes it more urgent.
    pub fn add(&mut self, key: &str, urgency: Urgency, distance: u32) {
        self.added += 1;
        let new = FrontierEntry {
            urgency,
            distance,
            order: self.added,
            matches: Vec::new(),
        };
        let entry = self.entries.entry(key.into()).or_insert(new);
        entry.urgency = entry.urgency.max(urgency);
        self.enqueue(key);
    }

    /// Counts a label that the page did not have before.
    pub fn add_label(&mut self, key: &str, label: &LinkLabel) {
        self.labels.chunks += 1;
        for term in &label.terms {
            self.labels.holders[*term] += 1;
        }
        let Some(entry) = self.entries.get_mut(key) else {
            return;
        };
        let is_contents = entry.urgency == Urgency::Unread
            && self.contents_pages < MAX_CONTENTS_PAGES
            && CONTENTS_LABELS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(&label.text));
        if is_contents {
            entry.urgency = Urgency::Contents;
            self.contents_pages += 1;
        } else if label.terms.is_empty() {
            return;
        }
        let excess = (label.text.len() as f32 / SHORT_LABEL_BYTES).max(1.0);
        entry
            .matches
            .push((label.terms.clone(), 1.0 / (1.0 + 0.25 * excess.ln())));
        self.enqueue(key);
    }

    pub fn pop(&mut self, least: Urgency) -> Option<String> {
        // The labels grow by a quarter in between, so all rescoring takes linear time.
        if self.labels.chunks > self.next_rescoring {
            self.next_rescoring = self.labels.chunks + self.labels.chunks / 4;
            self.rarities = self.query.weights(&self.labels.rarities());
            let items = self
                .entries
                .iter()
                .map(|(key, entry)| (entry.priority(&self.rarities), key.clone()));
            self.queue = items.collect();
        }
        while self.queue.peek()?.0.0 >= least {
            let (_, key) = self.queue.pop()?;
            if self.entries.remove(&key).is_some() {
                return Some(key);
            }
        }
        None
    }

    fn enqueue(&mut self, key: &str) {
        let priority = self.entries[key].priority(&self.rarities);
        self.queue.push((priority, key.into()));
    }
}

impl FrontierEntry {
    fn priority(&self, rarities: &[f32]) -> Priority {
        let rarity = |term: &usize| rarities[*term];
        let scores = self
            .matches
            .iter()
            .map(|(terms, weight)| weight * terms.iter().map(rarity).sum::<f32>());
        let all_terms: BTreeSet<_> = self.matches.iter().flat_map(|(terms, _)| terms).collect();
        let score = scores.fold(0.0, f32::max)
            + ALL_LABELS_WEIGHT
                * all_terms
                    .into_iter()
                    .map(rarity)
                    .fold(0.0, |sum, more| sum + more);
        (
            self.urgency,
            score.to_bits(),
            Reverse(self.distance),
            Reverse(self.order),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_comes_first_then_the_rarest_terms_then_the_nearest_pages() {
        let query = Arc::new(Query::new("sluice gate"));
        let mut frontier = Frontier::new(query.clone());
        for (key, distance, label) in [
            ("far", 3, "Dues"),
            ("near", 1, "Tides"),
            ("gate 1", 1, "North gate"),
            ("gate 2", 2, "South gate"),
            ("sluice", 5, "Sluices"),
            ("index", 9, "Index"),
        ] {
            frontier.add(key, Urgency::Unread, distance);
            frontier.add_label(key, &LinkLabel::new(label.into(), &query));
        }
        frontier.add("stale", Urgency::Stale, 0);
        assert_eq!(frontier.pop(Urgency::Quoted), None);
        let order: Vec<_> = std::iter::from_fn(|| frontier.pop(Urgency::Stale)).collect();
        assert_eq!(
            order,
            [
                "index", "sluice", "gate 1", "gate 2", "near", "far", "stale"
            ]
        );
    }
}

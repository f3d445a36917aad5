//! Finds the JSON request from which a page got a list. Its address is often the cheapest way to the
//! rest of that list.

use std::{collections::HashSet, time::Duration};

use serde_json::{Value, json};
use tokio::time::timeout;

use super::page_load::PageLoad;
use crate::{note::BrowserNote, runtime::lanes::Lane};

const BODY_TIMEOUT: Duration = Duration::from_secs(1);
/// A list is shown if this many of its entries are.
const MIN_SHOWN_ENTRIES: usize = 3;
/// These limit the work on one answer: the entries that are looked for, the depth at which a list
/// is, and the part of the page that is searched.
const MAX_ENTRIES: usize = 1000;
const MAX_DEPTH: usize = 6;
const MAX_SEARCHED_CHARS: usize = 100_000;
/// An entry is known by the start of its longest text.
const MIN_TEXT_BYTES: usize = 4;
const COMPARED_CHARS: usize = 40;

impl PageLoad<'_> {
    /// `markdown` is the page's main content.
    pub(super) async fn list_source_note(&self, markdown: &str) -> Option<BrowserNote> {
        let requests = self.activity.borrow().json_requests.clone();
        let ask = |id: &str| {
            let params = json!({ "requestId": id });
            self.tab
                .connection
                .call(&self.tab.session, "Network.getResponseBody", &params)
        };
        let replies =
            futures_util::future::join_all(requests.iter().map(|request| ask(&request.id)));
        let replies = timeout(BODY_TIMEOUT, replies)
            .await
            .ok()
            .filter(|all| !all.is_empty())?;
        let page = crate::text::head(markdown, MAX_SEARCHED_CHARS).replace('\\', "");
        let compare = move |_: &_| {
            let shown = replies.iter().map(|reply| {
                let body = serde_json::from_str(reply.as_ref().ok()?["body"].as_str()?).ok()?;
                let mut entries_left = MAX_ENTRIES;
                Some(shown_entries(&body, &page, 0, &mut entries_left))
            });
            let shown = shown.map(Option::unwrap_or_default).zip(requests);
            // Of equal answers the last is taken, since it shows how a later page is asked for.
            let best = shown
                .filter(|(count, _)| *count >= MIN_SHOWN_ENTRIES)
                .max_by_key(|(count, _)| *count);
            Ok(best.map(|(_, request)| request.url))
        };
        let url = self
            .job
            .call
            .tasks
            .compute(Lane::SmallText, compare)
            .await
            .ok()??;
        Some(BrowserNote::ListSource { url })
    }
}

/// Returns the greatest number of entries that the page shows of any one list in the value.
fn shown_entries(value: &Value, page: &str, depth: usize, entries_left: &mut usize) -> usize {
    match value {
        Value::Object(fields) if depth < MAX_DEPTH => {
            let inner = fields
                .values()
                .map(|inner| shown_entries(inner, page, depth + 1, entries_left));
            inner.max().unwrap_or(0)
        }
        Value::Array(entries) if entries.len() < MIN_SHOWN_ENTRIES && depth < MAX_DEPTH => {
            let inner = entries
                .iter()
                .map(|inner| shown_entries(inner, page, depth + 1, entries_left));
            inner.max().unwrap_or(0)
        }
        Value::Array(entries) => {
            let entries = &entries[..entries.len().min(*entries_left)];
            *entries_left -= entries.len();
            let shown = entries.iter().filter_map(|entry| {
                let mut texts = texts_in(entry, 0);
                texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
                let mut starts = texts
                    .into_iter()
                    .take(3)
                    .map(|text| crate::text::head(text, COMPARED_CHARS));
                starts.find(|start| page.contains(start))
            });
            shown.collect::<HashSet<_>>().len()
        }
        _ => 0,
    }
}

/// Returns the texts of an entry, without its addresses.
fn texts_in(entry: &Value, depth: usize) -> Vec<&str> {
    let inner = |inner| texts_in(inner, depth + 1);
    match entry {
        Value::String(text) if text.len() >= MIN_TEXT_BYTES && !text.contains("://") => {
            vec![text.trim()]
        }
        Value::Array(items) if depth < 2 => items.iter().flat_map(inner).collect(),
        Value::Object(fields) if depth < 2 => fields.values().flat_map(inner).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_list_whose_entries_the_page_shows_counts() {
        let page = "Aurora 12, Borealis 7, Calypso 9. All in port.";
        let shown = |value| shown_entries(&value, page, 0, &mut 100);
        assert_eq!(
            shown(
                json!({ "data": [["Aurora", 12], ["Borealis", 7], ["Calypso", 9], ["Dido", 1]] })
            ),
            3
        );
        assert_eq!(
            shown(json!([{ "state": "in port" }, { "state": "in port" }, { "state": "in port" }])),
            1
        );
        assert_eq!(
            shown(json!({ "a": "Aurora", "b": "Borealis", "c": "Calypso" })),
            0
        );
    }
}

//! Fits a query to the length that a service takes.

use crate::{
    note::{Note, SearchNote},
    text,
};

/// Cuts the query to `limit` characters, and adds a note if the query was longer.
pub fn query_within<'a>(
    query: &'a str,
    engine: &'static str,
    limit: usize,
    notes: &mut Vec<Note>,
) -> &'a str {
    let start = text::head(query, limit);
    if start.len() < query.len() {
        notes.push(SearchNote::QueryShortened { engine, limit }.into());
    }
    start
}

//! Finds the pages of a site whose chunks match a query best, by FTS5's BM25.

use std::collections::HashSet;

use document::view::find::Query;
use rusqlite::{Connection, OptionalExtension};

use super::database::CHUNK_BITS;
use crate::error::Result;

/// BM25 takes time for each term of each matching chunk, so only the rarest terms are looked for.
const MAX_TERMS: usize = 48;
const MAX_CHUNKS: u32 = 1000;

#[derive(Default)]
pub struct SearchHits {
    /// The key of each page with the score of its best chunk, best first.
    pub pages: Vec<(String, f64)>,
    /// The number of chunks that have each term of the query.
    pub holders: Vec<usize>,
}

pub fn search(connection: &Connection, query: &Query, max_pages: usize) -> Result<SearchHits> {
    let mut hits = SearchHits::default();
    let mut count_holders = connection.prepare("SELECT doc FROM vocabulary WHERE term = ?")?;
    let mut present = Vec::new();
    for term in &query.terms {
        let token = term.token();
        let holders = count_holders.query_row([&token], |row| row.get::<_, u32>(0));
        let holders = holders.optional()?.unwrap_or(0) as usize;
        hits.holders.push(holders);
        // A token has no quote, so in quotes it is never syntax.
        present.extend((holders > 0).then(|| (holders, format!("\"{token}\""))));
    }
    if present.is_empty() {
        return Ok(hits);
    }
    present.sort();
    let tokens: Vec<_> = present
        .into_iter()
        .take(MAX_TERMS)
        .map(|(_, token)| token)
        .collect();

    let sql = "SELECT rowid, -bm25(chunks) AS score FROM chunks WHERE chunks MATCH ?
        ORDER BY score DESC LIMIT ?";
    let mut best_chunks = connection.prepare(sql)?;
    let mut key_of = connection.prepare("SELECT key FROM texts WHERE id = ?")?;
    let mut rows = best_chunks.query((tokens.join(" OR "), MAX_CHUNKS))?;
    let mut seen = HashSet::new();
    while hits.pages.len() < max_pages
        && let Some(row) = rows.next()?
    {
        let id = row.get::<_, i64>(0)? >> CHUNK_BITS;
        if seen.insert(id) {
            hits.pages
                .push((key_of.query_row([id], |row| row.get(0))?, row.get(1)?));
        }
    }
    Ok(hits)
}

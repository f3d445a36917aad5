//! Finds the pages of a site whose chunks match a query best, by FTS5's BM25.

use std::collections::HashSet;

use document::view::find::{Query, list_token};
use rusqlite::{Connection, OptionalExtension};

use super::database::CHUNK_BITS;
use crate::error::Result;

/// BM25 takes time for each term of each matching chunk, so only the rarest terms are looked for.
const MAX_TERMS: usize = 48;
const MAX_CHUNKS: u32 = 1000;
/// This many more pages are given for the terms that only lists of links have.
const MAX_LIST_PAGES: usize = 3;

#[derive(Default)]
pub struct SearchHits {
    /// The key of each page with the score of its best chunk, best first. The pages that match only
    /// in a list of links come last.
    pub pages: Vec<(String, f64)>,
    /// The number of chunks that have each term of the query.
    pub holders: Vec<usize>,
}

pub fn search(connection: &Connection, query: &Query, max_pages: usize) -> Result<SearchHits> {
    let mut hits = SearchHits::default();
    let mut vocabulary = connection.prepare("SELECT doc FROM vocabulary WHERE term = ?")?;
    let mut count_holders = |token: &str| -> Result<usize> {
        let holders = vocabulary.query_row([token], |row| row.get::<_, u32>(0));
        Ok(holders.optional()?.unwrap_or(0) as usize)
    };
    let (mut in_text, mut in_lists) = (Vec::new(), Vec::new());
    for term in &query.terms {
        let token = term.token();
        let holders = count_holders(&token)?;
        hits.holders.push(holders);
        if holders > 0 {
            in_text.push((holders, token));
        } else {
            let token = list_token(&token);
            let holders = count_holders(&token)?;
            in_lists.extend((holders > 0).then_some((holders, token)));
        }
    }
    let mut seen = HashSet::new();
    for (tokens, limit) in [(in_text, max_pages), (in_lists, MAX_LIST_PAGES)] {
        hits.pages
            .extend(best_pages(connection, tokens, limit, &mut seen)?);
    }
    Ok(hits)
}

/// Each token comes with the number of its holders. `seen` has the ids of the pages that were given.
fn best_pages(
    connection: &Connection,
    mut tokens: Vec<(usize, String)>,
    limit: usize,
    seen: &mut HashSet<i64>,
) -> Result<Vec<(String, f64)>> {
    let mut pages = Vec::new();
    if tokens.is_empty() {
        return Ok(pages);
    }
    tokens.sort();
    // A token has no quote, so in quotes it is never syntax.
    let tokens: Vec<_> = tokens
        .into_iter()
        .take(MAX_TERMS)
        .map(|(_, token)| format!("\"{token}\""))
        .collect();

    let sql = "SELECT rowid, -bm25(chunks) AS score FROM chunks WHERE chunks MATCH ?
        ORDER BY score DESC LIMIT ?";
    let mut best_chunks = connection.prepare(sql)?;
    let mut key_of = connection.prepare("SELECT key FROM texts WHERE id = ?")?;
    let mut rows = best_chunks.query((tokens.join(" OR "), MAX_CHUNKS))?;
    while pages.len() < limit
        && let Some(row) = rows.next()?
    {
        let id = row.get::<_, i64>(0)? >> CHUNK_BITS;
        if seen.insert(id) {
            pages.push((key_of.query_row([id], |row| row.get(0))?, row.get(1)?));
        }
    }
    Ok(pages)
}

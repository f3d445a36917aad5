//! Writes the results of a crawl to a site's database.

use rusqlite::{Connection, OptionalExtension};

use super::{
    database::{self, CHUNK_BITS, damaged},
    records::{PageRecord, PageState, SiteRecord},
    text::PackedText,
};
use crate::error::Result;

/// About what a record takes with its key.
const RECORD_BYTES: usize = 500;
/// A database with no page takes less than this.
pub const EMPTY_BYTES: u64 = 96 << 10;
/// New pages may fill this many tenths of the limit. The rest is for changes to the pages that are
/// there, and for the copies that FTS5 makes while it merges.
const TENTHS_FOR_NEW_PAGES: u64 = 8;

pub enum Change {
    /// A page has become known.
    Found {
        key: String,
        record: Box<PageRecord>,
    },
    /// Another link to an unread page has these words.
    Label { key: String, label: String },
    /// A page has new text.
    Text(Box<IndexedPage>),
    /// A page has a new record. Its text stays if the record says that it has one.
    Update {
        key: String,
        record: Box<PageRecord>,
    },
}

pub struct IndexedPage {
    pub key: String,
    pub record: PageRecord,
    pub text: PackedText,
    /// The tokens of each chunk.
    pub tokens: Vec<String>,
}

/// The outcome of a batch of changes.
#[derive(Default)]
pub struct Applied {
    /// The index has reached its limit, so a change was not stored.
    pub is_full: bool,
    /// The pages that found no room. They stay unread in the index.
    pub unstored: Vec<IndexedPage>,
}

impl Change {
    /// Estimates how much the database grows.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Found { key, .. } => RECORD_BYTES + 3 * key.len(),
            Self::Label { key, label } => 2 * key.len() + label.len() + 30,
            Self::Text(page) => {
                let tokens = page.tokens.iter().map(|tokens| tokens.len() + 30);
                // A row takes whole pages of the file.
                RECORD_BYTES + page.text.len() + 2048 + tokens.sum::<usize>()
            }
            Self::Update { .. } => 0,
        }
    }
}

/// The limit under which a database may grow to this size, with room for an empty schema.
pub fn limit_for(bytes: u64) -> u64 {
    (bytes + EMPTY_BYTES).div_ceil(TENTHS_FOR_NEW_PAGES) * 10
}

/// Applies the changes in one transaction. Once one does not fit in `limit` bytes, no later one adds
/// anything. So a page is never stored without the links that came before it.
pub fn apply(
    connection: &mut Connection,
    site: &SiteRecord,
    changes: Vec<Change>,
    limit: u64,
) -> Result<Applied> {
    let transaction =
        connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    database::create_schema(&transaction)?;
    database::save_site(&transaction, site)?;
    let limit = limit / 10 * TENTHS_FOR_NEW_PAGES;
    let mut used = database::used_bytes(&transaction)?;
    let mut applied = Applied::default();
    for change in changes {
        let bytes = change.bytes() as u64;
        used += bytes;
        applied.is_full |= bytes > 0 && used > limit;
        match change {
            Change::Update { key, record } => update(&transaction, &key, &record)?,
            Change::Text(page) if applied.is_full => {
                let unread = PageRecord {
                    is_listed: page.record.is_listed,
                    ..PageRecord::unread(page.record.url.clone())
                };
                update(&transaction, &page.key, &unread)?;
                applied.unstored.push(*page);
            }
            _ if applied.is_full => {}
            Change::Found { key, record } => {
                let sql = "INSERT OR IGNORE INTO pages VALUES (?, ?)";
                transaction
                    .prepare_cached(sql)?
                    .execute((key, json(&record)?))?;
            }
            Change::Label { key, label } => {
                let sql = "INSERT INTO labels VALUES (?, ?)";
                transaction.prepare_cached(sql)?.execute((key, label))?;
            }
            Change::Text(page) => store_text(&transaction, &page)?,
        }
    }
    transaction.commit()?;
    Ok(applied)
}

fn json(record: &PageRecord) -> Result<String> {
    serde_json::to_string(record).map_err(damaged)
}

fn update(connection: &Connection, key: &str, record: &PageRecord) -> Result<()> {
    let sql = "UPDATE pages SET record = ? WHERE key = ?";
    connection
        .prepare_cached(sql)?
        .execute((json(record)?, key))?;
    if record.state != PageState::Unread {
        connection
            .prepare_cached("DELETE FROM labels WHERE key = ?")?
            .execute([key])?;
    }
    if !record.has_text() {
        delete_text(connection, key)?;
    }
    Ok(())
}

fn delete_text(connection: &Connection, key: &str) -> Result<()> {
    let mut find = connection.prepare_cached("SELECT id, chunks FROM texts WHERE key = ?")?;
    let stored = find.query_row([key], |row| {
        Ok((row.get::<_, i64>(0)?, row.get::<_, u32>(1)?))
    });
    let Some((id, chunks)) = stored.optional()? else {
        return Ok(());
    };
    let mut delete_chunk = connection.prepare_cached("DELETE FROM chunks WHERE rowid = ?")?;
    for place in 0..chunks.min(1 << CHUNK_BITS) {
        delete_chunk.execute([id << CHUNK_BITS | i64::from(place)])?;
    }
    connection
        .prepare_cached("DELETE FROM texts WHERE id = ?")?
        .execute([id])?;
    Ok(())
}

fn store_text(connection: &Connection, page: &IndexedPage) -> Result<()> {
    let IndexedPage {
        key,
        record,
        text,
        tokens,
    } = page;
    update(connection, key, record)?;
    delete_text(connection, key)?;
    let chunks = u32::try_from(tokens.len()).map_err(damaged)?;
    let sql = "INSERT INTO texts (key, chunks, markdown, details, source) VALUES (?, ?, ?, ?, ?)";
    let values = (key, chunks, &text.markdown, &text.details, &text.source);
    // A new id is always the highest. FTS5 is fast only with rows that come in rising order.
    let id = connection.prepare_cached(sql)?.insert(values)?;
    let mut insert =
        connection.prepare_cached("INSERT INTO chunks (rowid, tokens) VALUES (?, ?)")?;
    for (place, tokens) in (0..1 << CHUNK_BITS).zip(tokens) {
        insert.execute((id << CHUNK_BITS | place, tokens))?;
    }
    Ok(())
}

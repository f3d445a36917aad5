//! The schema of a site's database, how it is opened, and the plain reads.

use std::{collections::HashMap, fmt::Display, path::Path, time::Duration};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use serde::de::DeserializeOwned;

use super::{
    records::{PageRecord, SiteRecord},
    text::PackedText,
};
use crate::error::{Error, Result, StorageFault};

/// Another release may convert a page differently, and the offsets of the stored text would then be
/// wrong. The number is raised when the schema or a record changes.
const FORMAT: &str = concat!("3/", env!("CARGO_PKG_VERSION"));
/// A write holds the file for some tens of milliseconds.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
/// The row of a chunk is the id of its text, shifted by this many bits, plus its place in the text.
pub const CHUNK_BITS: u32 = 24;

/// `labels` has the words of the links to each unread page. `chunks` has no content, only tokens.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS site (format TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS pages (key TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS labels (key TEXT NOT NULL, label TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS labels_by_key ON labels (key);
    CREATE TABLE IF NOT EXISTS texts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        chunks INTEGER NOT NULL,
        markdown BLOB NOT NULL,
        details BLOB NOT NULL,
        source BLOB
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS chunks
        USING fts5(tokens, content = '', contentless_delete = 1, tokenize = 'ascii');
    CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(chunks, 'row');
";

/// The records of a site and of all its pages, by their keys.
pub struct Snapshot {
    pub site: SiteRecord,
    pub pages: HashMap<String, PageRecord>,
}

pub fn damaged(reason: impl Display) -> Error {
    Error::Storage(StorageFault::IndexDamaged {
        reason: reason.to_string(),
    })
}

/// A failure of the disk is told apart, since building the index again would not mend it. Our
/// statements are fixed, so any other failure comes from what is in the file.
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(
                ErrorCode::CannotOpen
                | ErrorCode::DatabaseBusy
                | ErrorCode::DatabaseLocked
                | ErrorCode::DiskFull
                | ErrorCode::OutOfMemory
                | ErrorCode::PermissionDenied
                | ErrorCode::ReadOnly
                | ErrorCode::SystemIoFailure,
            ) => Self::Storage(StorageFault::Io {
                path: "$DSH_HOME/uplink/sites".into(),
                reason: error.to_string(),
            }),
            _ => damaged(error),
        }
    }
}

/// Opens a file that exists. The default journal is used, as a write-ahead log does not work in a
/// home folder on a network.
pub fn open(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY")?;
    Ok(connection)
}

pub fn open_in_memory() -> Result<Connection> {
    let connection = Connection::open_in_memory()?;
    // Nothing of a page that was read signed in may reach a temporary file.
    connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    Ok(connection)
}

pub fn create_schema(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch(SCHEMA)?)
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(damaged)
}

/// Whether anything has been written yet. It is an error if another version wrote it.
pub fn is_written(connection: &Connection) -> Result<bool> {
    if !connection.table_exists(None, "site")? {
        return Ok(false);
    }
    let format = connection.query_row("SELECT format FROM site", [], |row| row.get::<_, String>(0));
    match format.optional()? {
        Some(format) if format != FORMAT => Err(damaged("another version of dsh-uplink wrote it")),
        format => Ok(format.is_some()),
    }
}

pub fn site(connection: &Connection) -> Result<SiteRecord> {
    let record: String = connection.query_row("SELECT record FROM site", [], |row| row.get(0))?;
    parse(&record)
}

pub fn save_site(connection: &Connection, site: &SiteRecord) -> Result<()> {
    let record = serde_json::to_string(site).map_err(damaged)?;
    connection.execute("REPLACE INTO site VALUES (?, ?)", (FORMAT, record))?;
    Ok(())
}

pub fn snapshot(connection: &Connection) -> Result<Snapshot> {
    let site = site(connection)?;
    let mut pages = HashMap::new();
    for (key, record) in pairs(connection, "SELECT key, record FROM pages")? {
        pages.insert(key, parse(&record)?);
    }
    Ok(Snapshot { site, pages })
}

/// Returns each label with the key of its page.
pub fn labels(connection: &Connection) -> Result<Vec<(String, String)>> {
    pairs(connection, "SELECT key, label FROM labels")
}

fn pairs(connection: &Connection, sql: &str) -> Result<Vec<(String, String)>> {
    let mut statement = connection.prepare(sql)?;
    let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

pub fn page(connection: &Connection, key: &str) -> Result<(PageRecord, PackedText)> {
    let sql =
        "SELECT record, markdown, details, source FROM texts JOIN pages USING (key) WHERE key = ?";
    let read = |row: &rusqlite::Row| {
        let text = PackedText {
            markdown: row.get(1)?,
            details: row.get(2)?,
            source: row.get(3)?,
        };
        Ok((row.get::<_, String>(0)?, text))
    };
    let (record, text) = connection.prepare_cached(sql)?.query_row([key], read)?;
    Ok((parse(&record)?, text))
}

/// The bytes of the database that hold data.
pub fn used_bytes(connection: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    Ok(connection
        .query_row(sql, [], |row| row.get::<_, i64>(0))?
        .unsigned_abs())
}

//! Gateway-wide changes, written down before they are made, so that they are undone even after a crash.

pub(super) mod book;
mod owners;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

pub use self::book::Wants;
use self::{
    book::{Book, Claim},
    owners::Owner,
};
use super::{
    builtins::Level,
    gateway::Gateway,
    wire::{Frame, Request},
};
use crate::{
    call::Call,
    error::{Error, Result},
    store::{self, Stored},
};

const FORMAT_VERSION: u64 = 1;
/// No tool has this name.
const PROBE: &str = "dsh_uplink_probe";

#[derive(Serialize, Deserialize)]
struct Books {
    version: u64,
    gateways: BTreeMap<String, Book>,
}

pub enum Entry<'a> {
    Claim(&'a str, &'a Wants),
    Release(&'a str),
    ReleaseAll,
    /// Only undoes what dead processes left.
    Sweep,
}

pub struct Ledger {
    folder: PathBuf,
    owner: Mutex<Option<Owner>>,
}

impl Ledger {
    pub fn new(data_folder: &Path) -> Self {
        Self { folder: data_folder.into(), owner: Mutex::default() }
    }

    /// Records the entry, then brings the gateway into line with the claims of all live processes.
    pub async fn enter(&self, call: &Call, entry: Entry<'_>) -> Result<()> {
        let path = self.folder.join("ledger.json");
        let failure = |error| store::failure(&path, &error);
        let mut owner = self.owner.lock().await;
        let is_claim = matches!(entry, Entry::Claim(..));
        if !is_claim && !path.exists() {
            return Ok(());
        }
        tokio::fs::create_dir_all(&self.folder).await.map_err(failure)?;
        let _held = store::lock(&self.folder.join("ledger.lock")).await.map_err(failure)?;
        if is_claim && owner.is_none() {
            *owner = Some(Owner::new(&self.folder).map_err(failure)?);
        }
        let me = owner.as_ref().map(Owner::name).unwrap_or_default();
        let books = match store::load(&path, FORMAT_VERSION).await? {
            Stored::SetAside(aside) => {
                return Err(Error::Storage(format!(
                    "The ledger was damaged, and is kept as {}. Check /jiuwen permissions and /jiuwen mcp for leftovers.",
                    aside.display()
                )));
            }
            stored => stored.found().unwrap_or(Books { version: FORMAT_VERSION, gateways: BTreeMap::new() }),
        };
        let address = call.settings.jiuwen.gateway_url.url();
        let key = format!("{}:{}", address.host_str().unwrap_or(""), address.port_or_known_default().unwrap_or(0));
        let mut page = Page { book: books.gateways.get(&key).cloned().unwrap_or_default(), books, key, path: &path };
        let (before, living) = (page.book.claims.len(), owners::living(&self.folder).map_err(failure)?);
        page.book.claims.retain(|claim| {
            let is_replaced = match entry {
                Entry::Claim(session, _) | Entry::Release(session) => claim.session == session,
                Entry::ReleaseAll => true,
                Entry::Sweep => false,
            };
            living.contains(&claim.owner) && !(is_replaced && claim.owner == me)
        });
        if let Entry::Claim(session, wants) = entry {
            page.book.servers.extend(wants.server.clone());
            page.book.claims.push(Claim { owner: me, session: session.into(), wants: wants.clone() });
        } else if page.book.claims.len() == before && (before > 0 || page.book == Book::default()) {
            return Ok(());
        }
        page.save().await?;
        let mut gateway = Gateway::connect(call).await?;
        let outcome = page.settle(&mut gateway).await;
        gateway.close().await;
        page.save().await.and(outcome)
    }
}

/// One gateway's book, open under the lock.
struct Page<'a> {
    books: Books,
    book: Book,
    key: String,
    path: &'a Path,
}

impl Page<'_> {
    async fn save(&mut self) -> Result<()> {
        if self.books.gateways.get(&self.key) == Some(&self.book) {
            return Ok(());
        }
        self.books.gateways.insert(self.key.clone(), self.book.clone());
        self.books.gateways.retain(|_, book| *book != Book::default());
        store::save(self.path, &self.books).await
    }

    async fn settle(&mut self, gateway: &mut Gateway) -> Result<()> {
        self.settle_tools(gateway).await?;
        self.settle_skills(gateway).await?;
        // All are sent first, since DSH gives an unloading plugin only seconds.
        let mut sent = Vec::new();
        for name in self.book.unclaimed_servers() {
            let request = Request::new("mcp.delete_custom", &json!({ "name": name }));
            gateway.send(&request).await?;
            sent.push((request.id, name));
        }
        // A deletion may outlast those seconds. A change that stayed on record would undo the user's next edit.
        self.save().await?;
        while !sent.is_empty() {
            // A refusal means that it is gone already.
            let answer = gateway.pick("mcp.delete_custom", |frame| matches!(frame, Frame::Response { .. })).await?;
            for (_, name) in sent.extract_if(.., |(own, _)| matches!(&answer, Frame::Response { id, .. } if id == own))
            {
                self.book.servers.remove(&name);
            }
        }
        Ok(())
    }

    async fn settle_tools(&mut self, gateway: &mut Gateway) -> Result<()> {
        let mut wanted = self.book.wanted_tools();
        if wanted.is_empty() && self.book.tools.is_empty() {
            return Ok(());
        }
        // Levels come in two layers. `set` replaces the upper one in a single call, but `get` gives both merged,
        // and the lower one shows only in the reply to a change.
        gateway.demand("permissions.tools.update", &json!({ "tool": PROBE, "level": "ask" })).await?;
        let lower = gateway.demand("permissions.tools.delete", &json!({ "tool": PROBE })).await?["tools"].clone();
        let merged = gateway.demand("permissions.tools.get", &json!({})).await?;
        let mut upper = merged["tools"].as_object().cloned().unwrap_or_default();
        upper.retain(|tool, level| lower[tool] != *level);
        wanted.retain(|tool, level| Level::deserialize(&lower[tool]).ok().is_none_or(|already| *level > already));
        let edits = self.book.tools.plan(&wanted, &upper.clone().into());
        if !edits.is_empty() {
            self.save().await?;
            upper.extend(edits);
            upper.retain(|_, level| !level.is_null());
            gateway.demand("permissions.tools.set", &json!({ "tools": upper })).await?;
        }
        self.book.tools.confirm(&wanted);
        Ok(())
    }

    async fn settle_skills(&mut self, gateway: &mut Gateway) -> Result<()> {
        let mut wanted = self.book.wanted_skills();
        if wanted.is_empty() && self.book.skills.is_empty() {
            return Ok(());
        }
        let listed = gateway.demand("skills.list", &json!({})).await?;
        let level = |skill: &Value| {
            Some((skill["name"].as_str()?.to_owned(), if skill["enabled"] == false { "deny" } else { "allow" }))
        };
        let installed = listed["skills"].as_array().into_iter().flatten().filter(|skill| skill["installed"] != false);
        let current: Value = installed.filter_map(level).collect();
        wanted.retain(|name, _| !current[name].is_null());
        let edits = self.book.skills.plan(&wanted, &current);
        self.save().await?;
        for (name, level) in edits {
            gateway.demand("skills.toggle", &json!({ "name": name, "enabled": level != "deny" })).await?;
        }
        self.book.skills.confirm(&wanted);
        Ok(())
    }
}

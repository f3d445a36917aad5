//! Gateway-wide changes, written down before they are made, so that they are undone even after a
//! crash.

mod file;
mod owners;
pub mod record;
mod settle;

use std::path::{Path, PathBuf};

use tokio::sync::Mutex;

pub use self::record::Wants;
use self::{
    file::LedgerFile,
    owners::Owner,
    record::{Claim, GatewayRecord},
};
use crate::{call::Call, error::Result, jiuwen::gateway::Gateway, runtime::store};

/// A text in one is the DSH session.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Claim(&'a str, &'a Wants),
    Release(&'a str),
    ReleaseAll,
    /// Only undoes what dead processes left.
    Sweep,
}

pub struct Ledger {
    folder: PathBuf,
    /// This instance, from its first claim on.
    owner: Mutex<Option<Owner>>,
}

impl Ledger {
    pub fn new(data_folder: &Path) -> Self {
        Self {
            folder: data_folder.into(),
            owner: Mutex::default(),
        }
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
        tokio::fs::create_dir_all(&self.folder)
            .await
            .map_err(failure)?;
        let _held = store::lock(&self.folder.join("ledger.lock"))
            .await
            .map_err(failure)?;
        if is_claim && owner.is_none() {
            *owner = Some(Owner::new(&self.folder).map_err(failure)?);
        }
        let me = owner.as_ref().map(Owner::name).unwrap_or_default();
        let mut file = LedgerFile::open(&path, call.settings.jiuwen.gateway_url.url()).await?;
        let living = owners::living(&self.folder).map_err(failure)?;
        if !apply(entry, &mut file.record, &me, &living) {
            return Ok(());
        }
        file.save().await?;
        let mut gateway = Gateway::connect(call).await?;
        let outcome = settle::all(&mut file, &mut gateway).await;
        gateway.close().await;
        file.save().await.and(outcome)
    }
}

/// Also drops the claims of dead owners. Returns whether the gateway may now be out of line.
fn apply(entry: Entry, record: &mut GatewayRecord, me: &str, living: &[String]) -> bool {
    let claims_before = record.claims.len();
    record.claims.retain(|claim| {
        let is_replaced = match entry {
            Entry::Claim(session, _) | Entry::Release(session) => claim.session == session,
            Entry::ReleaseAll => true,
            Entry::Sweep => false,
        };
        living.contains(&claim.owner) && !(is_replaced && claim.owner == me)
    });
    if let Entry::Claim(session, wants) = entry {
        record.servers.extend(wants.server.clone());
        record.claims.push(Claim {
            owner: me.into(),
            session: session.into(),
            wants: wants.clone(),
        });
        return true;
    }
    let has_leftovers = record.claims.is_empty() && *record != GatewayRecord::default();
    record.claims.len() < claims_before || has_leftovers
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The claims that are left, and whether the gateway must be visited.
    fn after(entry: Entry, claims: &str) -> (String, bool) {
        let claim = |name: &str| {
            let (owner, session) = name.split_once('/').unwrap();
            Claim {
                owner: owner.into(),
                session: session.into(),
                wants: Wants::default(),
            }
        };
        let claims = claims.split_whitespace().map(claim).collect();
        let mut record = GatewayRecord {
            claims,
            ..GatewayRecord::default()
        };
        let must_settle = apply(entry, &mut record, "me", &["me".into(), "other".into()]);
        let left = record
            .claims
            .iter()
            .map(|claim| format!("{}/{}", claim.owner, claim.session));
        (left.collect::<Vec<_>>().join(" "), must_settle)
    }

    #[test]
    fn an_entry_touches_only_our_own_claims_and_those_of_the_dead() {
        let all = "me/a me/b other/a";
        for (entry, before, left, must_settle) in [
            (
                Entry::Claim("a", &Wants::default()),
                all,
                "me/b other/a me/a",
                true,
            ),
            (Entry::Release("a"), all, "me/b other/a", true),
            (Entry::Release("c"), all, all, false),
            (Entry::ReleaseAll, all, "other/a", true),
            (Entry::Sweep, all, all, false),
            (Entry::Sweep, "dead/a other/a", "other/a", true),
            (Entry::Sweep, "", "", false),
        ] {
            assert_eq!(after(entry, before), (left.into(), must_settle), "{before}");
        }
    }

    #[test]
    fn what_an_interrupted_undo_left_is_swept() {
        let mut record = GatewayRecord::default();
        record.servers.insert("left".into());
        assert!(apply(Entry::Sweep, &mut record, "me", &[]));
    }
}

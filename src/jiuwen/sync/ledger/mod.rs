//! Gateway-wide changes, written down before they are made, so that they are undone even after a
//! crash.

mod file;
mod owners;
pub mod record;
mod settle;
mod settle_permissions;
mod shared;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use tokio::sync::{Mutex, MutexGuard};

use self::{
    file::LedgerFile,
    owners::Owner,
    record::{Claim, GatewayRecord},
    settle_permissions::Switch,
};
pub use self::{
    record::{LimitedSession, Wants},
    settle_permissions::{Settled, SwitchedOn},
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
    /// The person wants the gateway's enforcement on, also after the last session lets go.
    KeepEnforcement,
}

pub struct Ledger {
    folder: PathBuf,
    /// This instance, from its first claim on.
    owner: Mutex<Option<Owner>>,
}

/// The ledger with an entry recorded, and the locks that keep other writers out.
struct Recorded<'a> {
    file: LedgerFile,
    /// The gateway may be out of line with it.
    is_unsettled: bool,
    _across_processes: File,
    _in_process: MutexGuard<'a, Option<Owner>>,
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
        let switch = match entry {
            Entry::KeepEnforcement => Switch::KeepOn,
            Entry::Claim(..) => Switch::Leave,
            _ if self.path().exists() => Switch::Leave,
            _ => return Ok(()),
        };
        let mut recorded = self.record(call, entry).await?;
        if !recorded.is_unsettled {
            return Ok(());
        }
        let mut gateway = Gateway::connect(call).await?;
        let outcome = settle::all(&mut recorded.file, &mut gateway, switch).await;
        gateway.close().await;
        recorded.file.save().await.and(outcome)
    }

    /// Records a claim whose limits are required, and has the gateway enforce them now. It changes
    /// nothing where they hold already.
    pub async fn enforce(
        &self,
        call: &Call,
        gateway: &mut Gateway,
        session: &str,
        wants: &Wants,
    ) -> Result<Settled> {
        let recording = self.record(call, Entry::Claim(session, wants));
        let mut recorded = gateway.read_during(recording).await?;
        let outcome = settle_permissions::settle(&mut recorded.file, gateway, Switch::On).await;
        recorded.file.save().await.and(outcome)
    }

    fn path(&self) -> PathBuf {
        self.folder.join("ledger.json")
    }

    async fn record(&self, call: &Call, entry: Entry<'_>) -> Result<Recorded<'_>> {
        let path = self.path();
        let failure = |error| store::failure(&path, &error);
        let mut owner = self.owner.lock().await;
        tokio::fs::create_dir_all(&self.folder)
            .await
            .map_err(failure)?;
        let lock = store::lock(&self.folder.join("ledger.lock"))
            .await
            .map_err(failure)?;
        if matches!(entry, Entry::Claim(..)) && owner.is_none() {
            *owner = Some(Owner::new(&self.folder).map_err(failure)?);
        }
        let me = owner.as_ref().map(Owner::name).unwrap_or_default();
        let mut file = LedgerFile::open(&path, call.settings.jiuwen.gateway_url.url()).await?;
        let living = owners::living(&self.folder).map_err(failure)?;
        let is_unsettled = apply(entry, &mut file.record, &me, &living);
        if is_unsettled {
            file.save().await?;
        }
        Ok(Recorded {
            file,
            is_unsettled,
            _across_processes: lock,
            _in_process: owner,
        })
    }
}

/// Also drops the claims of dead owners. Returns whether the gateway may now be out of line.
fn apply(entry: Entry, record: &mut GatewayRecord, me: &str, living: &[String]) -> bool {
    let claims_before = record.claims.len();
    let dead = record
        .claims
        .extract_if(.., |claim| !living.contains(&claim.owner));
    let limited = dead.filter(|claim| claim.wants.limits.are_required);
    record
        .orphans
        .extend(limited.filter_map(|claim| claim.wants.limited_session));
    record.claims.retain(|claim| {
        let is_replaced = match entry {
            Entry::Claim(session, _) | Entry::Release(session) => claim.session == session,
            Entry::ReleaseAll => true,
            Entry::Sweep | Entry::KeepEnforcement => false,
        };
        !(is_replaced && claim.owner == me)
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
    record.claims.len() < claims_before || has_leftovers || matches!(entry, Entry::KeepEnforcement)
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

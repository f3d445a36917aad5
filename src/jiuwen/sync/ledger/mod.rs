//! A write-ahead record of gateway-wide changes, so that they are undone even after a crash.
//!
//! Each session has a *claim*, which holds its [`Requirements`]. [`Ledger::execute`] locks
//! `ledger.json`, applies a [`LedgerOperation`] to the claims, and drops the claims of dead
//! processes. It then *reconciles* the gateway with the claims that remain: it compares the two,
//! records each change with the previous value, and makes the change. A change that no claim needs
//! any more is undone in the same way.
//!
//! Other DSH homes may use the same gateway, so the claims on permissions are also kept there, in a
//! `SharedRecord`.

mod file;
mod owners;
mod reconcile;
mod reconcile_permissions;
pub mod record;
mod shared_record;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use tokio::sync::{Mutex, MutexGuard};

use self::{
    file::LedgerFile,
    owners::Owner,
    reconcile_permissions::EnforcementAction,
    record::{Claim, GatewayRecord},
};
pub use self::{
    reconcile_permissions::{Activation, Reconciliation},
    record::{LimitedSession, Requirements},
};
use crate::{call::Call, error::Result, jiuwen::gateway::Gateway, runtime::store};

/// A change to the claims. The string in a variant is the id of the DSH session.
#[derive(Clone, Copy)]
pub enum LedgerOperation<'a> {
    Claim(&'a str, &'a Requirements),
    Release(&'a str),
    ReleaseAll,
    /// Only undoes the changes that dead processes left.
    Sweep,
    /// Keeps the gateway's enforcement on after the last claim is released, because the person
    /// asked for it.
    KeepEnforcement,
}

pub struct Ledger {
    folder: PathBuf,
    /// The owner of this instance's claims, which is created for the first claim.
    owner: Mutex<Option<Owner>>,
}

/// The ledger after an operation has been recorded, with the locks that keep other writers out.
struct LockedLedger<'a> {
    file: LedgerFile,
    /// Whether the gateway may differ from the claims.
    needs_reconciliation: bool,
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

    /// Records the operation, and then reconciles the gateway with the claims of all live
    /// processes.
    pub async fn execute(&self, call: &Call, operation: LedgerOperation<'_>) -> Result<()> {
        let action = match operation {
            LedgerOperation::KeepEnforcement => EnforcementAction::KeepOn,
            LedgerOperation::Claim(..) => EnforcementAction::Leave,
            _ if self.path().exists() => EnforcementAction::Leave,
            _ => return Ok(()),
        };
        let mut locked = self.record(call, operation).await?;
        if !locked.needs_reconciliation {
            return Ok(());
        }
        let mut gateway = Gateway::connect(call).await?;
        let outcome = reconcile::all(&mut locked.file, &mut gateway, action).await;
        gateway.close().await;
        locked.file.save().await.and(outcome)
    }

    /// Records a claim whose limits are required, and makes the gateway enforce them now. Nothing
    /// is changed if they are already enforced.
    pub async fn enforce(
        &self,
        call: &Call,
        gateway: &mut Gateway,
        session: &str,
        requirements: &Requirements,
    ) -> Result<Reconciliation> {
        let recording = self.record(call, LedgerOperation::Claim(session, requirements));
        let mut locked = gateway.read_during(recording).await?;
        let outcome =
            reconcile_permissions::reconcile(&mut locked.file, gateway, EnforcementAction::On)
                .await;
        locked.file.save().await.and(outcome)
    }

    fn path(&self) -> PathBuf {
        self.folder.join("ledger.json")
    }

    async fn record(
        &self,
        call: &Call,
        operation: LedgerOperation<'_>,
    ) -> Result<LockedLedger<'_>> {
        let path = self.path();
        let failure = |error| store::failure(&path, &error);
        let mut owner = self.owner.lock().await;
        tokio::fs::create_dir_all(&self.folder)
            .await
            .map_err(failure)?;
        let lock = store::lock(&self.folder.join("ledger.lock"))
            .await
            .map_err(failure)?;
        if matches!(operation, LedgerOperation::Claim(..)) && owner.is_none() {
            *owner = Some(Owner::new(&self.folder).map_err(failure)?);
        }
        let me = owner.as_ref().map(Owner::name).unwrap_or_default();
        let mut file = LedgerFile::open(&path, call.settings.jiuwen.gateway_url.url()).await?;
        let live_owners = owners::live_owners(&self.folder).map_err(failure)?;
        let needs_reconciliation = apply(operation, &mut file.record, &me, &live_owners);
        if needs_reconciliation {
            file.save().await?;
        }
        Ok(LockedLedger {
            file,
            needs_reconciliation,
            _across_processes: lock,
            _in_process: owner,
        })
    }
}

/// Applies an operation to the record, and drops the claims of dead owners. Returns whether the
/// gateway may now differ from the claims.
fn apply(
    operation: LedgerOperation,
    record: &mut GatewayRecord,
    me: &str,
    live_owners: &[String],
) -> bool {
    let claims_before = record.claims.len();
    let dead = record
        .claims
        .extract_if(.., |claim| !live_owners.contains(&claim.owner));
    let limited = dead.filter(|claim| claim.requirements.limits.are_required);
    record
        .orphans
        .extend(limited.filter_map(|claim| claim.requirements.limited_session));
    record.claims.retain(|claim| {
        let is_replaced = match operation {
            LedgerOperation::Claim(session, _) | LedgerOperation::Release(session) => {
                claim.session == session
            }
            LedgerOperation::ReleaseAll => true,
            LedgerOperation::Sweep | LedgerOperation::KeepEnforcement => false,
        };
        !(is_replaced && claim.owner == me)
    });
    if let LedgerOperation::Claim(session, requirements) = operation {
        record.servers.extend(requirements.server.clone());
        record.claims.push(Claim {
            owner: me.into(),
            session: session.into(),
            requirements: requirements.clone(),
        });
        return true;
    }
    let has_leftovers = record.claims.is_empty() && *record != GatewayRecord::default();
    record.claims.len() < claims_before
        || has_leftovers
        || matches!(operation, LedgerOperation::KeepEnforcement)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the claims that remain after an operation, and whether the gateway must be
    /// reconciled.
    fn after(operation: LedgerOperation, claims: &str) -> (String, bool) {
        let claim = |name: &str| {
            let (owner, session) = name.split_once('/').unwrap();
            Claim {
                owner: owner.into(),
                session: session.into(),
                requirements: Requirements::default(),
            }
        };
        let claims = claims.split_whitespace().map(claim).collect();
        let mut record = GatewayRecord {
            claims,
            ..GatewayRecord::default()
        };
        let must_reconcile = apply(operation, &mut record, "me", &["me".into(), "other".into()]);
        let left = record
            .claims
            .iter()
            .map(|claim| format!("{}/{}", claim.owner, claim.session));
        (left.collect::<Vec<_>>().join(" "), must_reconcile)
    }

    #[test]
    fn an_operation_touches_only_our_own_claims_and_those_of_dead_owners() {
        let all = "me/a me/b other/a";
        for (operation, before, left, must_reconcile) in [
            (
                LedgerOperation::Claim("a", &Requirements::default()),
                all,
                "me/b other/a me/a",
                true,
            ),
            (LedgerOperation::Release("a"), all, "me/b other/a", true),
            (LedgerOperation::Release("c"), all, all, false),
            (LedgerOperation::ReleaseAll, all, "other/a", true),
            (LedgerOperation::Sweep, all, all, false),
            (LedgerOperation::Sweep, "dead/a other/a", "other/a", true),
            (LedgerOperation::Sweep, "", "", false),
        ] {
            assert_eq!(
                after(operation, before),
                (left.into(), must_reconcile),
                "{before}"
            );
        }
    }

    #[test]
    fn what_an_interrupted_undo_left_is_swept() {
        let mut record = GatewayRecord::default();
        record.servers.insert("left".into());
        assert!(apply(LedgerOperation::Sweep, &mut record, "me", &[]));
    }
}

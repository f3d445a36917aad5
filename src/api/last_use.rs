//! Remembers how the last request with each service's key ended, so that the card can tell a key
//! that works from one that was refused or never tried, also after a restart.

use std::{mem::discriminant, path::PathBuf};

use serde::{Deserialize, Serialize};
use tracing::warn;
use uuid::Uuid;

use super::key::Key;
use crate::{
    call::Call,
    error::{Result, ServiceFault},
    runtime::store,
};

const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LastUse {
    Worked,
    Failed(ServiceFault),
}

#[derive(Serialize, Deserialize)]
struct StoredUse {
    version: u64,
    fingerprint: String,
    outcome: LastUse,
}

/// The file of one service, for its present key and address.
pub struct UseRecord {
    path: PathBuf,
    /// The start of a hash of the key and the address. An outcome for others does not count.
    fingerprint: String,
}

impl UseRecord {
    pub fn new(call: &Call, service: &str, key: Option<&Key>, address: &str) -> Self {
        let tried = format!("{address} {}", key.map_or("", Key::expose));
        let hash = Uuid::new_v5(&Uuid::NAMESPACE_OID, tried.as_bytes());
        Self {
            path: call
                .data_folder
                .join("last-use")
                .join(format!("{service}.json")),
            fingerprint: format!("{:08x}", hash.as_fields().0),
        }
    }

    /// A file that cannot be read counts as no use.
    pub async fn read(&self) -> Option<LastUse> {
        let stored: StoredUse =
            serde_json::from_slice(&store::read(&self.path).await.ok()??).ok()?;
        (stored.version == FORMAT_VERSION && stored.fingerprint == self.fingerprint)
            .then_some(stored.outcome)
    }

    /// Records an outcome, unless it is the request's own fault or the same as the last one.
    pub async fn write<T>(&self, outcome: &Result<T>) {
        let outcome = match outcome.as_ref().map_err(crate::error::Error::service_fault) {
            Ok(_) => LastUse::Worked,
            Err(None | Some(ServiceFault::BadRequest | ServiceFault::NotFound)) => return,
            Err(Some(fault)) => LastUse::Failed(fault),
        };
        let is_known = match (self.read().await, outcome) {
            (Some(LastUse::Failed(known)), LastUse::Failed(new)) => {
                discriminant(&known) == discriminant(&new)
            }
            (known, _) => known == Some(outcome),
        };
        let stored = StoredUse {
            version: FORMAT_VERSION,
            fingerprint: self.fingerprint.clone(),
            outcome,
        };
        if !is_known && store::save(&self.path, &stored).await.is_err() {
            warn!("the last use of a key was not saved");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_version_1_is_read() {
        let file = include_str!("../../__test__/stored/last-use-1.json");
        let stored: StoredUse = serde_json::from_str(file).unwrap();
        assert_eq!(
            (stored.version, stored.outcome),
            (1, LastUse::Failed(ServiceFault::BadKey))
        );
    }
}

//! The file `ledger.json`, opened at one gateway's record. The caller must hold the ledger's lock
//! while the file is open.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use url::Url;

use super::record::GatewayRecord;
use crate::{
    error::{Error, Result, StorageFault},
    runtime::store::{self, LoadOutcome},
};

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct LedgerContents {
    version: u64,
    /// The record of each gateway, keyed by host and port.
    gateways: BTreeMap<String, GatewayRecord>,
}

pub struct LedgerFile {
    pub record: GatewayRecord,
    path: PathBuf,
    key: String,
    saved: LedgerContents,
}

impl LedgerFile {
    pub async fn open(path: &Path, gateway: &Url) -> Result<Self> {
        let saved = match store::load(path, FORMAT_VERSION).await? {
            LoadOutcome::Found(contents) => *contents,
            LoadOutcome::Nothing => LedgerContents {
                version: FORMAT_VERSION,
                gateways: BTreeMap::new(),
            },
            LoadOutcome::SetAside(aside) => {
                return Err(Error::Storage(StorageFault::LedgerDamaged {
                    kept_as: aside,
                }));
            }
        };
        let host = gateway.host_str().unwrap_or("");
        let key = format!("{host}:{}", gateway.port_or_known_default().unwrap_or(0));
        let record = saved.gateways.get(&key).cloned().unwrap_or_default();
        Ok(Self {
            record,
            path: path.into(),
            key,
            saved,
        })
    }

    pub async fn save(&mut self) -> Result<()> {
        let gateways = &mut self.saved.gateways;
        if gateways.get(&self.key) == Some(&self.record) {
            return Ok(());
        }
        gateways.insert(self.key.clone(), self.record.clone());
        gateways.retain(|_, record| *record != GatewayRecord::default());
        store::save(&self.path, &self.saved).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn each_gateway_has_its_own_record_until_that_is_empty() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ledger.json");
        let open = async |url: &str| {
            LedgerFile::open(&path, &url.parse().unwrap())
                .await
                .unwrap()
        };
        for url in ["ws://a:1/ws", "ws://a:2/ws"] {
            let mut file = open(url).await;
            file.record.servers.insert(url.into());
            file.save().await.unwrap();
        }
        let mut first = open("ws://a:1").await;
        assert_eq!(
            first.record.servers.pop_first().as_deref(),
            Some("ws://a:1/ws")
        );
        first.save().await.unwrap();
        let left: Vec<_> = open("ws://b").await.saved.gateways.into_keys().collect();
        assert_eq!(left, ["a:2"]);
    }
}

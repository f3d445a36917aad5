//! The saved logins: one file in a folder that only its owner can read, changed under a lock that
//! all processes share.

use std::{
    collections::BTreeMap,
    fs::DirBuilder,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use url::Url;
use uuid::Uuid;

use super::cookie::Cookie;
use crate::{error::Result, net::address, runtime::store};

const FORMAT_VERSION: u64 = 1;
const FILE_STEM: &str = "logins";

/// Each origin's `localStorage`.
pub type Storage = BTreeMap<String, BTreeMap<String, String>>;

/// What the browser held when one run of `dsh-uplink login` ended.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub id: String,
    /// Of the address at which it began, with any port.
    pub host: String,
    pub cookies: Vec<Cookie>,
    pub storage: Storage,
}

impl Login {
    pub fn new(url: &Url) -> Self {
        let id = Uuid::new_v4().to_string();
        let host = address::authority(url).into();
        Self {
            id,
            host,
            cookies: Vec::new(),
            storage: Storage::new(),
        }
    }

    /// No copy that was read with the old id is served again.
    pub fn renew_id(&mut self) {
        self.id = Uuid::new_v4().to_string();
    }

    pub fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.storage.is_empty()
    }

    pub fn began_at(&self, url: &Url) -> bool {
        self.host == address::authority(url)
    }

    /// Whether it holds anything that a page at this URL would see.
    pub fn reaches(&self, url: &Url) -> bool {
        self.cookies
            .iter()
            .any(|cookie| cookie.reaches_host_of(url))
            || self
                .storage
                .contains_key(&url.origin().ascii_serialization())
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u64,
    /// The oldest first.
    logins: Vec<Login>,
}

pub struct Logins {
    folder: PathBuf,
}

impl Logins {
    pub fn new(data_folder: &Path) -> Self {
        Self {
            folder: data_folder.join("sign-in"),
        }
    }

    fn file(&self) -> PathBuf {
        self.folder.join(FILE_STEM).with_extension("json")
    }

    /// Makes the folder, if need be. On Windows it has the rights of the user's profile.
    pub fn private_folder(&self) -> Result<&Path> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&self.folder)
            .map_err(|error| store::failure(&self.folder, &error))?;
        Ok(&self.folder)
    }

    /// Needs no lock, since the file is replaced in one step.
    pub async fn read(&self) -> Result<Vec<Login>> {
        let saved = store::load::<Saved>(&self.file(), FORMAT_VERSION)
            .await?
            .found();
        Ok(saved.map(|saved| saved.logins).unwrap_or_default())
    }

    pub async fn change<T>(&self, edit: impl FnOnce(&mut Vec<Login>) -> T) -> Result<T> {
        let lock = self.private_folder()?.join("lock");
        let _held = store::lock(&lock)
            .await
            .map_err(|error| store::failure(&lock, &error))?;
        let mut logins = self.read().await?;
        let outcome = edit(&mut logins);
        store::save(
            &self.file(),
            &Saved {
                version: FORMAT_VERSION,
                logins,
            },
        )
        .await?;
        Ok(outcome)
    }

    /// A damaged file is set aside like any other of ours, but it holds cookies.
    pub fn remove_damaged(&self) -> Result<()> {
        let failure = |error| store::failure(&self.folder, &error);
        for entry in std::fs::read_dir(&self.folder).map_err(failure)? {
            let path = entry.map_err(failure)?.path();
            if path.file_stem().is_some_and(|stem| stem == FILE_STEM) && path != self.file() {
                std::fs::remove_file(path).map_err(failure)?;
            }
        }
        Ok(())
    }
}

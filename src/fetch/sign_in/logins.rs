//! Stores the logins in one file, in a folder that only its owner can read. Changes are made under a
//! lock that all processes share.

use std::{
    collections::BTreeMap,
    fs::DirBuilder,
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;

use super::{cookie::Cookie, truncated_json};
use crate::{error::Result, net::address, runtime::store};

const FORMAT_VERSION: u64 = 1;
const FILE_STEM: &str = "logins";
/// The nesting depth of a login in the file: it is inside the top object and the `logins` array.
const DEPTH_OF_LOGINS: usize = 2;

/// Each origin's `localStorage`.
pub type Storage = BTreeMap<String, BTreeMap<String, String>>;

/// What the browser held when one run of `dsh-uplink login` ended.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub id: String,
    /// The host at which the login began, with any port.
    pub host: String,
    pub cookies: Vec<Cookie>,
    pub storage: Storage,
    /// Whether a part of the login was lost because the file was damaged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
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
            is_incomplete: false,
        }
    }

    /// Reads as much of a stored login as is valid.
    fn read(stored: &Value) -> Option<Self> {
        let host = stored["host"].as_str()?;
        let cookies = Cookie::all_in(stored);
        let storage = Option::<Storage>::deserialize(&stored["storage"]);
        Some(Self {
            id: stored["id"].as_str().unwrap_or(host).into(),
            host: host.into(),
            is_incomplete: stored["isIncomplete"] == true
                || stored["cookies"].as_array().map(Vec::len) != Some(cookies.len())
                || storage.is_err(),
            cookies,
            storage: storage.ok().flatten().unwrap_or_default(),
        })
    }

    /// Gives the login a new id, so that no page that was cached under the old id is served again.
    pub fn renew_id(&mut self) {
        self.id = Uuid::new_v4().to_string();
    }

    pub fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.storage.is_empty()
    }

    pub fn began_at(&self, url: &Url) -> bool {
        self.host == address::authority(url)
    }

    /// Whether the login holds a cookie or a stored item that a page at this URL would see.
    pub fn reaches(&self, url: &Url) -> bool {
        self.cookies
            .iter()
            .any(|cookie| cookie.reaches_host_of(url))
            || self
                .storage
                .contains_key(&url.origin().ascii_serialization())
    }
}

#[derive(Default)]
struct LoginsFile {
    /// The logins, with the oldest first.
    logins: Vec<Login>,
    /// Whether the file is damaged, and may have held more.
    is_damaged: bool,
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

    /// Returns the folder, and creates it if need be. On Windows it inherits the permissions of the
    /// user's profile.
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

    /// Reads the logins. This needs no lock, since the file is replaced in one step.
    pub async fn read(&self) -> Result<Vec<Login>> {
        Ok(self.load().await?.logins)
    }

    /// Whether a login may have been lost: the file is damaged, or was once and has been set aside.
    pub async fn has_damage(&self) -> Result<bool> {
        Ok(self.load().await?.is_damaged || self.damaged_files().is_ok_and(|all| !all.is_empty()))
    }

    async fn load(&self) -> Result<LoginsFile> {
        let Some(bytes) = store::read(&self.file()).await? else {
            return Ok(LoginsFile::default());
        };
        let parsed = truncated_json::parse(&encoding_rs::UTF_8.decode(&bytes).0);
        store::refuse_newer(&self.file(), &parsed.value, FORMAT_VERSION)?;
        let stored = parsed.value["logins"].as_array();
        let mut logins: Vec<_> = stored.into_iter().flatten().map(Login::read).collect();
        if let Some(Some(last)) = logins.last_mut() {
            last.is_incomplete |= parsed.open_depth > Some(DEPTH_OF_LOGINS);
        }
        let is_whole = |login: &Option<Login>| login.as_ref().is_some_and(|own| !own.is_incomplete);
        let was_marked = |stored: &Value| stored["isIncomplete"] == true;
        let is_all_read = stored.is_some_and(|stored| {
            let mut pairs = logins.iter().zip(stored);
            pairs.all(|(login, stored)| is_whole(login) || was_marked(stored))
        });
        Ok(LoginsFile {
            is_damaged: parsed.open_depth.is_some() || !is_all_read,
            logins: logins.into_iter().flatten().collect(),
        })
    }

    pub async fn change<T>(&self, edit: impl FnOnce(&mut Vec<Login>) -> T) -> Result<T> {
        let lock = self.private_folder()?.join("lock");
        let _guard = store::lock(&lock)
            .await
            .map_err(|error| store::failure(&lock, &error))?;
        let LoginsFile {
            mut logins,
            is_damaged,
        } = self.load().await?;
        let outcome = edit(&mut logins);
        if is_damaged {
            store::set_aside(&self.file()).await?;
        }
        let saved = json!({ "version": FORMAT_VERSION, "logins": logins });
        store::save(&self.file(), &saved).await?;
        Ok(outcome)
    }

    /// Deletes the damaged files that were set aside, because they still hold cookies.
    pub fn remove_damaged(&self) -> Result<()> {
        let remove_all = |paths: Vec<_>| paths.into_iter().try_for_each(std::fs::remove_file);
        self.damaged_files()
            .and_then(remove_all)
            .map_err(|error| store::failure(&self.folder, &error))
    }

    fn damaged_files(&self) -> io::Result<Vec<PathBuf>> {
        let entries = std::fs::read_dir(&self.folder)?;
        let mut paths = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| {
            path.file_stem().is_some_and(|stem| stem == FILE_STEM) && *path != self.file()
        });
        Ok(paths)
    }
}

//! Finds the index of a site, on disk or among those in memory.

use std::{
    collections::{HashMap, VecDeque},
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
};

use url::Url;

use super::{
    changes::EMPTY_BYTES,
    database,
    folder::{self, IndexFolder},
    index::{IndexStorage, SiteIndex},
    lock::CrawlQueue,
};
use crate::{call::Call, error::Result, runtime::lock::MutexExt};

const MAX_IN_MEMORY: usize = 10;

/// Where the index of a site is kept.
#[derive(Clone, PartialEq)]
pub enum Placement {
    Disk,
    /// The value is the id of the login that the site is read with, so that no other call gets it.
    Memory(Option<String>),
}

#[derive(Default)]
pub struct SiteIndexes {
    /// The one that was used last is first.
    in_memory: Mutex<VecDeque<(Placement, Url, SiteIndex)>>,
    queues: Mutex<HashMap<PathBuf, Weak<CrawlQueue>>>,
}

impl Placement {
    pub fn choose(call: &Call, login_id: Option<&str>) -> Self {
        let has_room = call.settings.research.index_max_bytes >= 2 * EMPTY_BYTES;
        match login_id {
            None if has_room => Self::Disk,
            _ => Self::Memory(login_id.map(String::from)),
        }
    }
}

impl SiteIndexes {
    /// Returns the index of the pages under this folder. It is empty if there is none yet.
    pub fn open(&self, call: &Call, placement: &Placement, folder: &Url) -> Result<SiteIndex> {
        if *placement == Placement::Disk {
            return Ok(self.on_disk(call, IndexFolder::new(&call.data_folder).path_for(folder)));
        }
        let mut kept = self.in_memory.locked();
        let place = kept
            .iter()
            .position(|(own, url, _)| own == placement && url == folder);
        let index = match place.and_then(|place| kept.remove(place)) {
            Some((.., index)) => index,
            None => SiteIndex {
                storage: IndexStorage::Memory(Arc::new(Mutex::new(database::open_in_memory()?))),
                queue: Arc::default(),
                tasks: call.tasks.clone(),
            },
        };
        kept.push_front((placement.clone(), folder.clone(), index.clone()));
        kept.truncate(MAX_IN_MEMORY);
        Ok(index)
    }

    /// Like [`Self::open`], but makes no index in memory, which would push another one out.
    pub fn find(&self, call: &Call, placement: &Placement, folder: &Url) -> Option<SiteIndex> {
        let is_own =
            |(own, url, _): &(Placement, Url, SiteIndex)| own == placement && url == folder;
        let exists = *placement == Placement::Disk || self.in_memory.locked().iter().any(is_own);
        exists.then(|| self.open(call, placement, folder).ok())?
    }

    /// Finds the folder of the index that has this root. An index that cannot be read is passed
    /// over here, and is built again when a root leads to its folder.
    pub async fn folder_of(
        &self,
        call: &Call,
        placement: &Placement,
        root: &str,
    ) -> Result<Option<Url>> {
        let in_memory: Vec<_> = (self.in_memory.locked().iter())
            .filter(|(own, ..)| own == placement)
            .map(|(.., index)| index.storage.clone())
            .collect();
        let folder = IndexFolder::new(&call.data_folder);
        let max_bytes = call.settings.research.index_max_bytes;
        let is_on_disk = *placement == Placement::Disk;
        let root = root.to_owned();
        let find = move |_: &_| {
            let files = if is_on_disk {
                folder.files()
            } else {
                Vec::new()
            };
            let on_disk = files.into_iter().map(|file| IndexStorage::Disk {
                folder: folder.clone(),
                path: file.path,
                max_bytes,
            });
            let site_with_root = |storage: IndexStorage| {
                let site = storage.read(database::site).ok()??;
                let site = Some(site).filter(|site| site.roots.contains_key(&root))?;
                if let IndexStorage::Disk { path, .. } = &storage {
                    folder::touch(path);
                }
                Some(site.folder)
            };
            Ok(in_memory
                .into_iter()
                .chain(on_disk)
                .find_map(site_with_root))
        };
        call.tasks.on_own_thread(find).await
    }

    /// Deletes indexes until the rest are within `research.indexMaxBytes`, which may have been lowered.
    pub async fn enforce_limit(call: &Call) -> Result<()> {
        let folder = IndexFolder::new(&call.data_folder);
        let max_bytes = call.settings.research.index_max_bytes;
        let shrink = move |_: &_| Ok(folder.shrink_to(max_bytes, None));
        call.tasks.on_own_thread(shrink).await.map(drop)
    }

    fn on_disk(&self, call: &Call, path: PathBuf) -> SiteIndex {
        let mut queues = self.queues.locked();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues
            .get(&path)
            .and_then(Weak::upgrade)
            .unwrap_or_default();
        queues.insert(path.clone(), Arc::downgrade(&queue));
        SiteIndex {
            storage: IndexStorage::Disk {
                folder: IndexFolder::new(&call.data_folder),
                path,
                max_bytes: call.settings.research.index_max_bytes,
            },
            queue,
            tasks: call.tasks.clone(),
        }
    }
}

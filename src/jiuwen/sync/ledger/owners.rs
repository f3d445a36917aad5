//! Tells live owners of claims from dead ones. Each owner holds a file lock, which the system
//! releases when its process dies.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::NamedTempFile;

const PREFIX: &str = "owner-";

pub struct Owner(NamedTempFile);

impl Owner {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .rand_bytes(12)
            .tempfile_in(folder)?;
        file.as_file().try_lock()?;
        Ok(Self(file))
    }

    pub fn name(&self) -> String {
        self.0
            .path()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }
}

/// Returns the names of the live owners, and removes the files of dead ones.
pub fn live_owners(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with(PREFIX) {
            continue;
        }
        let path = folder.join(&name);
        if File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(path);
        } else {
            names.push(name);
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_lives_while_it_holds_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let owner = Owner::new(folder.path()).unwrap();
        for name in ["owner-dead", "ledger.json"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        assert_eq!(live_owners(folder.path()).unwrap(), [owner.name()]);
        assert!(!folder.path().join("owner-dead").exists());
        assert!(folder.path().join("ledger.json").exists());
    }
}

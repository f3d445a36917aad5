//! The log file and its rotation. The file is opened anew for each line, so that several processes
//! can share it and any of them can rotate it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// The size at which the file is rotated. One earlier file is kept.
const MAX_BYTES: u64 = 4 << 20;

pub struct CappedFile(PathBuf);

impl CappedFile {
    pub fn at(path: &Path) -> Self {
        Self(path.into())
    }

    fn append(&self, line: &[u8]) -> io::Result<()> {
        match fs::metadata(&self.0) {
            Ok(file) if file.len() + line.len() as u64 > MAX_BYTES => {
                fs::rename(&self.0, self.0.with_extension("old.log"))?;
            }
            Ok(_) => {}
            Err(_) => fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?,
        }
        let mut options = File::options();
        // The log shows which pages were read, so only its owner may read it.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options
            .create(true)
            .append(true)
            .open(&self.0)?
            .write_all(line)
    }
}

impl Write for CappedFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.append(line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_files_hold_the_newest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/uplink.log");
        for letter in b'a'..=b'j' {
            CappedFile::at(&path)
                .write_all(&vec![letter; 1 << 20])
                .unwrap();
        }
        let letters = |path: &Path| {
            fs::read(path)
                .unwrap()
                .into_iter()
                .step_by(1 << 20)
                .collect::<Vec<_>>()
        };
        assert_eq!(letters(&path.with_extension("old.log")), b"efgh");
        assert_eq!(letters(&path), b"ij");
    }
}

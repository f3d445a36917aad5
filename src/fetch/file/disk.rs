//! Looks a file up on this machine's disk, for the API and the command.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Read},
    path::{self, Path},
};

use super::{FileLookup, FileRequest};
use crate::{
    call::Call,
    error::{FileFault, Result},
};

pub async fn look_up(call: &Call, request: FileRequest) -> Result<FileLookup> {
    call.tasks
        .on_own_thread(move |_| Ok(first_that_exists(&request)))
        .await
}

fn first_that_exists(FileRequest { paths, max_bytes }: &FileRequest) -> FileLookup {
    let mut tried = paths
        .iter()
        .map(|path| content_at(path.as_ref(), *max_bytes))
        .enumerate();
    let found = tried.find(|(_, content)| !matches!(content, Err(FileFault::Missing)));
    let (index, content) = found.unwrap_or((paths.len() - 1, Err(FileFault::Missing)));
    let path = &paths[index];
    FileLookup {
        index,
        path: path::absolute(path)
            .map_or_else(|_| path.clone(), |whole| whole.display().to_string()),
        content,
    }
}

pub fn content_at(path: &Path, limit: usize) -> Result<Vec<u8>, FileFault> {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    let failed = |error: io::Error| FileFault::Failed(error.to_string());
    let metadata = fs::metadata(path).map_err(|error| match error.kind() {
        NotFound | NotADirectory | InvalidFilename | InvalidInput => FileFault::Missing,
        _ => failed(error),
    })?;
    content_of(path, &metadata, limit).map_err(failed)?
}

fn content_of(
    path: &Path,
    metadata: &Metadata,
    limit: usize,
) -> io::Result<Result<Vec<u8>, FileFault>> {
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    // Opening a pipe would wait for its writer.
    if let Some(fault) = FileFault::of_entry(metadata.is_file(), metadata.is_dir(), size, limit) {
        return Ok(Err(fault));
    }
    let mut bytes = Vec::with_capacity(size);
    // The file may grow meanwhile.
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(if bytes.len() > limit {
        Err(FileFault::TooLarge { limit })
    } else {
        Ok(bytes)
    })
}

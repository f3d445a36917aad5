//! Looks a file up on this machine's disk, for the API and the command.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Read},
    path,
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
    let is_absent = |error: &io::Error| {
        use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        matches!(
            error.kind(),
            NotFound | NotADirectory | InvalidFilename | InvalidInput
        )
    };
    let mut tried = paths.iter().map(fs::metadata).enumerate();
    let found = tried.find(|(_, metadata)| !metadata.as_ref().is_err_and(is_absent));
    let index = found.as_ref().map_or(paths.len() - 1, |(index, _)| *index);
    let path = &paths[index];
    let content = found.map_or(Err(FileFault::Missing), |(_, metadata)| {
        let content = metadata.and_then(|metadata| content_of(path, &metadata, *max_bytes));
        content.unwrap_or_else(|error| Err(FileFault::Failed(error.to_string())))
    });
    FileLookup {
        index,
        path: path::absolute(path)
            .map_or_else(|_| path.clone(), |whole| whole.display().to_string()),
        content,
    }
}

fn content_of(
    path: &str,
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

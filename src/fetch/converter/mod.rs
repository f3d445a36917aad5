//! Runs the `document` crate on a download, and gives it the reader program for binary formats.

mod reader_process;

use std::path::PathBuf;

use document::{
    Cancellation, Conversion, Document, Input,
    reader::{PROGRAM_NAME, Picture, Reply, Task},
};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::{
    call::Call,
    error::Result,
    runtime::lanes::{Lane, Workload},
};

/// A text or a file of these sizes takes some tens of milliseconds to convert.
const SMALL_TEXT_BYTES: usize = 1 << 20;
const SMALL_FILE_BYTES: usize = 64 << 10;

/// Lets work in the `document` crate see a task's cancellation token.
pub fn cancellation(token: &CancellationToken) -> Cancellation {
    let token = token.clone();
    Cancellation::when(move || token.is_cancelled())
}

/// Chooses the queue in which a conversion waits.
pub fn workload(input: &Input) -> Workload {
    let bytes = input.bytes.len();
    let lane = match (input.is_binary(), bytes) {
        (false, ..=SMALL_TEXT_BYTES) => Lane::SmallText,
        (false, _) => Lane::LargeText,
        (true, ..=SMALL_FILE_BYTES) => Lane::SmallFile,
        (true, _) => Lane::LargeFile,
    };
    Workload { lane, bytes }
}

/// The methods of a converter block, so they belong in `Tasks::convert`.
#[derive(Clone)]
pub struct Converter {
    reader: PathBuf,
}

impl Converter {
    pub fn of(call: &Call) -> Self {
        Self {
            reader: call
                .addon
                .with_file_name(format!("{PROGRAM_NAME}{}", std::env::consts::EXE_SUFFIX)),
        }
    }

    pub fn convert(
        &self,
        input: &Input,
        conversion: Conversion,
        cancel: &CancellationToken,
    ) -> Result<Document> {
        let reader = |task, bytes: &[u8]| self.ask_reader(task, bytes, cancel);
        Ok(document::convert(
            input,
            conversion,
            &reader,
            &cancellation(cancel),
        )?)
    }

    /// The result is `None` if only a browser can draw the input.
    pub fn draw(
        &self,
        input: &Input,
        page: usize,
        cancel: &CancellationToken,
    ) -> Result<Option<Picture>> {
        let reader = |task, bytes: &[u8]| self.ask_reader(task, bytes, cancel);
        Ok(document::draw(input, page, &reader)?)
    }

    fn ask_reader(
        &self,
        task: Task,
        bytes: &[u8],
        cancel: &CancellationToken,
    ) -> document::Result<Reply> {
        Handle::current().block_on(reader_process::run(&self.reader, task, bytes, cancel))
    }
}

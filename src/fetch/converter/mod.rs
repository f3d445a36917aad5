//! Converts documents, and has the binary ones read by a process of its own.

mod reader_process;

use std::path::PathBuf;

use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::{
    call::Call,
    document::{
        self, Document, Form, Input,
        reader::{Picture, Reply, Task},
    },
    error::Result,
    runtime::lanes::{Lane, Workload},
};

/// Each takes some tens of milliseconds.
const SMALL_TEXT_BYTES: usize = 1 << 20;
const SMALL_FILE_BYTES: usize = 64 << 10;

/// The queue in which a conversion waits.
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

/// Its methods block, so they belong in `Tasks::convert`.
#[derive(Clone)]
pub struct Converter {
    reader: PathBuf,
}

impl Converter {
    pub fn of(call: &Call) -> Self {
        Self {
            reader: call
                .addon
                .with_file_name(format!("dsh-uplink-pdf{}", std::env::consts::EXE_SUFFIX)),
        }
    }

    pub fn convert(
        &self,
        input: &Input,
        form: Form,
        cancel: &CancellationToken,
    ) -> Result<Document> {
        document::convert(
            input,
            form,
            &|task, bytes| self.ask_reader(task, bytes, cancel),
            cancel,
        )
    }

    /// `None` if only a browser can draw it.
    pub fn draw(
        &self,
        input: &Input,
        page: usize,
        cancel: &CancellationToken,
    ) -> Result<Option<Picture>> {
        document::draw(input, page, &|task, bytes| {
            self.ask_reader(task, bytes, cancel)
        })
    }

    fn ask_reader(&self, task: Task, bytes: &[u8], cancel: &CancellationToken) -> Result<Reply> {
        Handle::current().block_on(reader_process::run(&self.reader, task, bytes, cancel))
    }
}

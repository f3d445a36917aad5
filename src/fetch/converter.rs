//! Converts documents, and has the binary ones read by a process of its own.

use std::{
    io,
    path::PathBuf,
    process::{Output, Stdio},
};

use tokio::{io::AsyncWriteExt, process::Command, runtime::Handle};
use tokio_util::sync::CancellationToken;

use crate::{
    call::Call,
    document::{
        self, Document, Form, Input,
        reader::{Picture, Reply, Task},
    },
    error::{Error, Result},
    runtime::tasks::Lane,
};

/// Each takes some tens of milliseconds.
const SMALL_TEXT_BYTES: usize = 1 << 20;
const SMALL_FILE_BYTES: usize = 64 << 10;

/// The queue in which a conversion waits.
pub fn lane(input: &Input) -> Lane {
    match (input.is_binary(), input.bytes.len()) {
        (false, ..=SMALL_TEXT_BYTES) => Lane::SmallText,
        (false, _) => Lane::LargeText,
        (true, ..=SMALL_FILE_BYTES) => Lane::SmallFile,
        (true, _) => Lane::LargeFile,
    }
}

/// Its methods block, so they belong in `Tasks::compute`.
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
        let finished =
            Handle::current().block_on(cancel.run_until_cancelled(self.run_reader(task, bytes)));
        let output = finished.ok_or(Error::Aborted)?.map_err(|error| {
            let reader = self.reader.display();
            Error::Unavailable(format!(
                "The document reader {reader} cannot run ({error}). The user can reinstall \
                 dsh-uplink."
            ))
        })?;
        let crashed = |_| {
            Reply::Problem(
                "is broken, or needs far more memory than a file of its size should".into(),
            )
        };
        Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(crashed))
    }

    async fn run_reader(&self, task: Task, bytes: &[u8]) -> io::Result<Output> {
        let mut command = Command::new(&self.reader);
        match task {
            Task::Read => command.arg("read"),
            Task::ReadFeed => command.arg("feed"),
            Task::Draw(page) => command.args(["draw", &page.to_string()]),
        };
        // A core dump must not land in the user's project.
        command.current_dir(std::env::temp_dir()).kill_on_drop(true);
        #[cfg(windows)]
        command.creation_flags(0x0800_0000); // No console window.
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(bytes).await?;
        }
        child.wait_with_output().await
    }
}

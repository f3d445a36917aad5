//! Converts documents, and has a PDF read by a process of its own.

use std::{
    io,
    path::{Path, PathBuf},
    process::{Output, Stdio},
};

use tokio::{io::AsyncWriteExt, process::Command, runtime::Handle};
use tokio_util::sync::CancellationToken;

use crate::{
    document::{self, Document, Input, Mode, Pdf},
    error::{Error, Result},
};

#[derive(Clone)]
pub struct Converter {
    pdf_reader: PathBuf,
}

impl Converter {
    pub fn beside(addon: &Path) -> Self {
        Self { pdf_reader: addon.with_file_name(format!("dsh-uplink-pdf{}", std::env::consts::EXE_SUFFIX)) }
    }

    /// Blocks, so it belongs in `Tasks::compute`.
    pub fn convert(&self, input: &Input, mode: Mode, cancel: &CancellationToken) -> Result<Document> {
        let read_pdf = || Handle::current().block_on(cancel.run_until_cancelled(self.read_pdf(input.bytes)));
        document::convert(input, mode, cancel, || read_pdf().ok_or(Error::Aborted)?)
    }

    async fn read_pdf(&self, bytes: &[u8]) -> Result<Pdf> {
        let output = self.run_reader(bytes).await.map_err(|error| {
            let reader = self.pdf_reader.display();
            Error::Unavailable(format!(
                "The PDF reader {reader} cannot run ({error}). The user can reinstall dsh-uplink."
            ))
        })?;
        serde_json::from_slice(&output.stdout)
            .map_err(|_| Pdf::unreadable("is broken, or needs far more memory than a file of its size should"))
    }

    async fn run_reader(&self, bytes: &[u8]) -> io::Result<Output> {
        let mut command = Command::new(&self.pdf_reader);
        // A core dump must not land in the user's project.
        command.current_dir(std::env::temp_dir()).env("RAYON_NUM_THREADS", "1").kill_on_drop(true);
        #[cfg(windows)]
        command.creation_flags(0x0800_0000); // No console window.
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(bytes).await?;
        }
        child.wait_with_output().await
    }
}

//! Runs the document reader on one file, and explains the failure if it gives no reply.

use std::{
    path::Path,
    process::{Command, ExitStatus, Stdio},
};

use document::{
    Error, ReaderFailure, Result,
    reader::{FileProblem, ReaderInvocation, Reply, Task},
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use crate::{
    runtime::process::{Child, KillScope, keep_tail},
    text,
};

/// Rust prints this text when it aborts the reader, which has then reached its own memory limit.
const OUT_OF_MEMORY: &str = "memory allocation of";
/// Rust prints one of these texts when the reader crashes because of a bug.
const CRASHES: [&str; 2] = ["panicked at", "has overflowed its stack"];
const MAX_CAUSE_CHARS: usize = 300;

#[derive(Default)]
struct ReaderOutput {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    status: Option<ExitStatus>,
}

pub async fn run(
    program: &Path,
    task: Task,
    bytes: &[u8],
    cancel: &CancellationToken,
) -> Result<Reply> {
    let command = command(program, task, bytes.len());
    let mut child =
        Child::spawn(command, KillScope::Process).map_err(|error| ReaderFailure::CannotRun {
            program: program.display().to_string(),
            cause: error.to_string(),
        })?;
    let Some(output) = cancel
        .run_until_cancelled(exchange(&mut child, bytes))
        .await
    else {
        child.kill().await;
        return Err(Error::Cancelled);
    };
    serde_json::from_slice(&output.stdout).or_else(|_| explain(&output))
}

fn command(program: &Path, task: Task, length: usize) -> Command {
    let mut command = Command::new(program);
    // With the length given, the reader's input stays open, so the reader ends when the host does.
    let input_length = Some(length);
    command.args(ReaderInvocation { task, input_length }.arguments());
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000); // No console window.
    // A core dump must not land in the user's project.
    command
        .current_dir(std::env::temp_dir())
        .env("RUST_BACKTRACE", "0")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Sends the file and collects the output. A failed pipe is no error here: it means that the reader
/// has ended, and the exit status says how.
async fn exchange(child: &mut Child, bytes: &[u8]) -> ReaderOutput {
    let mut output = ReaderOutput::default();
    tokio::join!(
        async { child.stdin.as_mut()?.write_all(bytes).await.ok() },
        async {
            let stdout = child.stdout.as_mut()?;
            stdout.read_to_end(&mut output.stdout).await.ok()
        },
        keep_tail(child.stderr.as_mut(), &mut output.stderr),
    );
    output.status = child.wait().await;
    output
}

/// Works out from standard error and the exit status why the reader printed no reply.
fn explain(output: &ReaderOutput) -> Result<Reply> {
    let stderr = String::from_utf8_lossy(&output.stderr);
    if stderr.contains(OUT_OF_MEMORY) {
        return Ok(Reply::Problem(FileProblem::OutOfMemory));
    }
    if let Some(at) = CRASHES.iter().find_map(|sign| stderr.rfind(sign)) {
        let report = stderr[at..].split("\nnote:").next().unwrap_or_default();
        let cause = text::shorten(&text::one_line(report), MAX_CAUSE_CHARS);
        return Err(ReaderFailure::Crashed { cause }.into());
    }
    let status = output.status.map(|status| status.to_string());
    let cause = text::one_line(&format!("{} {stderr}", status.unwrap_or_default()));
    let cause = text::shorten(&cause, MAX_CAUSE_CHARS);
    Err(ReaderFailure::Killed { cause }.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(stderr: &str) -> Result<Reply> {
        explain(&ReaderOutput {
            stderr: stderr.into(),
            ..ReaderOutput::default()
        })
    }

    #[test]
    fn a_crash_is_not_blamed_on_the_file() {
        let panic = "\nthread 'main' (7) panicked at src/a.rs:1:2:\nindex out of bounds\nnote: run";
        assert!(matches!(
            explained(panic),
            Err(Error::Reader(ReaderFailure::Crashed { cause })) if cause == "panicked at src/a.rs:1:2: index out of bounds"
        ));
        assert!(matches!(
            explained("thread 'main' has overflowed its stack"),
            Err(Error::Reader(ReaderFailure::Crashed { .. }))
        ));
        assert!(matches!(
            explained(""),
            Err(Error::Reader(ReaderFailure::Killed { .. }))
        ));
        assert!(matches!(
            explained("memory allocation of 9 bytes failed"),
            Ok(Reply::Problem(FileProblem::OutOfMemory))
        ));
    }
}

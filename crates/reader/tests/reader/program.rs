//! Converts files with the real reader program.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use document::{
    Cancellation, Conversion, Document, Input, Result,
    reader::{ReaderInvocation, Reply, Task},
};

/// Describes a file that has no URL and no media type, so that only its bytes show its format.
pub fn unlabelled(bytes: &[u8]) -> Input<'_> {
    Input {
        bytes,
        ..Input::default()
    }
}

pub fn convert(input: &Input) -> Result<Document> {
    convert_with(input, Conversion::default())
}

pub fn convert_with(input: &Input, conversion: Conversion) -> Result<Document> {
    let reader = |task, bytes: &[u8]| Ok(run(task, bytes));
    document::convert(input, conversion, &reader, &Cancellation::default())
}

/// Runs one task, and fails the test if the program gives no reply.
pub fn run(task: Task, bytes: &[u8]) -> Reply {
    run_with(task, bytes, &[])
}

pub fn run_with(task: Task, bytes: &[u8], environment: &[(&str, &Path)]) -> Reply {
    let input_length = Some(bytes.len());
    let mut child = Command::new(env!("CARGO_BIN_EXE_dsh-uplink-reader"))
        .args(ReaderInvocation { task, input_length }.arguments())
        .envs(environment.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("the reader starts");
    // The pipe must stay open until the reply is read, since the reader exits when it closes.
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(bytes).expect("the reader takes the file");
    let output = child.wait_with_output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
        let stderr = String::from_utf8_lossy(&output.stderr);
        panic!("no reply ({error}), {}: {stderr}", output.status)
    })
}

//! Child processes, awaited without a signal handler.
//!
//! Where the system has no `pidfd_open`, tokio learns of a child's end through SIGCHLD. Node takes
//! that handler whenever it spawns a process of its own, and tokio would then wait for ever. So on
//! Unix a thread waits for each child.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    io,
    process::{Command, ExitStatus},
};

use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, ChildStdin, ChildStdout},
};

const TAIL_BYTES: usize = 8192;

/// A running child process. On Unix, dropping it does not kill the process, but our children exit
/// by themselves when their pipes close.
pub struct Child {
    pub id: u32,
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    handle: system::ProcessHandle,
}

/// The processes that a kill ends.
#[derive(Clone, Copy, PartialEq)]
pub enum KillScope {
    Process,
    /// The process and all of its descendants.
    Tree,
}

impl Child {
    pub fn spawn(command: Command, scope: KillScope) -> io::Result<Self> {
        system::spawn(command, scope)
    }

    /// Waits for the process to exit. Returns `None` if the system does not report how it ended.
    /// This method is cancel safe.
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        self.handle.wait().await
    }

    /// Kills the process, and waits until it has exited.
    pub async fn kill(&mut self) {
        self.handle.start_kill();
        self.wait().await;
    }
}

/// Reads a stream to its end, and keeps only its last bytes.
pub async fn keep_tail(stream: Option<&mut ChildStderr>, tail: &mut Vec<u8>) {
    let Some(stream) = stream else { return };
    while stream.read_buf(tail).await.is_ok_and(|read| read > 0) {
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
}

//! Child processes on Unix. A thread waits for each child, and a process group holds its
//! descendants.

use std::{
    io,
    os::unix::process::CommandExt,
    process::{Command, ExitStatus},
    sync::{Arc, Mutex},
};

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};
use tokio::{
    process::{ChildStderr, ChildStdin, ChildStdout},
    sync::watch,
};

use super::{Child, KillScope};
use crate::runtime::lock::MutexExt;

pub struct ProcessHandle {
    /// The process id, or `None` once the process has been reaped, after which the id may belong to
    /// another process.
    running: Arc<Mutex<Option<Pid>>>,
    scope: KillScope,
    /// The exit status. The channel closes when the process has exited.
    status: watch::Receiver<Option<ExitStatus>>,
}

pub fn spawn(mut command: Command, scope: KillScope) -> io::Result<Child> {
    if scope == KillScope::Tree {
        command.process_group(0);
    }
    let mut child = command.spawn()?;
    let (id, pid) = (child.id(), Pid::from_child(&child));
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let running = Arc::new(Mutex::new(Some(pid)));
    let (report, status) = watch::channel(None);
    let shared = running.clone();
    std::thread::Builder::new().spawn(move || {
        // `NOWAIT` leaves the process unreaped, so its id is still safe to signal.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let ended = rustix::io::retry_on_intr(|| process::waitid(WaitId::Pid(pid), options));
        shared.locked().take();
        if ended.is_ok() && scope == KillScope::Tree {
            kill(pid, scope);
        }
        report.send_replace(child.wait().ok());
    })?;
    Ok(Child {
        id,
        stdin: pipes.0.map(ChildStdin::from_std).transpose()?,
        stdout: pipes.1.map(ChildStdout::from_std).transpose()?,
        stderr: pipes.2.map(ChildStderr::from_std).transpose()?,
        handle: ProcessHandle {
            running,
            scope,
            status,
        },
    })
}

fn kill(pid: Pid, scope: KillScope) {
    // The kill fails only if nothing is left to kill.
    let _ = match scope {
        KillScope::Process => process::kill_process(pid, Signal::KILL),
        KillScope::Tree => process::kill_process_group(pid, Signal::KILL),
    };
}

impl ProcessHandle {
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        while self.status.changed().await.is_ok() {}
        *self.status.borrow()
    }

    pub fn start_kill(&mut self) {
        if let Some(pid) = *self.running.locked() {
            kill(pid, self.scope);
        }
    }
}

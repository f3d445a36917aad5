//! A thread waits for each child, and a process group is the tree.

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
use crate::runtime::lock::Locked;

pub struct ProcessHandle {
    /// `None` once it has been reaped, after which its id may be another process's.
    running: Arc<Mutex<Option<Pid>>>,
    scope: KillScope,
    /// Closed when the process has ended.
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
        // This leaves it unreaped, so that its id is still safe to signal.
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
    // It fails only if nothing is left to kill.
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

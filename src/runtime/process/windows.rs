//! Child processes on Windows. Tokio needs no signal to wait here, and a job object holds a child's
//! descendants.

use std::{
    io,
    process::{Command, ExitStatus},
};

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

use super::{Child, KillScope};

pub struct ProcessHandle(Box<dyn ChildWrapper>);

pub fn spawn(command: Command, scope: KillScope) -> io::Result<Child> {
    let mut command = CommandWrap::from(tokio::process::Command::from(command));
    // The job ends when our handle to it closes, even if this process is killed.
    if scope == KillScope::Tree {
        command.wrap(JobObject);
    }
    let mut child = command.wrap(KillOnDrop).spawn()?;
    Ok(Child {
        id: child.id().unwrap_or_default(),
        stdin: child.stdin().take(),
        stdout: child.stdout().take(),
        stderr: child.stderr().take(),
        handle: ProcessHandle(child),
    })
}

impl ProcessHandle {
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        self.0.inner_mut().wait().await.ok()
    }

    pub fn start_kill(&mut self) {
        // The kill fails only if nothing is left to kill.
        let _ = self.0.start_kill();
    }
}

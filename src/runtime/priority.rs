//! Gives the threads that do CPU work a lower priority than the host's event loop.

/// Lowers the priority of this thread for good, and of the programs that it starts. Otherwise, while
/// conversions fill every core, Linux lets the event loop wait for a whole time slice.
#[cfg(target_os = "linux")]
pub fn lower_thread_priority() {
    use rustix::process::{getpid, getpriority_process, setpriority_process};

    /// On a busy core the work still gets a third of the time of another thread.
    const NICENESS_ADDED: i32 = 5;

    // On Linux a niceness belongs to a thread. The process id names the main one, and `None` this one.
    if let Ok(main) = getpriority_process(Some(getpid())) {
        let _ = setpriority_process(None, main + NICENESS_ADDED);
    }
}

/// On macOS a niceness belongs to the whole process, and Windows already favours a thread that has
/// just woken.
#[cfg(not(target_os = "linux"))]
pub fn lower_thread_priority() {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::process::getpriority_process;

    use super::*;

    #[test]
    fn only_this_thread_is_lowered_and_only_once() {
        let own = || getpriority_process(None).unwrap();
        let before = own();
        let lowered = std::thread::spawn(move || {
            lower_thread_priority();
            lower_thread_priority();
            own()
        });
        assert_eq!(lowered.join().unwrap(), (before + 5).min(19));
        assert_eq!(own(), before);
    }
}

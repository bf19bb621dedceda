//! What every command does before it starts, and how it starts threads.

use std::io;
use std::panic::{self, UnwindSafe};

/// Keeps secrets out of core dumps, and makes SIGTERM and SIGINT work.
pub fn prepare() -> io::Result<()> {
    #[cfg(unix)]
    {
        rlimit::Resource::CORE.set(0, 0)?;
        crate::signals::end_at_once()?;
    }
    // The limit does not hold where dumps go to a program, as under systemd.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    Ok(())
}

/// Runs a library's constructor that panics if its first thread cannot start.
pub fn with_thread<T>(start: impl FnOnce() -> T + UnwindSafe) -> io::Result<T> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let started = panic::catch_unwind(start);
    panic::set_hook(hook);
    started.map_err(|_| io::Error::other("cannot start a thread: is there a limit on tasks?"))
}

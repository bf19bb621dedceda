//! The standard streams, whatever kind of descriptor they are.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};

/// A standard stream without its lock, and without its buffer, which waits for lines and is not
/// wiped. It waits even if its descriptor is non-blocking: that flag is shared with other programs,
/// so it is not ours to clear.
pub struct Stdio(File);

pub fn input() -> io::Result<Stdio> {
    Stdio::of(io::stdin())
}

pub fn output() -> io::Result<Stdio> {
    Stdio::of(io::stdout())
}

pub fn error() -> io::Result<Stdio> {
    Stdio::of(io::stderr())
}

/// Opening `/dev/stdin` may share the stream's flags.
impl From<File> for Stdio {
    fn from(file: File) -> Self {
        Self(file)
    }
}

impl Stdio {
    /// For its metadata.
    pub fn file(&self) -> &File {
        &self.0
    }

    #[cfg(not(windows))]
    fn of(stream: impl std::os::fd::AsFd) -> io::Result<Self> {
        Ok(Self(stream.as_fd().try_clone_to_owned()?.into()))
    }

    #[cfg(windows)]
    fn of(stream: impl std::os::windows::io::AsHandle) -> io::Result<Self> {
        Ok(Self(stream.as_handle().try_clone_to_owned()?.into()))
    }

    #[cfg_attr(not(unix), expect(unused_variables))]
    fn persist(
        &self,
        is_read: bool,
        mut call: impl FnMut() -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match call() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                #[cfg(unix)]
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    use rustix::event::{PollFd, PollFlags, poll};
                    let event = if is_read {
                        PollFlags::IN
                    } else {
                        PollFlags::OUT
                    };
                    rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&self.0, event)], None))?;
                }
                outcome => return outcome,
            }
        }
    }
}

impl Read for Stdio {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        self.persist(true, || self.file().read(space))
    }
}

impl Write for Stdio {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(false, || self.file().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

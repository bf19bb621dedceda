//! Standard input and output, as the plain end of a channel.

use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use latkex_net::Stream;

use crate::stdio::{self, Stdio};

/// Every descriptor that the pipe needs, taken before strangers can use them up.
pub struct Streams {
    input: Input,
    output: Output,
}

impl Streams {
    /// `secret` has been read already.
    pub fn new(secret: &Path) -> Result<Self> {
        let input = stdio::input().context("cannot use standard input")?;
        let output = stdio::output().context("cannot use standard output")?;
        ensure!(
            !system::holds_unread(input.file(), secret),
            "standard input is the secret key's file, which would be sent to the peer; \
             to read the key from there and send nothing, use --secret -"
        );
        let end = system::OutputEnd::new(input.file(), output.file());
        let has_data = system::is_readable(input.file()).context("cannot use standard input")?;
        Ok(Self {
            input: Input(has_data.then_some(input)),
            output: Output {
                stream: output,
                _end: end.context("cannot use standard output")?,
            },
        })
    }

    pub async fn join(self, stream: Stream) -> Result<()> {
        let hangup = system::hangup()?;
        tokio::select! {
            outcome = stream.pipe(self.input, self.output) => Ok(outcome?),
            () = hangup => anyhow::bail!("ended by SIGHUP"),
        }
    }
}

/// `None` is empty.
struct Input(Option<Stdio>);

impl Read for Input {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        (self.0.as_mut().map_or(Ok(0), |stream| stream.read(space)))
            .map_err(|error| io::Error::other(format!("cannot read standard input: {error}")))
    }
}

struct Output {
    stream: Stdio,
    _end: system::OutputEnd,
}

impl Write for Output {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        (self.stream.write(data))
            .map_err(|error| io::Error::other(format!("cannot write standard output: {error}")))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io::{self, ErrorKind, Seek};
    use std::os::fd::BorrowedFd;
    use std::path::Path;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::fs::{FileType, OFlags, fcntl_getfl, fstat};
    use rustix::stdio::{dup2_stdout, stdin, stdout};
    use tokio::signal::unix::{SignalKind, signal};

    use crate::file_identity::{handle, handle_at};

    /// How long a connection may take to end in good order after its user has left.
    const LOGOUT: Duration = Duration::from_secs(5);

    /// Ends standard output when it is dropped, while the program goes on. The next program may have
    /// to see that before it gives us any more input.
    pub struct OutputEnd {
        null: File,
        is_also_input: bool,
    }

    impl OutputEnd {
        pub fn new(input: &File, output: &File) -> io::Result<Self> {
            let is_also_input = handle(input).is_some_and(|it| Some(it) == handle(output));
            if is_also_input && input.metadata()?.is_file() {
                return Err(io::Error::other("it is the same file as standard input"));
            }
            let null = File::options().write(true).open("/dev/null")?;
            Ok(Self {
                null,
                is_also_input,
            })
        }
    }

    impl Drop for OutputEnd {
        fn drop(&mut self) {
            // Closing would not end a socket that standard input keeps open. Any other may be shared
            // with programs that still want to write. It fails for what is no socket, or has ended.
            if self.is_also_input {
                let _ = rustix::net::shutdown(stdout(), rustix::net::Shutdown::Write);
            }
            let _ = dup2_stdout(&self.null);
        }
    }

    /// Whether `input` would give the file at `path`. Linux opens `/dev/stdin` anew if it is a regular
    /// file, so reading a key by that name leaves it there to be read again.
    pub fn holds_unread(mut input: &File, path: &Path) -> bool {
        let own = input.metadata().ok().filter(|own| own.is_file());
        own.is_some_and(|own| {
            is_at(input, path) && input.stream_position().is_ok_and(|at| at < own.len())
        })
    }

    /// `nohup` takes the input away by opening `/dev/null` for writing. Any other input that cannot be
    /// read is a mistake, and is refused before a peer has connected.
    pub fn is_readable(input: &File) -> io::Result<bool> {
        match fcntl_getfl(input)? & OFlags::ACCMODE == OFlags::WRONLY {
            true if is_at(input, Path::new("/dev/null")) => Ok(false),
            true => Err(io::Error::other("it is open only for writing")),
            false if input.metadata()?.is_dir() => Err(ErrorKind::IsADirectory.into()),
            false => Ok(true),
        }
    }

    /// Waits until SIGHUP must end the program. ssh ends its `ProxyCommand` by closing both pipes and
    /// then sending that signal, and the connection then gets a moment to end in good order.
    pub fn hangup() -> io::Result<impl Future<Output = ()>> {
        let is_heeded = !latkex_simd::system::ignores_hangups();
        let signals = (is_heeded.then(|| signal(SignalKind::hangup()))).transpose()?;
        let has_pipes = is_pipe(stdin()) && is_pipe(stdout());
        Ok(async move {
            match signals {
                Some(mut signals) => signals.recv().await,
                None => std::future::pending().await,
            };
            // An output that is no pipe any more has been ended by us.
            if has_pipes && is_closed(stdin()) && (is_closed(stdout()) || !is_pipe(stdout())) {
                tokio::time::sleep(LOGOUT).await;
            }
        })
    }

    fn is_at(file: &File, path: &Path) -> bool {
        handle(file).is_some_and(|file| Some(file) == handle_at(path))
    }

    fn is_pipe(stream: BorrowedFd<'_>) -> bool {
        let kind = fstat(stream).map(|status| FileType::from_raw_mode(status.st_mode));
        matches!(kind, Ok(FileType::Fifo | FileType::Socket))
    }

    fn is_closed(pipe: BorrowedFd<'_>) -> bool {
        let pipe = &mut [PollFd::from_borrowed_fd(pipe, PollFlags::IN)];
        poll(pipe, Some(&Timespec::default())).is_ok()
            && (pipe[0].revents()).intersects(PollFlags::HUP | PollFlags::ERR)
    }
}

#[cfg(not(unix))]
mod system {
    use std::{fs::File, io, path::Path};

    pub struct OutputEnd;

    impl OutputEnd {
        pub fn new(_: &File, _: &File) -> io::Result<Self> {
            Ok(Self)
        }
    }

    pub fn holds_unread(_: &File, _: &Path) -> bool {
        false
    }

    pub fn is_readable(_: &File) -> io::Result<bool> {
        Ok(true)
    }

    pub fn hangup() -> io::Result<impl Future<Output = ()>> {
        Ok(std::future::pending())
    }
}

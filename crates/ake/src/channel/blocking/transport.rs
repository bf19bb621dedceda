//! Blocking transports, and a deadline on them.

use alloc::sync::Arc;
use core::time::Duration;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Instant;

#[cfg(unix)]
use rustix::net::RecvFlags;

use crate::channel::Error;
use crate::channel::records::OVERHEAD;
use crate::channel::session::{Link, is_transient};

/// A connection that keeps bytes in order, that one thread can read while another writes, and whose
/// calls can be given a time limit. The methods behave as `TcpStream`'s do.
pub trait Transport {
    /// As `Read::read`.
    fn receive(&self, space: &mut [u8]) -> io::Result<usize>;
    /// As `Write::write`. The bytes must go out with no flush.
    fn send(&self, bytes: &[u8]) -> io::Result<usize>;
    /// The time limits of one `receive` and of one `send`.
    fn timeouts(&self) -> io::Result<[Option<Duration>; 2]>;
    /// Sets those limits, which are never zero.
    fn set_timeouts(&self, timeouts: [Option<Duration>; 2]) -> io::Result<()>;
    /// Ends both directions, and any call that is waiting.
    fn disconnect(&self);
    /// Ends the sending direction alone. Only [`finish`](super::Stream::finish) needs it.
    fn end_sending(&self) -> io::Result<()> {
        let message = "this transport cannot end its sending direction alone";
        Err(io::Error::new(ErrorKind::Unsupported, message))
    }
    /// How many of the bytes sent have yet to reach the peer's host, if that is known, as it is for
    /// TCP on Linux. The end of the sending direction counts as one.
    fn unacknowledged(&self) -> Option<usize> {
        None
    }
    /// Called before the handshake. A TCP socket turns Nagle's algorithm off, which would hold a
    /// message's last record back for 40 ms or more.
    fn acquire(&self) {}
    /// Called when the stream is dropped after our close and before the peer's. A TCP socket on Linux
    /// waits until all is acknowledged or anything arrives, or for five minutes with no progress.
    fn linger(&self) {}
    /// Called when the stream is dropped. A socket with unread bytes would reset the connection and
    /// lose what it has yet to send, so it discards the peer's close if that has arrived.
    fn release(&self) {}
}

macro_rules! socket {
    ($type:ty { $($own:item)* }) => {
        impl Transport for $type {
            fn receive(&self, space: &mut [u8]) -> io::Result<usize> {
                Read::read(&mut &*self, space)
            }

            fn send(&self, bytes: &[u8]) -> io::Result<usize> {
                Write::write(&mut &*self, bytes)
            }

            fn timeouts(&self) -> io::Result<[Option<Duration>; 2]> {
                Ok([self.read_timeout()?, self.write_timeout()?])
            }

            fn set_timeouts(&self, [read, write]: [Option<Duration>; 2]) -> io::Result<()> {
                self.set_read_timeout(read)?;
                self.set_write_timeout(write)
            }

            fn disconnect(&self) {
                // It fails only if the connection has already ended.
                let _ = self.shutdown(Shutdown::Both);
            }

            fn end_sending(&self) -> io::Result<()> {
                self.shutdown(Shutdown::Write)
            }

            // Another handle may share the socket, so its non-blocking flag is left alone.
            fn release(&self) {
                #[cfg(unix)]
                let _ = rustix::net::recv(self, &mut [0; OVERHEAD], RecvFlags::DONTWAIT);
                #[cfg(windows)]
                if rustix::io::ioctl_fionread(self).is_ok_and(|waiting| waiting > 0) {
                    let _ = self.receive(&mut [0; OVERHEAD]);
                }
            }

            $($own)*
        }
    };
}

socket!(TcpStream {
    fn unacknowledged(&self) -> Option<usize> {
        latkex_simd::system::unacknowledged(self)
    }

    fn acquire(&self) {
        // It fails only if the connection has already ended.
        let _ = self.set_nodelay(true);
    }

    #[cfg(target_os = "linux")]
    fn linger(&self) {
        let peek = || rustix::net::recv(self, &mut [0], RecvFlags::PEEK | RecvFlags::DONTWAIT);
        let (mut least, mut since) = (usize::MAX, Instant::now());
        while let Some(count @ 1..) = self.unacknowledged()
            && peek() == Err(rustix::io::Errno::AGAIN)
            && since.elapsed() < Duration::from_secs(300)
        {
            if count < least {
                (least, since) = (count, Instant::now());
            }
            std::thread::sleep(Duration::from_millis(1) + since.elapsed() / 256);
        }
    }
});
#[cfg(unix)]
socket!(std::os::unix::net::UnixStream {});

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty)?) -> $result:ty;)*) => {$(
        fn $method(&self, $($argument: $type)?) -> $result {
            T::$method(self, $($argument)?)
        }
    )*};
}

/// So that another thread can keep a handle, by which to end the connection.
impl<T: Transport + ?Sized> Transport for Arc<T> {
    forward! {
        receive(space: &mut [u8]) -> io::Result<usize>;
        send(bytes: &[u8]) -> io::Result<usize>;
        timeouts() -> io::Result<[Option<Duration>; 2]>;
        set_timeouts(timeouts: [Option<Duration>; 2]) -> io::Result<()>;
        disconnect() -> ();
        end_sending() -> io::Result<()>;
        unacknowledged() -> Option<usize>;
        acquire() -> ();
        linger() -> ();
        release() -> ();
    }
}

/// macOS answers EINVAL once the peer has left. No call waits then, and its data can still be read.
pub(super) fn set_timeouts(
    transport: &dyn Transport,
    timeouts: [Option<Duration>; 2],
) -> io::Result<()> {
    match transport.set_timeouts(timeouts) {
        Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(()),
        outcome => outcome,
    }
}

/// A transport whose calls go on after a signal, and share one time limit if there is one.
pub(super) struct Blocking<'a> {
    transport: &'a dyn Transport,
    limit: Option<(Instant, Duration)>,
}

impl<'a> Blocking<'a> {
    pub fn new(transport: &'a dyn Transport) -> Self {
        Self {
            transport,
            limit: None,
        }
    }

    /// Overwrites the transport's own time limits.
    pub fn within(transport: &'a dyn Transport, limit: Duration) -> Self {
        Self {
            transport,
            limit: Some((Instant::now(), limit)),
        }
    }

    /// Lets a moment pass, unless the time is up.
    pub fn pause(&self) -> io::Result<()> {
        std::thread::sleep(Duration::from_millis(1));
        self.time_left().map(drop)
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        let Some((start, limit)) = self.limit else {
            return Ok(None);
        };
        match limit.saturating_sub(start.elapsed()) {
            Duration::ZERO => Err(Error::TimedOut(limit).into()),
            left => Ok(Some(left)),
        }
    }

    fn persist(&self, mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
        loop {
            if let Some(left) = self.time_left()? {
                set_timeouts(self.transport, [Some(left); 2])?;
            }
            match call() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // A non-blocking socket gives up at once, and must not be asked in a busy loop.
                Err(error) if self.limit.is_some() && is_transient(&error) => self.pause()?,
                // Windows reports our own limit in this way, and the call must not be made again.
                Err(error) if cfg!(windows) && error.kind() == ErrorKind::TimedOut => {
                    return self.time_left().and(Err(error));
                }
                outcome => return outcome,
            }
        }
    }
}

impl Read for Blocking<'_> {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        self.persist(|| self.transport.receive(space))
    }
}

impl Write for Blocking<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|| self.transport.send(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Link for Blocking<'_> {
    fn end_sending(&mut self) -> io::Result<()> {
        self.transport.end_sending()
    }

    fn unacknowledged(&self) -> Option<usize> {
        self.transport.unacknowledged()
    }
}

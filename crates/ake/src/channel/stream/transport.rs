//! Blocking transports, and a deadline on them.

use alloc::sync::Arc;
use core::task::{Context, Poll};
use core::time::Duration;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::Instant;

use super::{Link, is_timeout};
use crate::channel::Error;
use crate::channel::records::OVERHEAD;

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
    /// Called when the stream is dropped. A socket with unread bytes would reset the connection and
    /// lose what it has yet to send, so it discards the peer's close if that has arrived.
    fn release(&self) {}
}

macro_rules! socket {
    ($type:ty) => {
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

            fn release(&self) {
                if self.set_nonblocking(true).is_ok() {
                    let _ = self.receive(&mut [0; OVERHEAD]);
                    // Another handle may outlive the stream.
                    let _ = self.set_nonblocking(false);
                }
            }
        }
    };
}

socket!(std::net::TcpStream);
#[cfg(unix)]
socket!(std::os::unix::net::UnixStream);

/// So that another thread can keep a handle, by which to end the connection.
impl<T: Transport + ?Sized> Transport for Arc<T> {
    fn receive(&self, space: &mut [u8]) -> io::Result<usize> {
        T::receive(self, space)
    }

    fn send(&self, bytes: &[u8]) -> io::Result<usize> {
        T::send(self, bytes)
    }

    fn timeouts(&self) -> io::Result<[Option<Duration>; 2]> {
        T::timeouts(self)
    }

    fn set_timeouts(&self, timeouts: [Option<Duration>; 2]) -> io::Result<()> {
        T::set_timeouts(self, timeouts)
    }

    fn disconnect(&self) {
        T::disconnect(self);
    }

    fn release(&self) {
        T::release(self);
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

    pub fn receive(&self, space: &mut [u8]) -> io::Result<usize> {
        self.persist(|| self.transport.receive(space))
    }

    fn persist(&self, mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
        loop {
            if let Some((start, limit)) = self.limit {
                let left = limit.saturating_sub(start.elapsed());
                if left.is_zero() {
                    return Err(Error::TimedOut(limit).into());
                }
                self.transport.set_timeouts([Some(left); 2])?;
            }
            match call() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // A non-blocking socket gives up at once, and must not be asked in a busy loop.
                Err(error) if self.limit.is_some() && is_timeout(&error) => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                outcome => return outcome,
            }
        }
    }
}

impl Link for Blocking<'_> {
    fn poll_receive(&mut self, _: &mut Context<'_>, space: &mut [u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(self.receive(space))
    }

    fn poll_send(&mut self, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(self.persist(|| self.transport.send(bytes)))
    }
}

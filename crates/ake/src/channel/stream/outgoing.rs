//! A stream's sending direction.

use core::task::{Context, Poll, ready};
use std::io;

use super::{Link, is_timeout};
use crate::channel::Error;
use crate::channel::records::Sealer;

pub(super) struct Outgoing {
    sealer: Sealer,
    /// Bytes may be waiting, in the sealer or in the transport's own buffer.
    unflushed: bool,
    /// The transport has failed a write. What the peer sent before that can still be read.
    broken: bool,
    closing: bool,
    delivery: Delivery,
}

/// What is known about the data written so far.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delivery {
    NothingSent,
    Hoped,
    Failed,
}

impl Outgoing {
    pub fn new(sealer: Sealer) -> Self {
        Self {
            sealer,
            unflushed: false,
            broken: false,
            closing: false,
            delivery: Delivery::NothingSent,
        }
    }

    /// Whether a flush has anything to do.
    pub fn is_behind(&self) -> bool {
        self.unflushed && !self.broken
    }

    /// Whether the close has left. The peer then takes the transport's end to mean that we have
    /// read everything, so a failure must not end it.
    pub fn has_closed(&self) -> bool {
        self.closing && !self.unflushed
    }

    #[cfg(feature = "tokio")]
    pub fn idle_buffer(&mut self) -> Option<&mut alloc::vec::Vec<u8>> {
        self.sealer.idle_buffer()
    }

    pub fn delivery(&self) -> Delivery {
        self.delivery
    }

    /// Notes that the transport has failed. A socket says so only once, and then seems to have ended
    /// in good order.
    pub fn lose_transport(&mut self) {
        if self.delivery == Delivery::Hoped {
            self.delivery = Delivery::Failed;
        }
    }

    /// Takes data only when all earlier data has left, and sends it at once if it can.
    pub fn poll_write(
        &mut self,
        link: &mut dyn Link,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        if data.is_empty() {
            return Poll::Ready(Ok(self.sealer.write(data)?));
        }
        self.poll_seal(link, cx, |sealer| sealer.write(data))
    }

    /// The same for whatever data `seal` gives the sealer.
    pub fn poll_seal(
        &mut self,
        link: &mut dyn Link,
        cx: &mut Context<'_>,
        seal: impl FnOnce(&mut Sealer) -> Result<usize, Error>,
    ) -> Poll<io::Result<usize>> {
        ready!(self.poll_flush(link, cx))?;
        let taken @ 1.. = seal(&mut self.sealer)? else {
            return Poll::Ready(Ok(0));
        };
        self.unflushed = true;
        if self.delivery == Delivery::NothingSent {
            self.delivery = Delivery::Hoped;
        }
        // The data is sealed and will be sent, so the caller must not be told to offer it again.
        Poll::Ready(match self.poll_flush(link, cx) {
            Poll::Ready(Err(error)) if !is_timeout(&error) => Err(error),
            _ => Ok(taken),
        })
    }

    pub fn poll_close(
        &mut self,
        link: &mut dyn Link,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        self.sealer.close()?;
        self.closing = true;
        self.unflushed |= !self.sealer.pending()?.is_empty();
        self.poll_flush(link, cx)
    }

    pub fn poll_flush(
        &mut self,
        link: &mut dyn Link,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        let outcome = match (self.broken, self.unflushed) {
            (true, _) => Err(Error::Closed.into()),
            (false, true) => ready!(self.poll_drain(link, cx)),
            (false, false) => Ok(()),
        };
        match &outcome {
            Ok(()) => self.unflushed = false,
            Err(error) if is_timeout(error) => {}
            Err(_) => {
                self.broken = true;
                self.lose_transport();
            }
        }
        // A bad record is the cause of whatever the transport then says.
        self.sealer.pending()?;
        Poll::Ready(outcome)
    }

    fn poll_drain(&mut self, link: &mut dyn Link, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        loop {
            let pending = self.sealer.pending()?;
            if pending.is_empty() {
                return link.poll_flush(cx);
            }
            match ready!(link.poll_send(cx, pending))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => self.sealer.sent(count),
            }
        }
    }
}

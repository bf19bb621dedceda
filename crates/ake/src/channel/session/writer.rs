//! A session's sending direction.

use alloc::vec::Vec;
use std::io::{self, ErrorKind, IoSliceMut, Write};

use super::buffer_pool::{self, OUTGOING};
use super::is_transient;
use crate::channel::Error;
use crate::channel::opening::{self, Side};
use crate::channel::records::Sealer;

/// A session's sending direction.
pub struct Writer {
    pub(super) sealer: Sealer,
    side: Side,
    /// What is left of the opening's last message, which goes before any record.
    last_message: Vec<u8>,
    /// Bytes may be waiting, here or in the transport's own buffer.
    is_unflushed: bool,
    pub(super) has_data: bool,
    /// The transport takes no more. What the peer sent before that can still be read.
    pub(super) has_failed: bool,
    pub(super) has_ended_transport: bool,
}

impl Writer {
    pub(super) fn new(sealer: Sealer, side: Side, last_message: Vec<u8>) -> Self {
        Self {
            sealer,
            side,
            last_message,
            is_unflushed: true,
            has_data: false,
            has_failed: false,
            has_ended_transport: false,
        }
    }

    /// Sends what waits, seals the start of `data`, and returns how many bytes that is. What `link` does
    /// not take of them at once waits for the next [`send`](Self::send).
    pub fn write(&mut self, link: &mut dyn Write, data: &[u8]) -> io::Result<usize> {
        if data.is_empty() {
            return Ok(self.sealer.write(data)?);
        }
        self.seal(link, |sealer| sealer.write(data))
    }

    /// A write that spares a copy: `fill` puts data where it will be sealed, and says how much.
    ///
    /// # Panics
    /// If `fill` claims more than it had room for.
    pub fn write_in_place(
        &mut self,
        link: &mut dyn Write,
        fill: impl FnOnce(&mut [IoSliceMut<'_>]) -> usize,
    ) -> io::Result<usize> {
        self.seal(link, |sealer| sealer.write_in_place(fill))
    }

    /// Ends our data, so that the peer's reads give 0, and sends. It may be called again.
    pub fn close(&mut self, link: &mut dyn Write) -> io::Result<()> {
        self.is_unflushed |= !self.has_closed();
        self.sealer.close()?;
        self.send(link)
    }

    /// Whether our data has been ended.
    pub fn has_closed(&self) -> bool {
        self.sealer.is_closed()
    }

    /// Whether any data has been written.
    pub fn has_data(&self) -> bool {
        self.has_data
    }

    /// Writes all that waits to `link`, and flushes it.
    pub fn send(&mut self, link: &mut dyn Write) -> io::Result<()> {
        let outcome = match (self.has_failed, self.is_unflushed) {
            (true, _) => Err(Error::Closed.into()),
            (false, true) => self.drain(link),
            (false, false) => Ok(()),
        };
        self.is_unflushed &= outcome.is_err();
        self.has_failed = outcome.as_ref().is_err_and(|error| !is_transient(error));
        // A refusal or a bad record is the cause of whatever the transport then says.
        self.sealer.pending()?;
        outcome
    }

    /// Whether [`send`](Self::send) has anything to do.
    pub fn wants_to_send(&self) -> bool {
        self.is_unflushed && !self.has_failed
    }

    /// Tells it of a failure of the transport that you learnt of in another way. A socket reports one
    /// only once, and then seems to have ended in good order.
    pub fn lose_transport(&mut self) {
        self.has_failed = true;
    }

    /// The peer then takes the transport's end to mean that we have read everything, so a failure
    /// must not end it.
    #[cfg(not(target_os = "unknown"))]
    pub(in crate::channel) fn has_sent_close(&self) -> bool {
        self.has_closed() && !self.is_unflushed
    }

    fn seal(
        &mut self,
        link: &mut dyn Write,
        write: impl FnOnce(&mut Sealer) -> Result<usize, Error>,
    ) -> io::Result<usize> {
        self.send(link)?;
        buffer_pool::lend(&OUTGOING, self.sealer.idle_buffer());
        let taken = write(&mut self.sealer)?;
        (self.has_data, self.is_unflushed) = (self.has_data || taken > 0, true);
        // The data is sealed and will be sent, so the caller must not be told to offer it again.
        match self.send(link) {
            Err(error) if !is_transient(&error) => Err(error),
            _ => Ok(taken),
        }
    }

    fn drain(&mut self, link: &mut dyn Write) -> io::Result<()> {
        opening::send(link, &mut self.last_message).map_err(|error| self.side.explain(error))?;
        while let pending @ [_, ..] = self.sealer.pending()? {
            match link.write(pending)? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => self.sealer.sent(count),
            }
        }
        buffer_pool::take_back(&OUTGOING, self.sealer.idle_buffer());
        link.flush()
    }
}

opaque_debug::implement!(Writer);

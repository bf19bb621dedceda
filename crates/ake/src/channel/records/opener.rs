//! The receiving direction.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use latkex_core::secret::SecretBuffer;

use super::{BUFFER_LIMIT, CLOSE, Cipher, DATA, DATA_LIMIT, Fault, Health, OVERHEAD, parts};
use crate::channel::Error;

/// The buffer doubles from this size whenever it fills, so a quiet connection costs little.
const FIRST_BUFFER: usize = BUFFER_LIMIT.div_ceil(64);

/// Turns records back into data, none of which it gives out before its record is authenticated.
/// After one error it fails for good.
pub struct Opener {
    /// Gone after the peer's close, or a fault.
    cipher: Option<Box<Cipher>>,
    health: Health,
    buffer: Vec<u8>,
    unopened: Range<usize>,
    transport_ended: bool,
    /// Holds a record that is longer than the caller's buffer.
    plaintext: SecretBuffer,
    unread: Range<usize>,
}

impl Opener {
    pub(super) fn new(cipher: Box<Cipher>, health: Health) -> Self {
        Self {
            cipher: Some(cipher),
            health,
            buffer: Vec::new(),
            unopened: 0..0,
            transport_ended: false,
            plaintext: SecretBuffer::zeroed(0),
            unread: 0..0,
        }
    }

    /// Puts data at the start of `output`, and returns how many bytes. `Some(0)` means that the peer
    /// has closed this direction, or that `output` is empty. `None` asks for more bytes from the
    /// transport: put them in [`space`](Self::space).
    pub fn read(&mut self, output: &mut [u8]) -> Result<Option<usize>, Error> {
        if output.is_empty() {
            return self.health.check().map(|()| Some(0));
        }
        let Some(mut total) = self.advance(output)? else {
            return Ok(None);
        };
        // Further records that are here spare the caller system calls. A fault among them stays on
        // record for the next read.
        while output.len() - total >= DATA_LIMIT
            && let Ok(Some(count @ 1..)) = self.advance(&mut output[total..])
        {
            total += count;
        }
        Ok(Some(total))
    }

    /// Where the transport's next bytes go. It has room whenever [`read`](Self::read) has asked for
    /// more, and is otherwise empty if 64 KiB are waiting.
    pub fn space(&mut self) -> &mut [u8] {
        if self.unopened.end == self.buffer.len() && self.buffer.len() < BUFFER_LIMIT {
            let size = (2 * self.buffer.len()).clamp(FIRST_BUFFER, BUFFER_LIMIT);
            self.buffer.reserve_exact(size - self.buffer.len());
            self.buffer.resize(size, 0);
        }
        if self.unopened.start != 0 {
            self.buffer.copy_within(self.unopened.clone(), 0);
            self.unopened = 0..self.unopened.len();
        }
        &mut self.buffer[self.unopened.end..]
    }

    /// Takes in the first `count` bytes of the space. As with `std::io::Read`, 0 means that the
    /// transport has ended, unless there was no room.
    ///
    /// # Panics
    ///
    /// If the space is shorter.
    pub fn received(&mut self, count: usize) {
        let room = self.buffer.len() - self.unopened.end;
        assert!(count <= room, "more received than there was space for");
        self.unopened.end += count;
        self.transport_ended |= count == 0 && self.unopened.len() < BUFFER_LIMIT;
    }

    /// Ends both directions.
    pub(in crate::channel) fn fail(&mut self, fault: Fault) {
        self.cipher = None;
        self.health.report(fault);
    }

    fn advance(&mut self, output: &mut [u8]) -> Result<Option<usize>, Error> {
        self.health.check()?;
        if self.unread.is_empty() {
            let opened = self.open_next(Some(output))?;
            if self.unread.is_empty() {
                return Ok(opened);
            }
        }
        Ok(Some(self.take_unread(output)))
    }

    /// Gives the length of the next record's data. That goes to `output`, or to the plaintext if it is
    /// too long. With no `output` it stays where it is.
    fn open_next(&mut self, output: Option<&mut [u8]>) -> Result<Option<usize>, Error> {
        self.try_open_next(output).or_else(|fault| {
            self.fail(fault);
            self.health.check().map(|()| None)
        })
    }

    fn try_open_next(&mut self, output: Option<&mut [u8]>) -> Result<Option<usize>, Fault> {
        let Some(cipher) = &mut self.cipher else {
            return Ok(Some(0));
        };
        let incomplete = match self.transport_ended {
            true => Err(Fault::Cut),
            false => Ok(None),
        };
        let waiting = &mut self.buffer[self.unopened.clone()];
        let [kind, high, low, ..] = *waiting else {
            return incomplete;
        };
        let length = usize::from(u16::from_be_bytes([high, low]));
        // With no empty data record, a peer cannot keep a read busy without ending it.
        if !matches!((kind, length), (DATA, 1..=DATA_LIMIT) | (CLOSE, 0)) {
            return Err(Fault::BadRecord);
        }
        let Some((header, body, tag)) = waiting.get_mut(..length + OVERHEAD).map(parts) else {
            return incomplete;
        };
        self.unopened.start += length + OVERHEAD;

        match output.map(|output| output.get_mut(..length)) {
            None => cipher.open(header, body, tag)?,
            Some(Some(data)) => {
                data.copy_from_slice(body);
                cipher.open(header, data, tag)?;
            }
            Some(None) => {
                if self.plaintext.len() < length {
                    self.plaintext = SecretBuffer::zeroed(length.next_power_of_two());
                }
                self.plaintext[..length].copy_from_slice(body);
                cipher.open(header, &mut self.plaintext[..length], tag)?;
                self.unread = 0..length;
            }
        }
        if kind == CLOSE {
            self.cipher = None;
        }
        Ok(Some(length))
    }

    fn take_unread(&mut self, output: &mut [u8]) -> usize {
        let count = output.len().min(self.unread.len());
        let taken = &mut self.plaintext[self.unread.start..][..count];
        output[..count].copy_from_slice(taken);
        zeroize::zeroize_bytes(taken);
        self.unread.start += count;
        count
    }
}

/// What only a session needs.
#[cfg(feature = "std")]
impl Opener {
    /// As [`read`](Self::read), but it opens all the records that are here where they lie, shows
    /// their data to `take` if there is any, and wipes it.
    pub(crate) fn read_in_place(
        &mut self,
        take: impl FnOnce(&[std::io::IoSlice<'_>]),
    ) -> Result<Option<usize>, Error> {
        self.health.check()?;
        let (start, mut places) = (self.unopened.start, Vec::new());
        let end = loop {
            let place = self.unopened.start + super::HEADER_SIZE;
            match self.open_next(None) {
                Ok(Some(length @ 1..)) => places.push(place..place + length),
                end => break end,
            }
        };
        if places.is_empty() && self.unread.is_empty() {
            return end;
        }
        let unread = &mut self.plaintext[core::mem::take(&mut self.unread)];
        let opened = places.into_iter().map(|place| &self.buffer[place]);
        let parts = core::iter::once(&*unread).chain(opened);
        let data = Vec::from_iter(parts.map(std::io::IoSlice::new));
        take(&data);
        let total = data.iter().map(|part| part.len()).sum();
        zeroize::zeroize_bytes(unread);
        zeroize::zeroize_bytes(&mut self.buffer[start..self.unopened.start]);
        Ok(Some(total))
    }

    /// Whether the peer's close comes next, and not data. It takes no data out, and `None` is as
    /// for [`read`](Self::read).
    pub(crate) fn is_at_close(&mut self) -> Result<Option<bool>, Error> {
        Ok(self.advance(&mut [])?.map(|_| self.cipher.is_none()))
    }

    /// Whether the headers here, and then in `coming`, lead to a whole close.
    pub(crate) fn expects_close(&self, coming: &[u8]) -> bool {
        let mut rest = &[&self.buffer[self.unopened.clone()], coming].concat()[..];
        while let [DATA, high, low, ..] = *rest {
            let length = usize::from(u16::from_be_bytes([high, low]));
            rest = rest.get(length + OVERHEAD..).unwrap_or_default();
        }
        self.health.check().is_ok()
            && (self.is_closed() || rest.len() >= OVERHEAD && rest[0] == CLOSE)
    }

    /// Whether the peer's close, or a fault, has been met.
    pub(crate) fn is_closed(&self) -> bool {
        self.cipher.is_none()
    }

    pub(crate) fn has_room(&self) -> bool {
        self.is_closed() || self.unopened.len() < BUFFER_LIMIT
    }

    /// The buffer, if nothing waits in it or in the plaintext, which is then freed.
    pub(crate) fn idle_buffer(&mut self) -> Option<&mut Vec<u8>> {
        if !self.unopened.is_empty() || !self.unread.is_empty() {
            return None;
        }
        if !self.plaintext.is_empty() {
            (self.plaintext, self.unread) = (SecretBuffer::zeroed(0), 0..0);
        }
        self.unopened = 0..0;
        Some(&mut self.buffer)
    }
}

opaque_debug::implement!(Opener);

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::super::Sealer;
    use super::*;

    #[test]
    fn data_that_was_read_in_place_is_wiped() {
        let mut sealer = Sealer::new(Cipher::new(&[1; 32]), Health::default());
        let mut opener = Opener::new(Cipher::new(&[1; 32]), Health::default());
        for _ in 0..3 {
            sealer.write(&[7; 100]).unwrap();
        }
        let wire = sealer.pending().unwrap();
        opener.space()[..wire.len()].copy_from_slice(wire);
        opener.received(wire.len());
        assert_eq!(opener.read(&mut [0]), Ok(Some(1)));
        assert_eq!(opener.read_in_place(|_| ()), Ok(Some(299)));
        for kept in [&opener.buffer[..], &opener.plaintext] {
            assert!(!kept.windows(4).any(|piece| piece == [7; 4]));
        }
    }
}

//! The sending direction.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::{BUFFER_LIMIT, CLOSE, Cipher, DATA, DATA_LIMIT, Health, OVERHEAD, parts};
use crate::channel::Error;

/// Turns data into records, and holds up to 64 KiB of them until they are sent. It keeps no
/// plaintext, and fails for good once its [`Opener`](super::Opener) has.
pub struct Sealer {
    /// Gone after the close.
    cipher: Option<Box<Cipher>>,
    health: Health,
    buffer: Vec<u8>,
    pending: Range<usize>,
}

impl Sealer {
    pub(super) fn new(cipher: Box<Cipher>, health: Health) -> Self {
        Self {
            cipher: Some(cipher),
            health,
            buffer: Vec::new(),
            pending: 0..0,
        }
    }

    /// Seals the start of `data`, and returns how many bytes that is. It is 0 only if `data` is
    /// empty, which makes no record, or if all that is [`pending`](Self::pending) must go first.
    pub fn write(&mut self, data: &[u8]) -> Result<usize, Error> {
        self.check_open()?;
        let mut taken = 0;
        for chunk in data.chunks(DATA_LIMIT) {
            if self.pending.end + chunk.len() + OVERHEAD > BUFFER_LIMIT {
                break;
            }
            self.append(DATA, chunk);
            taken += chunk.len();
        }
        Ok(taken)
    }

    /// Adds the record that ends this direction, unless it has already.
    pub fn close(&mut self) -> Result<(), Error> {
        self.health.check()?;
        if self.cipher.is_some() {
            self.append(CLOSE, &[]);
            self.cipher = None;
        }
        Ok(())
    }

    /// The bytes to send.
    pub fn pending(&self) -> Result<&[u8], Error> {
        self.health.check()?;
        Ok(&self.buffer[self.pending.clone()])
    }

    /// Drops the first `count` pending bytes, which the transport has taken.
    ///
    /// # Panics
    ///
    /// If fewer are pending.
    pub fn sent(&mut self, count: usize) {
        assert!(count <= self.pending.len(), "more sent than was pending");
        self.pending.start += count;
        if self.pending.is_empty() {
            self.pending = 0..0;
        }
    }

    fn check_open(&self) -> Result<(), Error> {
        self.health.check()?;
        self.cipher.as_ref().map(drop).ok_or(Error::Closed)
    }

    /// The `size` bytes after what is pending.
    fn room(&mut self, size: usize) -> &mut [u8] {
        let end = self.pending.end + size;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.pending.end..end]
    }

    fn append(&mut self, kind: u8, data: &[u8]) {
        let (_, place, _) = parts(self.room(data.len() + OVERHEAD));
        place.copy_from_slice(data);
        self.seal(kind, data.len());
    }

    /// Completes the next record, whose data is in its place.
    fn seal(&mut self, kind: u8, length: usize) {
        let cipher = self.cipher.as_mut().expect("the callers have checked");
        let (header, data, tag) = parts(&mut self.buffer[self.pending.end..][..length + OVERHEAD]);
        let [high, low] = (length as u16).to_be_bytes();
        *header = [kind, high, low];
        *tag = cipher.seal(header, data);
        self.pending.end += length + OVERHEAD;
    }
}

/// What only a session needs.
#[cfg(feature = "std")]
impl Sealer {
    /// Has `fill` put data straight into the places of its records, and seals as many bytes as it
    /// says. Nothing may be pending.
    pub(crate) fn write_in_place(
        &mut self,
        fill: impl FnOnce(&mut [std::io::IoSliceMut<'_>]) -> usize,
    ) -> Result<usize, Error> {
        // The system's largest packet is just under 64 KiB. A second one, for the last few bytes,
        // would cost nearly as much.
        const ONE_PACKET: usize = 63 << 10;

        self.check_open()?;
        assert!(self.pending.is_empty());
        let records = self.room(ONE_PACKET).chunks_mut(DATA_LIMIT + OVERHEAD);
        let places = records.map(|record| std::io::IoSliceMut::new(parts(record).1));
        let mut places = Vec::from_iter(places);
        let room: usize = places.iter().map(|place| place.len()).sum();
        let taken = fill(&mut places);
        assert!(taken <= room, "more written than there was room for");
        for start in (0..taken).step_by(DATA_LIMIT) {
            self.seal(DATA, DATA_LIMIT.min(taken - start));
        }
        Ok(taken)
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.cipher.is_none()
    }

    /// The buffer, if nothing waits in it.
    pub(crate) fn idle_buffer(&mut self) -> Option<&mut Vec<u8>> {
        self.pending.is_empty().then_some(&mut self.buffer)
    }
}

opaque_debug::implement!(Sealer);

//! A session's receiving direction.

use alloc::vec::Vec;
use std::io::{self, ErrorKind, IoSlice, Read};

use super::buffer_pool::{self, INCOMING};
use super::{is_hang_up, is_transient};
use crate::channel::Error;
use crate::channel::opening::acceptance;
use crate::channel::records::{Fault, Opener};

/// A session's receiving direction.
pub struct Reader {
    pub(in crate::channel) opener: Opener,
    /// The acceptance that a client expects, and as much as has come.
    due: Option<[Vec<u8>; 2]>,
    pub(super) end: Option<TransportEnd>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TransportEnd {
    Orderly,
    Failed,
}

impl Reader {
    pub(super) fn new(opener: Opener, due: Option<Vec<u8>>) -> Self {
        let (due, end) = (due.map(|expected| [expected, Vec::new()]), None);
        Self { opener, due, end }
    }

    /// Whether the server's acceptance has been received, as on a server it always has. A refusal is
    /// an error.
    pub fn is_accepted(&mut self) -> Result<bool, Error> {
        match self.due {
            None => Ok(true),
            Some(_) => self.read(&mut []).map(|_| false),
        }
    }

    /// Puts data at the start of `output`, and returns how many bytes. `Some(0)` means that the peer
    /// has closed, or that `output` is empty. `None` asks you to [`receive`](Self::receive).
    pub fn read(&mut self, output: &mut [u8]) -> Result<Option<usize>, Error> {
        self.with_buffer(|opener| opener.read(output))
    }

    /// A read that spares a copy. If there is data, `take` sees all of it once, where it was opened.
    pub fn read_in_place(
        &mut self,
        take: impl FnOnce(&[IoSlice<'_>]),
    ) -> Result<Option<usize>, Error> {
        self.with_buffer(|opener| opener.read_in_place(take))
    }

    /// Whether the transport has not ended, and there is room for its bytes.
    pub fn wants_to_receive(&self) -> bool {
        self.end.is_none() && self.opener.has_room()
    }

    /// Reads from `link` once, if it [wants to](Self::wants_to_receive). A count of 0 is the
    /// transport's end. That and a hang-up are no errors here, as data may still wait to be read.
    pub fn receive(&mut self, link: &mut dyn Read) -> io::Result<()> {
        if !self.wants_to_receive() {
            return Ok(());
        }
        let scratch = &mut [0; 64];
        let outcome = match &mut self.due {
            // Bytes after a close are ignored.
            _ if self.opener.is_closed() => link.read(scratch),
            Some([expected, received]) => (link
                .read(&mut scratch[..expected.len() - received.len()]))
            .inspect(|&count| received.extend(&scratch[..count])),
            None => self.with_buffer(|opener| {
                (link.read(opener.space())).inspect(|&count| opener.received(count))
            }),
        };
        match self.due.as_ref().and_then(acceptance::verdict) {
            Some(true) => self.due = None,
            Some(false) => self.opener.fail(Fault::BadAcceptance),
            None => {}
        }
        let (end, outcome) = match outcome {
            Ok(1..) => return Ok(()),
            Err(error) if is_transient(&error) => return Err(error),
            Ok(0) => (TransportEnd::Orderly, Ok(())),
            // So TLS reports a peer that ended TCP in good order, but sent no `close_notify`.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                (TransportEnd::Orderly, Ok(()))
            }
            Err(error) if is_hang_up(&error) => (TransportEnd::Failed, Ok(())),
            Err(error) => (TransportEnd::Failed, Err(error)),
        };
        self.end = Some(end);
        self.opener.received(0);
        if self.is_accepted() == Ok(false) {
            self.opener.fail(Fault::Refused);
        }
        outcome
    }

    /// Whether the peer's close has been read, or seems to be among the bytes received and those `coming`
    /// after them. Only reading authenticates it.
    pub fn expects_close(&self, coming: &[u8]) -> bool {
        self.opener.expects_close(coming)
    }

    /// Receives until `look`, which is usually a read, finds something.
    pub fn receive_until<T>(
        &mut self,
        link: &mut dyn Read,
        mut look: impl FnMut(&mut Self) -> Result<Option<T>, Error>,
    ) -> io::Result<T> {
        loop {
            match look(self)? {
                Some(found) => return Ok(found),
                None if self.wants_to_receive() => self.receive(link)?,
                None => return Err(Error::Cut.into()),
            }
        }
    }

    fn with_buffer<T>(&mut self, step: impl FnOnce(&mut Opener) -> T) -> T {
        buffer_pool::lend(&INCOMING, self.opener.idle_buffer());
        let outcome = step(&mut self.opener);
        buffer_pool::take_back(&INCOMING, self.opener.idle_buffer());
        outcome
    }
}

opaque_debug::implement!(Reader);

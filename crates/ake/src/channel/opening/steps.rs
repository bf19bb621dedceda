//! What an opening asks of its driver. Each step holds the rest of the opening as a closure.

use alloc::boxed::Box;
use alloc::vec::Vec;
use std::io::{self, ErrorKind, Read, Write};

use latkex_core::rand_core::CryptoRng;
use latkex_simd::{Backend, OPTIMISED};

use crate::channel::session::{Session, is_hang_up};
use crate::handshake::protocol::Protocol;
use crate::keys::PeerKey;
use crate::{Error, Fingerprint, Suite, channel};

/// A message comes through the stack in pieces of up to this size, so a stalled peer costs little.
const PIECE: usize = 16 << 10;

pub(crate) type Outcome = Result<Step, Error>;

/// The rest of an opening, once it has a `T`.
pub(super) trait Next<T>: FnOnce(T) -> Outcome + Send + Sync + 'static {}
impl<T, F: FnOnce(T) -> Outcome + Send + Sync + 'static> Next<T> for F {}

/// From a message's stated length and its start, how much of it to read before asking again.
pub(super) type Wanted = Box<dyn Fn(usize, &[u8]) -> Result<usize, Error> + Send + Sync>;

/// What an opening needs next. After an error, or to give up, drop it and hang up.
#[must_use]
pub enum Step {
    /// Our next message, if there is one, must go to the peer, and the peer's must come.
    Transfer(Transfer),
    /// A client has named itself. A server has this step once, and a client never.
    LookUp(LookUp),
    /// Lattice work, of up to a few milliseconds, which may go to another thread.
    Compute(Computing),
    /// The peer is authenticated. The session still has our last message to send.
    Open(Box<Session>),
}

/// See [`Step::Transfer`].
pub struct Transfer {
    side: Side,
    outgoing: Option<Vec<u8>>,
    length: Vec<u8>,
    incoming: Vec<u8>,
    wanted: Wanted,
    next: Option<Box<dyn Next<Vec<u8>>>>,
}

impl Transfer {
    /// Writes to `link`, flushes it, and reads from it, never past the peer's message. If `link` would
    /// block, call it again when that is ready. The transport's end or a hang-up becomes
    /// [`Refused`](channel::Error::Refused) or [`Abandoned`](channel::Error::Abandoned).
    ///
    /// # Panics
    /// If it has already given the next step.
    pub fn run(&mut self, link: &mut (impl Read + Write)) -> io::Result<Step> {
        self.carry(link).map_err(|error| self.side.explain(error))?;
        let next = self.next.take().expect("this step is over");
        as_io(next(core::mem::take(&mut self.incoming)))
    }

    fn carry(&mut self, link: &mut (impl Read + Write)) -> io::Result<()> {
        if let Some(outgoing) = &mut self.outgoing {
            send(link, outgoing)?;
            link.flush()?;
            self.outgoing = None;
        }
        fill(link, &mut self.length, size_of::<u32>())?;
        let length = u32::from_be_bytes(self.length[..].try_into().expect("it is full"));
        loop {
            match as_io((self.wanted)(length as usize, &self.incoming))? {
                wanted if wanted > self.incoming.len() => fill(link, &mut self.incoming, wanted)?,
                _ => return Ok(()),
            }
        }
    }
}

/// See [`Step::LookUp`].
pub struct LookUp(Fingerprint, Box<dyn Next<Option<PeerKey>>>);

impl LookUp {
    /// Who the client says it is. That is not yet proved.
    pub fn claimed(&self) -> &Fingerprint {
        &self.0
    }

    /// Takes the identity with that fingerprint, or `None` if it may not connect.
    pub fn answer(self, peer: Option<PeerKey>) -> io::Result<Step> {
        as_io(match peer.filter(|peer| *peer.fingerprint() == self.0) {
            None => Err(Error::UnknownPeer(self.0)),
            known => (self.1)(known),
        })
    }
}

type Work = dyn FnOnce(&mut dyn CryptoRng) -> Outcome + Send + Sync;

/// See [`Step::Compute`].
pub struct Computing {
    work: Box<Work>,
    is_quick: bool,
}

impl Computing {
    /// Whether it takes about a millisecond at most, as an RSA signature does. That holds for the
    /// ready-made FSXY suites with X25519, in an optimised build, on a vector backend with AES instructions.
    pub fn is_quick(&self) -> bool {
        let is_fast =
            Backend::active() != Backend::Portable && latkex_simd::AesGrid::has_instructions();
        self.is_quick && OPTIMISED && is_fast
    }

    /// Does the work, with the system's generator.
    #[cfg(not(target_os = "unknown"))]
    pub fn run(self) -> io::Result<Step> {
        crate::handshake::prf::wiping(|| self.run_with(&mut super::hedged_rng::draw()))
    }

    /// The same with `rng`, which must [never repeat itself](crate#randomness).
    pub fn run_with(self, rng: &mut impl CryptoRng) -> io::Result<Step> {
        as_io((self.work)(rng))
    }
}

opaque_debug::implement!(Step);
opaque_debug::implement!(Transfer);
opaque_debug::implement!(LookUp);
opaque_debug::implement!(Computing);

/// Our end of an opening.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Client,
    Server,
}

impl Side {
    /// There are no alerts, so a peer that refuses anything just hangs up.
    pub fn explain(self, error: io::Error) -> io::Error {
        match (is_hang_up(&error), self) {
            (true, Self::Client) => channel::Error::Refused.into(),
            (true, Self::Server) => channel::Error::Abandoned.into(),
            (false, _) => error,
        }
    }
}

/// `message` after its length. They go in one write, or Nagle's algorithm would hold the message back.
pub(super) fn framed(mut message: Vec<u8>) -> Vec<u8> {
    let length = u32::try_from(message.len()).expect("no suite's message nears 4 GiB");
    message.splice(..0, length.to_be_bytes());
    message
}

/// Writes `bytes`, and leaves in them what has not gone.
pub(in crate::channel) fn send(link: &mut dyn Write, bytes: &mut Vec<u8>) -> io::Result<()> {
    while !bytes.is_empty() {
        *bytes = match link.write(bytes)? {
            0 => return Err(ErrorKind::WriteZero.into()),
            count => bytes[count..].into(),
        };
    }
    Ok(())
}

/// Reads until `bytes` has this length. After an error they have all that came.
#[inline(never)]
fn fill(link: &mut dyn Read, bytes: &mut Vec<u8>, length: usize) -> io::Result<()> {
    let mut piece = [0; PIECE];
    while let missing @ 1.. = length - bytes.len() {
        match link.read(&mut piece[..missing.min(PIECE)]) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => bytes.extend_from_slice(&piece[..count]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn as_io<T>(outcome: Result<T, Error>) -> io::Result<T> {
    Ok(outcome.map_err(channel::Error::from)?)
}

pub(super) fn transfer(
    side: Side,
    outgoing: Vec<u8>,
    wanted: Wanted,
    next: impl Next<Vec<u8>>,
) -> Step {
    Step::Transfer(Transfer {
        side,
        outgoing: Some(outgoing),
        length: Vec::new(),
        incoming: Vec::new(),
        wanted,
        next: Some(Box::new(next)),
    })
}

/// Finds the peer that is claimed, if one is.
pub(super) fn look_up(claim: Option<Fingerprint>, next: impl Next<Option<PeerKey>>) -> Outcome {
    match claim {
        Some(claimed) => Ok(Step::LookUp(LookUp(claimed, Box::new(next)))),
        None => next(None),
    }
}

pub(super) fn compute<S: Suite>(
    work: impl FnOnce(&mut dyn CryptoRng) -> Outcome + Send + Sync + 'static,
) -> Step {
    let (work, is_quick) = (Box::new(work), S::Protocol::IS_QUICK);
    Step::Compute(Computing { work, is_quick })
}

//! The opening of a channel, with no I/O: the framing, the choice of suite and identity, and the
//! server's acceptance. Each [`Step`] says what it needs, and gives the next when it has that.
//!
//! ```
//! use std::io::{self, Read, Write};
//! use latkex_ake::channel::opening::{Client, Server, Step};
//! use latkex_ake::channel::session::Session;
//! use latkex_ake::keys::{KeyRing, PeerKey};
//!
//! fn open(mut step: Step, link: &mut (impl Read + Write), known: &[PeerKey]) -> io::Result<Session> {
//!     loop {
//!         step = match step {
//!             Step::Transfer(mut step) => step.run(link)?,
//!             // Await a database here, if you like.
//!             Step::LookUp(step) => {
//!                 let peer = known.iter().find(|peer| peer.fingerprint() == step.claimed());
//!                 step.answer(peer.cloned())?
//!             }
//!             Step::Compute(step) => step.run()?,
//!             Step::Open(mut session) => return session.conclude(link).map(|()| *session),
//!         }
//!     }
//! }
//! # use latkex_ake::{Identity, suites::FsxyX25519NewHope1024 as S};
//! # let [ours, theirs] = [(); 2].map(|()| Identity::<S>::generate(&mut rand::rng()));
//! # let (client_key, server_key) = (PeerKey::from(ours.public()), PeerKey::from(theirs.public()));
//! # let (client_keys, server_keys) = (KeyRing::from(ours), KeyRing::from(theirs));
//! # let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
//! # let (mut near, mut far) = (std::net::TcpStream::connect(listener.local_addr()?)?, listener.accept()?.0);
//!
//! let server = Server::new(server_keys, b"billing")?;
//! let serving = std::thread::spawn(move || open(server.start(), &mut far, &[client_key]));
//! let client = Client::new(&client_keys, &server_key, b"billing")?;
//! let session = open(client.start(), &mut near, &[])?;
//! assert_eq!(session.channel_binding, serving.join().unwrap()?.channel_binding);
//! # Ok::<(), io::Error>(())
//! ```
//!
//! The steps have no clock, so give them all one time limit: anyone can begin an opening and stall.

pub(super) mod acceptance;
#[cfg(not(target_os = "unknown"))]
mod hedged_rng;
mod steps;

use alloc::boxed::Box;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::io;

use latkex_core::rand_core::CryptoRng;

use super::session::Session;
use crate::handshake::answered::Answered;
use crate::handshake::framing::{check_context, check_header, check_length, header_size};
use crate::handshake::protocol::Confirming;
use crate::keys::{KeyRing, PeerKey};
use crate::{ConfirmingSuite, Error, Fingerprint, Identity, Initiator, Peers, PublicIdentity};
pub(super) use steps::send;
pub use steps::{Computing, LookUp, Step, Transfer};
pub(crate) use steps::{Outcome, Side};
use steps::{compute, framed, look_up, transfer};

/// A first message that claims to be longer than this and than ours is not taken for another suite's.
const PLAUSIBLE_LENGTH: usize = 1 << 20;

/// The end that connects, for any number of connections to one server. Clones share the keys.
#[derive(Clone)]
pub struct Client {
    server: Fingerprint,
    start: Starter,
}

pub(crate) type Starter = Arc<dyn Fn() -> Step + Send + Sync>;

opaque_debug::implement!(Client);

impl Client {
    /// Connects to `server` as the first of `keys` that is of its suite, and fails if there is none.
    /// `context` is as for [`Initiator::start`].
    pub fn new(keys: &KeyRing, server: &PeerKey, context: &[u8]) -> io::Result<Self> {
        let suite = server.suite();
        let start = (keys.of_suite(suite.as_bytes())).starter(server, checked(context)?);
        let server = *server.fingerprint();
        let cause =
            || format!("the server {server} is of {suite}, and we have no identity of that suite");
        let start = start.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, cause()))?;
        Ok(Self { server, start })
    }

    /// The identity that the server must prove.
    pub fn server(&self) -> &Fingerprint {
        &self.server
    }

    /// The first step of a new connection. Its session opens once the server has proved its identity,
    /// and before the server has accepted ours.
    pub fn start(&self) -> Step {
        (self.start)()
    }
}

pub(crate) fn initiate<S: ConfirmingSuite>(
    own: Identity<S>,
    server: PublicIdentity<S>,
    context: Arc<[u8]>,
) -> Step {
    compute::<S>(move |rng| {
        let (initiator, first) = Initiator::start(&own, &server, &context, rng)?;
        let own = *own.public().fingerprint();
        let finish = move |second: Vec<u8>| {
            let (keys, third) = initiator.finish(&second)?;
            Ok(Session::open::<S>(Side::Client, keys, own, framed(third)))
        };
        let next = |second| Ok(compute::<S>(|_| finish(second)));
        Ok(transfer(Side::Client, framed(first), sized::<S>(2), next))
    })
}

/// The end that accepts, for any number of connections. Clones share the keys.
#[derive(Clone, Debug)]
pub struct Server {
    keys: KeyRing,
    context: Arc<[u8]>,
}

impl Server {
    /// Answers as whichever of `keys` a client asks for. `context` must be the client's.
    pub fn new(keys: impl Into<KeyRing>, context: &[u8]) -> io::Result<Self> {
        let (keys, context) = (keys.into(), checked(context)?);
        Ok(Self { keys, context })
    }

    /// The first step of a new connection. Its session opens once the client has proved its identity.
    /// The client is accepted when that session first sends, so drop it to refuse.
    pub fn start(&self) -> Step {
        let (keys, server) = (self.keys.clone(), self.clone());
        // Another version or suite also has another length, and is the more useful thing to say. So
        // the header, of at most 257 bytes, is read before the length is held against the client.
        let wanted = move |length: usize, start: &[u8]| {
            let header_size = 2 + start.get(1).map_or(0, |&size| usize::from(size));
            let own = keys.of_suite(name_in(start));
            check_header(own.suite(), start)?;
            if (2..=PLAUSIBLE_LENGTH).contains(&length) && start.len() < header_size.min(length) {
                return Ok(header_size.min(length));
            }
            check_length(1, own.first_sizes(), length).map(|()| length)
        };
        transfer(Side::Server, Vec::new(), Box::new(wanted), move |first| {
            let own = server.keys.of_suite(name_in(&first)).clone();
            own.respond(first, server.context)
        })
    }
}

/// The suite's name at the start of message 1, or nothing if it is not whole.
fn name_in(start: &[u8]) -> &[u8] {
    (start.get(1).and_then(|&size| start[2..].get(..size.into()))).unwrap_or_default()
}

pub(crate) fn respond<S: ConfirmingSuite>(
    own: Arc<Vec<Identity<S>>>,
    first: Vec<u8>,
    context: Arc<[u8]>,
) -> Outcome {
    let claim = claim(&own, 1, &first[header_size(S::NAME)..])?;
    let answer = move |peer, rng: &mut dyn CryptoRng| {
        let (answered, second) = Answered::new(&own, &mut only(peer), &context, &first, rng)?;
        let next = move |third| accept(&own, answered, third);
        Ok(transfer(Side::Server, framed(second), sized::<S>(3), next))
    };
    look_up(claim, |peer| Ok(compute::<S>(|rng| answer(peer, rng))))
}

fn accept<S: ConfirmingSuite>(own: &[Identity<S>], state: Answered<S>, third: Vec<u8>) -> Outcome {
    let claim = claim(own, 3, &third)?;
    let open = move |peer| {
        let (keys, reached) = state.finish(&mut only(peer), &third)?;
        let fourth = acceptance::message(keys.sending_key());
        Ok(Session::open::<S>(Side::Server, keys, reached, fourth))
    };
    // A client that names itself only now has signed. Otherwise there is just a tag to compare.
    look_up(claim, |peer| match peer {
        Some(_) => Ok(compute::<S>(|_| open(peer))),
        None => open(None),
    })
}

fn only<S: ConfirmingSuite>(peer: Option<PeerKey>) -> impl Peers<S> {
    move |_: &Fingerprint| peer.as_ref()?.typed()
}

/// Who the client says it is, if it does so in the message of this number.
fn claim<S: ConfirmingSuite>(
    own: &[Identity<S>],
    number: u8,
    body: &[u8],
) -> Result<Option<Fingerprint>, Error> {
    let claim = (number == S::Protocol::NAMING_MESSAGE).then(|| Fingerprint::split_off(body).0);
    let is_own = |own: &Identity<S>| Some(*own.public().fingerprint()) == claim;
    (!own.iter().any(is_own))
        .then_some(claim)
        .ok_or(Error::OwnIdentity)
}

/// Wants all of the message of this number, if it has a right length.
fn sized<S: ConfirmingSuite>(number: u8) -> steps::Wanted {
    let sizes = S::MESSAGE_SIZES[usize::from(number) - 1].clone();
    Box::new(move |length, _| check_length(number, sizes.clone(), length).map(|()| length))
}

fn checked(context: &[u8]) -> Result<Arc<[u8]>, super::Error> {
    Ok(check_context(context).map(|()| context.into())?)
}

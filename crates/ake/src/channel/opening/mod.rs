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

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::RangeInclusive;
use std::io;

use super::session::Session;
use crate::handshake::answered::Answered;
use crate::handshake::framing::{check_context, check_header, check_length, header_size};
use crate::handshake::protocol::Confirming;
use crate::keys::{KeyRing, PeerKey};
use crate::{ConfirmingSuite, Error, Fingerprint, Identity, Initiator, PublicIdentity};
pub(super) use steps::send;
pub use steps::{Computing, LookUp, Step, Transfer};
pub(crate) use steps::{Outcome, Side};
use steps::{compute, framed, look_up, transfer};

/// A first message that claims to be longer than this and than ours is not taken for another suite's.
const PLAUSIBLE_LENGTH: usize = 1 << 20;

/// The end that connects, for any number of connections to one server. Clones share the keys.
#[derive(Clone, Debug)]
pub struct Client {
    keys: KeyRing,
    server: PeerKey,
    context: Arc<[u8]>,
}

impl Client {
    /// Connects to `server` as the first of `keys` that is of its suite, and fails if there is none.
    /// `context` is as for [`Initiator::start`].
    pub fn new(keys: &KeyRing, server: &PeerKey, context: &[u8]) -> io::Result<Self> {
        let (name, suite) = (server.fingerprint(), server.suite());
        let prepared = keys.of_suite(suite.as_bytes()).prepare(server);
        let server = prepared.ok_or_else(|| {
            let cause =
                format!("the server {name} is of {suite}, and we have no identity of that suite");
            io::Error::new(io::ErrorKind::InvalidInput, cause)
        })?;
        let (keys, context) = (keys.clone(), checked(context)?);
        Ok(Self {
            keys,
            server,
            context,
        })
    }

    /// The identity that the server must prove.
    pub fn server(&self) -> &Fingerprint {
        self.server.fingerprint()
    }

    /// The first step of a new connection. Its session opens once the server has proved its identity,
    /// and before the server has accepted ours.
    pub fn start(&self) -> Step {
        let own = self.keys.of_suite(self.server.suite().as_bytes());
        own.initiate(&self.server, self.context.clone())
    }
}

pub(crate) fn initiate<S: ConfirmingSuite>(
    own: Identity<S>,
    server: PublicIdentity<S>,
    context: Arc<[u8]>,
) -> Step {
    compute(move |rng| {
        let (initiator, first) = Initiator::start(&own, &server, &context, rng)?;
        let own = *own.public().fingerprint();
        let sizes = sized(2, S::MESSAGE_SIZES[1].clone());
        Ok(transfer(
            Side::Client,
            framed(first),
            sizes,
            move |second| {
                Ok(compute(move |_| {
                    let (keys, third) = initiator.finish(&second)?;
                    Ok(Session::open(
                        Side::Client,
                        keys,
                        own,
                        S::NAME,
                        framed(third),
                    ))
                }))
            },
        ))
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
        transfer(Side::Server, Vec::new(), wanted, move |first| {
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
    let only = |peer: Option<PeerKey>| move |_: &Fingerprint| peer.as_ref()?.typed::<S>();
    look_up(
        claim(&own, 1, &first[header_size(S::NAME)..])?,
        move |peer| {
            Ok(compute(move |rng| {
                let (answered, second) =
                    Answered::new(&own, &mut only(peer), &context, &first, rng)?;
                let sizes = sized(3, S::MESSAGE_SIZES[2].clone());
                Ok(transfer(
                    Side::Server,
                    framed(second),
                    sizes,
                    move |third| {
                        let claim = claim(&own, 3, &third)?;
                        let open = move |peer| {
                            let (keys, reached) = answered.finish(&mut only(peer), &third)?;
                            let fourth = acceptance::message(keys.sending_key());
                            Ok(Session::open(Side::Server, keys, reached, S::NAME, fourth))
                        };
                        // A client that names itself only now has signed. Otherwise there is just a tag to compare.
                        look_up(claim, move |peer| match peer {
                            Some(_) => Ok(compute(move |_| open(peer))),
                            None => open(None),
                        })
                    },
                ))
            }))
        },
    )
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

/// Wants all of a message whose length is among `sizes`.
fn sized(number: u8, sizes: RangeInclusive<usize>) -> impl steps::Wanted {
    move |length, _: &[u8]| check_length(number, sizes.clone(), length).map(|()| length)
}

fn checked(context: &[u8]) -> Result<Arc<[u8]>, super::Error> {
    Ok(check_context(context).map(|()| context.into())?)
}

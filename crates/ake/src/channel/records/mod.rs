//! The record layer, which does no I/O: AES-256-GCM with a key for each direction, replaced every
//! 16,384 records, and an authenticated close. The transport must keep bytes in order.
//!
//! ```
//! # use latkex_ake::{Identity, Initiator, Responder, suites::FsxyX25519NewHope1024};
//! # let rng = &mut rand::rand_core::UnwrapErr(rand::rngs::SysRng);
//! # let (alice, bob) = (Identity::<FsxyX25519NewHope1024>::generate(rng), Identity::generate(rng));
//! # let (initiator, first) = Initiator::start(&alice, bob.public(), b"", rng)?;
//! # let (responder, second) = Responder::respond(&bob, alice.public(), b"", &first, rng)?;
//! # let (alices_session, third) = initiator.finish(&second)?;
//! # let bobs_session = responder.finish(&third)?;
//! use latkex_ake::channel::records;
//!
//! let (mut sealer, _) = records::split(alices_session);
//! let (_, mut opener) = records::split(bobs_session);
//! assert_eq!(sealer.write(b"hello")?, 5);
//! sealer.close()?;
//!
//! let mut wire = sealer.pending()?;
//! let (mut text, mut buffer) = (Vec::new(), [0; 100]);
//! loop {
//!     match opener.read(&mut buffer)? {
//!         Some(0) => break,
//!         Some(count) => text.extend_from_slice(&buffer[..count]),
//!         None => {
//!             let count = std::io::Read::read(&mut wire, opener.space())?;
//!             opener.received(count);
//!         }
//!     }
//! }
//! assert_eq!(text, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cipher;
mod gcm;
mod opener;
mod sealer;

use alloc::sync::Arc;
use core::sync::atomic::{AtomicU8, Ordering};

pub use opener::Opener;
pub use sealer::Sealer;

use super::Error;
use crate::Session;
use cipher::Cipher;
use gcm::Tag;

/// The most data in one record.
pub(super) const DATA_LIMIT: usize = 1 << 14;
/// A kind, and the data's length in two bytes.
const HEADER_SIZE: usize = 3;
type Header = [u8; HEADER_SIZE];
const TAG_SIZE: usize = 16;
/// The bytes that a record adds to its data, and so the length of a close.
pub const OVERHEAD: usize = HEADER_SIZE + TAG_SIZE;
/// Each direction holds up to four full records, so that they share a system call.
const BUFFER_LIMIT: usize = 4 * (DATA_LIMIT + OVERHEAD);

const DATA: u8 = 1;
const CLOSE: u8 = 2;

/// The two directions of a session. It is consumed, so that no nonce can be used twice.
pub fn split(session: Session) -> (Sealer, Opener) {
    let health = Health::default();
    (
        Sealer::new(Cipher::new(session.sending_key()), health.clone()),
        Opener::new(Cipher::new(session.receiving_key()), health),
    )
}

/// A whole record's header, data and tag.
fn parts(record: &mut [u8]) -> (&mut Header, &mut [u8], &mut Tag) {
    let (header, rest) = record.split_first_chunk_mut().expect("it is whole");
    let (data, tag) = rest.split_last_chunk_mut().expect("it is whole");
    (header, data, tag)
}

#[derive(Clone, Copy)]
#[cfg_attr(
    not(feature = "std"),
    expect(dead_code, reason = "only a session has an acceptance")
)]
pub(super) enum Fault {
    Cut = 1,
    BadRecord,
    Refused,
    BadAcceptance,
}

/// Shared by the two directions, so that a fault ends both.
#[derive(Clone, Default)]
struct Health(Arc<AtomicU8>);

impl Health {
    fn report(&self, fault: Fault) {
        self.0.store(fault as u8, Ordering::Release);
    }

    fn check(&self) -> Result<(), Error> {
        Err(match self.0.load(Ordering::Acquire) {
            0 => return Ok(()),
            fault if fault == Fault::Cut as u8 => Error::Cut,
            fault if fault == Fault::BadRecord as u8 => Error::BadRecord,
            fault if fault == Fault::Refused as u8 => Error::Refused,
            _ => crate::Error::AuthenticationFailed.into(),
        })
    }
}

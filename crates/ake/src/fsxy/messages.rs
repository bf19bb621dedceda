//! The three messages' layouts.

use alloc::string::ToString;
use alloc::vec::Vec;

use latkex_core::Kem;

use super::Suite;
use crate::prf::DIGEST_SIZE;
use crate::{Error, Fingerprint};

const VERSION: u8 = 1;

/// The exact lengths of a suite's three messages, so that a reader can refuse any other unread.
/// A transport that sends each message with its length lets the responder name a wrong suite.
pub const fn message_sizes<S: Suite>() -> [usize; 3] {
    const { assert!(S::NAME.len() <= 255, "a suite's name must fit 255 bytes") };
    let header = 2 + S::NAME.len() + DIGEST_SIZE;
    [
        header + S::Static::CIPHERTEXT_SIZE + S::Ephemeral::PUBLIC_KEY_SIZE,
        S::Static::CIPHERTEXT_SIZE + S::Ephemeral::CIPHERTEXT_SIZE + DIGEST_SIZE,
        DIGEST_SIZE,
    ]
}

pub(super) fn check_length<S: Suite>(message: u8, bytes: &[u8]) -> Result<(), Error> {
    let (expected, actual) = (message_sizes::<S>()[usize::from(message) - 1], bytes.len());
    if actual == expected {
        return Ok(());
    }
    Err(Error::Length {
        message,
        expected,
        actual,
    })
}

/// version ‖ name's length ‖ name ‖ fingerprint ‖ c_S ‖ pk_T.
pub(super) struct First<'a> {
    pub initiator: Fingerprint,
    pub static_ciphertext: &'a [u8],
    pub ephemeral_key: &'a [u8],
}

impl<'a> First<'a> {
    pub fn write<S: Suite>(&self) -> Vec<u8> {
        [
            &[VERSION, S::NAME.len() as u8],
            S::NAME.as_bytes(),
            self.initiator.as_bytes(),
            self.static_ciphertext,
            self.ephemeral_key,
        ]
        .concat()
    }

    pub fn read<S: Suite>(bytes: &'a [u8]) -> Result<Self, Error> {
        // Another version or suite also has another length, and is the more useful thing to say.
        if let [version, name_length, rest @ ..] = bytes {
            if *version != VERSION {
                return Err(Error::UnknownVersion(*version));
            }
            if let Some(name) = rest.get(..usize::from(*name_length))
                && name != S::NAME.as_bytes()
            {
                let received = name.escape_ascii().to_string();
                return Err(Error::WrongSuite {
                    expected: S::NAME,
                    received,
                });
            }
        }
        check_length::<S>(1, bytes)?;

        let (initiator, rest) = bytes[2 + S::NAME.len()..]
            .split_first_chunk()
            .expect("the length is right");
        let (static_ciphertext, ephemeral_key) = rest.split_at(S::Static::CIPHERTEXT_SIZE);
        Ok(Self {
            initiator: Fingerprint(*initiator),
            static_ciphertext,
            ephemeral_key,
        })
    }
}

/// c_R ‖ c_T ‖ tag.
pub(super) struct Second<'a> {
    pub static_ciphertext: &'a [u8],
    pub ephemeral_ciphertext: &'a [u8],
    pub tag: &'a [u8],
}

impl<'a> Second<'a> {
    pub fn write(&self) -> Vec<u8> {
        [self.static_ciphertext, self.ephemeral_ciphertext, self.tag].concat()
    }

    pub fn read<S: Suite>(bytes: &'a [u8]) -> Result<Self, Error> {
        check_length::<S>(2, bytes)?;
        let (static_ciphertext, rest) = bytes.split_at(S::Static::CIPHERTEXT_SIZE);
        let (ephemeral_ciphertext, tag) = rest.split_at(S::Ephemeral::CIPHERTEXT_SIZE);
        Ok(Self {
            static_ciphertext,
            ephemeral_ciphertext,
            tag,
        })
    }
}

//! One direction's keys and nonces.

use alloc::boxed::Box;

use latkex_simd::WipedBox;
use zeroize::Zeroizing;

use super::gcm::{Gcm, Nonce, Tag};
use super::{Fault, Header};
use crate::channel::PRF;
use crate::handshake::prf::{Digest, wiping};

/// At most 2²⁴ blocks of data under a key. TLS 1.3 allows 2^24.5 records of the same size.
const RECORDS_PER_KEY: u32 = 1 << 14;

pub(super) struct Cipher {
    aead: WipedBox<Gcm>,
    /// The IV, with `records` XORed into its end. It changes in place, so the stack gets no copy.
    nonce: Zeroizing<Nonce>,
    next_secret: Zeroizing<Digest>,
    /// Wide enough to leave no padding, which would take bytes from the stack to the heap.
    records: u32,
}

impl Cipher {
    /// Boxed, so that moving it leaves no copy.
    pub fn new(secret: &Digest) -> Box<Self> {
        wiping(|| {
            let mut stream = PRF.stream("record-keys", &[secret]);
            let (mut next_secret, mut key, mut iv) = ([0; 32], [0; 32], [0; 12]);
            for part in [&mut next_secret[..], &mut key, &mut iv] {
                stream.squeeze(part);
            }
            Box::new(Self {
                aead: WipedBox::new(Gcm::new(&key)),
                nonce: iv.into(),
                next_secret: next_secret.into(),
                records: 0,
            })
        })
    }

    /// Encrypts `data` in place.
    pub fn seal(self: &mut Box<Self>, header: &Header, data: &mut [u8]) -> Tag {
        self.with_next_nonce(|aead, nonce| aead.seal(nonce, header, data))
    }

    /// Decrypts `data` in place, or zeroes it if the tag is wrong.
    pub fn open(
        self: &mut Box<Self>,
        header: &Header,
        data: &mut [u8],
        tag: &Tag,
    ) -> Result<(), Fault> {
        let is_authentic = self.with_next_nonce(|aead, nonce| aead.open(nonce, header, data, tag));
        is_authentic.then_some(()).ok_or(Fault::BadRecord)
    }

    fn with_next_nonce<T>(self: &mut Box<Self>, operation: impl FnOnce(&Gcm, &Nonce) -> T) -> T {
        let result = operation(&self.aead, &self.nonce);
        let change = self.records ^ (self.records + 1);
        for (byte, change) in self.nonce[8..].iter_mut().zip(change.to_be_bytes()) {
            *byte ^= change;
        }
        self.records += 1;
        if self.records == RECORDS_PER_KEY {
            *self = Self::new(&self.next_secret);
        }
        result
    }
}

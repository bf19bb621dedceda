//! One direction's keys and nonces.

use alloc::boxed::Box;

use latkex_core::secret::wipe_stack_after;
use latkex_simd::WipedBox;
use zeroize::Zeroizing;

use super::gcm::{Gcm, Nonce, Tag};
use super::{Fault, Header};
use crate::channel::PRF;
use crate::handshake::prf::{Digest, wiping};

/// At most 2²⁴ blocks of data under a key. TLS 1.3 allows 2^24.5 records of the same size.
const RECORDS_PER_KEY: u16 = 1 << 14;
/// What the cipher's frames reach, where it spills round keys and key stream.
const STACK_DEPTH: usize = 8 << 10;

pub(super) struct Cipher {
    aead: WipedBox<Gcm>,
    iv: Zeroizing<[u8; 12]>,
    next_secret: Zeroizing<Digest>,
    records: u16,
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
                iv: iv.into(),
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
        let result = wipe_stack_after(STACK_DEPTH, || {
            let mut nonce = *self.iv;
            for (byte, count) in nonce[10..].iter_mut().zip(self.records.to_be_bytes()) {
                *byte ^= count;
            }
            operation(&self.aead, &nonce)
        });
        self.records += 1;
        if self.records == RECORDS_PER_KEY {
            *self = Self::new(&self.next_secret);
        }
        result
    }
}

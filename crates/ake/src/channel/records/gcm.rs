//! AES-256-GCM, from whichever library is faster here.

use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};
use latkex_core::secret::wipe_stack_after;

use super::TAG_SIZE;

pub(super) type Nonce = [u8; 12];
pub(super) type Tag = [u8; TAG_SIZE];

// How deep each library spills round keys and key stream. It chooses its own vector width, whichever
// backend is active, so these are for its widest path. `.ci/stack-depths` checks them.
const RUST_CRYPTO_DEPTH: usize = 16 << 10;
#[cfg(with_graviola)]
const GRAVIOLA_DEPTH: usize = 8 << 10;

#[cfg_attr(
    with_graviola,
    allow(clippy::large_enum_variant, reason = "it lives in a box")
)]
pub(super) enum Gcm {
    RustCrypto(Aes256Gcm),
    #[cfg(with_graviola)]
    Graviola(graviola::aead::AesGcm),
}

impl Gcm {
    /// The caller wipes the stack.
    pub fn new(key: &[u8; 32]) -> Self {
        #[cfg(with_graviola)]
        if crate::graviola_support::is_usable() {
            return Self::Graviola(graviola::aead::AesGcm::new(key));
        }
        Self::RustCrypto(Aes256Gcm::new(key.into()))
    }

    /// Encrypts `data` in place.
    pub fn seal(&self, nonce: &Nonce, header: &[u8], data: &mut [u8]) -> Tag {
        match self {
            Self::RustCrypto(aead) => wipe_stack_after(RUST_CRYPTO_DEPTH, || {
                let tag = aead.encrypt_inout_detached(nonce.into(), header, data.into());
                tag.expect("a record is far below the cipher's limit")
                    .into()
            }),
            #[cfg(with_graviola)]
            Self::Graviola(aead) => wipe_stack_after(GRAVIOLA_DEPTH, || {
                let mut tag = [0; TAG_SIZE];
                aead.encrypt(nonce, header, data, &mut tag);
                tag
            }),
        }
    }

    /// Decrypts `data` in place, or zeroes it if the tag is wrong.
    pub fn open(&self, nonce: &Nonce, header: &[u8], data: &mut [u8], tag: &Tag) -> bool {
        match self {
            Self::RustCrypto(aead) => wipe_stack_after(RUST_CRYPTO_DEPTH, || {
                aead.decrypt_inout_detached(nonce.into(), header, data.into(), tag.into())
                    .inspect_err(|_| data.fill(0))
                    .is_ok()
            }),
            #[cfg(with_graviola)]
            Self::Graviola(aead) => wipe_stack_after(GRAVIOLA_DEPTH, || {
                aead.decrypt(nonce, header, data, tag).is_ok()
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use latkex_testkit::{assert_on_each_backend, cases};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn each_backend_seals_alike_and_gives_out_no_forged_data(
            key: [u8; 32],
            nonce: Nonce,
            data in prop::collection::vec(1u8.., 0..2000),
        ) {
            let mut ciphertext = data.clone();
            let tag = Gcm::RustCrypto(Aes256Gcm::new(&key.into())).seal(&nonce, b"hdr", &mut ciphertext);
            assert_on_each_backend((tag, [true, false], [ciphertext.clone(), data.clone(), vec![0; data.len()]]), || {
                let (gcm, [mut sealed, mut opened, mut forged]) = (Gcm::new(&key), [&data, &ciphertext, &ciphertext].map(Clone::clone));
                let own_tag = gcm.seal(&nonce, b"hdr", &mut sealed);
                let verdicts = [
                    gcm.open(&nonce, b"hdr", &mut opened, &tag),
                    gcm.open(&nonce, b"hdR", &mut forged, &tag),
                ];
                (own_tag, verdicts, [sealed, opened, forged])
            });
        }
    }
}

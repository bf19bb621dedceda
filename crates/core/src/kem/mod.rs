//! Key encapsulation: the traits that rank schemes, and the key types that all of them share.

mod batch;
mod ephemeral;
pub mod hazmat;
mod public_key;
pub mod rustcrypto;
mod secret_key;
mod shared_secret;
pub mod side_by_side;

pub use ephemeral::EphemeralSecret;
pub use public_key::PublicKey;
pub use secret_key::SecretKey;
pub use shared_secret::SharedSecret;

/// A key encapsulation mechanism. Every one offers the one-use [`EphemeralSecret`].
pub trait Kem: hazmat::RawKem {
    /// The parameter set's name, such as `FrodoKEM-976-AES`.
    const NAME: &'static str;
    /// The bytes in a public key.
    const PUBLIC_KEY_SIZE: usize;
    /// The bytes in a ciphertext.
    const CIPHERTEXT_SIZE: usize;
    /// The bytes in a shared secret.
    const SHARED_SECRET_SIZE: usize;
}

/// A KEM that is secure against chosen ciphertexts, and so offers the reusable [`SecretKey`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is only passively secure: a reused key would leak",
    note = "use `EphemeralSecret`, or a CCA-secure KEM"
)]
pub trait CcaKem: Kem {
    /// For implementers: copies the public key out of a secret key. The slices have the scheme's
    /// lengths, as in [`hazmat::RawKem`].
    fn raw_public_key(secret: &[u8], public: &mut [u8]);
}

/// A KEM whose key may receive any number of ciphertexts, as a long-term identity does.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not fit for a static key, which receives any number of ciphertexts",
    note = "use a FrodoKEM set (not eFrodoKEM), ML-KEM or a NewHope CCA set"
)]
pub trait StaticKem: CcaKem {
    /// A handshake evaluates this, so a set of a user's own can stop the build if it fails too often.
    #[doc(hidden)]
    const IS_FIT: () = ();
}

//! A lattice KEM and an elliptic curve as one KEM.

use core::marker::PhantomData;

use latkex_core::hazmat::{RawKem, greatest_depth};
use latkex_core::name::Name;
use latkex_core::secret::SecretBuffer;
use latkex_core::side_by_side::KeyHash;
use latkex_core::subtle::Choice;
use latkex_core::{CcaKem, Error, Kem, StaticKem};
use latkex_simd::keccak::Lanes;

use super::p384::P384;
use super::x25519::X25519;
use crate::handshake::prf::{DIGEST_SIZE, Prf};

/// The KEM `K` paired with X25519: secure while either is, and as reusable as `K`.
///
/// Keys and ciphertexts are `K`'s followed by X25519's. Its name is `K`'s after `X25519-`.
///
/// ```
/// use latkex_ake::{SecretKey, X25519Hybrid};
/// use latkex_lwe_frodo::FrodoKem976Aes;
/// use rand::{rand_core::UnwrapErr, rngs::SysRng};
///
/// let mut rng = UnwrapErr(SysRng);
/// let secret = SecretKey::<X25519Hybrid<FrodoKem976Aes>>::generate(&mut rng);
/// let (ciphertext, sent) = secret.public_key().encapsulate(&mut rng);
/// assert_eq!(secret.decapsulate(&ciphertext)?, sent);
/// # Ok::<(), latkex_lwe_frodo::Error>(())
/// ```
///
/// The hybrids of NewHope512-CCA and NewHope1024-CCA implement RustCrypto's `kem` traits. FrodoKEM's
/// cannot, as those traits need a type for each length and `hybrid-array` has none for theirs.
pub type X25519Hybrid<K> = Hybrid<X25519, K>;

/// The KEM `K` paired with P-384 by the combiner of NIST's SP 800-227: secure while either is, and as
/// reusable as `K`. It has the methods of [`X25519Hybrid`].
///
/// Public keys and ciphertexts are `K`'s followed by an uncompressed point of 97 bytes, and one that is
/// not on the curve is refused. Its name is `K`'s after `P384-`.
pub type P384Hybrid<K> = Hybrid<P384, K>;

/// The KEM `K` paired with the curve `C`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hybrid<C, K>(PhantomData<fn() -> (C, K)>);

/// What sets one hybrid apart from another. Every slice has its right length, and every point has
/// passed `check_point`.
#[doc(hidden)]
pub trait Curve: 'static {
    const PREFIX: &str;
    /// The bytes in a scalar, and in the secret that `agree` writes. Any bytes are a scalar.
    const SCALAR_SIZE: usize;
    const POINT_SIZE: usize;
    /// Whether the combiner takes the recipient's whole public key, and not only its point.
    const HASHES_LATTICE_KEY: bool;
    const IS_QUICK: bool;
    const STACK_DEPTH: usize;

    fn public_point(scalar: &[u8], point: &mut [u8]);
    fn agree(scalar: &[u8], point: &[u8], shared: &mut [u8]);
    fn combine(of: Transcript<'_>, shared: &mut [u8]);

    fn check_point(_scheme: &'static str, _item: &'static str, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    fn check_identity(_scheme: &'static str, _point: &[u8]) -> Result<(), Error> {
        Ok(())
    }
}

/// What a combiner may hash.
#[expect(missing_debug_implementations, reason = "it holds secrets")]
pub struct Transcript<'a> {
    pub name: &'static str,
    /// The two halves' secrets.
    pub lattice: &'a [u8],
    pub curve: &'a [u8],
    /// The lattice half, and the sender's point.
    pub ciphertext: [&'a [u8]; 2],
    pub lattice_hashes_ciphertext: bool,
    pub recipient: &'a [u8],
}

impl<C: Curve, K: Kem> Hybrid<C, K> {
    const JOINED_NAME: &Name = &Name::join(C::PREFIX, K::NAME);
    /// Where the part of the public key that is hashed begins. A secret key ends with a copy of it.
    const HASHED_FROM: usize = if C::HASHES_LATTICE_KEY {
        0
    } else {
        K::PUBLIC_KEY_SIZE
    };

    /// Both halves' randomness from one seed: `length` bytes for `K`, then a scalar.
    fn split_seed(label: &str, seed: &[u8], length: usize) -> SecretBuffer {
        Prf(Self::NAME).expand(label, &[seed], length + C::SCALAR_SIZE)
    }

    /// Adds the curve's half to keys that have their lattice half.
    fn complete_keys(scalar: &[u8], public: &mut [u8], secret: &mut [u8]) {
        C::public_point(scalar, &mut public[K::PUBLIC_KEY_SIZE..]);
        let rest = &mut secret[K::SECRET_KEY_SIZE..];
        rest[..C::SCALAR_SIZE].copy_from_slice(scalar);
        rest[C::SCALAR_SIZE..].copy_from_slice(&public[Self::HASHED_FROM..]);
    }

    /// Agrees with the other party's `point`, and combines.
    fn conclude(
        lattice: &[u8],
        [scalar, point]: [&[u8]; 2],
        ciphertext: &[u8],
        recipient: &[u8],
        shared: &mut [u8],
    ) {
        let mut curve = SecretBuffer::zeroed(C::SCALAR_SIZE);
        C::agree(scalar, point, &mut curve);
        let transcript = Transcript {
            name: Self::NAME,
            lattice,
            curve: &curve,
            ciphertext: ciphertext.split_at(K::CIPHERTEXT_SIZE).into(),
            lattice_hashes_ciphertext: K::HASHES_CIPHERTEXT,
            recipient,
        };
        C::combine(transcript, shared);
    }
}

/// The lanes lie above whichever half is deeper.
const fn stack_depth(lattice: usize, curve: usize) -> usize {
    (4 << 10) + if lattice > curve { lattice } else { curve }
}

impl<C: Curve, K: Kem> Kem for Hybrid<C, K> {
    const NAME: &str = Self::JOINED_NAME.as_str();
    const PUBLIC_KEY_SIZE: usize = K::PUBLIC_KEY_SIZE + C::POINT_SIZE;
    const CIPHERTEXT_SIZE: usize = K::CIPHERTEXT_SIZE + C::POINT_SIZE;
    const SHARED_SECRET_SIZE: usize = DIGEST_SIZE;
}

impl<C: Curve, K: Kem> RawKem for Hybrid<C, K> {
    const SECRET_KEY_SIZE: usize =
        K::SECRET_KEY_SIZE + C::SCALAR_SIZE + Self::PUBLIC_KEY_SIZE - Self::HASHED_FROM;
    const SEED_SIZE: usize = DIGEST_SIZE;
    const COINS_SIZE: usize = DIGEST_SIZE;
    const HASHES_CIPHERTEXT: bool = true;
    /// Only by the lattice half.
    const RECOGNISES_CIPHERTEXTS: bool = K::RECOGNISES_CIPHERTEXTS;
    const IS_QUICK: bool = K::IS_QUICK && C::IS_QUICK;
    const STACK_DEPTH: usize = stack_depth(K::STACK_DEPTH, C::STACK_DEPTH);
    const DECAPSULATION_STACK_DEPTH: usize = stack_depth(greatest_depth::<K>(), C::STACK_DEPTH);
    type Prepared = K::Prepared;

    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
        let seeds = Self::split_seed("hybrid-seed", seed, K::SEED_SIZE);
        let (seed, scalar) = seeds.split_at(K::SEED_SIZE);
        let lattice = &mut public[..K::PUBLIC_KEY_SIZE];
        K::raw_generate(seed, lattice, &mut secret[..K::SECRET_KEY_SIZE]);
        Self::complete_keys(scalar, public, secret);
    }

    fn raw_prepare(public: &[u8]) -> K::Prepared {
        K::raw_prepare(&public[..K::PUBLIC_KEY_SIZE])
    }

    fn raw_expand_secret(secret: &[u8]) -> Option<K::Prepared> {
        K::raw_expand_secret(&secret[..K::SECRET_KEY_SIZE])
    }

    fn raw_encapsulate(
        public: &[u8],
        prepared: Option<&K::Prepared>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) {
        Lanes::run(async |lanes| {
            Self::raw_encapsulate_in(lanes, public, prepared, None, coins, ciphertext, shared).await
        });
    }

    fn raw_decapsulate(
        secret: &[u8],
        prepared: Option<&K::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) {
        Self::raw_recognise(secret, prepared, ciphertext, shared);
    }

    fn raw_recognise(
        secret: &[u8],
        prepared: Option<&K::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> Choice {
        Lanes::run(async |lanes| {
            Self::raw_recognise_in(lanes, secret, prepared, ciphertext, shared).await
        })
    }

    async fn raw_generate_in(
        lanes: &Lanes,
        seed: &[u8],
        public: &mut [u8],
        secret: &mut [u8],
    ) -> Option<K::Prepared> {
        let seeds = Self::split_seed("hybrid-seed", seed, K::SEED_SIZE);
        let (seed, scalar) = seeds.split_at(K::SEED_SIZE);
        let lattice = &mut public[..K::PUBLIC_KEY_SIZE];
        let lattice_secret = &mut secret[..K::SECRET_KEY_SIZE];
        let expanded = K::raw_generate_in(lanes, seed, lattice, lattice_secret).await;
        Self::complete_keys(scalar, public, secret);
        expanded
    }

    fn raw_hash_key_in(lanes: &Lanes, public: &[u8]) -> impl Future<Output = Option<KeyHash>> {
        K::raw_hash_key_in(lanes, &public[..K::PUBLIC_KEY_SIZE])
    }

    async fn raw_encapsulate_in(
        lanes: &Lanes,
        public: &[u8],
        prepared: Option<&K::Prepared>,
        hash: Option<&KeyHash>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) {
        let all_coins = Self::split_seed("hybrid-coins", coins, K::COINS_SIZE);
        let (coins, scalar) = all_coins.split_at(K::COINS_SIZE);
        let (key, point) = public.split_at(K::PUBLIC_KEY_SIZE);
        let (sent, sender) = ciphertext.split_at_mut(K::CIPHERTEXT_SIZE);
        let mut lattice = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
        K::raw_encapsulate_in(lanes, key, prepared, hash, coins, sent, &mut lattice).await;
        C::public_point(scalar, sender);
        let recipient = &public[Self::HASHED_FROM..];
        Self::conclude(&lattice, [scalar, point], ciphertext, recipient, shared);
    }

    async fn raw_recognise_in(
        lanes: &Lanes,
        secret: &[u8],
        prepared: Option<&K::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> Choice {
        let (secret, rest) = secret.split_at(K::SECRET_KEY_SIZE);
        let (scalar, recipient) = rest.split_at(C::SCALAR_SIZE);
        let (sent, sender) = ciphertext.split_at(K::CIPHERTEXT_SIZE);
        let mut lattice = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
        let is_ours = K::raw_recognise_in(lanes, secret, prepared, sent, &mut lattice).await;
        Self::conclude(&lattice, [scalar, sender], ciphertext, recipient, shared);
        is_ours
    }

    fn check_public_key(public: &[u8]) -> Result<(), Error> {
        let (lattice, point) = public.split_at(K::PUBLIC_KEY_SIZE);
        C::check_point(Self::NAME, "public key", point)?;
        K::check_public_key(lattice)
    }

    fn check_identity(public: &[u8]) -> Result<(), Error> {
        let (lattice, point) = public.split_at(K::PUBLIC_KEY_SIZE);
        C::check_identity(Self::NAME, point)?;
        K::check_identity(lattice)
    }

    fn check_ciphertext(ciphertext: &[u8]) -> Result<(), Error> {
        let (lattice, point) = ciphertext.split_at(K::CIPHERTEXT_SIZE);
        C::check_point(Self::NAME, "ciphertext", point)?;
        K::check_ciphertext(lattice)
    }
}

impl<C: Curve, K: CcaKem> CcaKem for Hybrid<C, K> {
    fn raw_public_key(secret: &[u8], public: &mut [u8]) {
        let (public, point) = public.split_at_mut(K::PUBLIC_KEY_SIZE);
        K::raw_public_key(&secret[..K::SECRET_KEY_SIZE], public);
        point.copy_from_slice(&secret[Self::SECRET_KEY_SIZE - C::POINT_SIZE..]);
    }
}

impl<C: Curve, K: StaticKem> StaticKem for Hybrid<C, K> {
    const IS_FIT: () = K::IS_FIT;
}

latkex_core::__impl_rustcrypto!(X25519Hybrid<latkex_ring_lwe::NewHope512Cca>);
latkex_core::__impl_rustcrypto!(X25519Hybrid<latkex_ring_lwe::NewHope1024Cca>);

//! From a KEM whose keys are used once to one whose keys may be reused.

use core::marker::PhantomData;

use latkex_core::hazmat::{RawKem, greatest_depth};
use latkex_core::secret::{SecretBuffer, equal, reject_unless};
use latkex_core::subtle::Choice;
use latkex_core::{CcaKem, Error, Kem, StaticKem};
use latkex_ring_lwe::NewHopeUsenix;

use crate::handshake::prf::{DIGEST_SIZE, Digest, Prf};
use latkex_core::name::Name;

/// The Fujisaki-Okamoto transform of the passively secure KEM `K`: secure against chosen
/// ciphertexts, so that its keys may be reused.
///
/// The coins for `K` are a hash of a message that the ciphertext carries. The receiver encrypts that
/// message again, and answers any other ciphertext with a pseudorandom secret. Public keys are `K`'s,
/// ciphertexts are 64 bytes longer, and the name is `K`'s before `-FO`.
///
/// ```
/// use latkex_ake::{FujisakiOkamoto, SecretKey};
/// use latkex_ring_lwe::NewHopeUsenix;
/// use rand::{rand_core::UnwrapErr, rngs::SysRng};
///
/// let mut rng = UnwrapErr(SysRng);
/// let secret = SecretKey::<FujisakiOkamoto<NewHopeUsenix>>::generate(&mut rng);
/// for _ in 0..3 {
///     let (ciphertext, sent) = secret.public_key().encapsulate(&mut rng);
///     assert_eq!(secret.decapsulate(&ciphertext)?, sent);
/// }
/// # Ok::<(), latkex_ake::KeyError>(())
/// ```
///
/// # The failure rate caps the claim
///
/// An honest ciphertext on which `K` fails is rejected, its sender sees that, and each such failure
/// tells something about the secret key. So the proof gives no more security than `K`'s failure
/// rate does: **2⁻⁶⁰ for NewHope-USENIX and 2⁻²⁸ for JarJar**, far from their lattice estimates.
/// An attacker needs fewer than 2⁶⁰ queries, too, by first searching offline for coins with large
/// noise. Hashing the public key into the coins only makes each search good for one victim. For keys
/// that live long, use a KEM that was designed for it, such as FrodoKEM or NewHope1024-CCA.
#[derive(Debug)]
pub struct FujisakiOkamoto<K>(PhantomData<fn() -> K>);

/// A KEM whose honest exchanges fail at most once in 2⁵⁵. Only such a one can be
/// [transformed](FujisakiOkamoto), as failures give a reused key away.
///
/// ```compile_fail,E0277
/// # use latkex_ake::{FujisakiOkamoto, SecretKey};
/// let _: Option<SecretKey<FujisakiOkamoto<latkex_lwe_frodo::FrodoParanoid>>> = None;
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to fail rarely enough for the Fujisaki-Okamoto transform",
    note = "use a KEM that was designed for reuse, such as FrodoKEM, or `CustomFrodoKem` for a set of your own"
)]
pub trait RarelyFails: Kem {}

impl RarelyFails for NewHopeUsenix {}
/// For study only. Its paper claims that rate, but the bound that holds is 2⁻²⁸.
#[cfg(feature = "research")]
impl RarelyFails for latkex_ring_lwe::research::JarJar {}

/// r ‖ k.
const MESSAGE_SIZE: usize = 2 * DIGEST_SIZE;

impl<K: RarelyFails> FujisakiOkamoto<K> {
    const JOINED_NAME: &Name = &Name::join(K::NAME, "-FO");
    const PRF: Prf = Prf(Self::NAME);

    fn hash_public_key(public: &[u8]) -> Digest {
        Self::PRF.digest("fo-public-key", &[public])
    }

    /// `K`'s secret key, the public key, its hash, and z.
    fn split_secret_key(secret: &[u8]) -> [&[u8]; 4] {
        let (inner, rest) = secret.split_at(K::SECRET_KEY_SIZE);
        let (public, rest) = rest.split_at(K::PUBLIC_KEY_SIZE);
        let (public_hash, z) = rest.split_at(DIGEST_SIZE);
        [inner, public, public_hash, z]
    }

    /// `value` XOR a hash of `key`. κ is hashed too, as some KEMs give raw bits.
    fn masked(label: &str, key: &[u8], value: &[u8]) -> Digest {
        let mut mask = Self::PRF.digest(label, &[key]);
        for (mask, byte) in mask.iter_mut().zip(value) {
            *mask ^= byte;
        }
        mask
    }

    /// Writes the one ciphertext that belongs to r and k: c₀ ‖ r ⊕ H(κ) ‖ k ⊕ H(r).
    fn encrypt(
        public: &[u8],
        prepared: Option<&K::Prepared>,
        [r, k, public_hash]: [&[u8]; 3],
        ciphertext: &mut [u8],
    ) {
        let coins = Self::PRF.expand("fo-coins", &[r, k, public_hash], K::COINS_SIZE);
        let (c0, message) = ciphertext.split_at_mut(K::CIPHERTEXT_SIZE);
        let mut kappa = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
        K::raw_encapsulate(public, prepared, &coins, c0, &mut kappa);
        message[..DIGEST_SIZE].copy_from_slice(&Self::masked("fo-mask-r", &kappa, r));
        message[DIGEST_SIZE..].copy_from_slice(&Self::masked("fo-mask-k", r, k));
    }

    fn bind(k: &[u8], ciphertext: &[u8], shared: &mut [u8]) {
        Self::PRF
            .stream("fo-secret", &[k, ciphertext])
            .squeeze(shared);
    }
}

impl<K: RarelyFails> Kem for FujisakiOkamoto<K> {
    const NAME: &str = Self::JOINED_NAME.as_str();
    const PUBLIC_KEY_SIZE: usize = K::PUBLIC_KEY_SIZE;
    const CIPHERTEXT_SIZE: usize = K::CIPHERTEXT_SIZE + MESSAGE_SIZE;
    const SHARED_SECRET_SIZE: usize = DIGEST_SIZE;
}

impl<K: RarelyFails> RawKem for FujisakiOkamoto<K> {
    const SECRET_KEY_SIZE: usize = K::SECRET_KEY_SIZE + K::PUBLIC_KEY_SIZE + 2 * DIGEST_SIZE;
    const SEED_SIZE: usize = K::SEED_SIZE + DIGEST_SIZE;
    const COINS_SIZE: usize = MESSAGE_SIZE;
    const HASHES_CIPHERTEXT: bool = true;
    const RECOGNISES_CIPHERTEXTS: bool = true;
    const STACK_DEPTH: usize = K::STACK_DEPTH + (2 << 10);
    const DECAPSULATION_STACK_DEPTH: usize = greatest_depth::<K>() + (2 << 10);
    /// With the public key's hash.
    type Prepared = (K::Prepared, Digest);

    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
        let (seed, z) = seed.split_at(K::SEED_SIZE);
        let (inner, rest) = secret.split_at_mut(K::SECRET_KEY_SIZE);
        K::raw_generate(seed, public, inner);
        let (public_copy, rest) = rest.split_at_mut(K::PUBLIC_KEY_SIZE);
        public_copy.copy_from_slice(public);
        rest[..DIGEST_SIZE].copy_from_slice(&Self::hash_public_key(public));
        rest[DIGEST_SIZE..].copy_from_slice(z);
    }

    fn raw_prepare(public: &[u8]) -> Self::Prepared {
        (K::raw_prepare(public), Self::hash_public_key(public))
    }

    fn raw_encapsulate(
        public: &[u8],
        prepared: Option<&Self::Prepared>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) {
        let (r, k) = coins.split_at(DIGEST_SIZE);
        let public_hash = prepared.map_or_else(|| Self::hash_public_key(public), |key| key.1);
        let prepared = prepared.map(|key| &key.0);
        Self::encrypt(public, prepared, [r, k, &public_hash], ciphertext);
        Self::bind(k, ciphertext, shared);
    }

    fn raw_decapsulate(
        secret: &[u8],
        prepared: Option<&Self::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) {
        Self::raw_recognise(secret, prepared, ciphertext, shared);
    }

    fn raw_recognise(
        secret: &[u8],
        prepared: Option<&Self::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> Choice {
        let [inner, public, public_hash, z] = Self::split_secret_key(secret);
        let prepared = prepared.map(|key| &key.0);
        let (c0, message) = ciphertext.split_at(K::CIPHERTEXT_SIZE);
        let mut kappa = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
        // Anyone can see that c₀ is malformed. No message encrypts to it, so it is rejected below.
        if K::check_ciphertext(c0).is_ok() {
            K::raw_decapsulate(inner, prepared, c0, &mut kappa);
        }
        let r = Self::masked("fo-mask-r", &kappa, &message[..DIGEST_SIZE]);
        let mut k = Self::masked("fo-mask-k", &r, &message[DIGEST_SIZE..]);

        let mut expected = SecretBuffer::zeroed(ciphertext.len());
        Self::encrypt(public, prepared, [&r, &k, public_hash], &mut expected);
        let is_valid = equal(&expected, ciphertext);
        reject_unless(is_valid, &mut k, z);
        Self::bind(&k, ciphertext, shared);
        is_valid
    }

    fn check_public_key(public: &[u8]) -> Result<(), Error> {
        K::check_public_key(public)
    }

    fn check_identity(public: &[u8]) -> Result<(), Error> {
        K::check_identity(public)
    }
}

impl<K: RarelyFails> CcaKem for FujisakiOkamoto<K> {
    fn raw_public_key(secret: &[u8], public: &mut [u8]) {
        public.copy_from_slice(Self::split_secret_key(secret)[1]);
    }
}

impl<K: RarelyFails> StaticKem for FujisakiOkamoto<K> {}

//! The handshake that authenticates with KEMs.

use alloc::vec::Vec;
use core::marker::PhantomData;

use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::{SecretBuffer, reject_unless};
use latkex_core::side_by_side::{self, decapsulate, encapsulate, generate, hashed, recognise};
use latkex_core::subtle::{Choice, ConditionallySelectable};
use latkex_core::{Kem, PublicKey, SecretKey, SharedSecret, StaticKem, hazmat};
use latkex_simd::keccak::{Lanes, join};
use latkex_simd::taint::declassified;

use super::coins::{Coins, Fresh};
use super::framing::opening_in;
use super::prf::{DIGEST_SIZE, Digest, Prf};
use super::protocol::{Answer, First, Protocol, TwoPass};
use crate::{Error, Identity, KeyError, PublicIdentity, Suite};

/// The protocol of Fujioka, Suzuki, Xagawa and Yoneyama, with key confirmation both ways.
///
/// Each side encapsulates to the other's `Static` key, and the responder also to an `Ephemeral` key
/// of the initiator's. The session needs all three secrets, so it is authenticated both ways and
/// stays safe if both static keys leak later. Identities are not hidden.
///
/// eFrodoKEM cannot be the static KEM, alone or in a hybrid:
///
/// ```compile_fail,E0277
/// # use {latkex_ake::*, latkex_lwe_frodo::*};
/// # enum Unfit {}
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Protocol = Fsxy<EFrodoKem1344Aes, EFrodoKem1344Aes>;
/// }
/// ```
///
/// ```compile_fail,E0277
/// # use {latkex_ake::*, latkex_lwe_frodo::*};
/// # enum Unfit {}
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Protocol = Fsxy<X25519Hybrid<EFrodoKem1344Aes>, EFrodoKem1344Aes>;
/// }
/// ```
///
/// Nor can a passively secure KEM:
///
/// ```compile_fail,E0277
/// # use {latkex_ake::*, latkex_ring_lwe::*};
/// # enum Unfit {}
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Protocol = Fsxy<NewHope1024Cpa, NewHope1024Cpa>;
/// }
/// ```
///
/// Nor can a FrodoKEM set of your own that fails more often than once in 2¹²⁸:
///
/// ```compile_fail,E0080
/// # use {latkex_ake::*, latkex_lwe_frodo::research::*};
/// # enum Unfit {}
/// # enum Noisy {}
/// # impl FrodoKemDesign for Noisy {
/// #   const NAME: &str = "noisy";
/// #   const GENERATOR: Generator = Generator::Aes;
/// #   const PARAMETERS: FrodoParameters = FrodoParameters {
/// #       n: 592, q: 4096, variance: 1.0, weights: &[1570, 990, 248, 24, 1], bits_per_entry: 3, n_bar: 8, m_bar: 8,
/// #   };
/// # }
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Protocol = Fsxy<X25519Hybrid<CustomFrodoKem<Noisy>>, CustomFrodoKem<Noisy>>;
/// }
/// Identity::<Unfit>::generate(&mut rand::rng());
/// ```
///
/// Nor can one whose secret has only 64 bits:
///
/// ```compile_fail,E0080
/// # use {latkex_ake::*, latkex_lwe_frodo::research::*};
/// # enum Unfit {}
/// # enum Short {}
/// # impl FrodoKemDesign for Short {
/// #   const NAME: &str = "short";
/// #   const GENERATOR: Generator = Generator::Aes;
/// #   const PARAMETERS: FrodoParameters = FrodoParameters {
/// #       n: 592, q: 16384, variance: 1.0, weights: &[1570, 990, 248, 24, 1], bits_per_entry: 1, n_bar: 8, m_bar: 8,
/// #   };
/// # }
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Protocol = Fsxy<CustomFrodoKem<Short>, CustomFrodoKem<Short>>;
/// }
/// Identity::<Unfit>::generate(&mut rand::rng());
/// ```
#[derive(Debug)]
pub struct Fsxy<Static: StaticKem, Ephemeral: Kem>(PhantomData<(Static, Ephemeral)>);

impl<K: StaticKem, T: Kem> Protocol for Fsxy<K, T> {
    const PUBLIC_KEY_SIZE: usize = K::PUBLIC_KEY_SIZE;
    const IS_QUICK: bool = K::IS_QUICK && T::IS_QUICK;
    type Secret = SecretKey<K>;
    type Public = PublicKey<K>;

    fn generate<R: CryptoRng + ?Sized>(_: Prf, rng: &mut R) -> SecretKey<K> {
        SecretKey::generate(rng)
    }

    fn public(secret: &SecretKey<K>) -> PublicKey<K> {
        let () = K::IS_FIT;
        hashed_once(secret.public_key().clone())
    }

    fn read_secret(_: Prf, bytes: &[u8]) -> Result<SecretKey<K>, KeyError> {
        // No scalar fits a point of low order, so this refuses one too.
        SecretKey::from_bytes(bytes)
    }

    fn read_public(_: Prf, bytes: &[u8]) -> Result<PublicKey<K>, KeyError> {
        let () = K::IS_FIT;
        let public = PublicKey::from_bytes(bytes)?;
        K::check_identity(bytes)?;
        Ok(hashed_once(public))
    }

    fn secret_bytes(secret: &SecretKey<K>) -> &[u8] {
        secret.as_bytes()
    }

    fn public_bytes(public: &PublicKey<K>) -> &[u8] {
        public.as_bytes()
    }

    fn hides(secret: &SecretKey<K>, other: &PublicKey<K>) -> bool {
        let sent = hazmat::encapsulate(other, &alloc::vec![0; K::COINS_SIZE]);
        let opened = sent.and_then(|(ciphertext, _)| hazmat::recognise(secret, &ciphertext));
        // Anyone could see that the two public keys share a part.
        opened.is_ok_and(|(_, is_ours)| declassified(is_ours))
    }

    fn prepare_secret(secret: &SecretKey<K>) -> Option<SecretKey<K>> {
        Some(secret.clone().into_prepared())
    }

    fn prepare_public(public: &PublicKey<K>) -> Option<PublicKey<K>> {
        Some(public.clone().into_prepared())
    }
}

/// A static key is hashed when it is read, and not in each handshake.
fn hashed_once<K: Kem>(key: PublicKey<K>) -> PublicKey<K> {
    Lanes::run(async |lanes| hashed(lanes, key).await)
}

/// The offer is c_S ‖ pk_T, and the answer c_R ‖ c_T. What is independent runs side by side.
impl<K: StaticKem, T: Kem> TwoPass for Fsxy<K, T> {
    const SIZES: [usize; 2] = [
        K::CIPHERTEXT_SIZE + T::PUBLIC_KEY_SIZE,
        K::CIPHERTEXT_SIZE + T::CIPHERTEXT_SIZE,
    ];
    /// k_S and sk_T.
    type Offered = (SharedSecret, side_by_side::OneUse<T>);
    const CHOOSES_IDENTITY: bool = K::RECOGNISES_CIPHERTEXTS;

    fn offer<S: Suite<Protocol = Self>>(
        _: &Identity<S>,
        peer: &PublicIdentity<S>,
        _: &[u8],
        coins: &Coins,
    ) -> Result<(Self::Offered, Vec<u8>), Error> {
        let coins_s = coins.bytes("coins-S", K::COINS_SIZE);
        let seed_t = coins.bytes("seed-T", T::SEED_SIZE);
        let ((c_s, k_s), (sk_t, pk_t)) = side_by_side::run::<K, T, _>(async |lanes| {
            join(
                encapsulate(lanes, peer.key(), &coins_s),
                generate(lanes, &seed_t),
            )
            .await
        });
        Ok(((k_s, sk_t), [&c_s, pk_t.as_bytes()].concat()))
    }

    fn answer<S: Suite<Protocol = Self>>(
        identities: &[Identity<S>],
        peer: &PublicIdentity<S>,
        first: First,
        offer: &[u8],
        fresh: &Fresh,
    ) -> Result<Answer, Error> {
        let prf = Prf(S::NAME);
        let (c_s, pk_t) = offer.split_at(K::CIPHERTEXT_SIZE);
        let pk_t = PublicKey::<T>::from_bytes(pk_t).map_err(Error::Malformed)?;

        let (recipient, pk_t) = side_by_side::run::<K, T, _>(async |lanes| {
            join(
                choose_recipient(lanes, identities, &first, c_s),
                hashed(lanes, pk_t),
            )
            .await
        });
        let own = &recipient?;

        let coins = Coins::from_digest(prf, &own.d_r, fresh, &own.opening);
        let coins_r = coins.bytes("coins-R", K::COINS_SIZE);
        let coins_t = coins.bytes("coins-T", T::COINS_SIZE);
        let ((c_r, k_r), (c_t, k_t)) = side_by_side::run::<K, T, _>(async |lanes| {
            join(
                encapsulate(lanes, peer.key(), &coins_r),
                encapsulate(lanes, &pk_t, &coins_t),
            )
            .await
        });
        let shared = [&own.k_s, k_r.as_bytes(), k_t.as_bytes()];
        Ok(Answer {
            secret: secret(prf, shared, &own.opening, [&c_r, &c_t]),
            bytes: [c_r, c_t].concat(),
            identity: own.place,
        })
    }

    fn agree<S: Suite<Protocol = Self>>(
        (k_s, sk_t): Self::Offered,
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        first: First,
        answer: &[u8],
    ) -> Result<Digest, Error> {
        let (c_r, c_t) = answer.split_at(K::CIPHERTEXT_SIZE);
        let (opening, (k_r, k_t)) = side_by_side::run::<K, T, _>(async |lanes| {
            let secrets = join(
                recognise(lanes, identity.key(), c_r),
                decapsulate(lanes, sk_t, c_t),
            );
            join(opening_in(lanes, peer, &first), secrets).await
        });
        let k_t = k_t.map_err(Error::Malformed)?;
        let (k_r, _) = k_r.map_err(Error::Malformed)?;
        let shared = [&k_s, &k_r, &k_t].map(SharedSecret::as_bytes);
        Ok(secret(Prf(S::NAME), shared, &opening, [c_r, c_t]))
    }
}

/// One of the responder's identities, and what message 1 gives with it. Which one it is stays secret,
/// so the fields that lie on the stack rely on the callers' wipe.
struct Recipient {
    k_s: SecretBuffer,
    opening: Digest,
    d_r: Digest,
    place: u8,
}

/// The identity that c_S was made for, or else the first. Each is tried, and no branch or address
/// shows which was taken: that would tell whether c_S is valid.
async fn choose_recipient<K: StaticKem, T: Kem, S: Suite<Protocol = Fsxy<K, T>>>(
    lanes: &Lanes,
    identities: &[Identity<S>],
    first: &First<'_>,
    c_s: &[u8],
) -> Result<Recipient, Error> {
    let mut chosen = Recipient {
        k_s: SecretBuffer::zeroed(K::SHARED_SECRET_SIZE),
        opening: [0; DIGEST_SIZE],
        d_r: [0; DIGEST_SIZE],
        place: 0,
    };
    for (place, identity) in (0u8..).zip(identities) {
        let (opening, opened) = join(
            opening_in(lanes, identity.public(), first),
            recognise(lanes, identity.key(), c_s),
        )
        .await;
        let (k_s, is_ours) = opened.map_err(Error::Malformed)?;
        let keep_earlier = Choice::from(u8::from(place > 0)) & !is_ours;
        reject_unless(keep_earlier, &mut chosen.k_s, k_s.as_bytes());
        reject_unless(keep_earlier, &mut chosen.opening, &opening);
        reject_unless(keep_earlier, &mut chosen.d_r, identity.secret_digest());
        chosen.place.conditional_assign(&place, !keep_earlier);
    }
    Ok(chosen)
}

fn secret(
    prf: Prf,
    [k_s, k_r, k_t]: [&[u8]; 3],
    opening: &Digest,
    [c_r, c_t]: [&[u8]; 2],
) -> Digest {
    prf.digest("secret", &[k_s, k_r, k_t, opening, c_r, c_t])
}

#[test]
fn a_static_key_is_hashed_when_it_is_made_or_read() {
    let made =
        Identity::<crate::suites::FsxyX25519NewHope1024>::generate(&mut latkex_testkit::rng(1));
    let read = PublicIdentity::<crate::suites::FsxyX25519NewHope1024>::from_bytes(
        made.public().as_bytes(),
    )
    .unwrap();
    let known = read.key().known_hash();
    assert!(known.is_some() && known == made.public().key().known_hash());
    // Only a handshake that takes the stored hash, and does not compute it again, can fail on a wrong one.
    let rng = &mut latkex_testkit::rng(2);
    let (alice, wrong) = (
        Identity::generate(rng),
        read.clone()
            .with_key(|key| Some(key.clone().with_hash(Some([0; 32])))),
    );
    for (peer, works) in [(read, true), (wrong, false)] {
        let (initiator, first) = crate::Initiator::start(&alice, &peer, b"", rng).unwrap();
        let (_, second) =
            crate::Responder::respond(&made, alice.public(), b"", &first, rng).unwrap();
        assert_eq!(initiator.finish(&second).is_ok(), works);
    }
}

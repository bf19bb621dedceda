//! An `a` that the caller chooses.

use alloc::vec;
use core::fmt;
use core::marker::PhantomData;

use latkex_core::Kem;
use latkex_core::ring::{RingElement, WideWord};

use super::exchange::Parameters;
use super::sets::kem;

/// The sets for which [`WithFixedA`] exists: BCNS, DXL, LPR and Singh's. It is not for
/// implementing elsewhere.
pub trait TakesFixedA: Kem + Parameters {}

/// A public polynomial `a` that both parties know beforehand.
pub trait FixedA: 'static {
    /// The parameter set.
    type Set: TakesFixedA;
    /// The name of the resulting KEM. Give each `a` its own.
    const NAME: &'static str;

    /// Writes the n coefficients, the constant one first. They are taken modulo q, and must be
    /// the same at every call.
    fn write(coefficients: &mut [u32]);
}

/// A set on the caller's `a`, as in the papers. Its public key has no seed, so it is 32 bytes
/// shorter. With the `a` of BCNS's authors, [`Bcns`](super::Bcns) exchanges their messages.
///
/// **`a` must be uniformly random, and from someone you trust**: whoever chooses it can hide a
/// trapdoor in it. All exchanges on one `a` fall together if its lattice is broken. As with the
/// set itself, keys are used once and the shared secret is raw bits that must be hashed.
///
/// ```
/// use latkex_ring_lwe::research::{Bcns, FixedA, WithFixedA};
/// use latkex_ring_lwe::EphemeralSecret;
/// use shake::{Shake128, digest::{ExtendableOutput, Update, XofReader}};
///
/// struct OurA;
///
/// impl FixedA for OurA {
///     type Set = Bcns;
///     const NAME: &str = "BCNS-example";
///
///     fn write(coefficients: &mut [u32]) {
///         let mut stream = Shake128::default().chain(Self::NAME).finalize_xof();
///         for coefficient in coefficients {
///             let mut word = [0; 4];
///             stream.read(&mut word);
///             *coefficient = u32::from_le_bytes(word);
///         }
///     }
/// }
///
/// let rng = &mut rand::rng();
/// let (secret, public) = EphemeralSecret::<WithFixedA<OurA>>::generate(rng);
/// assert_eq!(public.as_bytes().len(), 4096);
/// let (reply, raw_bits) = public.encapsulate(rng);
/// assert_eq!(secret.decapsulate(&reply)?, raw_bits);
/// # Ok::<(), latkex_ring_lwe::Error>(())
/// ```
pub struct WithFixedA<A: FixedA>(PhantomData<fn() -> A>);

impl<A: FixedA> fmt::Debug for WithFixedA<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WithFixedA<{}>", A::NAME)
    }
}

type Ring<A> = <<A as FixedA>::Set as Parameters>::Ring;

pub(super) fn read_a<A: FixedA>(_empty_seed: &[u8]) -> Ring<A> {
    let (mut coefficients, mut a) = (vec![0; Ring::<A>::N], Ring::<A>::ZERO);
    A::write(&mut coefficients);
    for (word, coefficient) in a.words_mut().iter_mut().zip(coefficients) {
        *word = WideWord::truncate((u64::from(coefficient) % Ring::<A>::Q) as i64);
    }
    a
}

kem!([A: FixedA] WithFixedA<A>, A::Set, A::NAME, 0, read_a::<A>);

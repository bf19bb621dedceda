//! The unauthenticated exchanges: latkex's, other implementations of them, and their rivals.

use std::marker::PhantomData;

use latkex_ake::research;
use latkex_core::Kem;
use latkex_estimate::{Lwe, Scheme};
use latkex_lwe_frodo::research::RuntimeFrodo;
use latkex_lwe_frodo::*;
use rand::rngs::StdRng;
use rustls::crypto::ring::kx_group;

use super::Security::{Broken, Claimed, CoreSvp, Unrated};
use super::Tuning::{Library, Tuned, Untuned};
use super::{Case, Kind, Stopwatch};
use crate::comparators::crates::{Ecdh, RustCrypto, TlsGroup, X25519};
use crate::comparators::{
    Exchange, OfCurve, OfKem, dh, ntru::Ntru743, ouroboros, rsa::Rsa3072, sidh,
};

/// How the name of a set from a file ends: the 2016 exchange, and FrodoKEM.
pub const SET_ENDINGS: [&str; 2] = [" (own exchange)", " (own KEM)"];
const OPERATIONS: &[&str] = &["keygen", "encaps", "decaps"];
/// Ouroboros on the lengths of Borges et al. fails about once in 100.
const ATTEMPTS: usize = 8;
/// The implementation's name for what this crate holds.
const HERE: &str = "latkex-bench";

/// One exchange with fresh keys. One that reports a failure is not counted.
fn round(exchange: &dyn Exchange, rng: &mut StdRng, watch: &mut Stopwatch) {
    for _ in 0..ATTEMPTS {
        let mut attempt = watch.clone();
        let (first, finish) = attempt.time("keygen", || exchange.start(rng));
        let (reply, expected) = attempt.time("encaps", || exchange.respond(&first, rng));
        if let Some(key) = attempt.time("decaps", || finish(&reply)) {
            assert!(key == expected, "the parties' keys differ");
            (attempt.public_key, attempt.sent) = (first.len(), first.len() + reply.len());
            *watch = attempt;
            return;
        }
    }
    panic!("{ATTEMPTS} exchanges in a row failed");
}

fn case(scheme: &str, make: Box<dyn Fn() -> Box<dyn Exchange>>) -> Case {
    let prepare = move |mut rng| -> super::Round {
        let exchange = make();
        Box::new(move |watch| round(&*exchange, &mut rng, watch))
    };
    Case::ours(Kind::Kem, scheme, OPERATIONS, Box::new(prepare))
}

/// A case whose exchange is made when the case is prepared.
macro_rules! case {
    ($scheme:expr, $exchange:expr) => {
        case($scheme, Box::new(move || Box::new($exchange)))
    };
}

pub fn all() -> Vec<Case> {
    let mut cases = super::cases!(kem<K> => case!(K::NAME, OfKem::<K>(PhantomData)));
    // latkex's ML-KEM is the crate's.
    for case in cases.iter_mut().filter(|it| it.scheme == "ML-KEM-1024") {
        case.tuning = Library;
    }
    cases.extend(frodo_kem());
    #[cfg(feature = "liboqs")]
    cases.extend(liboqs());
    cases.extend(from_crates());
    let curves = [
        (
            case!("X25519", OfCurve::<research::X25519>(PhantomData)),
            128,
        ),
        (
            case!("ECDH-P384", OfCurve::<research::P384>(PhantomData)),
            192,
        ),
    ];
    cases.extend(
        curves.map(|(case, bits)| case.by("as in the hybrids", Tuned).rated(Claimed(bits))),
    );
    let ml_kem = case!("ML-KEM-768", RustCrypto::<ml_kem::MlKem768>(PhantomData));
    cases.push(ml_kem.by("ml-kem", Library).rated(ml_kem_768()));
    cases.extend(written_here());
    cases
}

/// The case of a set file. Its name says what it is, and so differs from every other's.
pub fn of_set(set: RuntimeFrodo) -> Case {
    let set = &*Box::leak(Box::new(set));
    let ending = SET_ENDINGS[usize::from(set.is_frodokem())];
    let security = Scheme::from_parameters(set.name(), set.describe()).security();
    case!(&format!("{}{ending}", set.name()), set).rated(CoreSvp(security.classical))
}

/// As the catalogue rates ML-KEM-1024, with three polynomials in place of four.
fn ml_kem_768() -> super::Security {
    let problem = Lwe::new(3 * 256, 3329.0, 1.0).and_then(|it| it.with_samples(4 * 256));
    let estimate = problem
        .expect("it is within the limits")
        .estimate(Default::default());
    let costs = estimate
        .primal
        .iter()
        .chain(&estimate.dual)
        .map(|it| it.classical as u32);
    costs.min().map_or(Unrated, CoreSvp)
}

fn frodo_kem() -> [Case; 6] {
    use frodo_kem::Algorithm;
    let sets = [
        (FrodoKem640Aes::NAME, Algorithm::FrodoKem640Aes),
        (FrodoKem976Aes::NAME, Algorithm::FrodoKem976Aes),
        (FrodoKem1344Aes::NAME, Algorithm::FrodoKem1344Aes),
        (FrodoKem640Shake::NAME, Algorithm::FrodoKem640Shake),
        (FrodoKem976Shake::NAME, Algorithm::FrodoKem976Shake),
        (FrodoKem1344Shake::NAME, Algorithm::FrodoKem1344Shake),
    ];
    sets.map(|(name, set)| case!(name, set).by("frodo-kem", Library))
}

/// What liboqs 0.13 calls FrodoKEM has no salt, and is now named eFrodoKEM.
#[cfg(feature = "liboqs")]
fn liboqs() -> Vec<Case> {
    use oqs::kem::Algorithm;
    oqs::init();
    let of = |name, set| {
        case!(name, oqs::kem::Kem::new(set).expect("its feature is on")).by("liboqs", Tuned)
    };
    vec![
        of(EFrodoKem640Aes::NAME, Algorithm::FrodoKem640Aes),
        of(EFrodoKem976Aes::NAME, Algorithm::FrodoKem976Aes),
        of(EFrodoKem1344Aes::NAME, Algorithm::FrodoKem1344Aes),
        of(EFrodoKem640Shake::NAME, Algorithm::FrodoKem640Shake),
        of(EFrodoKem976Shake::NAME, Algorithm::FrodoKem976Shake),
        of(EFrodoKem1344Shake::NAME, Algorithm::FrodoKem1344Shake),
        of("ML-KEM-768", Algorithm::MlKem768).rated(ml_kem_768()),
        of("ML-KEM-1024", Algorithm::MlKem1024),
    ]
}

fn from_crates() -> [Case; 5] {
    let rsa = Case {
        operations: &OPERATIONS[1..],
        ..case!("RSA-3072", Rsa3072)
    };
    let cases = [
        (case!("X25519", X25519), "x25519-dalek", Library, 128),
        (
            case!("ECDH-P256", TlsGroup(kx_group::SECP256R1)),
            "ring",
            Tuned,
            128,
        ),
        (
            case!("ECDH-P384", TlsGroup(kx_group::SECP384R1)),
            "ring",
            Library,
            192,
        ),
        (
            case!("ECDH-P521", Ecdh::<p521::NistP521>(PhantomData)),
            "p521",
            Library,
            256,
        ),
        (rsa, "rsa", Library, 128),
    ];
    cases.map(|(case, name, tuning, bits)| case.by(name, tuning).rated(Claimed(bits)))
}

fn written_here() -> impl Iterator<Item = Case> {
    let mut cases = vec![
        case!(Ntru743::NAME, OfKem::<Ntru743>(PhantomData)).rated(Claimed(256)),
        case!("SIDH-p434-broken", sidh::P434).rated(Broken),
        case!("SIDH-p751-broken", sidh::P751).rated(Broken),
    ];
    for group in dh::GROUPS {
        let name = format!("DH-{}", group.bits);
        // The sizes that NIST's table of equivalent strengths has.
        let security = match group.bits {
            2048 => Claimed(112),
            3072 => Claimed(128),
            _ => Unrated,
        };
        cases.push(case!(&name, dh::Dh::new(group)).rated(security));
    }
    for (name, bits, set) in ouroboros::PUBLISHED {
        cases.push(case!(&format!("Ouroboros-{name}"), set).rated(Claimed(bits)));
    }
    for set in ouroboros::BORGES {
        cases.push(case!(&format!("Ouroboros-Borges-{}", set.n), set));
    }
    cases.into_iter().map(|case| case.by(HERE, Untuned))
}

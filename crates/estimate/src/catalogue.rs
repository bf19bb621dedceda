//! Every name, and the lattice problems behind it. Both are read from the schemes' types.

use latkex_ake::research::*;
use latkex_ake::suites::*;
use latkex_ake::{Fsxy, FujisakiOkamoto, MlDsa65, Peikert, SignatureScheme, Suite, X25519Hybrid};
use latkex_bliss::*;
use latkex_core::parameters::{Construction, Described, Noise, Parameters};
use latkex_core::{Kem, StaticKem};
use latkex_lwe_frodo::research::*;
use latkex_lwe_frodo::*;
use latkex_ring_lwe::research::*;
use latkex_ring_lwe::*;

use crate::Warning;

/// One lattice problem that a scheme rests on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub name: &'static str,
    pub parameters: Parameters,
    /// Where that is not the convention's number.
    pub samples: Option<u32>,
    pub warning: Option<Warning>,
}

impl Part {
    pub fn of<T: Described>(name: &'static str) -> Self {
        let is_bliss = matches!(T::PARAMETERS.construction, Construction::Bliss { .. });
        Self {
            name,
            parameters: T::PARAMETERS,
            samples: is_bliss.then_some(T::PARAMETERS.n as u32),
            warning: None,
        }
    }
}

trait Parts {
    fn parts() -> Vec<Part>;
}

/// X25519 counts for nothing, as a quantum computer breaks it.
impl<K: Parts> Parts for X25519Hybrid<K> {
    fn parts() -> Vec<Part> {
        K::parts()
    }
}

impl<K: Parts> Parts for FujisakiOkamoto<K> {
    fn parts() -> Vec<Part> {
        let warning = Some(Warning::FailureRate);
        let warn = |part| Part { warning, ..part };
        K::parts().into_iter().map(warn).collect()
    }
}

impl<S: StaticKem + Parts, E: Kem + Parts> Parts for Fsxy<S, E> {
    fn parts() -> Vec<Part> {
        [S::parts(), E::parts()].concat()
    }
}

impl<S: SignatureScheme + Parts, E: Kem + Parts> Parts for Peikert<S, E> {
    fn parts() -> Vec<Part> {
        [S::parts(), E::parts()].concat()
    }
}

/// FIPS 204 has ℓ = 5 secret and k = 6 public polynomials of degree 256, and η = 4. The standard
/// fixes them, so the scheme does not export them.
impl Parts for MlDsa65 {
    fn parts() -> Vec<Part> {
        vec![Part {
            name: "ML-DSA-65",
            parameters: Parameters {
                n: 5 * 256,
                q: 8_380_417,
                noise: Noise::Uniform(4),
                construction: Construction::Other,
            },
            samples: Some(6 * 256),
            warning: None,
        }]
    }
}

pub(crate) struct Entry {
    pub name: &'static str,
    pub parts: fn() -> Vec<Part>,
}

/// A list of sets that each rest on one problem, and take their names from `$named`.
macro_rules! sets {
    ($list:ident, $named:ident, $warning:expr; $($set:ident)*) => {
        $(impl Parts for $set {
            fn parts() -> Vec<Part> {
                vec![Part { warning: $warning, ..Part::of::<Self>(<Self as $named>::NAME) }]
            }
        })*

        const $list: &[Entry] = &[$(Entry { name: <$set as $named>::NAME, parts: $set::parts }),*];
    };
}

sets! { KEMS, Kem, None;
    NewHope2015 NewHopeUsenix JarJar NewHope512Cpa NewHope512Cca NewHope1024Cpa NewHope1024Cca
    FrodoKem640Aes FrodoKem640Shake FrodoKem976Aes FrodoKem976Shake FrodoKem1344Aes FrodoKem1344Shake
    EFrodoKem640Aes EFrodoKem640Shake EFrodoKem976Aes EFrodoKem976Shake
    EFrodoKem1344Aes EFrodoKem1344Shake
    FrodoChallenge FrodoClassical FrodoRecommended FrodoParanoid
    Bcns Bcns91 Bcns180 Dxl76 Dxl150 Lpr100 Lpr192 Singh256 Singh512 Singh1024
}

sets! { TWO_PASS_ZZDSD, Suite, None; TwoPassZzdsd100 TwoPassZzdsd210 }
sets! { ONE_PASS_ZZDSD, Suite, Some(Warning::BrokenProtocol); OnePassZzdsd81 OnePassZzdsd160 }

sets! { SIGNATURES, ParameterSet, None;
    BlissI BlissII BlissIII BlissIV BlissBI BlissBII BlissBIII BlissBIV
}

const fn kem<K: Kem + Parts>() -> Entry {
    Entry {
        name: K::NAME,
        parts: K::parts,
    }
}

const fn suite<S: Suite<Protocol: Parts>>() -> Entry {
    Entry {
        name: S::NAME,
        parts: S::Protocol::parts,
    }
}

const TRANSFORMED: &[Entry] = &[kem::<JarJarFo>(), kem::<NewHopeUsenixFo>()];

const SUITES: &[Entry] = &[
    suite::<FsxyX25519FrodoKem976Aes>(),
    suite::<FsxyX25519NewHope1024>(),
    suite::<PeikertX25519NewHope1024MlDsa65>(),
    suite::<Fsxy106>(),
    suite::<Fsxy229>(),
    suite::<Peikert106>(),
    suite::<Peikert192>(),
];

const ML_DSA: &[Entry] = &[Entry {
    name: "ML-DSA-65",
    parts: MlDsa65::parts,
}];

/// What the name of a KEM's hybrid starts with.
pub(crate) const HYBRID_PREFIX: &str = "X25519-";

pub(crate) fn kems() -> impl Iterator<Item = &'static Entry> {
    KEMS.iter().chain(TRANSFORMED)
}

pub(crate) fn all() -> impl Iterator<Item = &'static Entry> {
    let others = [SIGNATURES, ML_DSA, SUITES, TWO_PASS_ZZDSD, ONE_PASS_ZZDSD];
    kems().chain(others.into_iter().flatten())
}

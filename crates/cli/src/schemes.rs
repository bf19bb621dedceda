//! Every scheme and suite that the program knows, one line each.

use std::io::{BufRead, Write};
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use latkex_ake::research::one_pass::OnePassSuite;
use latkex_ake::research::*;
use latkex_ake::suites::*;
use latkex_ake::{ConfirmingSuite, PublicIdentity, X25519Hybrid};
use latkex_bliss::{
    BlissBI, BlissBII, BlissBIII, BlissBIV, BlissI, BlissII, BlissIII, BlissIV, ParameterSet,
};
use latkex_core::{CcaKem, Kem, StaticKem};
use latkex_lwe_frodo::research::*;
use latkex_lwe_frodo::*;
use latkex_ring_lwe::research::*;
use latkex_ring_lwe::*;

use crate::drbg::Entropy;
use crate::encaps::StoredKeys;
use crate::exchange::Role;
use crate::keygen::{self, Pair};
use crate::pipe::Handshakes;
use crate::security::Standing::{self, Broken, Ordinary, Research};
use crate::security::warning;
use crate::sign::Signer;
use crate::speed::Timings;
use crate::{demo, exchange, kat, speed};

const LIMITED_USE: &str = "under 256 times";
const KEY_RECOVERY: &str =
    "a published attack recovers the receiver's static key (Gong and Zhao, ePrint 2016/913)";

pub static KEMS: &[KemEntry] = &[
    one_use::<NewHope2015>(Ordinary),
    one_use::<NewHopeUsenix>(Ordinary),
    one_use::<NewHope512Cpa>(Ordinary),
    unlimited::<NewHope512Cca>(Ordinary),
    one_use::<NewHope1024Cpa>(Ordinary),
    unlimited::<NewHope1024Cca>(Ordinary),
    unlimited::<FrodoKem640Aes>(Ordinary),
    unlimited::<FrodoKem640Shake>(Ordinary),
    unlimited::<FrodoKem976Aes>(Ordinary),
    unlimited::<FrodoKem976Shake>(Ordinary),
    unlimited::<FrodoKem1344Aes>(Ordinary),
    unlimited::<FrodoKem1344Shake>(Ordinary),
    limited::<EFrodoKem640Aes>(Ordinary),
    limited::<EFrodoKem640Shake>(Ordinary),
    limited::<EFrodoKem976Aes>(Ordinary),
    limited::<EFrodoKem976Shake>(Ordinary),
    limited::<EFrodoKem1344Aes>(Ordinary),
    limited::<EFrodoKem1344Shake>(Ordinary),
    unlimited::<X25519Hybrid<FrodoKem976Aes>>(Ordinary),
    limited::<X25519Hybrid<EFrodoKem976Aes>>(Ordinary),
    unlimited::<X25519Hybrid<NewHope1024Cca>>(Ordinary),
    one_use::<X25519Hybrid<NewHope1024Cpa>>(Ordinary),
    one_use::<FrodoRecommended>(Ordinary),
    one_use::<FrodoParanoid>(Ordinary),
    one_use::<FrodoChallenge>(Research),
    one_use::<FrodoClassical>(Research),
    one_use::<JarJar>(Research),
    unlimited::<JarJarFo>(Research),
    unlimited::<NewHopeUsenixFo>(Research),
    one_use::<Bcns>(Research),
    one_use::<Bcns91>(Research),
    one_use::<Bcns180>(Research),
    one_use::<Dxl76>(Research),
    one_use::<Dxl150>(Research),
    one_use::<Lpr100>(Research),
    one_use::<Lpr192>(Research),
    one_use::<Singh256>(Research),
    one_use::<Singh512>(Research),
    one_use::<Singh1024>(Research),
];

pub static SIGNATURES: &[SignatureEntry] = &[
    signature::<BlissI>(Ordinary),
    signature::<BlissII>(Ordinary),
    signature::<BlissIII>(Ordinary),
    signature::<BlissIV>(Ordinary),
    signature::<BlissBI>(Ordinary),
    signature::<BlissBII>(Ordinary),
    signature::<BlissBIII>(Ordinary),
    signature::<BlissBIV>(Ordinary),
];

/// The first is the default.
pub static SUITES: &[SuiteEntry] = &[
    confirming::<FsxyX25519FrodoKem976Aes>(Ordinary),
    confirming::<FsxyX25519NewHope1024>(Ordinary),
    confirming::<PeikertX25519NewHope1024MlDsa65>(Ordinary),
    confirming::<Fsxy106>(Research),
    confirming::<Fsxy229>(Research),
    confirming::<Peikert106>(Research),
    confirming::<Peikert192>(Ordinary),
    one_pass::<OnePassZzdsd81>(Broken(KEY_RECOVERY)),
    one_pass::<OnePassZzdsd160>(Broken(KEY_RECOVERY)),
    confirming::<TwoPassZzdsd100>(Research),
    confirming::<TwoPassZzdsd210>(Research),
];

pub struct KemEntry {
    pub name: &'static str,
    pub standing: Standing,
    /// How often one key may decapsulate.
    pub key_use: &'static str,
    pub public_key_size: usize,
    pub ciphertext_size: usize,
    pub shared_secret_size: usize,
    pub kat: fn(u64, Option<Entropy>, &mut dyn Write) -> Result<()>,
    pub exchange: fn(Role, &mut dyn BufRead, &mut dyn Write) -> Result<()>,
    pub speed: fn() -> Result<Timings>,
    stored_keys: Option<StoredKeys>,
}

impl KemEntry {
    /// What it can do with keys in files, after any warning about that.
    pub fn stored_keys(&self) -> Result<&StoredKeys> {
        let name = self.name;
        let keys = self.stored_keys.as_ref().with_context(|| {
            format!("{name} has no stored keys, as a reused one would leak; see `latkex exchange`")
        })?;
        self.standing.warn(name);
        if self.key_use == LIMITED_USE {
            warning(name, "for keys that receive fewer than 256 ciphertexts");
        }
        Ok(keys)
    }
}

const fn one_use<K: Kem>(standing: Standing) -> KemEntry {
    KemEntry {
        name: K::NAME,
        standing,
        key_use: "once",
        public_key_size: K::PUBLIC_KEY_SIZE,
        ciphertext_size: K::CIPHERTEXT_SIZE,
        shared_secret_size: K::SHARED_SECRET_SIZE,
        kat: kat::run::<K>,
        exchange: exchange::run::<K>,
        speed: speed::kem::<K>,
        stored_keys: None,
    }
}

const fn limited<K: CcaKem>(standing: Standing) -> KemEntry {
    KemEntry {
        key_use: LIMITED_USE,
        stored_keys: Some(StoredKeys::of::<K>()),
        speed: speed::reusable_kem::<K>,
        ..one_use::<K>(standing)
    }
}

const fn unlimited<K: StaticKem>(standing: Standing) -> KemEntry {
    KemEntry {
        key_use: "unlimited",
        ..limited::<K>(standing)
    }
}

pub struct SignatureEntry {
    pub name: &'static str,
    pub standing: Standing,
    pub public_key_size: usize,
    pub max_signature_size: usize,
    pub keygen: fn() -> Pair,
    pub signer: Signer,
    pub speed: fn() -> Result<Timings>,
}

const fn signature<P: ParameterSet>(standing: Standing) -> SignatureEntry {
    SignatureEntry {
        name: P::NAME,
        standing,
        public_key_size: P::PUBLIC_KEY_SIZE,
        max_signature_size: P::MAX_SIGNATURE_SIZE,
        keygen: keygen::signature::<P>,
        signer: Signer::of::<P>(),
        speed: speed::signature::<P>,
    }
}

pub struct SuiteEntry {
    pub name: &'static str,
    pub standing: Standing,
    pub public_key_size: usize,
    pub message_sizes: &'static [RangeInclusive<usize>],
    pub keygen: fn() -> Pair,
    pub handshakes: Option<Handshakes>,
    pub demo: fn(&mut dyn Write) -> Result<()>,
    pub speed: fn() -> Result<Timings>,
}

const fn confirming<S: ConfirmingSuite>(standing: Standing) -> SuiteEntry {
    SuiteEntry {
        name: S::NAME,
        standing,
        public_key_size: PublicIdentity::<S>::SIZE,
        message_sizes: const { &S::MESSAGE_SIZES },
        keygen: keygen::identity::<S>,
        handshakes: Some(Handshakes::of::<S>()),
        demo: demo::confirming::<S>,
        speed: speed::handshake::<S>,
    }
}

const fn one_pass<S: OnePassSuite>(standing: Standing) -> SuiteEntry {
    SuiteEntry {
        name: S::NAME,
        standing,
        public_key_size: PublicIdentity::<S>::SIZE,
        message_sizes: const { &[S::MESSAGE_SIZE..=S::MESSAGE_SIZE] },
        keygen: keygen::identity::<S>,
        handshakes: None,
        demo: demo::one_pass::<S>,
        speed: speed::one_pass::<S>,
    }
}

pub fn kem(name: &str) -> Result<&'static KemEntry, String> {
    let found = KEMS.iter().find(|kem| kem.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| "no KEM has this name; `latkex list` shows them".into())
}

pub fn signer(name: &str) -> Result<&'static SignatureEntry, String> {
    let found = SIGNATURES
        .iter()
        .find(|set| set.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| "no signature scheme has this name; `latkex list` shows them".into())
}

pub fn suite(name: &str) -> Result<&'static SuiteEntry, String> {
    let found = SUITES
        .iter()
        .find(|suite| suite.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let names: Vec<_> = SUITES.iter().map(|suite| suite.name).collect();
        format!(
            "no suite has this name; the suites are {}",
            names.join(", ")
        )
    })
}

/// A scheme or suite as `speed` sees it.
pub type Timed = (&'static str, Standing, fn() -> Result<Timings>);

/// Whatever has `text` in its name.
pub fn matching(text: &str) -> Vec<Timed> {
    let kems = KEMS.iter().map(|kem| (kem.name, kem.standing, kem.speed));
    let signatures = SIGNATURES
        .iter()
        .map(|set| (set.name, set.standing, set.speed));
    let suites = SUITES
        .iter()
        .map(|suite| (suite.name, suite.standing, suite.speed));
    let text = text.to_ascii_lowercase();
    kems.chain(signatures)
        .chain(suites)
        .filter(|(name, ..)| name.to_ascii_lowercase().contains(&text))
        .collect()
}

pub fn filter(text: &str) -> Result<String, String> {
    if matching(text).is_empty() {
        return Err("no name contains this; `latkex list` shows them".into());
    }
    Ok(text.into())
}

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
use crate::security::{Security, bits, warning};
use crate::sign::Signer;
use crate::speed::Timings;
use crate::{demo, exchange, kat, speed};

const FRODO_640: Security = bits(140, 127);
const FRODO_976: Security = bits(205, 186);
const FRODO_1344: Security = bits(270, 245);
const NEWHOPE_USENIX: Security = bits(281, 255);
const JARJAR: Security = bits(131, 118).research();
const NEWHOPE_512: Security = bits(112, 101);
const NEWHOPE_1024: Security = bits(257, 233);
const BLISS_I_AND_II: Security = bits(79, 72);
const BLISS_III: Security = bits(85, 77);
const BLISS_IV: Security = bits(88, 80);
const LIMITED_USE: &str = "under 256 times";
const KEY_RECOVERY: &str =
    "a published attack recovers the receiver's static key (Gong and Zhao, ePrint 2016/913)";

pub static KEMS: &[KemEntry] = &[
    one_use::<NewHope2015>(bits(271, 246)),
    one_use::<NewHopeUsenix>(NEWHOPE_USENIX),
    one_use::<NewHope512Cpa>(NEWHOPE_512),
    unlimited::<NewHope512Cca>(NEWHOPE_512),
    one_use::<NewHope1024Cpa>(NEWHOPE_1024),
    unlimited::<NewHope1024Cca>(NEWHOPE_1024),
    unlimited::<FrodoKem640Aes>(FRODO_640),
    unlimited::<FrodoKem640Shake>(FRODO_640),
    unlimited::<FrodoKem976Aes>(FRODO_976),
    unlimited::<FrodoKem976Shake>(FRODO_976),
    unlimited::<FrodoKem1344Aes>(FRODO_1344),
    unlimited::<FrodoKem1344Shake>(FRODO_1344),
    limited::<EFrodoKem640Aes>(FRODO_640),
    limited::<EFrodoKem640Shake>(FRODO_640),
    limited::<EFrodoKem976Aes>(FRODO_976),
    limited::<EFrodoKem976Shake>(FRODO_976),
    limited::<EFrodoKem1344Aes>(FRODO_1344),
    limited::<EFrodoKem1344Shake>(FRODO_1344),
    unlimited::<X25519Hybrid<FrodoKem976Aes>>(FRODO_976),
    limited::<X25519Hybrid<EFrodoKem976Aes>>(FRODO_976),
    unlimited::<X25519Hybrid<NewHope1024Cca>>(NEWHOPE_1024),
    one_use::<X25519Hybrid<NewHope1024Cpa>>(NEWHOPE_1024),
    one_use::<FrodoRecommended>(bits(142, 129)),
    one_use::<FrodoParanoid>(bits(169, 153)),
    one_use::<FrodoChallenge>(bits(77, 70).research()),
    one_use::<FrodoClassical>(bits(128, 116).research()),
    one_use::<JarJar>(JARJAR),
    unlimited::<JarJarFo>(JARJAR),
    unlimited::<NewHopeUsenixFo>(NEWHOPE_USENIX.research()),
    one_use::<Bcns>(bits(86, 78).research()),
    one_use::<Bcns91>(bits(45, 41).research()),
    one_use::<Bcns180>(bits(112, 101).research()),
    one_use::<Dxl76>(bits(35, 32).research()),
    one_use::<Dxl150>(bits(90, 82).research()),
    one_use::<Lpr100>(bits(52, 47).research()),
    one_use::<Lpr192>(bits(121, 109).research()),
    one_use::<Singh256>(bits(49, 45).research()),
    one_use::<Singh512>(bits(114, 103).research()),
    one_use::<Singh1024>(bits(247, 224).research()),
];

pub static SIGNATURES: &[SignatureEntry] = &[
    signature::<BlissI>(BLISS_I_AND_II),
    signature::<BlissII>(BLISS_I_AND_II),
    signature::<BlissIII>(BLISS_III),
    signature::<BlissIV>(BLISS_IV),
    signature::<BlissBI>(BLISS_I_AND_II),
    signature::<BlissBII>(BLISS_I_AND_II),
    signature::<BlissBIII>(BLISS_III),
    signature::<BlissBIV>(BLISS_IV),
];

/// The first is the default.
pub static SUITES: &[SuiteEntry] = &[
    confirming::<FsxyX25519FrodoKem976Aes>(FRODO_976),
    confirming::<FsxyX25519NewHope1024>(NEWHOPE_1024),
    confirming::<PeikertX25519NewHope1024MlDsa65>(bits(181, 164)),
    confirming::<Fsxy106>(JARJAR),
    confirming::<Fsxy229>(NEWHOPE_USENIX.research()),
    confirming::<Peikert106>(BLISS_I_AND_II.research()),
    confirming::<Peikert192>(BLISS_IV),
    one_pass::<OnePassZzdsd81>(bits(38, 34).broken(KEY_RECOVERY)),
    one_pass::<OnePassZzdsd160>(bits(98, 89).broken(KEY_RECOVERY)),
    confirming::<TwoPassZzdsd100>(bits(52, 47).research()),
    confirming::<TwoPassZzdsd210>(bits(116, 105).research()),
];

pub struct KemEntry {
    pub name: &'static str,
    pub security: Security,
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
        self.security.warn(name);
        if self.key_use == LIMITED_USE {
            warning(name, "for keys that receive fewer than 256 ciphertexts");
        }
        Ok(keys)
    }
}

const fn one_use<K: Kem>(security: Security) -> KemEntry {
    KemEntry {
        name: K::NAME,
        security,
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

const fn limited<K: CcaKem>(security: Security) -> KemEntry {
    KemEntry {
        key_use: LIMITED_USE,
        stored_keys: Some(StoredKeys::of::<K>()),
        speed: speed::reusable_kem::<K>,
        ..one_use::<K>(security)
    }
}

const fn unlimited<K: StaticKem>(security: Security) -> KemEntry {
    KemEntry {
        key_use: "unlimited",
        ..limited::<K>(security)
    }
}

pub struct SignatureEntry {
    pub name: &'static str,
    pub security: Security,
    pub public_key_size: usize,
    pub max_signature_size: usize,
    pub keygen: fn() -> Pair,
    pub signer: Signer,
    pub speed: fn() -> Result<Timings>,
}

const fn signature<P: ParameterSet>(security: Security) -> SignatureEntry {
    SignatureEntry {
        name: P::NAME,
        security,
        public_key_size: P::PUBLIC_KEY_SIZE,
        max_signature_size: P::MAX_SIGNATURE_SIZE,
        keygen: keygen::signature::<P>,
        signer: Signer::of::<P>(),
        speed: speed::signature::<P>,
    }
}

pub struct SuiteEntry {
    pub name: &'static str,
    pub security: Security,
    pub public_key_size: usize,
    pub message_sizes: &'static [RangeInclusive<usize>],
    pub keygen: fn() -> Pair,
    pub handshakes: Option<Handshakes>,
    pub demo: fn(&mut dyn Write) -> Result<()>,
    pub speed: fn() -> Result<Timings>,
}

const fn confirming<S: ConfirmingSuite>(security: Security) -> SuiteEntry {
    SuiteEntry {
        name: S::NAME,
        security,
        public_key_size: PublicIdentity::<S>::SIZE,
        message_sizes: const { &S::MESSAGE_SIZES },
        keygen: keygen::identity::<S>,
        handshakes: Some(Handshakes::of::<S>()),
        demo: demo::confirming::<S>,
        speed: speed::handshake::<S>,
    }
}

const fn one_pass<S: OnePassSuite>(security: Security) -> SuiteEntry {
    SuiteEntry {
        name: S::NAME,
        security,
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
pub type Timed = (&'static str, Security, fn() -> Result<Timings>);

/// Whatever has `text` in its name.
pub fn matching(text: &str) -> Vec<Timed> {
    let kems = KEMS.iter().map(|kem| (kem.name, kem.security, kem.speed));
    let signatures = SIGNATURES
        .iter()
        .map(|set| (set.name, set.security, set.speed));
    let suites = SUITES
        .iter()
        .map(|suite| (suite.name, suite.security, suite.speed));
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

//! Every scheme and suite that the program knows, one line each.

use std::io::{self, BufRead, Write};

use anyhow::Result;
use latkex_ake::{ConfirmingSuite, PublicIdentity, X25519Hybrid, suites};
use latkex_core::{CcaKem, Kem, StaticKem};
use latkex_lwe_frodo::*;
use latkex_ring_lwe::*;

use crate::drbg::Entropy;
use crate::exchange::Role;
use crate::speed::Timings;
use crate::{demo, exchange, kat, speed};

const FRODO_640: Security = bits(140, 127);
const FRODO_976: Security = bits(205, 186);
const FRODO_1344: Security = bits(270, 245);
const NEWHOPE_512: Security = bits(112, 101);
const NEWHOPE_1024: Security = bits(257, 233);

pub static KEMS: &[KemEntry] = &[
    one_use::<NewHope2015>(bits(271, 246)),
    one_use::<NewHopeUsenix>(bits(281, 255)),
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
];

/// The first is the default.
pub static SUITES: &[SuiteEntry] = &[
    confirming::<suites::FsxyX25519FrodoKem976Aes>(FRODO_976),
    confirming::<suites::FsxyX25519NewHope1024>(NEWHOPE_1024),
];

/// The core-SVP estimate in bits.
#[derive(Clone, Copy)]
pub struct Security {
    pub classical: u16,
    pub quantum: u16,
}

const fn bits(classical: u16, quantum: u16) -> Security {
    Security { classical, quantum }
}

impl Security {
    pub fn warn_if_low(self, name: &str) {
        if self.classical < 128 {
            let bits = self.classical;
            // A warning that cannot be shown is no reason to stop.
            let _ = writeln!(
                io::stderr(),
                "warning: {name} is estimated at {bits} bits of security, below 128"
            );
        }
    }
}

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
    }
}

const fn limited<K: CcaKem>(security: Security) -> KemEntry {
    KemEntry {
        key_use: "under 256 times",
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

pub struct SuiteEntry {
    pub name: &'static str,
    pub security: Security,
    pub public_key_size: usize,
    pub message_sizes: [usize; 3],
    pub demo: fn(&mut dyn Write) -> Result<()>,
    pub speed: fn() -> Result<Timings>,
}

const fn confirming<S: ConfirmingSuite>(security: Security) -> SuiteEntry {
    SuiteEntry {
        name: S::NAME,
        security,
        public_key_size: PublicIdentity::<S>::SIZE,
        message_sizes: [
            *S::MESSAGE_SIZES[0].end(),
            *S::MESSAGE_SIZES[1].end(),
            *S::MESSAGE_SIZES[2].end(),
        ],
        demo: demo::run::<S>,
        speed: speed::handshake::<S>,
    }
}

pub fn kem(name: &str) -> Result<&'static KemEntry, String> {
    let found = KEMS.iter().find(|kem| kem.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| "no KEM has this name; `latkex list` shows them".into())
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
    let suites = SUITES
        .iter()
        .map(|suite| (suite.name, suite.security, suite.speed));
    let text = text.to_ascii_lowercase();
    kems.chain(suites)
        .filter(|(name, ..)| name.to_ascii_lowercase().contains(&text))
        .collect()
}

pub fn filter(text: &str) -> Result<String, String> {
    if matching(text).is_empty() {
        return Err("no name contains this; `latkex list` shows them".into());
    }
    Ok(text.into())
}

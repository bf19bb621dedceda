//! An exercise does everything that a scheme offers, and fills a recording for the checks to examine.

mod channel;
mod handshakes;
pub mod kems;
mod keys;
mod signatures;

use std::fmt::{Debug, Display};
use std::sync::Once;

use latkex_checks::each;

use crate::watched::Watched;
use handshakes::{confirming, one_pass};
use kems::{one_use, reusable};
use signatures::bliss;

pub type Exercise = fn(&mut Recording);

/// One exercise for each name in `latkex list`.
pub fn of_schemes() -> Vec<(&'static str, Exercise)> {
    each!(Exercise;
        one_use<K> => one_use::<K>,
        reusable<K> => reusable::<K>,
        bliss<P> => bliss::<P>,
        ml_dsa => signatures::ml_dsa,
        confirming<S> => confirming::<S>,
        one_pass<S> => one_pass::<S>,
    )
}

const ONE_OF_EACH: [&str; 21] = [
    "NewHope-2015",
    "X25519-NewHope1024-CCA",
    "X25519-ML-KEM-1024",
    "P384-FrodoKEM-1344-AES",
    "JarJar-FO",
    "NewHope's cached a",
    "FrodoKEM-640-SHAKE",
    "the `kem` traits on FrodoKEM-1344-AES",
    "Frodo's cached A",
    "a variant of Frodo",
    "BCNS",
    "DXL-76",
    "LPR-100",
    "Singh-256",
    "BLISS-B-I",
    "ML-DSA-65",
    "FSXY-X25519-FrodoKEM-976-AES",
    "Peikert-192",
    "2-ZZDSD-100",
    "1-ZZDSD-81",
    "records",
];

/// Whether to leave out all but one set of each family, as an unoptimised build is very slow.
fn skips_most_sets() -> bool {
    static NOTICE: Once = Once::new();
    let skips = !latkex_simd::OPTIMISED && std::env::var_os("LATKEX_EVERY_SET").is_none();
    if skips {
        let notice = "skipping most sets of each family, as this build is unoptimised and \
            LATKEX_EVERY_SET is not set";
        latkex_testkit::notify(&NOTICE, notice);
    }
    skips
}

/// Whether the scheme or interface of this name is left out.
pub fn skips(name: &str) -> bool {
    skips_most_sets() && !ONE_OF_EACH.contains(&name)
}

/// Those, and the others that a seed determines.
pub fn seeded() -> Vec<(&'static str, Exercise)> {
    let mut exercises = of_schemes();
    exercises.extend(kems::OTHER_INTERFACES);
    exercises.push(("records", channel::records));
    exercises.retain(|(name, _)| !skips(name));
    assert!(exercises.len() >= ONE_OF_EACH.len());
    exercises
}

/// Those, and the ones that draw from the operating system.
pub fn all() -> Vec<(&'static str, Exercise)> {
    [&seeded()[..], channel::UNSEEDED].concat()
}

pub struct Recording {
    /// It keeps what it gave. Boxed, so that a recording takes little of a small stack.
    pub rng: Box<Watched<Vec<Vec<u8>>>>,
    pub secrets: Vec<Vec<u8>>,
    /// What anyone may know, even where it is part of a secret key or of the generator's output.
    pub public: Vec<Vec<u8>>,
    /// The `Debug` text of each value that holds a secret, and each error's, after what it came from.
    pub printed: Vec<(String, String)>,
    /// The bytes that moving each of those values, or a future, copies.
    pub moves: Vec<(&'static str, usize)>,
    /// Sizes and identifiers that no release may change.
    pub facts: Vec<String>,
    /// Whether to give each parser wrong lengths, which takes a handshake several times as long.
    pub tries_lengths: bool,
}

impl Recording {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Box::new(Watched(latkex_testkit::rng(seed), Vec::new())),
            secrets: Vec::new(),
            public: Vec::new(),
            printed: Vec::new(),
            moves: Vec::new(),
            facts: Vec::new(),
            tries_lengths: false,
        }
    }

    pub fn run(mut self, exercise: Exercise) -> Self {
        exercise(&mut self);
        self
    }

    pub fn secret(&mut self, bytes: &[u8]) {
        self.secrets.push(bytes.to_vec());
    }

    pub fn publish(&mut self, bytes: &[u8]) {
        self.public.push(bytes.to_vec());
    }

    pub fn show<T: Debug>(&mut self, value: &T) {
        self.print(self.moves.len().to_string(), value);
        self.moved(value);
    }

    pub fn moved<T>(&mut self, _: &T) {
        self.moves
            .push((std::any::type_name::<T>(), size_of::<T>()));
    }

    fn print(&mut self, source: String, value: &dyn Debug) {
        self.printed
            .push((source, format!("{value:?} {value:#x?}")));
    }

    /// `parse` must accept `valid` and refuse it at other lengths.
    pub fn parser<T, E: Debug + Display>(
        &mut self,
        item: &str,
        valid: &[u8],
        mut parse: impl FnMut(&[u8]) -> Result<T, E>,
    ) {
        let refusal = |error: E| format!("{error} {error:?}");
        self.try_lengths(item, valid, &mut |bytes| parse(bytes).err().map(refusal));
    }

    fn try_lengths(
        &mut self,
        item: &str,
        valid: &[u8],
        refusal: &mut dyn FnMut(&[u8]) -> Option<String>,
    ) {
        if !self.tries_lengths {
            return;
        }
        assert_eq!(refusal(valid), None, "a valid {item}");
        let n = valid.len();
        for length in [0, 1, n - 1, n + 1, 10 * n] {
            let bytes: Vec<u8> = valid.iter().copied().cycle().take(length).collect();
            let error = refusal(&bytes);
            let error = error.unwrap_or_else(|| panic!("{length} bytes pass for a {item} of {n}"));
            self.printed
                .push((format!("{item} at {length} of {n}"), error));
        }
    }
}

//! Looks for timing leaks on the real processor, after Reparaz, Balasch and Verbauwhede's dudect.
//! It reaches what Valgrind cannot run: AVX-512 and VAES.
//!
//! ```sh
//! cargo run --release -p latkex-checks --no-default-features --example timing -- [SECONDS [BACKEND]]
//! ```
//!
//! Each experiment times one operation on two classes of input that differ only in a secret, in a
//! random order, and compares the two with Welch's t-test. It then runs again with a planted leak.
//! The program fails if an experiment leaks, or if it misses its planted leak.

mod bench;
mod handshakes;
mod inputs;
mod schemes;

use std::process::ExitCode;
use std::time::Duration;

use latkex_ake::MlDsa65;
use latkex_checks::types::*;
use latkex_core::Backend;

use bench::Bench;
use schemes::{batches, ciphertexts, coins, keys, prepared, signing};

fn kem<K: Kem>(bench: &mut Bench) {
    coins::<K>(bench);
    keys::<K>(bench);
    ciphertexts::<K>(bench);
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let seconds: std::num::NonZeroU16 = arguments.next().as_deref().unwrap_or("10").parse()?;
    if let Some(name) = arguments.next() {
        let named = Backend::ALL.iter().find(|backend| backend.name() == name);
        named.ok_or("no backend has this name")?.force()?;
    }
    let bench = &mut Bench::new(Duration::from_secs(seconds.get().into()));

    kem::<FrodoKem976Aes>(bench);
    kem::<X25519Hybrid<FrodoKem976Aes>>(bench);
    prepared::<X25519Hybrid<FrodoKem976Aes>>(bench);
    batches::<FrodoKem976Aes>(bench);
    handshakes::steps::<FsxyX25519FrodoKem976Aes>(bench);
    handshakes::key_ring::<FsxyX25519FrodoKem976Aes>(bench);

    kem::<P384Hybrid<FrodoKem1344Aes>>(bench);
    // Its secret key is a seed, which also decides how long sampling the public matrix takes.
    coins::<X25519Hybrid<MlKem1024>>(bench);
    ciphertexts::<X25519Hybrid<MlKem1024>>(bench);
    handshakes::key_ring::<FsxyX25519MlKem1024>(bench);

    kem::<FrodoKem640Shake>(bench);
    kem::<NewHope1024Cca>(bench);
    kem::<NewHopeUsenix>(bench);
    kem::<FrodoRecommended>(bench);
    kem::<Singh512>(bench);
    signing::<BlissBI>(bench, BlissBI::NAME);
    signing::<MlDsa65>(bench, "ML-DSA-65");
    Ok(ExitCode::from(u8::from(!bench.passed())))
}

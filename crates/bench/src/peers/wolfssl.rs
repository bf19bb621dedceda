//! FrodoKEM beside wolfSSL's assembly, on x86-64 Linux.
//!
//! wolfSSL is under the GPL, so it is neither part of this project nor linked to it. Its crate is
//! fetched and built into a separate program, in a temporary folder.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use latkex_core::{Backend, CcaKem, EphemeralSecret, PublicKey, SecretKey};
use latkex_lwe_frodo::*;

use super::{Row, median, microseconds};

/// This release of the crate holds wolfSSL 5.9.4.
const MANIFEST: &str = r#"
package = { name = "fetch", edition = "2024" }
lib.path = "unused.rs"
dependencies.wolfssl-sys = "=5.3.0"
[workspace]
"#;
const SOURCES: &str = "aes.c aes_asm.S aes_x86_64_asm.S cpuid.c memory.c sha3.c sha3_asm.S wc_frodokem.c \
    wc_frodokem_asm.S wc_frodokem_mat.c wc_port.c";
/// FrodoKEM with all its assembly, and little else.
const SETTINGS: &str = "HAVE_AES_ECB HAVE___UINT128_T NO_ASN NO_CERTS NO_DH NO_DSA NO_PWDBASED NO_RSA SINGLE_THREADED \
    USE_INTEL_SPEEDUP WOLFCRYPT_ONLY WOLFSSL_AESNI WOLFSSL_AES_DIRECT WOLFSSL_EXPERIMENTAL_SETTINGS \
    WOLFSSL_FRODOKEM_AES WOLFSSL_FRODOKEM_NO_ASN1 WOLFSSL_FRODOKEM_SHAKE WOLFSSL_HAVE_FRODOKEM WOLFSSL_HAVE_MLKEM \
    WOLFSSL_MLKEM_NO_ASN1 WOLFSSL_SHA3 WOLFSSL_SHAKE128 WOLFSSL_SHAKE256 WOLFSSL_WC_MLKEM WOLFSSL_X86_64_BUILD";
/// The exchanges in a turn, of whose times it takes the median.
const ROUNDS: usize = 7;
/// Keys that are not prepared, or ciphertexts under one that is.
const BATCH: usize = 16;

/// Gives `show` four rows for each set: a whole exchange, one with our keys prepared, and our two batches.
/// wolfSSL uses
/// AVX-512 only if latkex does.
pub fn compare(turns: usize, show: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
    ensure!(
        cfg!(all(target_arch = "x86_64", target_os = "linux")),
        "this comparison needs x86-64 Linux"
    );
    let folder = tempfile::tempdir()?;
    let program = build(folder.path()).context("cannot build wolfSSL")?;
    super::stay_on_this_core()?;
    let sets = [
        set::<FrodoKem640Aes>,
        set::<FrodoKem976Aes>,
        set::<FrodoKem1344Aes>,
        set::<FrodoKem640Shake>,
        set::<FrodoKem976Shake>,
        set::<FrodoKem1344Shake>,
    ];
    sets.iter()
        .try_for_each(|set| set(&program, turns)?.into_iter().try_for_each(&mut *show))
}

fn set<K: CcaKem>(program: &Path, turns: usize) -> Result<[Row; 4]> {
    let mut rows = [
        "keygen, encaps, decaps",
        "encaps, decaps, prepared",
        "encaps in a batch",
        "decaps in a batch",
    ]
    .map(|what| Row::new(format!("{}: {what}", K::NAME), []));
    for _ in 0..turns {
        let (ours, [keygen, encaps, decaps]) = (time_latkex::<K>()?, time_wolfssl::<K>(program)?);
        let theirs = [keygen + encaps + decaps, encaps + decaps, encaps, decaps];
        for (row, turn) in rows.iter_mut().zip(ours.into_iter().zip(theirs)) {
            row.turns.push(turn.into());
        }
    }
    Ok(rows)
}

fn time_latkex<K: CcaKem>() -> Result<[f64; 4]> {
    let rng = &mut rand::rng();
    let key = SecretKey::<K>::generate(rng).into_prepared();
    let whole = median_time(|| {
        let (secret, public) = EphemeralSecret::<K>::generate(rng);
        let (ciphertext, sent) =
            PublicKey::<K>::from_bytes(black_box(public.as_bytes()))?.encapsulate(rng);
        Ok(secret.decapsulate(&ciphertext)? == sent)
    });
    let prepared = median_time(|| {
        let (ciphertext, sent) = key.public_key().encapsulate(rng);
        Ok(key.decapsulate(&ciphertext)? == sent)
    });
    let keys = [(); BATCH].map(|()| EphemeralSecret::<K>::generate(rng).1);
    let (ciphertexts, sent): (Vec<_>, Vec<_>) =
        PublicKey::encapsulate_batch([key.public_key(); BATCH], rng)
            .into_iter()
            .unzip();
    let start = Instant::now();
    black_box(PublicKey::encapsulate_batch(&keys, rng));
    let (encaps, start) = (microseconds(start), Instant::now());
    let received = key.decapsulate_batch(&ciphertexts);
    let decaps = microseconds(start);
    ensure!(
        received.into_iter().eq(sent.into_iter().map(Ok)),
        "the secrets differ"
    );
    Ok([
        whole?,
        prepared?,
        encaps / BATCH as f64,
        decaps / BATCH as f64,
    ])
}

fn median_time(mut agrees: impl FnMut() -> Result<bool>) -> Result<f64> {
    let mut time = || {
        let start = Instant::now();
        ensure!(agrees()?, "the secrets differ");
        Ok(microseconds(start))
    };
    (0..ROUNDS)
        .map(|_| time())
        .collect::<Result<_>>()
        .map(median)
}

fn time_wolfssl<K: CcaKem>(program: &Path) -> Result<[f64; 3]> {
    let (level, uses_aes) = (K::SHARED_SECRET_SIZE / 8 - 2, K::NAME.ends_with("AES"));
    let arguments = [
        level,
        uses_aes.into(),
        (Backend::active() == Backend::Avx512).into(),
        ROUNDS,
    ];
    let output = run(Command::new(program).args(arguments.map(|number| number.to_string())))?;
    let times: Vec<f64> = output
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    ensure!(times.len() == 3 * ROUNDS, "wolfSSL's program stopped early");
    Ok([0, 1, 2].map(|operation| {
        median(
            times[operation..]
                .iter()
                .step_by(3)
                .map(|ns| ns / 1e3)
                .collect(),
        )
    }))
}

fn build(folder: &Path) -> Result<PathBuf> {
    fs::write(folder.join("Cargo.toml"), MANIFEST)?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let metadata = run(cargo
        .args(["metadata", "--format-version=1", "--quiet"])
        .current_dir(folder))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "wolfssl-sys");
    let manifest = package
        .and_then(|package| package["manifest_path"].as_str())
        .context("Cargo did not fetch it")?;
    let root = Path::new(manifest).with_file_name("wolfssl-src");

    let settings = SETTINGS
        .split_whitespace()
        .map(|name| format!("#define {name} 1\n"));
    fs::write(folder.join("user_settings.h"), String::from_iter(settings))?;
    fs::write(folder.join("main.c"), include_str!("wolfssl.c"))?;
    let mut compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()));
    compiler
        .current_dir(folder)
        .args([
            "-O3",
            "-march=native",
            "-w",
            "-DWOLFSSL_USER_SETTINGS",
            "-I.",
            "-I",
        ])
        .arg(&root);
    compiler.args(
        SOURCES
            .split_whitespace()
            .map(|name| root.join("wolfcrypt/src").join(name)),
    );
    // The files refer to parts of wolfSSL that FrodoKEM never calls.
    compiler.args([
        "-ffunction-sections",
        "-Wl,--gc-sections,-z,noexecstack",
        "-no-pie",
    ]);
    run(compiler.args(["main.c", "-o", "program"]))?;
    Ok(folder.join("program"))
}

fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed");
    Ok(String::from_utf8(output.stdout)?)
}

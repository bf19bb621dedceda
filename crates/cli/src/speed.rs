//! `latkex speed`.

use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_ake::catalogue::list;
use latkex_ake::research::one_pass::{self, OnePassSuite};
use latkex_ake::{ConfirmingSuite, Identity, Initiator, Responder};
use latkex_bliss::signature::{KeypairRef, RandomizedSigner, SignatureEncoding, Verifier};
use latkex_core::{Backend, CcaKem, EphemeralSecret, Kem, PublicKey, SecretKey, hazmat};
use latkex_lwe_frodo::research::RuntimeFrodo;
use rand::rngs::ThreadRng;
use serde_json::json;

use crate::{schemes, security, set_file, stderr};

const TIME_PER_OPERATION: Duration = Duration::from_millis(100);
/// Long enough that reading the clock does not count, short enough to miss most interruptions.
const TIME_PER_SAMPLE: Duration = Duration::from_micros(400);

/// The keys of `encaps-batch`, and the ciphertexts of `decaps-batch`.
const BATCH: usize = 16;

const KEM_OPERATIONS: [&str; 3] = ["keygen", "encaps", "decaps"];

/// Each operation's name and median time.
type Timings = Vec<(&'static str, Duration)>;

#[derive(Args)]
pub struct Speed {
    /// Only the names that contain this text
    #[arg(value_parser = schemes::filter)]
    filter: Option<String>,
    /// Time the Frodo set in this file, from `latkex design`
    #[arg(long, value_name = "FILE", conflicts_with = "filter")]
    set: Option<PathBuf>,
    /// Print one line of JSON for each operation
    ///
    /// Each has `peer` (always `latkex`), `scheme`, `op`, `ns` and `backend`.
    #[arg(long)]
    json: bool,
}

pub fn run(Speed { filter, set, json }: Speed, out: &mut dyn Write) -> Result<()> {
    if cfg!(debug_assertions) {
        stderr::warning("this is a debug build; time one made with --release");
    }
    let set = set.as_deref().map(set_file::load_to_run).transpose()?;
    if !json {
        writeln!(
            out,
            "{:42}{:17}{:>10}  backend",
            "scheme", "operation", "µs"
        )?;
    }
    if let Some(set) = set {
        return print(set.name(), custom_set(&set)?, json, out);
    }
    let mut table = list!(fn() -> Result<Timings>;
        one_use<K> => kem::<K>,
        reusable<K> => reusable_kem::<K>,
        bliss<P> => || signature(latkex_bliss::SigningKey::<P>::generate),
        ml_dsa => || signature(latkex_ml_dsa::SigningKey::generate),
        confirming<S> => handshake::<S>,
        one_pass<S> => one_pass::<S>,
    );
    table.retain(|(listing, _)| {
        schemes::contains(listing.name, filter.as_deref().unwrap_or_default())
    });
    for (listing, measure) in table {
        security::warn(&listing);
        print(listing.name, measure()?, json, out)?;
    }
    Ok(())
}

fn print(scheme: &str, timings: Timings, json: bool, out: &mut dyn Write) -> Result<()> {
    let backend = Backend::active().name();
    for (op, time) in timings {
        if json {
            let ns = time.as_nanos();
            let line =
                json!({"peer": "latkex", "scheme": scheme, "op": op, "ns": ns, "backend": backend});
            writeln!(out, "{line}")?;
        } else {
            let micros = time.as_secs_f64() * 1e6;
            writeln!(out, "{scheme:41} {op:17}{micros:10.1}  {backend}")?;
        }
    }
    Ok(())
}

/// As [`kem`]. Such a set may fail often, so the parties' secrets are not compared.
fn custom_set(set: &RuntimeFrodo) -> Result<Timings> {
    let rng = &mut rand::rng();
    let (secret, public) = set.generate(rng);
    let (reply, _) = set.encapsulate(&public, rng)?;
    let keygen = time(|| Ok(set.generate(rng)))?;
    let encaps = time(|| Ok(set.encapsulate(black_box(&public), rng)?))?;
    let decaps = time(|| Ok(set.decapsulate(&secret, black_box(&reply))?))?;
    Ok(Vec::from_iter(
        KEM_OPERATIONS.into_iter().zip([keygen, encaps, decaps]),
    ))
}

/// From and to bytes, with nothing kept between calls.
fn kem<K: Kem>() -> Result<Timings> {
    let rng = &mut rand::rng();
    let (secret, public) = EphemeralSecret::<K>::generate(rng);
    let (ciphertext, shared) = public.encapsulate(rng);
    ensure!(
        hazmat::decapsulate(&secret, &ciphertext)? == shared,
        "the secrets differ"
    );
    let read = || PublicKey::<K>::from_bytes(black_box(public.as_bytes()));
    let keygen = time(|| Ok(EphemeralSecret::<K>::generate(rng)))?;
    let encaps = time(|| Ok(read()?.encapsulate(rng)))?;
    let decaps = time(|| Ok(hazmat::decapsulate(&secret, black_box(&ciphertext))?))?;
    Ok(Vec::from_iter(
        KEM_OPERATIONS.into_iter().zip([keygen, encaps, decaps]),
    ))
}

fn reusable_kem<K: CcaKem>() -> Result<Timings> {
    let mut timings = kem::<K>()?;
    let rng = &mut rand::rng();
    let secret = SecretKey::<K>::generate(rng).into_prepared();
    let (ciphertext, _) = secret.public_key().encapsulate(rng);
    let encaps = time(|| Ok(secret.public_key().encapsulate(rng)))?;
    let decaps = time(|| Ok(secret.decapsulate(black_box(&ciphertext))?))?;
    timings.extend([("encaps-prepared", encaps), ("decaps-prepared", decaps)]);

    let keys = [(); BATCH].map(|()| EphemeralSecret::<K>::generate(rng).1);
    let ciphertexts = [(); BATCH].map(|()| secret.public_key().encapsulate(rng).0);
    let encaps = time(|| {
        let read = keys
            .iter()
            .map(|key| PublicKey::<K>::from_bytes(black_box(key.as_bytes())));
        Ok(PublicKey::encapsulate_batch(
            &read.collect::<Result<Vec<_>, _>>()?,
            rng,
        ))
    })?;
    let decaps = time(|| Ok(secret.decapsulate_batch(black_box(&ciphertexts))))?;
    let each = |time| time / BATCH as u32;
    timings.extend([
        ("encaps-batch", each(encaps)),
        ("decaps-batch", each(decaps)),
    ]);
    Ok(timings)
}

/// With parsed keys, and from and to a signature's bytes.
fn signature<Key, Signature>(generate: fn(&mut ThreadRng) -> Key) -> Result<Timings>
where
    Key: RandomizedSigner<Signature> + KeypairRef<VerifyingKey: Verifier<Signature>>,
    Signature: SignatureEncoding,
{
    let (rng, message) = (&mut rand::rng(), &[0; 32]);
    let key = generate(rng);
    // The decoder's branches would learn a single signature by heart.
    let signatures = [(); 64].map(|()| key.sign_with_rng(rng, message).to_vec());
    let mut signatures = signatures.iter().map(Vec::as_slice).cycle();
    let verify = || {
        let signature = Signature::try_from(signatures.next().unwrap_or_default());
        let signature = signature.ok().context("the signature does not parse")?;
        Ok(key.as_ref().verify(message, &signature)?)
    };
    Ok(vec![
        ("keygen", mean(|| Ok(generate(rng)))?),
        (
            "sign",
            mean(|| Ok(key.sign_with_rng(rng, black_box(message))))?,
        ),
        ("verify", time(verify)?),
    ])
}

fn one_pass<S: OnePassSuite>() -> Result<Timings> {
    let rng = &mut rand::rng();
    let (alice, bob) = (Identity::<S>::generate(rng), Identity::generate(rng));
    let (_, message) = one_pass::send(&alice, bob.public(), b"", rng)?;
    let sending = mean(|| Ok(one_pass::send(&alice, bob.public(), b"", rng)?))?;
    let receiving = time(|| Ok(one_pass::receive(&bob, alice.public(), b"", &message, rng)?))?;
    Ok(vec![("initiator", sending), ("responder", receiving)])
}

/// Each party's two steps, with identities that are loaded but not prepared.
fn handshake<S: ConfirmingSuite>() -> Result<Timings> {
    let rng = &mut rand::rng();
    let (alice, bob) = (Identity::<S>::generate(rng), Identity::generate(rng));
    let [initiator, responder] = medians(&mut || {
        let mut times = [Duration::ZERO; 2];
        let (initiator, first) = add_time(&mut times[0], || {
            Initiator::start(&alice, bob.public(), b"", rng)
        })?;
        let (responder, second) = add_time(&mut times[1], || {
            Responder::respond(&bob, alice.public(), b"", &first, rng)
        })?;
        let (_, third) = add_time(&mut times[0], || initiator.finish(&second))?;
        add_time(&mut times[1], || responder.finish(&third))?;
        Ok(times)
    })?;
    Ok(vec![("initiator", initiator), ("responder", responder)])
}

/// Runs `step`, and adds the time that it took to `total`.
pub fn add_time<T>(total: &mut Duration, step: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = step();
    *total += start.elapsed();
    result
}

/// The median of short samples.
fn time<T>(mut operation: impl FnMut() -> Result<T>) -> Result<Duration> {
    let call = &mut || operation().map(|result| drop(black_box(result)));
    Ok(medians(&mut || Ok([mean_over(TIME_PER_SAMPLE, call)?]))?[0])
}

/// For operations that take a random number of attempts.
fn mean<T>(mut operation: impl FnMut() -> Result<T>) -> Result<Duration> {
    mean_over(TIME_PER_OPERATION, &mut || {
        operation().map(|result| drop(black_box(result)))
    })
}

/// The mean of as many calls as fill `length`.
fn mean_over(length: Duration, call: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
    let (start, mut calls) = (Instant::now(), 0u32);
    loop {
        // Up to four calls to each reading of the clock.
        for _ in 0..calls.clamp(1, 4) {
            call()?;
            calls += 1;
        }
        let elapsed = start.elapsed();
        if elapsed >= length {
            return Ok(elapsed / calls);
        }
    }
}

/// The median of each of the `N` times that `sample` gives.
fn medians<const N: usize>(
    sample: &mut dyn FnMut() -> Result<[Duration; N]>,
) -> Result<[Duration; N]> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < 3 || start.elapsed() < TIME_PER_OPERATION * N as u32 {
        samples.push(sample()?);
    }
    let middle = samples.len() / 2;
    Ok(std::array::from_fn(|i| {
        samples
            .select_nth_unstable_by_key(middle, |times| times[i])
            .1[i]
    }))
}

//! `latkex kat`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use hex::FromHex;
use latkex_ake::catalogue::{Listing, list};
use latkex_core::{EphemeralSecret, Kem, hazmat};
use latkex_lwe_frodo::research::RuntimeFrodo;
use rand::Rng;

use crate::drbg::{Drbg, Entropy};
use crate::{schemes, security, set_file};

#[derive(Args)]
pub struct Kat {
    /// A KEM from `latkex list`
    #[arg(value_parser = schemes::kem, required_unless_present = "set")]
    scheme: Option<Listing>,
    /// Take the FrodoKEM set in this file, from `latkex design frodokem --json`
    #[arg(long, value_name = "FILE", conflicts_with = "scheme")]
    set: Option<PathBuf>,
    /// The number of entries
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u64,
    /// The 48 bytes that seed the generator [default: 00 to 2F]
    #[arg(long, value_name = "HEX", value_parser = parse_entropy)]
    entropy: Option<Entropy>,
}

fn parse_entropy(text: &str) -> Result<Entropy, String> {
    Entropy::from_hex(text).map_err(|cause| {
        format!(
            "expected 96 hex digits (48 bytes), got {} characters: {cause}",
            text.chars().count()
        )
    })
}

/// A public key, a secret key, a ciphertext, its secret, and what decapsulation makes of it.
type Entry = [Vec<u8>; 5];

pub fn run(kat: Kat, out: &mut dyn Write) -> Result<()> {
    let Some(scheme) = &kat.scheme else {
        let set = set_file::load_to_run(kat.set.as_deref().expect("clap asks for one"))?;
        ensure!(
            set.is_frodokem(),
            "known answers are only for a set whose construction is \"frodokem\""
        );
        return answers(&kat, set.name(), &|rng| entry_of_set(&set, rng), out);
    };
    security::warn(scheme);
    let table = list!(with_hybrids fn(&mut Drbg) -> Result<Entry>; kem<K> => entry::<K>);
    let entry = schemes::pick(table, scheme).expect("the name was checked");
    answers(&kat, &heading(scheme.name), &entry, out)
}

fn entry<K: Kem>(rng: &mut Drbg) -> Result<Entry> {
    let (secret, public) = EphemeralSecret::<K>::generate(rng);
    let (ciphertext, sent) = public.encapsulate(rng);
    let received = hazmat::decapsulate(&secret, &ciphertext)?;
    Ok([
        public.as_bytes(),
        hazmat::export_secret(&secret),
        &ciphertext,
        sent.as_bytes(),
        received.as_bytes(),
    ]
    .map(Vec::from))
}

fn entry_of_set(set: &RuntimeFrodo, rng: &mut Drbg) -> Result<Entry> {
    let (secret, public) = set.generate(rng);
    let (ciphertext, sent) = set.encapsulate(&public, rng)?;
    let received = set.decapsulate(&secret, &ciphertext)?;
    Ok([&public[..], &secret, &ciphertext, &sent, &received].map(Vec::from))
}

fn answers(
    kat: &Kat,
    heading: &str,
    make: &dyn Fn(&mut Drbg) -> Result<Entry>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut seeds = Drbg::new(&kat.entropy.unwrap_or(std::array::from_fn(|i| i as u8)));
    writeln!(out, "# {heading}\n")?;
    for entry in 0..kat.count {
        let mut seed = [0; 48];
        seeds.fill_bytes(&mut seed);
        let [public, secret, ciphertext, sent, received] = &make(&mut Drbg::new(&seed))?;
        ensure!(received == sent, "entry {entry} does not decapsulate");

        writeln!(out, "count = {entry}")?;
        for (field, bytes) in [
            ("seed", &seed[..]),
            ("pk", public),
            ("sk", secret),
            ("ct", ciphertext),
            ("ss", sent),
        ] {
            writeln!(out, "{field} = {}", base16ct::upper::encode_string(bytes))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The name at the top of the official file.
fn heading(name: &str) -> String {
    if let Some(set) = name.strip_prefix("eFrodoKEM") {
        format!("FrodoKEM{set}")
    } else if name.starts_with("NewHope512-") || name.starts_with("NewHope1024-") {
        format!("{name}KEM")
    } else {
        name.into()
    }
}

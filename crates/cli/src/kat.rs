//! `latkex kat`.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::Args;
use hex::FromHex;
use latkex_ake::catalogue::{Listing, list};
use latkex_core::{EphemeralSecret, Kem, hazmat};
use rand::Rng;

use crate::drbg::{Drbg, Entropy};
use crate::{schemes, security};

#[derive(Args)]
pub struct Kat {
    /// A KEM from `latkex list`
    #[arg(value_parser = schemes::kem)]
    scheme: Listing,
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

pub fn run(kat: Kat, out: &mut dyn Write) -> Result<()> {
    security::warn(&kat.scheme);
    let table = list!(with_hybrids fn(u64, Option<Entropy>, &mut dyn Write) -> Result<()>; kem<K> => answers::<K>);
    schemes::pick(table, &kat.scheme).expect("the name was checked")(kat.count, kat.entropy, out)
}

fn answers<K: Kem>(count: u64, entropy: Option<Entropy>, out: &mut dyn Write) -> Result<()> {
    let mut seeds = Drbg::new(&entropy.unwrap_or(std::array::from_fn(|i| i as u8)));
    writeln!(out, "# {}\n", heading(K::NAME))?;
    for entry in 0..count {
        let mut seed = [0; 48];
        seeds.fill_bytes(&mut seed);
        let mut rng = Drbg::new(&seed);
        let (secret, public) = EphemeralSecret::<K>::generate(&mut rng);
        let (ciphertext, shared) = public.encapsulate(&mut rng);
        ensure!(
            hazmat::decapsulate(&secret, &ciphertext)? == shared,
            "entry {entry} does not decapsulate"
        );

        writeln!(out, "count = {entry}")?;
        for (field, bytes) in [
            ("seed", &seed[..]),
            ("pk", public.as_bytes()),
            ("sk", hazmat::export_secret(&secret)),
            ("ct", &ciphertext),
            ("ss", shared.as_bytes()),
        ] {
            writeln!(out, "{field} = {}", hex::encode_upper(bytes))?;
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

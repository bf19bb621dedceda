//! `latkex list`.

use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::schemes::{KEMS, SUITES, Security};

pub fn run(json: bool, out: &mut dyn Write) -> Result<()> {
    if json {
        writeln!(out, "{:#}", as_json())?;
        return Ok(());
    }
    let bits = |security: Security| format!("{}/{}", security.classical, security.quantum);

    writeln!(
        out,
        "{:30}{:>9}{:>12}{:>12}{:>8}  key use",
        "KEM", "security", "public key", "ciphertext", "secret"
    )?;
    for kem in KEMS {
        writeln!(
            out,
            "{:30}{:>9}{:>12}{:>12}{:>8}  {}",
            kem.name,
            bits(kem.security),
            kem.public_key_size,
            kem.ciphertext_size,
            kem.shared_secret_size,
            kem.key_use,
        )?;
    }
    writeln!(
        out,
        "\n{:30}{:>9}{:>12}  messages",
        "suite", "security", "public key"
    )?;
    for suite in SUITES {
        let messages = suite.message_sizes.map(|size| size.to_string()).join(" + ");
        let (name, public_key) = (suite.name, suite.public_key_size);
        writeln!(
            out,
            "{name:30}{:>9}{public_key:>12}  {messages}",
            bits(suite.security)
        )?;
    }
    writeln!(
        out,
        "\nSizes are in bytes. Security is the lattice's core-SVP estimate in bits, classical/quantum."
    )?;
    Ok(())
}

fn as_json() -> Value {
    let bits =
        |security: Security| json!({"classical": security.classical, "quantum": security.quantum});
    let kems = KEMS.iter().map(|kem| {
        json!({
            "name": kem.name,
            "kind": "kem",
            "security": bits(kem.security),
            "public_key": kem.public_key_size,
            "ciphertext": kem.ciphertext_size,
            "shared_secret": kem.shared_secret_size,
            "key_use": kem.key_use,
        })
    });
    let suites = SUITES.iter().map(|suite| {
        json!({
            "name": suite.name,
            "kind": "suite",
            "security": bits(suite.security),
            "public_key": suite.public_key_size,
            "messages": suite.message_sizes,
        })
    });
    kems.chain(suites).collect()
}

//! `latkex kat` against the SHA-256 digests of the 16 official files: those of Microsoft's
//! PQCrypto-LWEKE, and those that the NewHope authors' generator writes for version 1.1.

use std::process::Command;

use latkex_testkit::backends;
use sha2::{Digest, Sha256};

fn check(family: &str, files: usize) {
    let listed = include_str!("known_answers.sha256")
        .lines()
        .map(|line| line.split_once("  ").unwrap());
    let listed: Vec<_> = listed
        .filter(|(_, scheme)| scheme.starts_with(family))
        .collect();
    assert_eq!(listed.len(), files);
    for (digest, scheme) in listed {
        for backend in backends() {
            let arguments = ["kat", scheme, "--backend", backend.name()];
            let output = Command::new(env!("CARGO_BIN_EXE_latkex"))
                .args(arguments)
                .output()
                .unwrap();
            assert!(output.status.success());
            assert_eq!(
                hex::encode(Sha256::digest(output.stdout)),
                digest,
                "{scheme} on {backend}"
            );
        }
    }
}

#[test]
fn frodokem() {
    check("FrodoKEM", 6);
}

#[test]
fn efrodokem() {
    check("eFrodoKEM", 6);
}

#[test]
fn newhope() {
    check("NewHope", 4);
}

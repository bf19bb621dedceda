//! `latkex inspect` and `latkex pubkey`.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use latkex_ake::catalogue::Listing;
use latkex_ake::keyfile::Kind;
use serde_json::json;

use crate::pairs::{Pairs, PublicHalf};
use crate::security::{self, security};
use crate::stored_key::StoredKey;
use crate::{file_identity, schemes, stderr};

pub fn pubkey(path: &Path, out: &mut dyn Write) -> Result<()> {
    let (key, _, public) = open(path)?;
    ensure!(
        key.kind().is_secret() || key.is_certified(),
        key.mismatch("secret key")
    );
    Ok(out.write_all(public.file.to_pem().as_bytes())?)
}

pub fn inspect(path: &Path, json: bool, out: &mut dyn Write) -> Result<()> {
    let (key, scheme, PublicHalf { fingerprint, .. }) = open(path)?;
    let (scheme, kind) = (scheme.name, key.kind());
    if json {
        let description = json!({
            "scheme": scheme,
            "kind": kind.to_string(),
            "secret": kind.is_secret(),
            "security": security::as_json(scheme),
            "fingerprint": fingerprint.to_string(),
        });
        return Ok(writeln!(out, "{description:#}")?);
    }
    let bits = security(scheme);
    let security = format!(
        "{} classical bits, {} quantum bits",
        bits.classical, bits.quantum
    );
    Ok(writeln!(
        out,
        "scheme       {scheme}\nkind         {kind}\nsecurity     {security}\nfingerprint  {fingerprint}"
    )?)
}

fn open(path: &Path) -> Result<(StoredKey, Listing, PublicHalf)> {
    file_identity::refuse(&[("the key", path)], &[("standard output", Path::new("-"))])?;
    let key = StoredKey::open_any(path)?;
    let scheme = key.find(match key.kind() {
        Kind::PublicKey | Kind::SecretKey => schemes::kem,
        Kind::VerifyingKey | Kind::SigningKey => schemes::signer,
        _ => schemes::suite,
    })?;
    let public = (Pairs::of(&scheme)?.public_half)(&key)?;
    if key.is_certified() {
        stderr::warning("latkex checks no chain, signature, name or date of a certificate");
    }
    Ok((key, scheme, public))
}

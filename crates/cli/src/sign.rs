//! `latkex sign` and `latkex verify`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_ake::catalogue::{Listing, list};
use latkex_ake::keyfile::Kind;
use latkex_bliss::signature::hazmat::{PrehashVerifier, RandomizedPrehashSigner};
use latkex_bliss::{self as bliss, ParameterSet};
use latkex_ml_dsa as ml_dsa;
use rand::{rand_core::UnwrapErr, rngs::SysRng};
use sha2::{Digest, Sha512};

use crate::stored_key::StoredKey;
use crate::{file_identity, files, schemes, security};

#[derive(Args)]
pub struct Signed {
    /// The signature, in raw bytes
    #[arg(long, value_name = "FILE")]
    signature: PathBuf,
    /// The key's set, for a file of raw bytes
    #[arg(long, value_name = "NAME", value_parser = schemes::signer)]
    scheme: Option<Listing>,
    /// For ML-DSA: the signature's purpose, which the verifier must give too
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    context: String,
    /// What is signed
    #[arg(value_name = "MESSAGE_FILE")]
    message: PathBuf,
}

/// What a good key makes of a signature.
type Verdict = Result<()>;

/// What a signature scheme can do with files.
struct Signer {
    sign: fn(&StoredKey, &Signed) -> Result<Box<[u8]>>,
    verify: fn(&StoredKey, &Signed, &[u8]) -> Result<Verdict>,
}

const ML_DSA: Signer = Signer {
    sign: |key, signed| {
        let key = key.to_key(|raw| Ok(ml_dsa::SigningKey::from_seed(raw)?))?;
        let message = signed.for_ml_dsa(key.as_ref())?;
        Ok(key.sign_message(&mut UnwrapErr(SysRng), message).into())
    },
    verify: |key, signed, signature| {
        let key = key.to_key(|raw| Ok(ml_dsa::VerifyingKey::from_bytes(raw)?))?;
        let message = signed.for_ml_dsa(&key)?;
        let signature = ml_dsa::Signature::from_bytes(signature);
        Ok(signature
            .and_then(|it| key.verify_message(message, &it))
            .map_err(Into::into))
    },
};

fn bliss<P: ParameterSet>() -> Signer {
    Signer {
        sign: |key, signed| {
            let key = key.to_key(|raw| Ok(bliss::SigningKey::<P>::from_der(raw)?))?;
            Ok(key
                .sign_prehash_with_rng(&mut SysRng, &signed.for_bliss()?)?
                .into())
        },
        verify: |key, signed, signature| {
            let key = key.to_key(|raw| Ok(bliss::VerifyingKey::<P>::from_bytes(raw)?))?;
            let digest = signed.for_bliss()?;
            let verdict = bliss::Signature::from_bytes(signature).and_then(|signature| {
                (key.verify_prehash(&digest, &signature)).or(Err(bliss::Error::InvalidSignature))
            });
            Ok(verdict.map_err(Into::into))
        },
    }
}

pub fn sign(secret: &Path, signed: &Signed) -> Result<()> {
    let output = ("--signature", &*signed.signature);
    file_identity::refuse(
        &[("--secret", secret), ("the message", &signed.message)],
        &[output],
    )?;
    let (key, signer) = signed.open(secret, Kind::SigningKey)?;
    file_identity::refuse_after_notes(output)?;
    files::write(&signed.signature, &(signer.sign)(&key, signed)?)
}

pub fn verify(public: &Path, signed: &Signed, out: &mut dyn Write) -> Result<()> {
    let inputs = [
        ("--public", public),
        ("--signature", &signed.signature),
        ("the message", &signed.message),
    ];
    file_identity::refuse(&inputs, &[("standard output", Path::new("-"))])?;
    let (key, signer) = signed.open(public, Kind::VerifyingKey)?;
    let (bytes, _) = files::read(&signed.signature)?;
    let verdict = (signer.verify)(&key, signed, &bytes)?;
    verdict.with_context(|| files::name(&signed.signature).to_string())?;
    Ok(writeln!(out, "the signature is valid")?)
}

impl Signed {
    fn open(&self, path: &Path, kind: Kind) -> Result<(StoredKey, Signer)> {
        let key = StoredKey::open(path, kind, self.scheme.map(|set| set.name))?;
        let set = key.find(schemes::signer)?;
        security::warn(&set);
        let table = list!(Signer; bliss<P> => bliss::<P>(), ml_dsa => ML_DSA);
        Ok((
            key,
            schemes::pick(table, &set).expect("the name was checked"),
        ))
    }

    fn for_ml_dsa(&self, key: &ml_dsa::VerifyingKey) -> Result<ml_dsa::Message> {
        let mut message = ml_dsa::Message::new(key, self.context.as_bytes())?;
        self.read(&mut |piece| message.update(piece))?;
        Ok(message)
    }

    fn for_bliss(&self) -> Result<[u8; 64]> {
        ensure!(
            self.context.is_empty(),
            "BLISS has no contexts: put the purpose in the message"
        );
        let mut hasher = Sha512::new();
        self.read(&mut |piece| hasher.update(piece))?;
        Ok(hasher.finalize().into())
    }

    /// Goes through a message of any length, piece by piece.
    fn read(&self, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut read = || -> io::Result<()> {
            let mut file = BufReader::with_capacity(64 << 10, files::open(&self.message)?);
            while let piece @ [_, ..] = file.fill_buf()? {
                take(piece);
                let length = piece.len();
                file.consume(length);
            }
            Ok(())
        };
        read().with_context(|| format!("cannot read {}", files::name(&self.message)))
    }
}

//! `latkex keygen`.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_ake::catalogue::Listing;
use latkex_ake::keyfile::KeyFile;

use crate::files::{self, is_standard};
use crate::pairs::Pairs;
use crate::{file_identity, schemes, stderr, stdio};

#[derive(Args)]
pub struct Keygen {
    /// A suite, a signature scheme or a KEM with reusable keys, from `latkex list`
    #[arg(default_value = schemes::default_suite(), value_parser = schemes::any)]
    name: Listing,
    /// Where to put the secret key
    #[arg(long, value_name = "FILE")]
    secret: PathBuf,
    /// Where to put the public key
    #[arg(long, value_name = "FILE")]
    public: PathBuf,
}

pub fn run(keygen: Keygen) -> Result<()> {
    let (scheme, secret, public) = (&keygen.name, &*keygen.secret, &*keygen.public);
    let prints_a_key = is_standard(secret) || is_standard(public);
    let mut outputs = vec![("--secret", secret), ("--public", public)];
    outputs.extend((!prints_a_key).then_some(("standard output", Path::new("-"))));
    file_identity::refuse(&[], &outputs)?;
    ensure!(
        !(is_standard(secret) && io::stdout().is_terminal()),
        "a secret key is not printed to a terminal: redirect standard output, or name a file"
    );
    // Writing checks this too, but by then the other half would be out.
    for path in [secret, public] {
        ensure!(
            is_standard(path) || path.symlink_metadata().is_err(),
            "{} exists, and key files are never overwritten",
            path.display()
        );
    }

    let (secret_file, public_half) = (Pairs::of(scheme)?.generate)();
    // If we are killed between the two, what is left is no secret. A file can be taken back and
    // printing cannot, so that comes last.
    let mut halves = [(public, &public_half.file), (secret, &secret_file)];
    halves.sort_by_key(|(path, _)| is_standard(path));
    let [first, second] = halves;
    write(first)?;
    if let Err(error) = write(second) {
        let left = || format!("{error:#}; and the new {} is left", first.0.display());
        fs::remove_file(first.0).with_context(left)?;
        return Err(error);
    }
    match prints_a_key {
        true => stderr::note(format_args!("fingerprint {}", public_half.fingerprint)),
        false => files::print(format!("{}\n", public_half.fingerprint).as_bytes())?,
    }
    Ok(())
}

fn write((path, file): (&Path, &KeyFile)) -> Result<()> {
    if !is_standard(path) {
        return Ok(file.write(path)?);
    }
    let out = stdio::output()?;
    files::print(file.to_pem().as_bytes())?;
    if file.kind().is_secret() {
        files::warn_if_exposed(out.file(), "standard output");
    }
    Ok(())
}

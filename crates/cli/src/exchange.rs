//! `latkex exchange`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use latkex_ake::catalogue::{Listing, list};
use latkex_core::{EphemeralSecret, Kem, PublicKey};
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;

use crate::{files, schemes, security, set_file, stdio};

/// The most that is read for one message, blank lines included. The largest set takes 525,312 digits.
const INPUT_LIMIT: u64 = 1 << 20;
const NO_REPLY: &str = "cannot read the responder's reply";
const NO_MESSAGE: &str = "cannot read the initiator's message";

#[derive(Clone, Copy, ValueEnum)]
enum Role {
    /// Print a public key, read the reply, print the key
    Initiator,
    /// Read a public key, print the reply and the key
    Responder,
}

#[derive(Args)]
pub struct Exchange {
    /// A KEM from `latkex list`
    #[arg(value_parser = schemes::kem, required_unless_present = "set")]
    scheme: Option<Listing>,
    /// Take the Frodo set in this file, from `latkex design`
    #[arg(long, value_name = "FILE", conflicts_with = "scheme")]
    set: Option<PathBuf>,
    /// Which side to play
    #[arg(long, ignore_case = true)]
    role: Role,
}

pub fn run(Exchange { scheme, set, role }: Exchange, out: &mut dyn Write) -> Result<()> {
    let input = &mut BufReader::new(stdio::input()?);
    let Some(scheme) = &scheme else {
        return run_set(&set.expect("clap asks for one"), role, input, out);
    };
    security::warn(scheme);
    let table = list!(with_hybrids fn(Role, &mut dyn BufRead, &mut dyn Write) -> Result<()>; kem<K> => play::<K>);
    schemes::pick(table, scheme).expect("the name was checked")(role, input, out)
}

fn play<K: Kem>(role: Role, input: &mut dyn BufRead, out: &mut dyn Write) -> Result<()> {
    let key = match role {
        Role::Initiator => {
            let (secret, public) = EphemeralSecret::<K>::generate(&mut UnwrapErr(SysRng));
            send(public.as_bytes(), out)?;
            secret.decapsulate(&receive(input).context(NO_REPLY)?)?
        }
        Role::Responder => {
            let message = receive(input).context(NO_MESSAGE)?;
            let (reply, key) =
                PublicKey::<K>::from_bytes(&message)?.encapsulate(&mut UnwrapErr(SysRng));
            send(&reply, out)?;
            key
        }
    };
    crate::encaps::print(key.as_bytes(), out)
}

fn run_set(path: &Path, role: Role, input: &mut dyn BufRead, out: &mut dyn Write) -> Result<()> {
    ensure!(
        !files::is_standard(path),
        "standard input carries the messages, so name a file for the set"
    );
    let (set, rng) = (set_file::load_to_run(path)?, &mut UnwrapErr(SysRng));
    let key = match role {
        Role::Initiator => {
            let (secret, public) = set.generate(rng);
            send(&public, out)?;
            set.decapsulate(&secret, &receive(input).context(NO_REPLY)?)?
        }
        Role::Responder => {
            let (reply, key) = set.encapsulate(&receive(input).context(NO_MESSAGE)?, rng)?;
            send(&reply, out)?;
            key
        }
    };
    crate::encaps::print(&key, out)
}

fn send(bytes: &[u8], out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}", hex::encode(bytes))?;
    Ok(out.flush()?)
}

/// The next line that is not blank.
fn receive(input: &mut dyn BufRead) -> Result<Vec<u8>> {
    let mut input = Read::take(input, INPUT_LIMIT);
    loop {
        let mut line = String::new();
        let length = input.read_line(&mut line)?;
        ensure!(
            input.limit() > 0,
            "no message within {INPUT_LIMIT} bytes of input"
        );
        if length == 0 {
            bail!("the input ended");
        }
        // Editors and shells on Windows may start their output with a byte-order mark.
        let digits = line.trim_start_matches('\u{feff}').trim();
        if !digits.is_empty() {
            return hex::decode(digits).context("the line is not hex");
        }
    }
}

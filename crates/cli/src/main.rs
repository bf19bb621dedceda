//! The `latkex` program: keys, an encrypted pipe, known answers, timings and security estimates for
//! lattice key exchange. `latkex --help` lists its commands.
//!
//! Two parties authenticate each other and agree on a key over loopback TCP:
//!
//! ```sh
//! latkex demo
//! ```
//!
//! A KEM's key pair, and a secret sent to it. The last two commands print the same secret:
//!
//! ```sh
//! latkex keygen FrodoKEM-976-AES --secret kem.key --public kem.pub
//! latkex encaps --public kem.pub --ciphertext ciphertext
//! latkex decaps --secret kem.key --ciphertext ciphertext
//! ```
//!
//! Results go to standard output and all else to standard error. The exit status is 0 for success,
//! 1 for a failure or refusal, and 2 for wrong usage.

#![forbid(unsafe_code)]

mod demo;
mod design;
mod drbg;
mod encaps;
mod endpoint;
mod estimate;
mod exchange;
mod file_identity;
mod files;
mod inspect;
mod kat;
mod keygen;
mod list;
mod pairs;
mod pipe;
mod process;
mod schemes;
mod security;
mod set_file;
mod sign;
mod signals;
mod speed;
mod spelling;
mod stderr;
mod stdio;
mod stored_key;
mod tunnel;

use std::io::{LineWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};
use clap::{Args, CommandFactory, Parser, Subcommand};
use latkex_ake::catalogue::Listing;
use latkex_ake::keyfile::check_name;
use latkex_core::Backend;

use tunnel::options::{ENVIRONMENT_HELP, from_environment};

/// Post-quantum lattice key exchange.
#[derive(Parser)]
#[command(name = "latkex", version)]
#[command(after_help = "Wherever a file is named, - means standard input or standard output.")]
struct Arguments {
    /// Use these kernels, not the fastest that this processor has
    #[arg(long, global = true, ignore_case = true, value_parser = backend_parser())]
    backend: Option<Backend>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Printing(Printing),
    /// Wait for a known peer, and join it to standard input and output by an encrypted channel
    // clap would put the address last, where `--peer` takes it for one more file.
    #[command(override_usage = "latkex listen [OPTIONS] <ADDR> --secret <FILE> --peer <FILE>...")]
    Listen(pipe::Listen),
    /// Join a listening peer to standard input and output by an encrypted channel
    Connect(pipe::Connect),
    /// Accept channels from known peers, and join each to a new plain connection
    #[command(mut_args = from_environment, after_help = ENVIRONMENT_HELP)]
    Serve(tunnel::serve::Serve),
    /// Accept plain connections, and join each to a new channel
    #[command(mut_args = from_environment, after_help = ENVIRONMENT_HELP)]
    Forward(tunnel::forward::Forward),
}

#[derive(Subcommand)]
enum Printing {
    /// Two parties authenticate each other and agree on a key over loopback TCP
    Demo {
        /// The handshake's suite, from `latkex list`
        #[arg(long, value_name = "NAME", default_value = schemes::default_suite(), value_parser = schemes::suite)]
        suite: Listing,
    },
    /// Show every scheme and suite, with its sizes and security
    List {
        /// Print a JSON array
        ///
        /// Each object has `name`, `kind` (`kem`, `signature` or `suite`), `security` (`classical` and
        /// `quantum`), `research`, `attack` (text, or null) and `public_key`. A KEM also has
        /// `ciphertext`, `shared_secret` and `key_use`, a signature scheme has `signature`, and a suite
        /// has `messages`. Where a size varies, the largest is given.
        #[arg(long)]
        json: bool,
    },
    /// Time each operation on one thread
    ///
    /// A time is the median of short batches over 0.1 s, with a generator in user space. Signing is a
    /// mean, with parsed keys and a 32-byte message. `encaps-batch` is for 16 keys that are not
    /// prepared, and `decaps-batch` for 16 ciphertexts under one that is. Each is the time of one operation.
    Speed(speed::Speed),
    /// Print a KEM's known answers, as NIST's .rsp file
    Kat(kat::Kat),
    /// Run one unauthenticated exchange in lines of hex on standard input and output
    Exchange(exchange::Exchange),
    /// Recompute the security and failure rate of a scheme, or of any LWE problem
    Estimate(estimate::Question),
    /// Search for a noise table, a Frodo or FrodoKEM set, or a modulus
    Design(design::Design),
    /// Make a key pair or an identity, as two new PEM files, and print its fingerprint
    Keygen(keygen::Keygen),
    /// Print the public file that belongs to a secret key, an identity or a certificate
    Pubkey {
        /// The secret key, or an X.509 certificate, whose chain is not checked
        file: PathBuf,
    },
    /// Show a key file's scheme, kind, security and fingerprint, and never a secret
    Inspect {
        /// A public or secret key, or an identity
        file: PathBuf,
        /// Print a JSON object
        ///
        /// It has `scheme`, `kind` (such as `public identity` or `secret KEM key`), `secret` (true or
        /// false), `security` and `fingerprint`. A secret key's fingerprint is its public key's.
        #[arg(long)]
        json: bool,
    },
    /// Print a script that lets a shell complete this program's arguments
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write a ciphertext for a KEM's public key, and print the shared secret
    ///
    /// This is no way to encrypt a file. Under a wrong key `decaps` prints an unrelated secret, and a
    /// tool such as `openssl enc` then gives garbage and status 0. Use age to encrypt files.
    Encaps {
        /// The recipient's public key
        #[arg(long, value_name = "FILE")]
        public: PathBuf,
        #[command(flatten)]
        with: KemArguments,
    },
    /// Print the shared secret in a ciphertext
    ///
    /// A ciphertext that was altered, or made for another key, gives an unrelated secret and status 0.
    Decaps {
        /// The recipient's secret key
        #[arg(long, value_name = "FILE")]
        secret: PathBuf,
        #[command(flatten)]
        with: KemArguments,
    },
    /// Sign a file with ML-DSA or BLISS
    Sign {
        /// The signer's secret key
        #[arg(long, value_name = "FILE")]
        secret: PathBuf,
        #[command(flatten)]
        with: sign::Signed,
    },
    /// Check a file's signature
    Verify {
        /// The signer's public key
        #[arg(long, value_name = "FILE")]
        public: PathBuf,
        #[command(flatten)]
        with: sign::Signed,
    },
}

#[derive(Args)]
struct KemArguments {
    /// The ciphertext, in raw bytes
    #[arg(long, value_name = "FILE")]
    ciphertext: PathBuf,
    /// The key's KEM, for a file of raw bytes
    #[arg(long, value_name = "NAME", value_parser = schemes::kem)]
    scheme: Option<Listing>,
}

fn backend_parser() -> impl TypedValueParser<Value = Backend> {
    PossibleValuesParser::new(Backend::ALL.iter().map(|backend| backend.name())).map(|name| {
        let named = Backend::ALL
            .iter()
            .find(|it| it.name().eq_ignore_ascii_case(&name));
        *named.expect("clap has checked the name")
    })
}

fn run(arguments: Arguments) -> Result<()> {
    stderr::start(match &arguments.command {
        Command::Serve(serve) => serve.tunnel.logging,
        Command::Forward(forward) => forward.tunnel.logging,
        _ => stderr::Logging::default(),
    });
    process::prepare()?;
    if let Some(backend) = arguments.backend {
        backend.force()?;
    }
    match arguments.command {
        // These must be able to end standard output, so they get no second handle to it.
        Command::Listen(arguments) => pipe::listen(arguments),
        Command::Connect(arguments) => pipe::connect(arguments),
        Command::Serve(arguments) => tunnel::serve::run(arguments),
        Command::Forward(arguments) => tunnel::forward::run(arguments),
        Command::Printing(command) => {
            let mut out = LineWriter::new(stdio::output()?);
            print(command, &mut out)?;
            Ok(out.flush()?)
        }
    }
}

fn print(command: Printing, out: &mut dyn Write) -> Result<()> {
    match command {
        Printing::Demo { suite } => demo::run(&suite, out),
        Printing::Estimate(question) => estimate::run(question, out),
        Printing::List { json } => list::run(json, out),
        Printing::Design(search) => design::run(search, out),
        Printing::Speed(arguments) => speed::run(arguments, out),
        Printing::Kat(arguments) => kat::run(arguments, out),
        Printing::Exchange(arguments) => exchange::run(arguments, out),
        Printing::Keygen(arguments) => keygen::run(arguments),
        Printing::Pubkey { file } => inspect::pubkey(&file, out),
        Printing::Inspect { file, json } => inspect::inspect(&file, json, out),
        Printing::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "latkex", &mut script);
            Ok(out.write_all(&script)?)
        }
        Printing::Encaps { public, with } => {
            encaps::encaps(with.scheme, &public, &with.ciphertext, out)
        }
        Printing::Decaps { secret, with } => {
            encaps::decaps(with.scheme, &secret, &with.ciphertext, out)
        }
        Printing::Sign { secret, with } => sign::sign(&secret, &with),
        Printing::Verify { public, with } => sign::verify(&public, &with, out),
    }
}

/// clap quotes what the user typed as it is, and its tip may do so again.
fn exit_for_usage(mut error: clap::Error) -> ! {
    const HIDDEN: &str =
        "this is not shown, as it may be a key: give a key file's name, and not its contents";
    let quoted = error.context().filter_map(|(kind, value)| match value {
        ContextValue::String(typed) => Some((kind, typed.clone())),
        _ => None,
    });
    for (kind, typed) in Vec::from_iter(quoted) {
        let (shown, tips) = match check_name(&typed) {
            Ok(()) => (stderr::escaped(&typed), vec![]),
            Err(_) => ("...".into(), vec![HIDDEN.into()]),
        };
        if shown != typed {
            error.insert(kind, ContextValue::String(shown));
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
        }
    }
    error.exit()
}

fn main() -> ExitCode {
    let outcome = run(Arguments::try_parse().unwrap_or_else(|error| exit_for_usage(error)));
    if let Err(error) = &outcome {
        stderr::error(format_args!("{error:#}"));
    }
    stderr::flush();
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

//! The `latkex-bench` program.

#![forbid(unsafe_code)]

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use latkex_bench::comparison;
use latkex_bench::measure::{self, Effort};
use latkex_bench::peers::{self, Row};
use latkex_bench::report::{FILES, conclusions, contradictions, render};
use latkex_bench::results::Results;

/// How often latkex and a peer take turns.
const TURNS: usize = 15;
const RESULTS: &str = "results.json";
/// A run's results are under a tenth of this.
const LARGEST_RESULTS: u64 = 8 << 20;

/// Reruns the comparisons of latkex's papers on this machine
#[derive(Parser)]
enum Command {
    /// Measure everything, and write results.json, results.csv, index.html, results.md and the charts
    Report {
        /// Take under three minutes, and not a quarter of an hour
        #[arg(long)]
        quick: bool,
        /// Only the cases whose names contain this, such as kem/frodo, and no HTTPS
        #[arg(long, value_name = "TEXT")]
        filter: Option<String>,
        #[command(flatten)]
        folder: Folder,
    },
    /// Write the pages and the charts again from an earlier run, without measuring
    Render {
        /// That run's results.json
        results: PathBuf,
        #[command(flatten)]
        folder: Folder,
    },
    /// Show how each time has changed between two runs, and mark those beyond their spread
    Compare {
        /// The earlier run's results.json
        old: PathBuf,
        /// The later run's
        new: PathBuf,
    },
    /// Time the channel and a TLS group beside rustls on aws-lc-rs; needs the feature aws-lc
    Service,
    /// Time bulk data through the latkex program beside the library
    Program {
        /// A release build of it
        path: PathBuf,
    },
    /// Time the tunnel with all of an operator's options, beside the tunnel with none
    Options {
        /// A release build of the latkex program
        path: PathBuf,
    },
    /// Time the tunnel beside stunnel and spiped, which must be installed
    Tunnel {
        /// A release build of the latkex program
        path: PathBuf,
    },
    /// Fetch and build wolfSSL, and time FrodoKEM beside it
    Wolfssl {
        /// Leave AVX-512 out on both sides
        #[arg(long)]
        avx2: bool,
    },
}

#[derive(Args)]
struct Folder {
    /// The folder to write to. It is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace an earlier report there
    #[arg(long)]
    force: bool,
}

impl Folder {
    /// Finds out now, and not after the measurements, whether `names` can be written.
    fn claim(&self, names: &[&str]) -> Result<()> {
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))?;
        for path in names.iter().map(|name| self.out.join(name)) {
            let exists = path.symlink_metadata().is_ok();
            ensure!(
                self.force || !exists,
                "{} exists; --force replaces it",
                path.display()
            );
            let opened = File::options().append(true).create(!exists).open(&path);
            opened.with_context(|| format!("cannot write {}", path.display()))?;
            if !exists {
                fs::remove_file(&path)?;
            }
        }
        Ok(())
    }

    fn write(&self, name: &str, content: &str) -> Result<()> {
        let path = self.out.join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))
    }

    fn publish(&self, results: &Results) -> Result<()> {
        for (name, content) in render(results)? {
            self.write(name, &content)?;
        }
        let mut out = io::stdout().lock();
        if results.setting.filter.is_none() {
            for conclusion in conclusions(results)? {
                writeln!(out, "{}: {}", conclusion.claim, conclusion.verdict)?;
            }
        }
        for contradiction in contradictions(results) {
            writeln!(
                out,
                "contradiction: {}",
                contradiction.replace(char::is_control, "?")
            )?;
        }
        Ok(writeln!(
            out,
            "\nThe report is {}",
            self.out.join(FILES[0]).display()
        )?)
    }
}

/// Rewrites one line on a terminal, and otherwise adds a line for every twentieth of the run.
fn show_progress(done: usize, steps: usize, name: &str) {
    let (mut err, line) = (io::stderr(), format!("[{:4}/{steps}] {name:52}", done + 1));
    // Progress that cannot be shown is no reason to stop.
    let _ = match err.is_terminal() {
        true => write!(err, "\r{line}{}", if done + 1 == steps { "\n" } else { "" }),
        false if done.is_multiple_of(steps.div_ceil(20)) => writeln!(err, "{}", line.trim_end()),
        false => Ok(()),
    };
}

fn read(path: &Path) -> Result<Results> {
    let parse = || {
        let mut text = String::new();
        File::open(path)?
            .take(LARGEST_RESULTS)
            .read_to_string(&mut text)?;
        ensure!((text.len() as u64) < LARGEST_RESULTS, "it is 8 MiB or more");
        let results: Results = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        results.check().map(|()| results)
    };
    parse().with_context(|| format!("cannot read results from {}", path.display()))
}

fn compare(old: &Results, new: &Results) -> Result<()> {
    let (mut out, (changes, unmatched)) = (io::stdout().lock(), comparison::compare(old, new));
    ensure!(!changes.is_empty(), "the two runs have no case in common");
    if old.setting.cpu != new.setting.cpu {
        writeln!(
            io::stderr(),
            "warning: the two runs were on different processors"
        )?;
    }
    writeln!(
        out,
        "{:64}{:>12}{:>12}{:>9}",
        "", "old µs", "new µs", "change"
    )?;
    changes
        .iter()
        .try_for_each(|change| writeln!(out, "{change}"))?;
    let count = |mark| {
        changes
            .iter()
            .filter(|change| change.mark() == Some(mark))
            .count()
    };
    let (slower, faster, all) = (count("slower"), count("faster"), changes.len());
    Ok(writeln!(
        out,
        "\nOf {all} times, {slower} are slower and {faster} faster beyond their spread. {unmatched} are in only one run."
    )?)
}

fn print(peer: &str, rows: &[Row]) -> Result<()> {
    writeln!(io::stdout(), "{}", peers::heading(peer))?;
    rows.iter().try_for_each(print_row)
}

fn print_row(row: &Row) -> Result<()> {
    Ok(writeln!(io::stdout(), "{row}")?)
}

fn run(command: Command) -> Result<()> {
    if cfg!(debug_assertions)
        && !matches!(command, Command::Render { .. } | Command::Compare { .. })
    {
        writeln!(
            io::stderr(),
            "warning: this is a debug build; time one made with --release"
        )?;
    }
    match command {
        #[cfg(feature = "aws-lc")]
        Command::Service => {
            let provider = rustls::crypto::aws_lc_rs::default_provider();
            print(
                "rustls",
                &peers::service::compare(provider, rustls::NamedGroup::X25519MLKEM768, TURNS)?,
            )
        }
        #[cfg(not(feature = "aws-lc"))]
        Command::Service => anyhow::bail!("build this with --features aws-lc"),
        Command::Program { path } => print("library", &peers::program::compare(&path, TURNS)?),
        Command::Options { path } => print("bare", &peers::tunnel::options(&path, 5 * TURNS)?),
        Command::Tunnel { path } => {
            use peers::tunnel::{Peer, compare};
            print("stunnel", &compare(&path, Peer::Stunnel, TURNS)?)?;
            print("spiped", &compare(&path, Peer::Spiped, TURNS)?)
        }
        Command::Wolfssl { avx2 } => {
            if avx2 {
                latkex_core::Backend::Avx2.force()?;
            }
            print("wolfSSL", &[])?;
            // Its turns are short, so that both sides meet the same spell of the machine.
            peers::wolfssl::compare(5 * TURNS, &mut |row| print_row(&row))
        }
        Command::Report {
            quick,
            filter,
            folder,
        } => {
            folder.claim(&[&[RESULTS], &FILES[..]].concat())?;
            let results = measure::run(
                if quick { Effort::QUICK } else { Effort::FULL },
                filter.as_deref(),
                &mut show_progress,
            )?;
            folder.write(RESULTS, &(serde_json::to_string(&results)? + "\n"))?;
            folder.publish(&results)
        }
        Command::Compare { old, new } => compare(&read(&old)?, &read(&new)?),
        Command::Render { results, folder } => {
            let results = read(&results)?;
            folder.claim(&FILES)?;
            folder.publish(&results)
        }
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Command::parse()) else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

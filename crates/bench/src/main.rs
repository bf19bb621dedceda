//! The `latkex-bench` program.

#![forbid(unsafe_code)]

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use latkex_bench::cases::{self, Case};
use latkex_bench::comparison;
use latkex_bench::measure::{self, Effort};
use latkex_bench::peers::{self, Row};
use latkex_bench::report::{FILES, conclusions, contradictions, noise_warning, render};
use latkex_bench::results::{Results, Setting};
use latkex_estimate::SetFile;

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
        /// Also time the set in this file, from `latkex design`. It may be given several times
        #[arg(long, value_name = "FILE")]
        set: Vec<PathBuf>,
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
    /// Show how each time has changed between two runs, and mark those beyond their spread and the machine's drift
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
        if let Some(warning) = noise_warning(results) {
            writeln!(out, "{warning}")?;
        }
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

fn read_sets(paths: &[PathBuf]) -> Result<Vec<Case>> {
    let mut cases = Vec::<Case>::new();
    for path in paths {
        let set = File::open(path).and_then(SetFile::load);
        let case = cases::of_set(
            set.with_context(|| format!("cannot read a set from {}", path.display()))?,
        );
        let is_new = cases.iter().all(|other| other.scheme != case.scheme);
        ensure!(
            is_new,
            "{} has another set's name; give each file a \"name\" of its own",
            path.display()
        );
        cases.push(case);
    }
    Ok(cases)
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
    for (label, run) in [("old", old), ("new", new)] {
        let Setting {
            commit,
            mode,
            release,
            ..
        } = &run.setting;
        let commit = commit.as_deref().unwrap_or("not recorded");
        let build = if *release { "release" } else { "debug" };
        let noise = if run.is_too_noisy() {
            ", too noisy, so no time is marked"
        } else {
            ""
        };
        let line = format!("{label}: commit {commit}, {mode} mode, {build} build{noise}");
        writeln!(out, "{}", line.replace(char::is_control, "?"))?;
    }
    match comparison::drift(old, new) {
        Some(drift) => {
            let outcome = if drift > comparison::MOST_DRIFT {
                "so no time is marked"
            } else {
                "which a mark allows for"
            };
            writeln!(
                out,
                "The machine's own speed differed by up to {:.0}%, {outcome}.\n",
                100.0 * (drift - 1.0)
            )?;
        }
        None => writeln!(
            out,
            "A run did not record the machine's own speed, so a mark may be the machine's.\n"
        )?,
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
            set,
            folder,
        } => {
            let sets = read_sets(&set)?;
            folder.claim(&[&[RESULTS], &FILES[..]].concat())?;
            let results = measure::run(
                if quick { Effort::QUICK } else { Effort::FULL },
                filter.as_deref(),
                sets,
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

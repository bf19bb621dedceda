//! The `latkex-bench` program.

#![forbid(unsafe_code)]

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use latkex_bench::measure::{self, Effort};
use latkex_bench::report::{FILES, conclusions, render};
use latkex_bench::results::Results;

const RESULTS: &str = "results.json";
/// A run's results are under a tenth of this.
const LARGEST_RESULTS: u64 = 8 << 20;

/// Reruns the comparisons of latkex's papers on this machine
#[derive(Parser)]
enum Command {
    /// Measure everything, and write results.json, index.html, results.md and time-bytes.svg
    Report {
        /// Take under three minutes, and not a quarter of an hour
        #[arg(long)]
        quick: bool,
        #[command(flatten)]
        folder: Folder,
    },
    /// Write the pages and the chart again from an earlier run, without measuring
    Render {
        /// That run's results.json
        results: PathBuf,
        #[command(flatten)]
        folder: Folder,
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
        for (name, content) in FILES.iter().zip(render(results)?) {
            self.write(name, &content)?;
        }
        let mut out = io::stdout().lock();
        for conclusion in conclusions(results)? {
            writeln!(out, "{}: {}", conclusion.claim, conclusion.verdict)?;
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
    let mut text = String::new();
    File::open(path)?
        .take(LARGEST_RESULTS)
        .read_to_string(&mut text)?;
    ensure!((text.len() as u64) < LARGEST_RESULTS, "it is 8 MiB or more");
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Report { quick, folder } => {
            folder.claim(&[&[RESULTS], &FILES[..]].concat())?;
            if cfg!(debug_assertions) {
                writeln!(
                    io::stderr(),
                    "warning: this is a debug build; time one made with --release"
                )?;
            }
            let results = measure::run(
                if quick { Effort::QUICK } else { Effort::FULL },
                &mut show_progress,
            )?;
            folder.write(RESULTS, &(serde_json::to_string(&results)? + "\n"))?;
            folder.publish(&results)
        }
        Command::Render { results, folder } => {
            let results = read(&results)
                .with_context(|| format!("cannot read results from {}", results.display()))?;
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

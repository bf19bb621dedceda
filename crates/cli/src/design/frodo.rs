//! `latkex design frodo` and `design frodokem`.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use latkex_estimate::design::{Attacker, FrodoDemands, FrodoSet};
use latkex_estimate::{Convention, Error};
use serde_json::{Value, json};

use crate::set_file::HYBRID_GAP;
use crate::stderr::{self, note};

/// Each search takes seconds.
const SWEEP_LIMIT: usize = 200;
const COLUMNS: [&str; 11] = [
    "n",
    "q",
    "variance",
    "weights",
    "bits_per_entry",
    "n_bar",
    "m_bar",
    "key_bits",
    "bytes",
    "security",
    "log2_failure",
];

#[derive(Args)]
#[command(
    after_help = "Give one of the three numbers as FROM..TO:STEP to sweep it. The answer is then CSV."
)]
pub struct Demands {
    /// The least security, in bits
    #[arg(long, value_name = "BITS", value_parser = parse_values, allow_hyphen_values = true)]
    security: Values,
    /// The attacker's sieve
    #[arg(long, ignore_case = true)]
    model: Model,
    /// The least length of the shared secret
    #[arg(long, value_name = "K", value_parser = parse_whole_values)]
    key_bits: Values,
    /// The highest failure rate, as a power of two such as -32
    #[arg(long, value_name = "LOG2", value_parser = parse_values, allow_hyphen_values = true)]
    failure: Values,
    /// Whose figure must meet the security
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        default_value = "newhope-usenix"
    )]
    convention: Figure,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Model {
    /// The best known classical one
    Classical,
    /// The best known quantum one
    Quantum,
    /// One that takes no longer than writing down its list
    Plausible,
}

#[derive(Clone, Copy, ValueEnum)]
enum Figure {
    /// The one that latkex prints everywhere else
    #[value(name = "newhope-usenix")]
    NewHopeUsenix,
    /// The Frodo paper's, after the reduction
    Frodo,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Generator {
    Aes,
    Shake,
}

#[derive(Clone)]
struct Values {
    all: Vec<f64>,
    is_range: bool,
}

fn parse_values(text: &str) -> Result<Values, String> {
    let number = |text: &str| {
        text.parse::<f64>()
            .or(Err("expected a number, or FROM..TO:STEP"))
    };
    let Some((from, rest)) = text.split_once("..") else {
        return Ok(Values {
            all: vec![number(text)?],
            is_range: false,
        });
    };
    let (to, step) = rest
        .split_once(':')
        .ok_or("a range needs its step, as in 100..160:20")?;
    let (from, to, step) = (number(from)?, number(to)?, number(step)?.abs());
    // A step such as 0.1 must still reach the end.
    let steps = ((to - from).abs() / step + 1e-9).floor();
    if !(step.is_finite() && (0.0..SWEEP_LIMIT as f64).contains(&steps)) {
        return Err(format!("a range must have from 1 to {SWEEP_LIMIT} values"));
    }
    let value = |i| ((from + f64::from(i) * step.copysign(to - from)) * 1e9).round() / 1e9;
    Ok(Values {
        all: (0..=steps as u32).map(value).collect(),
        is_range: true,
    })
}

fn parse_whole_values(text: &str) -> Result<Values, String> {
    let values = parse_values(text)?;
    let are_whole = values.all.iter().all(|&it| f64::from(it as u32) == it);
    are_whole
        .then_some(values)
        .ok_or("expected whole numbers of bits".into())
}

impl Demands {
    /// A FrodoKEM set if there is a `generator`.
    pub fn answer(
        &self,
        generator: Option<Generator>,
        json: bool,
        out: &mut dyn Write,
    ) -> Result<()> {
        let numbers = [&self.security, &self.key_bits, &self.failure];
        let ranges = numbers.iter().filter(|it| it.is_range).count();
        ensure!(ranges <= 1, "only one demand can be a range");
        ensure!(
            ranges == 0 || !json,
            "a sweep prints CSV, so leave --json out"
        );
        let count = numbers.iter().map(|it| it.all.len()).product();
        let rows =
            Vec::from_iter((0..count).map(|at| numbers.map(|it| it.all[at.min(it.all.len() - 1)])));
        if ranges == 0 {
            let progress =
                &mut |done, steps| note(format_args!("searching: step {} of {steps}", done + 1));
            let set = self.of(rows[0], generator).search(progress)?;
            self.warn_of_grover(rows[0][0], &set);
            warn();
            return super::print(&describe(&set, generator), json, out);
        }
        warn();
        self.sweep(&rows, generator, out)
    }

    /// A demand that cannot be met gets a row with the cause.
    fn sweep(
        &self,
        rows: &[[f64; 3]],
        generator: Option<Generator>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let demands = [
            "demanded_security",
            "demanded_key_bits",
            "demanded_log2_failure",
        ];
        csv.write_record([&demands[..], &COLUMNS, &["error"]].concat())?;
        let mut refusals = Vec::<Error>::new();
        for (done, &row) in rows.iter().enumerate() {
            note(format_args!(
                "searching: set {} of {}",
                done + 1,
                rows.len()
            ));
            let (found, cause) = match self.of(row, generator).search(&mut |_, _| {}) {
                Ok(set) => {
                    self.warn_of_grover(row[0], &set);
                    let set = describe(&set, generator);
                    (COLUMNS.map(|column| set[column].to_string()), String::new())
                }
                Err(cause) => {
                    refusals.push(cause.clone());
                    (Default::default(), cause.to_string())
                }
            };
            csv.write_record([&row.map(|it| it.to_string())[..], &found, &[cause]].concat())?;
            csv.flush()?;
        }
        ensure!(
            refusals.len() < rows.len(),
            "no demand of the range can be met: {}",
            refusals[0]
        );
        Ok(())
    }

    fn of(
        &self,
        [security, key_bits, failure]: [f64; 3],
        generator: Option<Generator>,
    ) -> FrodoDemands {
        let attacker = match self.model {
            Model::Classical => Attacker::Classical,
            Model::Quantum => Attacker::Quantum,
            Model::Plausible => Attacker::Plausible,
        };
        let demands = FrodoDemands::new(security, attacker, key_bits as u32, failure).by(
            match self.convention {
                Figure::NewHopeUsenix => Convention::NewHopeUsenix,
                Figure::Frodo => Convention::Frodo,
            },
        );
        generator.map_or(demands, |_| demands.for_frodokem())
    }

    /// Grover's search does not parallelise well, so a set that it undercuts is not refused.
    fn warn_of_grover(&self, security: f64, set: &FrodoSet) {
        let bits = key_bits(set).min(256);
        if self.model != Model::Classical && security > f64::from(bits / 2 + 16) {
            stderr::warning(format_args!(
                "Grover's search finds a key or seed of {bits} bits in 2^{} steps, far below the {security} bits of the lattice",
                bits / 2
            ));
        }
    }
}

fn warn() {
    stderr::warning("a designed set is unreviewed, and for study only");
    stderr::warning(HYBRID_GAP);
}

fn key_bits(set: &FrodoSet) -> u32 {
    set.bits_per_entry * set.n_bar * set.m_bar
}

fn describe(set: &FrodoSet, generator: Option<Generator>) -> Value {
    let mut file = json!({
        "n": set.n,
        "q": set.q,
        "variance": set.variance,
        "weights": set.weights,
        "bits_per_entry": set.bits_per_entry,
        "n_bar": set.n_bar,
        "m_bar": set.m_bar,
        "key_bits": key_bits(set),
        "bytes": set.bytes,
        "security": set.security,
        "log2_failure": set.log2_failure,
    });
    if let Some(name) = generator.and_then(|it| it.to_possible_value()) {
        file["construction"] = "frodokem".into();
        file["generator"] = name.get_name().into();
    }
    file
}

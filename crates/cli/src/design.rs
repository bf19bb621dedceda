//! `latkex design`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use latkex_estimate::design::{self, Attacker, FrodoDemands, Modulus};
use latkex_estimate::{Convention, Distribution, Lwe};
use serde_json::{Value, json};

use crate::stderr::{self, note};

#[derive(Args)]
pub struct Design {
    #[command(subcommand)]
    search: Search,
    /// Print a JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Search {
    /// The noise table that is closest to a rounded Gaussian
    #[command(allow_negative_numbers = true)]
    Noise {
        /// The Gaussian's variance, before rounding
        #[arg(long, value_name = "V")]
        variance: f64,
        /// The random bits that a sample takes
        #[arg(long, value_name = "B")]
        bits: u32,
        /// The order of the Rényi divergence
        #[arg(long, value_name = "A")]
        order: f64,
    },
    /// The Frodo set with the fewest bytes; its JSON is a file for --set
    #[command(allow_negative_numbers = true)]
    Frodo {
        /// The security after the reduction
        #[arg(long, value_name = "BITS")]
        security: f64,
        /// The attacker's sieve
        #[arg(long, ignore_case = true)]
        model: Model,
        /// The least length of the shared secret
        #[arg(long, value_name = "K")]
        key_bits: u32,
        /// The highest failure rate, as a power of two such as -32
        #[arg(long, value_name = "LOG2")]
        failure: f64,
    },
    /// The least modulus at which one of Bindel et al.'s Ring-LWE KEMs is correct
    #[command(subcommand)]
    Modulus(Condition),
}

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    /// The best known classical one
    Classical,
    /// The best known quantum one
    Quantum,
    /// One that takes no longer than writing down its list
    Plausible,
}

#[derive(Subcommand)]
enum Condition {
    /// Ding, Xie and Lin's exchange
    Dxl(Ring),
    /// Peikert's KEM, as in BCNS
    Bcns {
        #[command(flatten)]
        ring: Ring,
        /// The highest failure rate, as a power of two
        #[arg(long, value_name = "LOG2", default_value_t = -128.0, allow_negative_numbers = true)]
        failure: f64,
    },
    /// Lyubashevsky, Peikert and Regev's encryption
    Lpr {
        #[command(flatten)]
        ring: Ring,
        /// The widths of noise that must be borne; the paper takes 7 for n = 512 and 10 for 1024
        #[arg(long, allow_negative_numbers = true)]
        t: f64,
    },
}

#[derive(Args)]
struct Ring {
    /// The ring's degree
    #[arg(long)]
    n: u32,
    /// The noise's standard deviation
    #[arg(
        long,
        value_name = "S",
        default_value_t = 3.19,
        allow_negative_numbers = true
    )]
    sigma: f64,
}

pub fn run(Design { search, json }: Design, out: &mut dyn Write) -> Result<()> {
    let answer = match search {
        Search::Noise {
            variance,
            bits,
            order,
        } => noise(variance, bits, order)?,
        Search::Frodo {
            security,
            model,
            key_bits,
            failure,
        } => {
            let attacker = match model {
                Model::Classical => Attacker::Classical,
                Model::Quantum => Attacker::Quantum,
                Model::Plausible => Attacker::Plausible,
            };
            frodo(FrodoDemands::new(security, attacker, key_bits, failure))?
        }
        Search::Modulus(condition) => modulus(condition)?,
    };
    let fields = answer.as_object().into_iter().flatten();
    if json {
        // A field to a line, for whoever edits it.
        let lines = Vec::from_iter(fields.map(|(key, value)| format!("  \"{key}\": {value}")));
        return Ok(writeln!(out, "{{\n{}\n}}", lines.join(",\n"))?);
    }
    for (key, value) in fields {
        writeln!(out, "{key:20}{value}")?;
    }
    Ok(())
}

fn noise(variance: f64, bits: u32, order: f64) -> Result<Value> {
    let weights = design::closest_weights(variance, bits, order)?;
    let divergence =
        Distribution::from_weights(&weights)?.renyi_divergence(variance.sqrt(), order)?;
    Ok(
        json!({"variance": variance, "bits": bits, "order": order, "weights": weights, "renyi_divergence": divergence}),
    )
}

fn frodo(demands: FrodoDemands) -> Result<Value> {
    let set = demands
        .search(&mut |done, steps| note(format_args!("searching: step {} of {steps}", done + 1)))?;
    stderr::warning("this set is unreviewed, and for study only");
    Ok(json!({
        "n": set.n,
        "q": set.q,
        "variance": set.variance,
        "weights": set.weights,
        "bits_per_entry": set.bits_per_entry,
        "n_bar": set.n_bar,
        "m_bar": set.m_bar,
        "key_bits": set.bits_per_entry * set.n_bar * set.m_bar,
        "bytes": set.bytes,
        "security": set.security,
        "log2_failure": set.log2_failure,
    }))
}

fn modulus(condition: Condition) -> Result<Value> {
    let (Modulus { bound, q, .. }, Ring { n, sigma }) = match condition {
        Condition::Dxl(ring) => (design::dxl_modulus(ring.n, ring.sigma)?, ring),
        Condition::Bcns { ring, failure } => {
            (design::bcns_modulus(ring.n, ring.sigma, failure)?, ring)
        }
        Condition::Lpr { ring, t } => (design::lpr_modulus(ring.n, ring.sigma, t)?, ring),
    };
    let estimate = Lwe::new(n, q as f64, sigma)?.estimate(Convention::NewHopeUsenix);
    for warning in &estimate.warnings {
        stderr::warning(warning);
    }
    let costs = estimate
        .primal
        .iter()
        .chain(&estimate.dual)
        .map(|attack| attack.classical as u32);
    Ok(json!({"n": n, "sigma": sigma, "bound": bound, "q": q, "classical_security": costs.min()}))
}

//! `latkex design`.

mod frodo;

use std::io::Write;

use anyhow::Result;
use clap::{Args, Subcommand};
use latkex_estimate::design::{self, Modulus};
use latkex_estimate::{Convention, Distribution, Lwe};
use serde_json::{Value, json};

use crate::stderr;

#[derive(Args)]
pub struct Design {
    #[command(subcommand)]
    search: Search,
    /// Print a JSON object
    ///
    /// That of `noise` has `weights` and `renyi_divergence`, and that of `modulus` has `bound` and `q`.
    /// The others are set files, for `--set`.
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
    /// The set of the 2016 Frodo exchange with the fewest bytes; its JSON is a file for --set
    Frodo(frodo::Demands),
    /// The FrodoKEM set with the fewest bytes; its JSON is a file for --set
    Frodokem {
        #[command(flatten)]
        demands: frodo::Demands,
        /// How the matrix is expanded
        #[arg(long, ignore_case = true, default_value = "AES")]
        generator: frodo::Generator,
    },
    /// The least modulus at which one of Bindel et al.'s Ring-LWE KEMs is correct
    #[command(subcommand)]
    Modulus(Condition),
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
        Search::Frodo(demands) => return demands.answer(None, json, out),
        Search::Frodokem { demands, generator } => {
            return demands.answer(Some(generator), json, out);
        }
        Search::Modulus(condition) => modulus(condition)?,
    };
    print(&answer, json, out)
}

fn print(answer: &Value, json: bool, out: &mut dyn Write) -> Result<()> {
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

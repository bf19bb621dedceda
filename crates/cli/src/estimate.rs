//! `latkex estimate`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args, ValueEnum};
use latkex_estimate::borges::{Problem, minimum_key_length};
use latkex_estimate::{Attack, Convention, Estimate, Lwe, NewHopeExchange, Scheme};
use serde_json::{Map, Value, json};

use crate::{schemes, security, set_file, spelling, stderr};

const ERRATUM: &str = "\nErratum: \"as printed\" is the reduction as the Frodo paper's Table 3 has it. It counts about half of the\n\
    samples, and is no lower bound.";

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(group(ArgGroup::new("subject").required(true).args(["scheme", "set", "n", "key_lengths"])))]
pub struct Question {
    /// A name from `latkex list`
    #[arg(value_parser = parse_scheme)]
    scheme: Option<Scheme>,
    /// A Frodo set's file, from `latkex design`
    #[arg(long, value_name = "FILE")]
    set: Option<PathBuf>,
    /// The dimension of the secret, or a ring's degree: 1 to 65536
    #[arg(long, requires_all = ["q", "noise"])]
    n: Option<u32>,
    /// The modulus, in digits or as 2^K: 2 to 2^1000
    #[arg(long, value_parser = parse_modulus, conflicts_with_all = ["scheme", "set", "key_lengths"])]
    q: Option<f64>,
    /// The standard deviation of the secret and the error: above 0, and at most q/√12
    #[arg(long, value_name = "S", group = "noise", conflicts_with_all = ["scheme", "set", "key_lengths"])]
    sigma: Option<f64>,
    /// In place of --sigma: a NewHope variant with binomial noise from 2K bits, and its failure rate
    ///
    /// K is 1 to 64, and the variance is K/2. It needs n to be a multiple of 4, and q to be below 2^32.
    #[arg(long, group = "noise", conflicts_with_all = ["scheme", "set", "key_lengths", "secret_sigma"])]
    k: Option<u32>,
    /// The secret's standard deviation, if it is not the error's: 0.01 to q/√12
    #[arg(long, value_name = "S", conflicts_with_all = ["scheme", "set", "key_lengths"])]
    secret_sigma: Option<f64>,
    /// The most samples that an attacker gets: 1 to 262144 [default: the convention's]
    #[arg(long, value_name = "M", conflicts_with_all = ["scheme", "set", "key_lengths"])]
    samples: Option<u32>,
    /// Whose formulas to use
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        default_value = "newhope-usenix"
    )]
    #[arg(conflicts_with = "key_lengths")]
    convention: Paper,
    /// The order of the Rényi divergence, for the Frodo and NewHope families: 1.001 to 10^6
    #[arg(long, value_name = "A", default_value_t = 9.0, conflicts_with_all = ["n", "key_lengths"])]
    order: f64,
    /// Recompute the least key lengths of Borges et al. for so many bits of security: 48 to 1024
    #[arg(long, value_name = "BITS")]
    key_lengths: Option<f64>,
    /// Print a JSON object, with nothing rounded
    ///
    /// `primal` and `dual` each have `b`, `m`, `classical`, `quantum` and `plausible`, or are null if no
    /// block size succeeds. Beside them are `problem`, `convention` and `warnings`. A scheme adds `scheme`,
    /// `security` and, where they apply, `weakest_part`, `limited_by`, `log2_failure`, `renyi_divergence`,
    /// `primal_after_reduction`, `dual_after_reduction`, `primal_as_printed`, `dual_as_printed`,
    /// `key_recovery` and `forgery`. `--k` adds `log2_failure`, and `--secret-sigma` adds `secret_sigma`.
    /// With `--key-lengths` it maps each problem's name to its length.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Paper {
    /// NewHope's paper of 2016
    #[value(name = "newhope-usenix")]
    NewHopeUsenix,
    /// NewHope's first paper, with a dual advantage of 2^-128
    #[value(name = "newhope-2015")]
    NewHope2015,
    /// The same, with a dual advantage of 1/2
    #[value(name = "newhope-2015-half")]
    NewHope2015Half,
    /// The Frodo paper's tables
    Frodo,
    /// The Frodo paper's text
    FrodoAsWorded,
}

impl Paper {
    fn convention(self) -> Convention {
        match self {
            Self::NewHopeUsenix => Convention::NewHopeUsenix,
            Self::NewHope2015 => Convention::NewHope2015,
            Self::NewHope2015Half => Convention::NewHope2015Half,
            Self::Frodo => Convention::Frodo,
            Self::FrodoAsWorded => Convention::FrodoAsWorded,
        }
    }

    fn name(self) -> String {
        let value = self.to_possible_value().expect("no variant is skipped");
        value.get_name().into()
    }
}

fn parse_scheme(name: &str) -> Result<Scheme, String> {
    let names = schemes::all().into_iter().map(|listing| listing.name);
    Scheme::named(name).map_err(|_| spelling::unknown("scheme", name, names))
}

fn parse_modulus(text: &str) -> Result<f64, &'static str> {
    let modulus = match text.strip_prefix("2^") {
        Some(exponent) => exponent.parse().ok().map(|exponent| 2f64.powi(exponent)),
        None => text.parse().ok(),
    };
    modulus.ok_or("expected a number such as 12289 or 2^15")
}

/// Each fact is recorded once, for both forms of output.
#[derive(Default)]
struct Answer {
    lines: Vec<String>,
    fields: Map<String, Value>,
}

impl Answer {
    fn fact(&mut self, key: &str, value: impl Into<Value>, text: impl std::fmt::Display) {
        self.lines
            .push(format!("{:24}{text}", key.replace('_', " ")));
        self.fields.insert(key.into(), value.into());
    }

    fn attack(&mut self, key: &str, attack: Option<Attack>) {
        let Some(attack) = attack else {
            return self.fact(key, Value::Null, "succeeds at no block size");
        };
        let (b, m) = (attack.block_size, attack.samples);
        let costs = [attack.classical, attack.quantum, attack.plausible];
        let value = json!({
            "b": b, "m": m, "classical": costs[0], "quantum": costs[1], "plausible": costs[2],
        });
        // Cut, so that no figure is rounded up past the whole bits that the papers print.
        let [classical, quantum, plausible] = costs.map(|bits| (10.0 * bits).floor() / 10.0);
        let text = format!("{b:6}{m:8}{classical:11.1}{quantum:9.1}{plausible:11.1}");
        self.fact(key, value, text);
    }

    fn attacks(&mut self, problem: &Lwe, paper: Paper, estimate: &Estimate) {
        let (n, q, sigma) = (problem.n(), problem.q(), problem.sigma());
        let samples = problem.samples(paper.convention());
        // Beyond 2⁵³, a float's last digits are not the caller's.
        let modulus = match q.log2() {
            ..=53.0 => q.to_string(),
            exponent => format!("2^{exponent:.2}"),
        };
        self.fact(
            "problem",
            json!({"n": n, "q": q, "sigma": sigma, "samples": samples}),
            format!("n = {n}, q = {modulus}, sigma = {sigma:.4}, up to {samples} samples"),
        );
        self.fact("convention", paper.name(), paper.name());
        let heading = "     b       m  classical  quantum  plausible";
        self.lines.push(format!("\n{:24}{heading}", "cost in bits"));
        self.attack("primal", estimate.primal);
        self.attack("dual", estimate.dual);

        let warnings: Vec<_> = estimate.warnings.iter().map(ToString::to_string).collect();
        for warning in &warnings {
            stderr::warning(format_args!("{warning}"));
        }
        self.fields.insert("warnings".into(), warnings.into());
    }

    fn failure(&mut self, log2: f64) {
        let text = match log2 {
            ..0.0 => format!("at most {:.2}", (100.0 * log2).ceil() / 100.0),
            _ => "at most 0: nothing shows that an exchange ever succeeds".into(),
        };
        self.fact("log2_failure", log2, text);
    }

    fn scheme(&mut self, scheme: &Scheme, paper: Paper, order: f64) -> Result<()> {
        let (problem, estimate) = (scheme.lwe(), scheme.estimate(paper.convention()));
        let divergence =
            |noise: latkex_estimate::Distribution| noise.renyi_divergence(problem.sigma(), order);
        let divergence = scheme.noise().map(divergence).transpose()?;

        self.fact("scheme", scheme.name(), scheme.name());
        if scheme.weakest_part() != scheme.name() {
            self.fact("weakest_part", scheme.weakest_part(), scheme.weakest_part());
        }
        let (classical, quantum) = (scheme.security().classical, scheme.security().quantum);
        self.fact(
            "security",
            json!({"classical": classical, "quantum": quantum}),
            format!("{classical}/{quantum} bits, classical/quantum, by newhope-usenix"),
        );
        if let limits @ [_, ..] = &scheme.guessing_limits()[..] {
            let text = limits
                .iter()
                .map(|(secret, bits)| format!("the {secret}'s {bits} bits"));
            let text = format!(
                "{}, which cost less to guess",
                Vec::from_iter(text).join(" and ")
            );
            self.fact("limited_by", Value::from_iter(limits.iter().copied()), text);
        }
        if let Some(log2) = scheme.log2_failure() {
            self.failure(log2);
        }
        if let Some(divergence) = divergence {
            self.fact(
                "renyi_divergence",
                json!({"order": order, "value": divergence}),
                match divergence {
                    ..1e6 => format!("{divergence:.7} at order {order}"),
                    _ => format!("{divergence:.2e} at order {order}"),
                },
            );
        }
        self.attacks(&problem, paper, &estimate);
        let attacks = [("primal", estimate.primal), ("dual", estimate.dual)];
        let mut reduce = |label: &str, by: fn(&Scheme, &Attack) -> Option<Attack>| {
            for (name, attack) in attacks {
                if let Some(reduced) = attack.and_then(|attack| by(scheme, &attack)) {
                    self.attack(&format!("{name}_{label}"), Some(reduced));
                }
            }
        };
        reduce("after_reduction", Scheme::after_reduction);
        if matches!(paper, Paper::Frodo | Paper::FrodoAsWorded) {
            reduce("as_printed", Scheme::after_reduction_as_printed);
            if self.fields.contains_key("dual_as_printed") {
                self.lines.push(ERRATUM.into());
            }
        }
        if let Some(bliss) = scheme.bliss_attacks() {
            self.attack("key_recovery", Some(bliss.key_recovery));
            self.attack("forgery", Some(bliss.forgery));
        }
        Ok(())
    }

    fn key_lengths(&mut self, bits: f64) -> Result<()> {
        for (row, problem, unit) in [
            ("DLP", Problem::DiscreteLogarithm, "bits of a group's order"),
            ("IFP", Problem::Factoring, "bits of a modulus"),
            (
                "C-SSI",
                Problem::IsogenyClassical,
                "bits of SIDH's prime (broken)",
            ),
            (
                "Q-SSI",
                Problem::IsogenyQuantum,
                "bits of SIDH's prime (broken)",
            ),
            ("C-CODE", Problem::CodeClassical, "bits of a code word"),
            ("Q-CODE", Problem::CodeQuantum, "bits of a code word"),
            ("C-RLWE", Problem::RingLweClassical, "coefficients"),
            ("Q-RLWE", Problem::RingLweQuantum, "coefficients"),
        ] {
            let length = minimum_key_length(problem, bits)?;
            self.fact(row, length, format!("{:6} {unit}", length.ceil()));
        }
        stderr::warning("these repeat a paper's model of 2020, and are no advice on key lengths");
        Ok(())
    }
}

pub fn run(question: Question, out: &mut dyn Write) -> Result<()> {
    let (mut answer, paper) = (Answer::default(), question.convention);
    if let Some(scheme) = &question.scheme {
        answer.scheme(scheme, paper, question.order)?;
        if let Ok(listing) = schemes::any(scheme.name()) {
            security::warn(&listing);
        }
    } else if let Some(path) = &question.set {
        answer.scheme(&set_file::load(path)?.1, paper, question.order)?;
        if !answer.fields.contains_key("log2_failure") {
            stderr::warning("the noise is too wide for its failure rate to be summed");
        }
    } else if let Some(bits) = question.key_lengths {
        answer.key_lengths(bits)?;
    } else {
        let binomial = question.k.map(|k| (f64::from(k) / 2.0).sqrt());
        let given = question.n.zip(question.q).zip(question.sigma.or(binomial));
        let ((n, q), sigma) = given.context("--n, --q and --sigma go together")?;
        if let Some(k) = question.k {
            ensure!(q <= u32::MAX.into(), "q must be below 2^32 with --k");
            let bound = NewHopeExchange::new(n, q as u32, k)?.best_bound();
            answer.failure(bound.log2_failure.unwrap_or(0.0));
        }
        let mut problem = Lwe::new(n, q, sigma)?;
        if let Some(samples) = question.samples {
            problem = problem.with_samples(samples)?;
        }
        if let Some(sigma) = question.secret_sigma {
            problem = problem.with_secret_sigma(sigma)?;
            answer.fact("secret_sigma", sigma, sigma);
        }
        answer.attacks(&problem, paper, &problem.estimate(paper.convention()));
    }
    if question.json {
        writeln!(out, "{:#}", Value::Object(answer.fields))?;
    } else {
        writeln!(out, "{}", answer.lines.join("\n"))?;
    }
    Ok(())
}

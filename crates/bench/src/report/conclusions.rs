//! The papers' conclusions, decided again from the measurements.

use anyhow::{Context, Result};

use super::document::number;
use super::papers::bindel;
use crate::cases::Kind;
use crate::https::Certificate;
use crate::results::{Figure, Results};

/// What the measurements say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is true from quartile to quartile.
    Holds,
    /// It is false from quartile to quartile.
    Fails,
    /// The spread allows either.
    TooClose,
}

impl Verdict {
    fn below(ratio: Figure, limit: f64) -> Self {
        match (ratio.high < limit, ratio.low >= limit) {
            (true, _) => Self::Holds,
            (_, true) => Self::Fails,
            _ => Self::TooClose,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::Fails => "does not hold",
            Self::TooClose => "too close to call",
        })
    }
}

/// A claim, and what became of it.
#[derive(Debug)]
pub struct Conclusion {
    /// What a paper found.
    pub claim: String,
    /// Whether that is so here.
    pub verdict: Verdict,
    /// The figures behind the verdict.
    pub evidence: String,
}

/// Whether the one of `schemes` whose name starts with `favourite` takes the least time.
fn fastest(
    results: &Results,
    claim: String,
    kind: Kind,
    favourite: &str,
    schemes: &[&str],
) -> Result<Conclusion> {
    let time = |&scheme| Ok((scheme, results.find(kind, scheme)?.total()));
    let mut field: Vec<(&str, Figure)> = schemes.iter().map(time).collect::<Result<_>>()?;
    field.sort_by(|a, b| a.1.median.total_cmp(&b.1.median));
    let best = |own: bool| {
        let found = field
            .iter()
            .find(|(scheme, _)| scheme.starts_with(favourite) == own);
        found
            .map(|&(_, time)| time)
            .context("a contest needs two sides")
    };
    let ranking: Vec<_> = field
        .iter()
        .map(|(scheme, time)| format!("{scheme} {}", number(time.median / 1e3)))
        .collect();
    Ok(Conclusion {
        claim,
        verdict: Verdict::below(best(true)?.over(best(false)?), 1.0),
        evidence: format!("{} µs", ranking.join(", ")),
    })
}

/// The paper's 1.6 is NewHope's rate over Frodo's, for 1 KiB pages and an ECDSA certificate.
fn tls_penalties(results: &Results) -> Result<[Conclusion; 2]> {
    let newhope = results.https("NewHope-USENIX", Certificate::Ecdsa)?;
    let frodo = results.https("Frodo-Recommended", Certificate::Ecdsa)?;
    let measures = [
        (
            "the server's own work",
            newhope.server_rates[1],
            frodo.server_rates[1],
        ),
        (
            "clients and server on one machine",
            newhope.rates[1],
            frodo.rates[1],
        ),
    ];
    Ok(measures.map(|(measure, newhope, frodo)| {
        let ratio = newhope.over(frodo);
        Conclusion {
            claim: format!("Frodo: its TLS penalty against NewHope is under 1.6 times ({measure})"),
            verdict: Verdict::below(ratio, 1.6),
            evidence: format!(
                "{:.2} times, from {:.2} to {:.2}: {:.0} against {:.0} connections a second for 1 KiB",
                ratio.median, ratio.low, ratio.high, frodo.median, newhope.median
            ),
        }
    }))
}

/// Each claim, at each level for which its paper makes it.
pub fn conclusions(results: &Results) -> Result<Vec<Conclusion>> {
    let mut all = Vec::new();
    for (level, suites) in ["lower", "higher"].iter().zip(bindel::HANDSHAKES.chunks(4)) {
        let claim = format!("Bindel et al.: Peikert's is the fastest handshake ({level} level)");
        let suites: Vec<_> = suites.iter().map(|suite| suite.0).collect();
        all.push(fastest(
            results,
            claim,
            Kind::Handshake,
            "Peikert",
            &suites,
        )?);
    }
    for (level, kems) in ["lower", "higher"].iter().zip(bindel::KEMS.chunks(4)) {
        let claim = format!("Bindel et al.: NewHope is the fastest KEM ({level} level)");
        all.push(fastest(results, claim, Kind::Kem, kems[3], kems)?);
    }
    for (sigma, _) in bindel::SAMPLING {
        let claim = format!("Bindel et al.: Knuth-Yao is the fastest sampler (σ = {sigma})");
        let samplers = bindel::SAMPLERS.map(|name| format!("{name}-{sigma}"));
        let mut conclusion = fastest(
            results,
            claim,
            Kind::Sampler,
            "Knuth-Yao",
            &samplers.each_ref().map(String::as_str),
        )?;
        conclusion.evidence = conclusion.evidence.replace(&format!("-{sigma} "), " ");
        all.push(conclusion);
    }
    all.extend(tls_penalties(results)?);
    // Their own code length for this level has about 50 bits, so a published set takes its place.
    let schemes = ["Singh-1024", "Ouroboros-Medium-I", "SIDH-p434-broken"];
    let claim =
        "Borges et al.: Ring-LWE is the fastest post-quantum family (stand-ins, rivals untuned)";
    all.push(fastest(
        results,
        claim.into(),
        Kind::Kem,
        "Singh",
        &schemes,
    )?);
    Ok(all)
}

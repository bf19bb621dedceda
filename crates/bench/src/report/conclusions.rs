//! The papers' conclusions, decided again from the measurements.

use anyhow::{Context, Result};

use super::document::number;
use super::papers::bindel;
use crate::cases::{Kind, Tuning};
use crate::https::Certificate;
use crate::results::{Figure, Https, Results};

/// What the measurements say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is true from quartile to quartile.
    Holds,
    /// It is false from quartile to quartile.
    Fails,
    /// The spread allows either, and the medians are within a quarter of each other.
    TooClose,
    /// The medians are far apart, and yet the spread allows either.
    TooNoisy,
}

impl Verdict {
    fn below(ratio: Figure, limit: f64) -> Self {
        match (ratio.high < limit, ratio.low >= limit) {
            (true, _) => Self::Holds,
            (_, true) => Self::Fails,
            _ if (0.8..1.25).contains(&(ratio.median / limit)) => Self::TooClose,
            _ => Self::TooNoisy,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::Fails => "does not hold",
            Self::TooClose => "too close to call",
            Self::TooNoisy => "too noisy to call",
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

/// Whether the one of `schemes` whose name starts with `favourite` takes the least time. If a rival
/// is untuned, latkex's own schemes compete on the portable backend.
fn fastest(
    results: &Results,
    claim: String,
    kind: Kind,
    favourite: &str,
    schemes: &[&str],
) -> Result<Conclusion> {
    let timings: Vec<_> = schemes
        .iter()
        .map(|scheme| results.find(kind, scheme))
        .collect::<Result<_>>()?;
    let any = |tuning| timings.iter().any(|timing| timing.tuning == tuning);
    let is_unequal = any(Tuning::Tuned) && any(Tuning::Untuned);
    let mut field = Vec::from_iter(timings.iter().map(|&timing| {
        let portable = results
            .variant(kind, &timing.scheme, "portable")
            .filter(|_| is_unequal);
        (&timing.scheme[..], portable.unwrap_or(timing).total())
    }));
    let fairness = if is_unequal {
        ". The rivals are untuned, so this is latkex's portable backend"
    } else {
        ""
    };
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
        evidence: format!("{} µs{fairness}", ranking.join(", ")),
    })
}

/// What the paper concludes from its Table 5, with an ECDSA certificate. Its clients had a machine to
/// themselves, so its rates are nearest to those of our server's own work.
fn frodo_in_tls(results: &Results) -> Result<Vec<Conclusion>> {
    const FRODO: &str = "Frodo-Recommended";
    const NEWHOPE: &str = "NewHope-USENIX";
    const HYBRID: &str = "P256-Frodo-Recommended";
    /// A cost in µs for each connection.
    type Cost = fn(&Https) -> Figure;
    fn each(rate: Figure) -> Figure {
        Figure::of(&[1e6]).over(rate)
    }
    let claims: [(&str, [&str; 2], f64, Cost); 7] = [
        (
            "its latency is under 1.6 times NewHope's",
            [FRODO, NEWHOPE],
            1.6,
            |it| it.idle_nanoseconds.over(Figure::of(&[1e3])),
        ),
        (
            "for 1 KiB, its penalty against NewHope is under 1.6 times (the server's own work)",
            [FRODO, NEWHOPE],
            1.6,
            |it| each(it.server_rates[1]),
        ),
        (
            "the same, with clients and server on one machine",
            [FRODO, NEWHOPE],
            1.6,
            |it| each(it.rates[1]),
        ),
        (
            "for 100 KiB, that penalty is at most 1.2 times",
            [FRODO, NEWHOPE],
            1.2,
            |it| each(it.server_rates[3]),
        ),
        (
            "for 100 KiB, its hybrid's penalty against NewHope's hybrid is at most 1.15 times",
            [HYBRID, "P256-NewHope-USENIX"],
            1.15,
            |it| each(it.server_rates[3]),
        ),
        (
            "for 10 KiB, its hybrid costs under twice what ECDHE does",
            [HYBRID, "ECDHE-P256"],
            2.0,
            |it| each(it.server_rates[2]),
        ),
        (
            "for 100 KiB, its hybrid costs under twice what ECDHE does",
            [HYBRID, "ECDHE-P256"],
            2.0,
            |it| each(it.server_rates[3]),
        ),
    ];
    let judge = |(claim, groups, limit, cost): (&str, [&str; 2], f64, Cost)| {
        let [frodo, other] = groups.map(|group| results.https(group, Certificate::Ecdsa).map(cost));
        let (frodo, other) = (frodo?, other?);
        let ratio = frodo.over(other);
        Ok(Conclusion {
            claim: format!("Frodo: {claim}"),
            verdict: Verdict::below(ratio, limit),
            evidence: format!(
                "{:.2} times, from {:.2} to {:.2}: {:.0} against {:.0} µs a connection",
                ratio.median, ratio.low, ratio.high, frodo.median, other.median
            ),
        })
    };
    claims.into_iter().map(judge).collect()
}

/// Each claim, at each level for which its paper makes it.
pub fn conclusions(results: &Results) -> Result<Vec<Conclusion>> {
    let mut all = Vec::new();
    let levels = ["lower", "higher"].iter().zip(bindel::HANDSHAKES.chunks(4));
    for ((level, suites), ours) in levels.zip(bindel::WITH_BLISS_B) {
        let claim = format!("Bindel et al.: Peikert's is the fastest handshake ({level} level)");
        let suites: Vec<_> = suites.iter().map(|suite| suite.0).collect();
        let mut conclusion = fastest(results, claim, Kind::Handshake, "Peikert", &suites)?;
        let time = number(results.find(Kind::Handshake, ours)?.total().median / 1e3);
        conclusion.evidence +=
            &format!(". With BLISS-B, which the paper does not use, it takes {time}");
        all.push(conclusion);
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
    all.extend(frodo_in_tls(results)?);
    // Their own code length for this level has about 50 bits, so a published set takes its place.
    let schemes = ["Singh-1024", "Ouroboros-Medium-I", "SIDH-p434-broken"];
    let claim = "Borges et al.: Ring-LWE is the fastest post-quantum family (by stand-ins)";
    let mut conclusion = fastest(results, claim.into(), Kind::Kem, "Singh", &schemes)?;
    conclusion.evidence += ". That is the paper's conclusion, but its abstract says that codes are fastest. Singh's set and this code have \
        about 128 bits or more, unlike the codes of Figure 7. SIDH is broken";
    all.push(conclusion);
    Ok(all)
}

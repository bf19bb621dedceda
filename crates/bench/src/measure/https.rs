//! The passes of the HTTPS experiment, and their summary.

use anyhow::{Context, Result};

use super::Effort;
use crate::https::{Certificate, Configs, Load, Outcome, PAGES, Server, drive, key_exchanges};
use crate::results::{CurvePoint, Figure, Https, quantile};

/// The paper loads its server to about 70%.
const LOAD: f64 = 0.7;

/// One pass of one HTTPS experiment.
struct Pass {
    pages: Vec<Outcome>,
    idle: Outcome,
    loaded: Outcome,
    /// With 1, 2, 4 and so on clients, below the number that `pages` has.
    curve: Vec<Outcome>,
}

fn rate(outcome: &Outcome) -> f64 {
    outcome.times.len() as f64 / outcome.elapsed.as_secs_f64()
}

fn latency(outcome: &Outcome, share: f64) -> f64 {
    let times: Vec<_> = outcome
        .times
        .iter()
        .map(|time| time.as_nanos() as f64)
        .collect();
    quantile(&times, share)
}

fn https_pass(configs: &Configs, certificate: Certificate, effort: Effort) -> Result<Pass> {
    let (time, most) = (effort.https.1, effort.clients);
    let server = Server::start(configs.clone())?;
    let run = |page, clients, pace, time| {
        drive(
            &server,
            Load {
                page,
                clients,
                pace,
                time,
            },
        )
    };
    let idle = run(1, 1, None, time / 2)?;
    let pages: Vec<_> = PAGES
        .iter()
        .map(|&page| run(page, most, None, time))
        .collect::<Result<_>>()?;
    let loaded = run(1, most, Some(LOAD * rate(&pages[0])), time)?;
    let curve = (0..most.ilog2()).filter(|_| certificate == Certificate::Ecdsa);
    let curve = curve
        .map(|power| run(1, 1 << power, None, time / 2))
        .collect::<Result<_>>()?;
    Ok(Pass {
        pages,
        idle,
        loaded,
        curve,
    })
}

pub fn time_https(effort: Effort, step: &mut dyn FnMut(&str)) -> Result<Vec<Https>> {
    let mut experiments = Vec::new();
    for exchange in key_exchanges() {
        for certificate in Certificate::ALL {
            experiments.push((
                Configs::new(&exchange, certificate)?,
                certificate,
                Vec::new(),
            ));
        }
    }
    for _ in 0..effort.https.0 {
        for (configs, certificate, passes) in &mut experiments {
            let name = format!("https/{}/{}", configs.expected.name, certificate.name());
            step(&name);
            passes.push(https_pass(configs, *certificate, effort).context(name)?);
        }
    }
    let summaries = experiments.iter();
    summaries
        .map(|(configs, certificate, passes)| summarise(configs, *certificate, passes))
        .collect()
}

fn summarise(configs: &Configs, certificate: Certificate, passes: &[Pass]) -> Result<Https> {
    let figure = |of: &dyn Fn(&Pass) -> f64| Figure::of(&passes.iter().map(of).collect::<Vec<_>>());
    let server_rate = |outcome: &Outcome| outcome.times.len() as f64 / outcome.busy.as_secs_f64();
    let point = |clients, of: &dyn Fn(&Pass) -> &Outcome| CurvePoint {
        clients,
        rate: figure(&|pass| rate(of(pass))),
        nanoseconds: figure(&|pass| latency(of(pass), 0.5)),
    };
    let points = 0..passes[0].curve.len();
    let mut curve: Vec<_> = points
        .map(|at| point(1 << at, &|pass| &pass.curve[at]))
        .collect();
    if !curve.is_empty() {
        curve.push(point(1 << curve.len(), &|pass| &pass.pages[0]));
    }
    Ok(Https {
        group: configs.expected.name.clone(),
        certificate,
        handshake_bytes: configs.handshake_bytes()?,
        rates: std::array::from_fn(|at| figure(&|pass| rate(&pass.pages[at]))),
        server_rates: std::array::from_fn(|at| figure(&|pass| server_rate(&pass.pages[at]))),
        idle_nanoseconds: figure(&|pass| latency(&pass.idle, 0.5)),
        loaded_nanoseconds: figure(&|pass| latency(&pass.loaded, 0.75)),
        curve,
    })
}

//! The passes of the HTTPS experiment, and their summary.

use anyhow::{Context, Result};

use super::Effort;
use super::calm::{Probed, calmest};
use crate::https::{Certificate, Configs, Load, Outcome, PAGES, Server, drive, key_exchanges};
use crate::results::{CurvePoint, Figure, Https, quantile};

/// The paper loads its server to about 70%.
const LOAD: f64 = 0.7;

/// One pass of one HTTPS experiment.
struct Pass {
    pages: Vec<Probed<Outcome>>,
    idle: Probed<Outcome>,
    loaded: Probed<Outcome>,
    /// With 1, 2, 4 and so on clients, below the number that `pages` has.
    curve: Vec<Probed<Outcome>>,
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
        let load = Load {
            page,
            clients,
            pace,
            time,
        };
        Probed::everywhere(effort, || drive(&server, load)).transpose()
    };
    let idle = run(1, 1, None, time / 2)?;
    let pages: Vec<_> = PAGES
        .iter()
        .map(|&page| run(page, most, None, time))
        .collect::<Result<_>>()?;
    let loaded = run(1, most, Some(LOAD * rate(&pages[0].value)), time)?;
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
    for _ in 0..effort.https.0 * effort.tries {
        for (configs, certificate, passes) in &mut experiments {
            let name = format!("https/{}/{}", configs.expected.name, certificate.name());
            step(&name);
            passes.push(https_pass(configs, *certificate, effort).context(name)?);
        }
    }
    let summaries = experiments.iter();
    summaries
        .map(|(configs, certificate, passes)| {
            summarise(configs, *certificate, passes, effort.https.0)
        })
        .collect()
}

/// Picks one load's measurement from a pass.
type Pick<'a> = &'a dyn Fn(&Pass) -> &Probed<Outcome>;

/// Each load counts in the `kept` passes that were calmest for it.
fn summarise(
    configs: &Configs,
    certificate: Certificate,
    passes: &[Pass],
    kept: usize,
) -> Result<Https> {
    let figure = |load: Pick, quantity: fn(&Outcome) -> f64| {
        let outcomes = calmest(passes.iter().map(load), kept);
        Figure::of(&Vec::from_iter(outcomes.into_iter().map(quantity)))
    };
    let server_rate = |outcome: &Outcome| outcome.times.len() as f64 / outcome.busy.as_secs_f64();
    let point = |clients, load: Pick| CurvePoint {
        clients,
        rate: figure(load, rate),
        nanoseconds: figure(load, |it| latency(it, 0.5)),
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
        rates: std::array::from_fn(|at| figure(&|pass| &pass.pages[at], rate)),
        server_rates: std::array::from_fn(|at| figure(&|pass| &pass.pages[at], server_rate)),
        idle_nanoseconds: figure(&|pass| &pass.idle, |it| latency(it, 0.5)),
        loaded_nanoseconds: figure(&|pass| &pass.loaded, |it| latency(it, 0.75)),
        curve,
    })
}

//! Every case under Criterion, as `KIND/SCHEME/OPERATION/VARIANT`, and one HTTPS connection for each
//! group, as `https/GROUP/CERTIFICATE`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode};
use latkex_bench::cases::{self, Case, Stopwatch};
use latkex_bench::https::{Certificate, Configs, KeyExchange, Load, Server, drive, key_exchanges};

fn main() {
    // Criterion's own defaults would take hours over this many benchmarks.
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .sample_size(20)
        .nresamples(10_000)
        .configure_from_args();
    for case in cases::all() {
        bench_case(&mut criterion, &case);
    }
    cases::fastest_backend().force().unwrap();
    for exchange in key_exchanges() {
        bench_https(&mut criterion, &exchange);
    }
    criterion.final_summary();
}

fn bench_case(criterion: &mut Criterion, case: &Case) {
    let mut group = criterion.benchmark_group(case.name());
    group.sampling_mode(SamplingMode::Flat);
    // Made at first use, so that what a filter leaves out costs nothing.
    let mut round = None;
    for operation in case.operations {
        for (variant, backend) in case.variants() {
            group.bench_function(BenchmarkId::new(*operation, variant), |bencher| {
                let round = round.get_or_insert_with(|| case.prepare());
                backend.force().unwrap();
                bencher.iter_custom(|rounds| {
                    let mut watch = Stopwatch::new(std::slice::from_ref(operation));
                    (0..rounds).for_each(|_| round(&mut watch));
                    Duration::from_nanos(watch.totals()[0] as u64)
                });
            });
        }
    }
}

fn bench_https(criterion: &mut Criterion, exchange: &KeyExchange) {
    let mut group = criterion.benchmark_group(format!("https/{}", exchange.name));
    group.sampling_mode(SamplingMode::Flat);
    for certificate in Certificate::ALL {
        let server =
            LazyCell::new(|| Server::start(Configs::new(exchange, certificate).unwrap()).unwrap());
        let once = Load {
            page: 1,
            clients: 1,
            pace: None,
            time: Duration::ZERO,
        };
        group.bench_function(certificate.name(), |bencher| {
            let connect = |_| drive(&server, once).unwrap().times[0];
            bencher.iter_custom(|connections| (0..connections).map(connect).sum());
        });
    }
}

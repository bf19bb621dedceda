//! The charts of the measurements.

use anyhow::Result;
use latkex_ake::catalogue::list;

use super::plot::{Plot, Point, Scale, Series};
use crate::cases::{Kind, SET_ENDINGS, Security, Tuning};
use crate::https::{Certificate, PAGES};
use crate::results::{Https, Results, Timing};

const TIME: Scale = Scale::Log("µs for both parties");
const SECURITY: Scale = Scale::Linear("classical bits: core-SVP, unless marked as claimed");

/// Each family's name, its colour, and the schemes that stand for it. All would not be legible.
#[rustfmt::skip]
const FAMILIES: [(&str, usize, &[&str]); 8] = [
    ("NewHope", 0, &["NewHope-USENIX", "NewHope1024-CCA", "NewHope512-CPA"]),
    ("Frodo", 1, &["FrodoKEM-640-AES", "FrodoKEM-976-AES", "FrodoKEM-1344-AES", "Frodo-Recommended"]),
    ("earlier Ring-LWE", 2, &["BCNS", "LPR-192", "Singh-1024"]),
    ("ML-KEM", 3, &["ML-KEM-768", "ML-KEM-1024"]),
    ("not post-quantum", 6, &["X25519", "ECDH-P256", "ECDH-P384", "ECDH-P521", "DH-3072", "RSA-3072"]),
    ("NTRU", 4, &["NTRU-EES743EP1-core"]),
    ("Ouroboros", 5, &["Ouroboros-Medium-I", "Ouroboros-Strong-I"]),
    ("SIDH, broken", 1, &["SIDH-p434-broken", "SIDH-p751-broken"]),
];

/// Whether a scheme is a KEM that is secure against chosen ciphertexts.
fn is_cca(scheme: &str) -> bool {
    let ours = list!((); reusable<K> => ());
    ours.iter().any(|(listing, ())| listing.name == scheme)
        || ["ML-KEM-768", "RSA-3072"].contains(&scheme)
        || scheme.ends_with(SET_ENDINGS[1])
}

/// A scatter plot of each scheme's fastest implementation.
fn exchanges(
    results: &Results,
    (title, x, y): (&'static str, Scale, Scale),
    place: fn(&Timing) -> Option<Point>,
) -> Result<String> {
    let fastest = |scheme: &&str| {
        let all = results
            .headline(Kind::Kem)
            .filter(|timing| timing.scheme == *scheme);
        all.min_by(|a, b| a.total().median.total_cmp(&b.total().median))
    };
    let all = results.headline(Kind::Kem).map(|timing| &timing.scheme[..]);
    let own =
        Vec::from_iter(all.filter(|scheme| SET_ENDINGS.iter().any(|it| scheme.ends_with(it))));
    let mut series = Vec::new();
    for (family, colour, schemes) in FAMILIES.into_iter().chain([("your sets", 5, &own[..])]) {
        let timings: Vec<_> = schemes.iter().filter_map(fastest).collect();
        let point = |timing: &&Timing| {
            let point = place(timing)?;
            let names_code = timing.tuning == Tuning::Tuned && !results.is_ours(timing);
            let code = names_code.then(|| format!(" ({})", timing.variant));
            Some(Point {
                label: format!(
                    "{}{}{}",
                    timing.scheme,
                    code.unwrap_or_default(),
                    point.label
                ),
                is_square: is_cca(&timing.scheme),
                ..point
            })
        };
        let hollow = timings
            .iter()
            .all(|timing| timing.tuning == Tuning::Untuned);
        let name = match timings.iter().all(|timing| results.is_ours(timing)) {
            true => format!("{family} (latkex)"),
            false if hollow => format!("{family} (untuned)"),
            false => family.into(),
        };
        series.push(Series {
            name,
            colour,
            hollow,
            points: timings.iter().filter_map(point).collect(),
        });
    }
    Plot {
        title,
        x,
        y,
        joined: false,
        shapes: Some(["for one use", "CCA: a reusable key"]),
        series,
    }
    .svg()
}

/// With its security as x, and the end of its label.
fn rated(timing: &Timing, point: Point) -> Option<Point> {
    let (bits, label) = match timing.security {
        Security::CoreSvp(bits) => (bits, String::new()),
        Security::Claimed(bits) => (bits, ", claimed".into()),
        Security::Broken | Security::Unrated => return None,
    };
    Some(Point {
        x: bits.into(),
        label,
        ..point
    })
}

/// Its time against its bytes.
fn timed(timing: &Timing) -> Point {
    let time = timing.total();
    Point {
        x: timing.sent as f64,
        y: time.median / 1e3,
        spread: Some([time.low / 1e3, time.high / 1e3]),
        ..Point::default()
    }
}

pub fn time_against_bytes(results: &Results) -> Result<String> {
    let axes = (
        "One key exchange: time against bytes",
        Scale::Log("bytes in both messages"),
        TIME,
    );
    exchanges(results, axes, |it| Some(timed(it)))
}

pub fn time_against_security(results: &Results) -> Result<String> {
    let axes = ("Time against security", SECURITY, TIME);
    exchanges(results, axes, |it| rated(it, timed(it)))
}

pub fn key_against_security(results: &Results) -> Result<String> {
    let axes = (
        "Key length against security",
        SECURITY,
        Scale::Log("bytes in a public key"),
    );
    exchanges(results, axes, |it| {
        rated(
            it,
            Point {
                y: it.public_key as f64,
                ..Point::default()
            },
        )
    })
}

/// A line for each group with an ECDSA certificate. A hybrid has its KEM's colour.
fn groups(results: &Results, points: fn(&Https) -> Vec<(f64, f64)>) -> Vec<Series> {
    let with_ecdsa = |https: &&Https| https.certificate == Certificate::Ecdsa;
    let lines = results.https.iter().filter(with_ecdsa).map(|https| {
        let group = &https.group[..];
        (group, https.lattice_half().unwrap_or(group), points(https))
    });
    let is_hybrid = |group: &str| {
        results
            .https
            .iter()
            .any(|it| it.group == group && it.lattice_half().is_some())
    };
    Series::by_family(lines, is_hybrid)
}

pub fn throughput(results: &Results) -> Result<String> {
    let points = |https: &Https| {
        PAGES
            .iter()
            .zip(https.rates)
            .map(|(&page, rate)| (page as f64, rate.median))
            .collect()
    };
    let plot = Plot {
        title: "HTTPS throughput, with an ECDSA certificate",
        x: Scale::Log("bytes in the page"),
        y: Scale::Linear("connections a second"),
        joined: true,
        shapes: None,
        series: groups(results, points),
    };
    plot.svg()
}

pub fn latency(results: &Results) -> Result<String> {
    let points = |https: &Https| {
        https
            .curve
            .iter()
            .map(|it| (it.rate.median, it.nanoseconds.median / 1e6))
            .collect()
    };
    let plot = Plot {
        title: "Latency against throughput, as the clients double from one",
        x: Scale::Linear("connections a second"),
        y: Scale::Log("median connection time, ms"),
        joined: true,
        shapes: None,
        series: groups(results, points),
    };
    plot.svg()
}

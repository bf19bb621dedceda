//! Borges, Reis and Pereira (2020), Tables 2 to 5 and Figures 6 and 7.

use anyhow::Result;
use latkex_estimate::borges::{Problem, fit_line, fit_power, minimum_key_length};

use crate::cases::Kind;
use crate::comparators::{dh, ouroboros};
use crate::report::document::{Cell, Document};
use crate::report::plot::{Plot, Scale, Series};
use crate::results::Results;

const LEVELS: [f64; 5] = [80.0, 112.0, 128.0, 192.0, 256.0];
const NOT_REPRODUCED: &str = "not reproduced";
const HEAD: [&str; 6] = ["bits of security", "80", "112", "128", "192", "256"];

/// Tables 2 and 3.
#[rustfmt::skip]
const LENGTHS: [(&str, Problem, [u32; 5], &str); 8] = [
    ("DLP", Problem::DiscreteLogarithm, [160, 224, 256, 384, 512], "2x − 2.26"),
    ("IFP", Problem::Factoring, [851, 1853, 2538, 6707, 13547], "0.02·x^2.42"),
    ("C-SSI (broken)", Problem::IsogenyClassical, [320, 448, 512, 768, 1024], "4x"),
    ("Q-SSI (broken)", Problem::IsogenyQuantum, [480, 672, 768, 1152, 1536], "6x"),
    ("C-CODE", Problem::CodeClassical, [1438, 2013, 2301, 3451, 4602], "17.98x − 0.24"),
    ("Q-CODE", Problem::CodeQuantum, [2876, 4026, 4602, 6902, 9203], "35.95x + 0.11"),
    ("C-RLWE", Problem::RingLweClassical, [673, 921, 1058, 1541, 2045], "7.77x + 53.42"),
    ("Q-RLWE", Problem::RingLweQuantum, [746, 1016, 1152, 1688, 2234], "8.45x + 69.91"),
];

#[derive(Clone, Copy)]
enum Family {
    Dh,
    Ecdh,
    Sidh,
    Ouroboros,
    Singh,
    Bcns,
}

/// A row of Tables 4 and 5: what stands in for it, and its row of [`LENGTHS`].
type Protocol = (&'static str, Family, usize, [f64; 5], &'static str);

const C_RLWE: [f64; 5] = [10.2, 12.3, 14.6, 21.4, 28.3];
const Q_RLWE: [f64; 5] = [10.3, 13.3, 15.3, 23.1, 29.3];

#[rustfmt::skip]
const TIMES: [Protocol; 10] = [
    ("DH", Family::Dh, 1, [0.6, 2.3, 4.3, 32.9, 128.2], "4.6e-13·x^4.8"),
    ("ECDH", Family::Ecdh, 0, [37.6, 38.3, 46.0, 71.5, 98.7], "4.0e-4·x^0.9"),
    ("C-SSI (broken)", Family::Sidh, 2, [37.0, 49.9, 57.3, 143.4, 272.4], "2.4e-6·x^2.1"),
    ("Q-SSI (broken)", Family::Sidh, 3, [49.9, 98.3, 143.8, 386.4, 818.0], "6.0e-7·x^2.5"),
    ("C-CODE", Family::Ouroboros, 4, [65.3, 121.9, 139.4, 259.4, 447.5], "4.3e-5·x^1.7"),
    ("Q-CODE", Family::Ouroboros, 5, [204.3, 346.6, 447.8, 978.3, 1722.1], "3.9e-5·x^1.9"),
    ("C-RLWE (Singh stands in)", Family::Singh, 6, C_RLWE, "1.0e-4x + 1.2e-3"),
    ("C-RLWE (BCNS stands in)", Family::Bcns, 6, C_RLWE, "1.0e-4x + 1.2e-3"),
    ("Q-RLWE (Singh stands in)", Family::Singh, 7, Q_RLWE, "1.0e-4x + 1.3e-3"),
    ("Q-RLWE (BCNS stands in)", Family::Bcns, 7, Q_RLWE, "1.0e-4x + 1.3e-3"),
];

impl Family {
    /// The length and name of the set that is nearest to `length`. A ring must be at least that long, as ours
    /// come only in powers of two, and a shorter one would flatter it.
    fn nearest(self, length: u32) -> Option<(u32, String)> {
        let named = |sets: &[(u32, &str)]| {
            sets.iter()
                .map(|&(length, name)| (length, name.into()))
                .collect()
        };
        let sets: Vec<(u32, String)> = match self {
            Self::Dh => dh::GROUPS
                .map(|it| (it.bits, format!("DH-{}", it.bits)))
                .into(),
            Self::Ecdh => named(&[(256, "ECDH-P256"), (384, "ECDH-P384"), (521, "ECDH-P521")]),
            Self::Sidh => named(&[(434, "SIDH-p434-broken"), (751, "SIDH-p751-broken")]),
            Self::Ouroboros => ouroboros::BORGES
                .map(|it| (it.n as u32, format!("Ouroboros-Borges-{}", it.n)))
                .into(),
            Self::Singh => named(&[(1024, "Singh-1024")]),
            Self::Bcns => named(&[(1024, "BCNS-180")]),
        };

        let is_ring = matches!(self, Self::Singh | Self::Bcns);
        let fitting = sets.into_iter().filter(|set| !is_ring || set.0 >= length);
        fitting.min_by_key(|set| set.0.abs_diff(length))
    }
}

/// The curve of the `printed` shape through `points`, beside the printed one.
fn fit(points: &[(f64, f64)], printed: &str, show: fn(f64) -> String) -> Result<Cell> {
    let ours = if points.len() < 2 {
        NOT_REPRODUCED.into()
    } else if printed.contains('^') {
        let (factor, power) = fit_power(points)?;
        format!("{}·x^{power:.2}", show(factor))
    } else {
        let (slope, offset) = fit_line(points)?;
        let sign = if offset < 0.0 { '−' } else { '+' };
        format!("{}x {sign} {}", show(slope), show(offset.abs()))
    };
    Ok(Cell::from(ours).beside(printed))
}

/// The rows' lines. A quantum row has its classical row's colour.
fn chart(
    title: &'static str,
    y: &'static str,
    rows: Vec<(&str, Vec<(f64, f64)>)>,
) -> Result<String> {
    let lines = rows.into_iter().map(|(name, points)| {
        let family = name.trim_start_matches("C-").trim_start_matches("Q-");
        (name, family, points)
    });
    let series = Series::by_family(lines, |name| name.starts_with("Q-"));
    let (x, y) = (
        Scale::Linear("bits of security, by the paper's model"),
        Scale::Log(y),
    );
    Plot {
        title,
        x,
        y,
        joined: true,
        shapes: None,
        series,
    }
    .svg()
}

pub fn write(results: &Results, page: &mut Document) -> Result<()> {
    page.section("Borges et al.");
    page.text(
        "The paper: Sage, on an Intel Core i7-6500U at 2.5 GHz. C is against classical computers, and Q against quantum \
         ones. SSI is SIDH, which has since been broken at every size.",
    );
    lengths(page)?;
    times(results, page)
}

fn lengths(page: &mut Document) -> Result<()> {
    let (mut rows, mut curves, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for (name, problem, printed, curve) in LENGTHS {
        let (mut cells, mut points) = (vec![name.into()], Vec::new());
        for (bits, printed) in LEVELS.into_iter().zip(printed) {
            let length = minimum_key_length(problem, bits)?.ceil();
            cells.push(Cell::from(length).beside(printed));
            points.push((bits, length));
        }
        rows.push(cells);
        curves.push(vec![
            name.into(),
            fit(&points, curve, |value| format!("{value:.2}"))?,
        ]);
        lines.push((name, points));
    }
    let quoted = [1024, 2048, 3072, 7680, 15360].map(|length| Cell::blank().beside(length));
    rows.insert(2, [&["NIST".into()], &quoted[..]].concat());

    page.heading("Table 2: the least key lengths");
    page.text(
        "Recomputed by latkex-estimate from the paper's formulas, and no advice on key lengths. The paper gives no q or σ \
         for Ring-LWE, so these take 2³¹ and 3.19.",
    );
    page.table(&HEAD, rows);
    page.chart(
        chart("Figure 6: key length against security", "key length", lines)?,
        "length-level.svg",
    );
    page.heading("Table 3: curves through Table 2");
    page.table(&["problem", "length at x bits"], curves);
    Ok(())
}

fn times(results: &Results, page: &mut Document) -> Result<()> {
    let (mut rows, mut curves, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for (name, family, problem, printed, curve) in TIMES {
        let lengths = LENGTHS[problem].2;
        let sets = lengths.map(|length| family.nearest(length));
        let (mut cells, mut points) = (vec![name.into()], Vec::new());
        for (level, found) in sets.iter().enumerate() {
            let Some((size, set)) = found else {
                cells.push(Cell::from(NOT_REPRODUCED).beside(printed[level]));
                continue;
            };
            let time = results.find(Kind::Kem, set)?.total();
            cells.push(Cell::measured(time, 1e6).beside(printed[level]));
            let served = (0..LEVELS.len()).filter(|&other| sets[other] == *found);
            if served.min_by_key(|&other| lengths[other].abs_diff(*size)) == Some(level) {
                points.push((LEVELS[level], time.median / 1e9));
            }
        }
        cells.push(
            sets.map(|set| set.map_or("none".into(), |(size, _)| size.to_string()))
                .join(", ")
                .into(),
        );
        rows.push(cells);
        let levels: Vec<_> = points.iter().map(|point| point.0.to_string()).collect();
        curves.push(vec![
            name.into(),
            fit(&points, curve, |value| format!("{value:.1e}"))?,
            levels.join(", ").into(),
        ]);
        lines.push((
            name,
            points
                .iter()
                .map(|&(bits, seconds)| (bits, seconds * 1e3))
                .collect(),
        ));
    }

    page.heading("Table 4: one exchange, both parties");
    page.text(
        "Times are in ms. Each entry is for the set that is nearest to the length in Table 2, and the last column gives \
         those sets' lengths. latkex has no ring KEM longer than 1024, so longer rings are not reproduced. All but the codes are stand-ins: RFC 3526's groups, NIST's curves, SIKE's primes, and Singh's \
         and BCNS's rings, of which only the rings and P-256 are tuned. P-256 and P-384 are ring's, as in the HTTPS \
         experiment, and P-521 is the p521 crate's. The codes are Ouroboros at the paper's lengths, only to \
         mirror it: they have 38 to 117 classical bits. The published sets are among the exchanges above.",
    );
    page.table(&[&HEAD[..], &["our lengths"]].concat(), rows);
    page.heading("Table 5: curves through Table 4");
    page.text("Each set counts once, at the level that it is nearest to. A curve through two levels fits whatever they are.");
    page.table(&["protocol", "seconds at x bits", "levels fitted"], curves);
    page.text(
        "In Figure 7 the codes may look fastest, although the verdict at the top is for Ring-LWE. The paper's model gives them \
         lengths with only 38 to 117 bits, and a code of real strength is far longer and slower. The paper disagrees with \
         itself too: its abstract says that codes are fastest, and its Figure 7 and its conclusion that Ring-LWE is.",
    );
    page.chart(
        chart(
            "Figure 7: time against security",
            "ms for both parties",
            lines,
        )?,
        "time-level.svg",
    );
    Ok(())
}

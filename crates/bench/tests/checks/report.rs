//! From the cases to the page.

use std::time::Duration;

use latkex_bench::cases::{self, Kind, Security};
use latkex_bench::measure::{self, Effort};
use latkex_bench::report::{FILES, Verdict, conclusions, render};
use latkex_bench::results::{Figure, Results};

pub const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/benchmarks");

fn docs_file(name: &str) -> String {
    std::fs::read_to_string(format!("{DOCS}/{name}")).unwrap()
}

fn recorded() -> Results {
    serde_json::from_str(&docs_file("results.json")).unwrap()
}

#[test]
fn every_scheme_has_a_case_with_its_security() {
    let cases = cases::all();
    for name in latkex_estimate::Scheme::names() {
        assert!(
            cases
                .iter()
                .any(|case| case.scheme == name && case.kind != Kind::Block),
            "{name}"
        );
    }
    for case in cases
        .iter()
        .filter(|case| case.implementation.is_none() && case.kind != Kind::Sampler)
    {
        assert!(!matches!(case.security, Security::Unrated), "{case:?}");
    }
}

/// `render` refuses an operation that no round timed, and a table that finds no case.
#[test]
fn one_round_of_everything_fills_the_page() {
    let once = Effort {
        mode: "test",
        cases: (1, Duration::ZERO),
        https: (1, Duration::ZERO),
        clients: 2,
    };
    let mut steps = Vec::new();
    let results = measure::run(once, &mut |done, all, _| steps.push((done, all))).unwrap();
    assert!(
        steps
            .iter()
            .copied()
            .eq((0..steps.len()).map(|done| (done, steps.len())))
    );

    let [html, ..] = render(&results).unwrap();
    assert_eq!(html.matches("<svg").count(), 7);
    assert_eq!(html.matches("<h3>Table").count(), 8 + 1 + 2 + 4);
    assert_eq!(html.contains("a debug build"), cfg!(debug_assertions));
    for outside in ["src=", "<link", "url(", "NaN"] {
        assert!(!html.contains(outside), "{outside}");
    }
    for line in html
        .lines()
        .filter(|line| line.contains("SIDH") || line.contains("SSI"))
    {
        assert!(line.contains("broken"), "{line}");
    }
}

#[test]
fn the_docs_are_made_from_their_results() {
    let [_, markdown, chart] = render(&recorded()).unwrap();
    let advice =
        "run `latkex-bench render docs/benchmarks/results.json --out docs/benchmarks --force`";
    assert!(
        docs_file(FILES[1]) == markdown && docs_file(FILES[2]) == chart,
        "{advice}"
    );
    assert!(recorded().setting.release);
}

/// The verdicts if each favourite takes `time` where its rivals take 100, give or take 5.
fn verdicts(time: f64) -> Vec<Verdict> {
    let around = |median: f64| Figure::of(&[0.9 * median, median, 1.1 * median]);
    let mut results = recorded();
    for timing in &mut results.timings {
        let favourites = ["Peikert", "NewHope", "JarJar", "Knuth-Yao", "Singh"];
        let favoured = favourites
            .iter()
            .any(|name| timing.scheme.starts_with(name));
        for (_, figure) in &mut timing.nanoseconds {
            *figure = around(if favoured { time } else { 100.0 });
        }
    }
    for https in &mut results.https {
        let rate = if https.group == "NewHope-USENIX" {
            1.6 * time
        } else {
            100.0
        };
        (https.rates[1], https.server_rates[1]) = (around(rate), around(rate));
    }
    conclusions(&results)
        .unwrap()
        .iter()
        .map(|it| it.verdict)
        .collect()
}

#[test]
fn verdicts_follow_the_measurements() {
    assert_eq!(verdicts(85.0), [Verdict::Holds; 9]);
    assert_eq!(verdicts(95.0), [Verdict::TooClose; 9]);
    assert_eq!(verdicts(105.0), [Verdict::TooClose; 9]);
    assert_eq!(verdicts(115.0), [Verdict::Fails; 9]);
}

#[test]
fn quartiles_ignore_one_bad_pass() {
    let figure = Figure::of(&[11.0, 900.0, 9.0, 10.0, 8.0]);
    assert_eq!(
        figure,
        Figure {
            low: 9.0,
            median: 10.0,
            high: 11.0
        }
    );
    assert_eq!(figure.spread(), 0.1);
    assert_eq!(Figure::of(&[1.0, 2.0]).low, 1.25);
}

#[test]
fn text_in_the_results_stays_text() {
    let mut results = recorded();
    results.setting.cpu = "<b>a|b".into();
    results.https[0].group = "<b>".into();
    let [html, markdown, _] = render(&results).unwrap();
    assert!(html.contains("&lt;b&gt;a|b") && !html.contains("<b>"));
    assert!(markdown.contains(r"\<b>a\|b"));
}

#[test]
fn damaged_results_are_refused() {
    let refusal = |damage: fn(&mut Results)| {
        let mut results = recorded();
        damage(&mut results);
        render(&results).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(|it| it.timings.retain(|it| it.scheme != "DXL-76")),
        "the results lack DXL-76"
    );
    assert!(refusal(|it| it.timings[0].nanoseconds[0].1.low = 0.0).contains("out of range"));
    assert!(refusal(|it| it.https[0].rates[0].median = -1.0).contains("out of range"));
    assert!(refusal(|it| it.https.clear()).starts_with("the results lack HTTPS"));
    assert!(refusal(|it| it.timings.clear()).contains("no values"));
}

//! From the cases to the page.

use std::time::Duration;

use latkex_bench::cases::{self, Footprint, Kind, Security};
use latkex_bench::measure::{self, Effort};
use latkex_bench::report::{FILES, Verdict, conclusions, contradictions, render};
use latkex_bench::results::{Figure, Results};

pub const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/benchmarks");

const ONCE: Effort = Effort {
    mode: "test",
    cases: (1, Duration::ZERO),
    https: (1, Duration::ZERO),
    tries: 1,
    clients: 2,
};

/// The page, the Markdown and the CSV.
fn texts(results: &Results) -> [String; 3] {
    let files = render(results).unwrap();
    [0, 1, 2].map(|at| files[at].1.clone())
}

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
    for case in cases.iter().filter(|case| {
        case.implementation.is_none() && ![Kind::Sampler, Kind::Hash].contains(&case.kind)
    }) {
        assert!(!matches!(case.security, Security::Unrated), "{case:?}");
    }
}

/// `render` refuses an operation that no round timed, and a table that finds no case.
#[test]
fn one_round_of_everything_fills_the_page() {
    let mut steps = Vec::new();
    let file = r#"{"name": "<b>", "construction": "frodokem", "generator": "SHAKE", "n": 72, "q": 4096, "variance": 1,
        "weights": [1570, 990, 248, 24, 1], "bits_per_entry": 2, "n_bar": 8, "m_bar": 8}"#;
    let sets = vec![cases::of_set(
        latkex_estimate::SetFile::load(file.as_bytes()).unwrap(),
    )];
    let results = measure::run(ONCE, None, sets, &mut |done, all, _| {
        steps.push((done, all))
    })
    .unwrap();
    assert!(
        steps
            .iter()
            .copied()
            .eq((0..steps.len()).map(|done| (done, steps.len())))
    );

    let [html, markdown, _] = texts(&results);
    assert!(
        render(&results)
            .unwrap()
            .iter()
            .map(|file| file.0)
            .eq(FILES)
    );
    assert!(
        FILES[3..]
            .iter()
            .all(|chart| markdown.contains(&format!("]({chart})")))
    );
    // In two tables and the memory's, and in three charts.
    assert!(html.matches("&lt;b&gt; (own KEM)").count() >= 4 && html.contains("X25519MLKEM768"));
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
    let advice =
        "run `latkex-bench render docs/benchmarks/results.json --out docs/benchmarks --force`";
    // The page and the CSV are not kept.
    for (name, content) in render(&recorded()).unwrap() {
        assert!(
            [FILES[0], FILES[2]].contains(&name) || docs_file(name) == content,
            "{advice}"
        );
    }
    let setting = recorded().setting;
    assert!(setting.release && setting.mode == "full");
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
    // Frodo costs its rival's cost, times the claim's limit, times `time` in a hundred.
    for https in &mut results.https {
        let (costs, latency) = match &https.group[..] {
            "Frodo-Recommended" => ([1.6, 1.6, 1.6, 1.2].map(|limit| limit * time), 1.6 * time),
            "P256-Frodo-Recommended" => ([2.0 * time; 4], time),
            "P256-NewHope-USENIX" => ([200.0 / 1.15; 4], 100.0),
            _ => ([100.0; 4], 100.0),
        };
        https.rates = costs.map(|cost| around(1e6 / cost));
        (https.server_rates, https.idle_nanoseconds) = (https.rates, around(latency));
    }
    conclusions(&results)
        .unwrap()
        .iter()
        .map(|it| it.verdict)
        .collect()
}

#[test]
fn verdicts_follow_the_measurements() {
    assert_eq!(verdicts(85.0), [Verdict::Holds; 14]);
    assert_eq!(verdicts(95.0), [Verdict::TooClose; 14]);
    assert_eq!(verdicts(105.0), [Verdict::TooClose; 14]);
    assert_eq!(verdicts(115.0), [Verdict::Fails; 14]);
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
    let mut row = results.https[0].clone();
    row.group = "<b>".into();
    results.https.push(row);
    results.timings[0].nanoseconds[0].0 = "=1,2".into();
    let [html, markdown, csv] = texts(&results);
    assert!(csv.contains(r#","'=1,2","#));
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

#[test]
fn peikerts_verdict_rests_on_plain_bliss_and_an_untuned_rival_meets_the_portable_backend() {
    let mut results = recorded();
    for timing in &mut results.timings {
        let is_slow = timing.scheme.ends_with("plain-BLISS")
            || (timing.scheme == "Singh-1024" && timing.variant == "portable");
        if is_slow {
            timing.nanoseconds[1].1 = Figure::of(&[1e12]);
        }
    }
    let all = conclusions(&results).unwrap();
    assert_eq!([0, 1, 13].map(|at| all[at].verdict), [Verdict::Fails; 3]);
    assert!(all[13].evidence.contains("untuned"));
}

#[test]
fn a_hybrid_that_beats_its_own_half_is_flagged() {
    let mut results = recorded();
    let before = contradictions(&results).len();
    let hybrid = results
        .timings
        .iter_mut()
        .find(|it| it.scheme == "X25519-NewHope1024-CPA");
    hybrid.unwrap().nanoseconds[0].1 = Figure::of(&[1.0]);
    assert_eq!(contradictions(&results).len(), before + 1);
    assert!(
        texts(&results)[1]
            .contains("X25519-NewHope1024-CPA's keygen on portable beats its own half")
    );
}

#[test]
fn a_comparison_marks_only_what_is_beyond_the_spread() {
    let (mut old, mut new) = (recorded(), recorded());
    for (at, factor) in [1.3, 1.15, 0.7].into_iter().enumerate() {
        let around = |median: f64| Figure::of(&[0.9 * median, median, 1.1 * median]);
        old.timings[0].nanoseconds[at].1 = around(100.0);
        new.timings[0].nanoseconds[at].1 = around(100.0 * factor);
    }
    new.timings.remove(1);
    let (changes, unmatched) = latkex_bench::comparison::compare(&old, &new);
    let marks = Vec::from_iter(changes.iter().map(|change| change.mark()));
    assert_eq!(
        (&marks[..3], unmatched),
        (&[Some("slower"), None, Some("faster")][..], 3)
    );
    assert_eq!(marks.iter().flatten().count(), 2);

    // A machine that has itself changed as much explains both.
    old.setting.yardstick = Some(Figure::of(&[100.0]));
    new.setting.yardstick = Some(Figure::of(&[130.0]));
    assert!(
        latkex_bench::comparison::compare(&old, &new)
            .0
            .iter()
            .all(|it| it.mark().is_none())
    );
}

#[test]
fn noise_in_the_https_rates_alone_makes_a_run_too_noisy() {
    let mut results = recorded();
    for rate in results.https.iter_mut().flat_map(|it| &mut it.rates) {
        rate.high = 2.0 * rate.median;
    }
    assert!(texts(&results)[1][..200].contains("This run is too noisy in its HTTPS rates:"));
    assert!(!recorded().is_too_noisy());
}

#[test]
fn a_noisy_run_says_so_first_and_calls_nothing_close_that_is_far_apart() {
    let mut results = recorded();
    assert!(!texts(&results)[1].contains("This run is too noisy"));
    for (_, time) in results
        .timings
        .iter_mut()
        .flat_map(|it| &mut it.nanoseconds)
    {
        time.high = 1000.0 * time.median;
    }
    assert!(texts(&results)[1][..200].contains("This run is too noisy"));
    assert_eq!(
        conclusions(&results).unwrap().last().unwrap().verdict,
        Verdict::TooNoisy
    );
    for (_, time) in results
        .timings
        .iter_mut()
        .flat_map(|it| &mut it.nanoseconds)
    {
        time.high = 1.5 * time.median;
    }
    results.timings[0].nanoseconds[0].1 = Figure::of(&[1.0]);
    assert!(
        latkex_bench::comparison::compare(&recorded(), &results)
            .0
            .iter()
            .all(|it| it.mark().is_none())
    );
}

#[test]
fn a_footprint_is_what_a_step_holds() {
    let (_, footprint) = Footprint::of(|| {
        std::hint::black_box(&mut [1u8; 50_000]);
        drop(std::hint::black_box(vec![1u8; 30_000]));
    });
    assert_eq!(footprint.heap, 30_000);
    assert_eq!(
        footprint
            .stack
            .is_some_and(|bytes| (49_000..54_000).contains(&bytes)),
        cfg!(target_os = "linux"),
        "{footprint:?}"
    );
}

#[test]
fn the_probe_decides_which_passes_count_and_not_their_values() {
    use latkex_bench::measure::calm::{Probed, calmest};
    let all = [(9.0, 1), (2.0, 50), (3.0, 2), (1.0, 40)];
    let all = all.map(|(slowness, value)| Probed::between(|| slowness, || value));
    assert_eq!(calmest(&all, 2), [&40, &50]);
}

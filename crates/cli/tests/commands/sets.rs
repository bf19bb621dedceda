//! `design`, and `--set`.

use std::fs;

use super::keys::Folder;
use super::*;

/// Frodo-Classical.
fn classical() -> Value {
    json!({"n": 592, "q": 4096, "variance": 1, "weights": [1570, 990, 248, 24, 1], "bits_per_entry": 2, "n_bar": 8, "m_bar": 8})
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_designed_set_is_estimated_timed_and_run() {
    let folder = Folder::new();
    let designed = folder
        .run("design frodo --security 100 --model quantum --key-bits 200 --failure -32 --convention frodo --json");
    assert!(designed.err.contains("step 10 of 10") && designed.err.contains("unreviewed"));
    fs::write(folder.path("set"), &designed.out).unwrap();
    let set = parsed(&designed.out);

    let estimated = folder.run("estimate --set set --convention frodo --json");
    assert!(estimated.err.contains("unreviewed") && estimated.err.contains("below 128"));
    let estimate = parsed(&estimated.out);
    assert_eq!(estimate["log2_failure"], set["log2_failure"]);
    assert_eq!(estimate["dual_after_reduction"]["quantum"], set["security"]);
    assert_eq!(folder.run("speed --set set --json").out.lines().count(), 3);

    let path = folder.path("set").display().to_string();
    assert!(exchange(&format!("--set {path}"), str::to_owned).contains("unreviewed"));
}

#[test]
fn a_designed_frodokem_meets_its_demand_by_the_usual_figure_and_runs() {
    let folder = Folder::new();
    let designed = folder.run("design frodokem --security 128 --model classical --key-bits 128 --failure -128 --generator shake --json");
    assert!(designed.err.contains("up to 9 bits lower"));
    fs::write(folder.path("set"), &designed.out).unwrap();
    let (set, estimated) = (
        parsed(&designed.out),
        folder.run("estimate --set set --json"),
    );
    let estimate = parsed(&estimated.out);
    assert!(
        estimate["security"]["classical"].as_u64() >= Some(128)
            && !estimated.err.contains("below 128")
    );
    assert_eq!(estimate["log2_failure"], set["log2_failure"]);

    let answers = folder.run("kat --set set --count 2").out;
    let size = |field| {
        answers
            .lines()
            .find_map(|it| it.strip_prefix(field))
            .unwrap()
            .len()
            / 2
    };
    assert_eq!(
        (json!(size("pk = ") + size("ct = ")), size("ss = ")),
        (set["bytes"].clone(), 16)
    );
    assert_eq!(folder.run("speed --set set --json").out.lines().count(), 3);
    exchange(
        &format!("--set {}", folder.path("set").display()),
        str::to_owned,
    );
}

/// The named sets' answers are held to the official files.
#[test]
fn a_file_with_a_standard_sets_numbers_has_its_known_answers_and_estimate() {
    for (n, q, variance, b, order) in [
        (640, 32768, 2.8 * 2.8, 2, 200),
        (976, 65536, 2.3 * 2.3, 3, 500),
        (1344, 65536, 1.4 * 1.4, 4, 1000),
    ] {
        let noise = parsed(&run(&format!(
            "design noise --variance {variance} --bits 16 --order {order} --json"
        )));
        for generator in ["AES", "SHAKE"] {
            let name = format!("FrodoKEM-{n}-{generator}");
            let set = json!({"name": name, "construction": "frodokem", "generator": generator, "n": n, "q": q,
                "variance": variance, "weights": noise["weights"], "bits_per_entry": b, "n_bar": 8, "m_bar": 8});
            let of_set = |command| end(spawn(command), &set.to_string()).out;
            assert!(
                of_set("kat --set - --count 2") == run(&format!("kat {name} --count 2")),
                "{name}"
            );
            if generator == "AES" {
                assert_eq!(of_set("estimate --set -"), run(&format!("estimate {name}")));
            }
        }
    }
}

#[test]
fn a_frodokem_file_is_refused_with_its_cause() {
    for (change, cause) in [
        (json!({"construction": "frodokem"}), "needs a generator"),
        (json!({"generator": "AES"}), "only for the construction"),
        (
            json!({"construction": "kyber"}),
            "construction: unknown variant",
        ),
        (
            json!({"construction": "frodokem", "generator": "AES", "n_bar": 16}),
            "must be 8",
        ),
        (
            json!({"construction": "frodokem", "generator": "AES", "bits_per_entry": 5}),
            "at most 4",
        ),
        (json!({}), "only for a set whose construction"),
    ] {
        let mut set = classical();
        set.as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        assert_fails("kat --set -", &set.to_string(), 1, cause);
    }
}

#[test]
fn an_estimate_names_a_short_key_and_gives_no_chance_above_one() {
    let mut set = classical();
    (set["n_bar"], set["m_bar"], set["bits_per_entry"]) = (json!(8), json!(1), json!(9));
    let ended = end(spawn("estimate --set - --json"), &set.to_string());
    let estimate = parsed(&ended.out);
    assert_eq!(
        (&estimate["limited_by"], &estimate["log2_failure"]),
        (&json!({"key": 72}), &json!(0.0))
    );
    assert!(ended.err.contains("a key of only 72 bits"), "{}", ended.err);
}

#[test]
fn a_sweep_has_a_row_for_each_value() {
    let command = "design frodokem --model classical --key-bits 64";
    let table = run(&format!("{command} --failure -40 --security 50..90:20"));
    let rows = Vec::from_iter(
        csv::Reader::from_reader(table.as_bytes())
            .into_records()
            .map(Result::unwrap),
    );
    let bytes = |row: usize| rows[row][11].parse::<u32>().unwrap();
    assert!(
        rows.len() == 3 && bytes(0) < bytes(1) && rows[2][14].contains("can be guessed"),
        "{table}"
    );
    for (options, status, cause) in [
        (
            "--failure -40..-50:5 --security 50..60:5",
            1,
            "only one demand",
        ),
        ("--failure -40 --security 50..60:5 --json", 1, "prints CSV"),
        (
            "--failure -40 --security 50..60:0",
            2,
            "from 1 to 200 values",
        ),
        ("--failure -40 --security 50..60", 2, "needs its step"),
    ] {
        assert_fails(&format!("{command} {options}"), "", status, cause);
    }
}

#[test]
fn a_newhope_variant_has_a_failure_bound() {
    let bound = |question: &str| {
        parsed(&run(&format!("estimate {question} --json")))["log2_failure"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(bound("--n 1024 --q 12289 --k 16"), bound("NewHope-USENIX"));
    assert_eq!(bound("--n 512 --q 12289 --k 24"), bound("JarJar"));
    assert!(bound("--n 2048 --q 40961 --k 16") < -200.0);
    assert_eq!(bound("--n 768 --q 769 --k 16"), 0.0);
}

#[test]
fn a_file_with_the_papers_numbers_is_the_papers_set() {
    let folder = Folder::new();
    let saved = format!(
        "\u{feff}\r\n{}\r\n\r\n",
        serde_json::to_string_pretty(&classical())
            .unwrap()
            .replace('\n', "\r\n")
    );
    fs::write(folder.path("set"), saved).unwrap();
    let mut estimate = parsed(&folder.run("estimate --set set --json").out);
    estimate["scheme"] = "Frodo-Classical".into();
    assert_eq!(estimate, parsed(&run("estimate Frodo-Classical --json")));

    let mut initiator = spawn("exchange Frodo-Classical --role initiator");
    let mut lines = BufReader::new(initiator.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let answer = end(
        folder.spawn("exchange --set set --role responder"),
        &lines.next().unwrap(),
    )
    .out;
    let (reply, key) = answer.trim().split_once('\n').unwrap();
    assert_eq!(
        (end(initiator, reply).status, &lines.next().unwrap()[..]),
        (0, key)
    );
}

#[test]
fn a_missing_unknown_or_impossible_field_is_named() {
    let refuses = |text: &str, cause| assert_fails("estimate --set -", text, 1, cause);
    for (field, value, cause) in [
        (
            "n",
            json!(590),
            "n must be a multiple of 8, from 64 to 2048",
        ),
        ("n", json!(-8), "n: invalid value"),
        ("q", json!("2^12"), "q: invalid type"),
        ("q", json!(12289), "q must be a power of two"),
        ("variance", json!(1.1), "variance must be within 5%"),
        (
            "weights",
            json!([1570, 990]),
            "weights must sum to a power of two",
        ),
        ("weights", json!([]), "weights must have from 2 to 33"),
        ("weights", json!([1, 0.5]), "weights[1]: invalid type"),
        ("bits_per_entry", json!(11), "bits_per_entry must be"),
        ("n_bar", json!(65), "n_bar must be from 1 to 64"),
        ("m_bar", json!(0), "m_bar must be from 1 to 64"),
        ("name", json!("\u{1b}[2J"), "name must have"),
        ("sigma", json!(1), "unknown field `sigma`"),
    ] {
        let mut set = classical();
        set[field] = value;
        refuses(&set.to_string(), cause);
    }
    let whole = classical().to_string();
    refuses(&whole.replace("\"n\":592,", ""), "missing field `n`");
    refuses(
        &whole.replace("\"n\":592,", "\"n\":592,\"n\":600,"),
        "duplicate field `n`",
    );
    refuses(&whole.repeat(2), "trailing characters");
    refuses("[592]", "JSON object");
    refuses(&" ".repeat(70_000), "larger than 64 KiB");
    assert_fails("exchange --set - --role initiator", "", 1, "name a file");
    assert_fails("estimate BCNS --set -", "", 2, "cannot be used with");
}

#[test]
fn noise_too_wide_for_a_failure_rate_gets_the_rest_of_its_estimate() {
    let mut set = classical();
    let noise = parsed(&run(
        "design noise --variance 36 --bits 16 --order 100 --json",
    ));
    for field in ["weights", "variance"] {
        set[field] = noise[field].clone();
    }
    let ended = end(spawn("estimate --set -"), &set.to_string());
    assert!(
        ended.status == 0 && ended.out.contains("primal") && ended.err.contains("too wide"),
        "{}",
        ended.err
    );
}

#[test]
fn a_table_that_is_far_from_its_gaussian_draws_a_warning() {
    let mut set = classical();
    set["weights"] = json!([&[65466][..], &[0; 31], &[35]].concat());
    for command in ["estimate --set -", "speed --set -"] {
        let far = end(spawn(command), &set.to_string());
        assert_eq!(
            far.err.matches("far from the Gaussian").count(),
            1,
            "{}",
            far.err
        );
        assert!(far.out.lines().all(|line| line.len() < 120));
        assert!(
            !end(spawn(command), &classical().to_string())
                .err
                .contains("Gaussian")
        );
    }
}

#[test]
fn wider_secrets_give_the_attacker_more_samples() {
    let mut set = classical();
    set["n_bar"] = 40.into();
    let ended = end(
        spawn("estimate --set - --convention frodo --json"),
        &set.to_string(),
    );
    assert_eq!(parsed(&ended.out)["problem"]["samples"], 592 + 40);
}

#[test]
fn the_other_searches_answer() {
    let noise = parsed(&run(
        "design noise --variance 1.25 --bits 8 --order 25 --json",
    ));
    assert_eq!(noise["weights"], json!([88, 61, 20, 3]));
    assert_eq!(
        format!("{:.7}", noise["renyi_divergence"].as_f64().unwrap()),
        "1.0021674"
    );
    assert!(run("design modulus bcns --n 512").contains("46565383"));
    assert_eq!(
        parsed(&run("design modulus lpr --n 1024 --t 10 --json"))["q"],
        52_457_473
    );
    assert_fails(
        "design noise --variance -1 --bits 8 --order 25",
        "",
        1,
        "the variance must be",
    );
    assert!(
        run("estimate --n 512 --q 8192 --sigma 2.2913 --secret-sigma 1.5811 --samples 512")
            .contains("118.1")
    );
}

//! The program as its users run it.

#[cfg(unix)]
mod delivery;
#[cfg(unix)]
mod fleet;
mod inspect;
mod keys;
#[cfg(unix)]
mod notes;
#[cfg(unix)]
mod operation;
#[cfg(unix)]
mod outputs;
mod pipe;
mod sets;
#[cfg(target_os = "linux")]
mod snapshot;
#[cfg(unix)]
mod tunnel;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use latkex_testkit::backends;
use serde_json::{Value, json};

struct Ended {
    status: i32,
    out: String,
    err: String,
}

fn command(arguments: &str) -> Command {
    let mut command = piped(env!("CARGO_BIN_EXE_latkex"));
    command.args(arguments.split_whitespace());
    command
}

fn piped(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn spawn(arguments: &str) -> Child {
    command(arguments).spawn().unwrap()
}

fn end(mut child: Child, input: &str) -> Ended {
    // The program may refuse its input before it has read all of it.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended {
        status: output.status.code().unwrap(),
        out,
        err,
    }
}

fn run(arguments: &str) -> String {
    let ended = end(spawn(arguments), "");
    assert_eq!(ended.status, 0, "{}", ended.err);
    ended.out
}

#[track_caller]
fn assert_fails(arguments: &str, input: &str, status: i32, cause: &str) {
    assert_ended(end(spawn(arguments), input), status, cause);
}

#[track_caller]
fn assert_ended(ended: Ended, status: i32, cause: &str) {
    assert_eq!((ended.status, &ended.out[..]), (status, ""), "{cause}");
    assert!(
        ended.err.contains(cause),
        "{cause:?} is not in {}",
        ended.err
    );
}

fn listed() -> Vec<Value> {
    serde_json::from_str(&run("list --json")).unwrap()
}

#[test]
fn the_demo_takes_the_default_suite_and_the_fastest_backend() {
    let out = run("demo");
    let fastest = backends().pop().unwrap();
    assert!(out.starts_with(&format!(
        "suite      FSXY-X25519-FrodoKEM-976-AES\nbackend    {fastest}\n"
    )));
    for part in [
        "31550 bytes",
        "31632 bytes",
        "Alice authenticated Bob",
        "the same 256-bit key",
    ] {
        assert!(out.contains(part), "{out}");
    }
}

#[test]
fn the_demo_takes_any_suite_and_backend_in_any_case() {
    let out = run("demo --suite fsxy-x25519-newhope1024 --backend PORTABLE");
    assert!(out.starts_with("suite      FSXY-X25519-NewHope1024\nbackend    portable\n"));
    assert!(out.contains("the same 256-bit key"));
}

#[test]
fn the_list_has_the_specifications_sizes() {
    let (entries, text) = (listed(), run("list"));
    assert_eq!(entries.len(), 65);
    assert!(
        entries
            .iter()
            .all(|entry| text.contains(entry["name"].as_str().unwrap()))
    );
    for (name, sizes) in [
        ("NewHope-2015", [2048, 2048, 32]),
        ("NewHope-USENIX", [1824, 2048, 32]),
        ("NewHope512-CPA", [928, 1088, 32]),
        ("NewHope1024-CCA", [1824, 2208, 32]),
        ("FrodoKEM-640-SHAKE", [9616, 9752, 16]),
        ("eFrodoKEM-1344-AES", [21520, 21632, 32]),
    ] {
        let entry = entries.iter().find(|entry| entry["name"] == name).unwrap();
        assert_eq!(
            json!([
                entry["public_key"],
                entry["ciphertext"],
                entry["shared_secret"]
            ]),
            json!(sizes)
        );
    }
}

/// So a new scheme cannot be left out of the checks that every scheme must pass.
#[test]
fn the_list_has_the_frozen_names() {
    let frozen = include_str!("../../../checks/frozen.txt").lines();
    let mut frozen: Vec<_> = frozen.filter(|line| !line.starts_with(' ')).collect();
    let entries = listed();
    let mut names: Vec<_> = entries
        .iter()
        .map(|entry| entry["name"].as_str().unwrap())
        .collect();
    frozen.sort_unstable();
    names.sort_unstable();
    assert_eq!(names, frozen);
}

#[test]
fn speed_reports_each_operation_as_a_line_of_json() {
    let out = run("--backend portable speed x25519-newhope1024 --json");
    let mut reported = Vec::new();
    for line in out
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        assert_eq!(
            (&line["peer"], &line["backend"]),
            (&json!("latkex"), &json!("portable"))
        );
        assert!(
            line["ns"].is_u64()
                && line["scheme"]
                    .as_str()
                    .unwrap()
                    .contains("X25519-NewHope1024")
        );
        reported.push(line["op"].as_str().unwrap().to_owned());
    }
    let expected = "keygen encaps decaps encaps-prepared decaps-prepared encaps-batch decaps-batch keygen encaps decaps initiator responder initiator responder";
    assert_eq!(reported.join(" "), expected);
}

#[test]
fn kat_takes_a_count_and_entropy() {
    let default = run("kat newhope1024-cpa --count 2");
    assert_eq!(default.matches("count = ").count(), 2);
    assert!(default.starts_with("# NewHope1024-CPAKEM\n\ncount = 0\nseed = 061550234D158C5E"));
    let with = |entropy: &[u8]| {
        run(&format!(
            "kat NewHope1024-CPA --count 2 --entropy {}",
            hex::encode(entropy)
        ))
    };
    assert_eq!(with(&Vec::from_iter(0..48)), default);
    assert_ne!(with(&[7; 48]), default);
}

/// Two programs talk, and `carry` rewrites the lines between them. Returns the warnings.
fn exchange(scheme: &str, carry: impl Fn(&str) -> String) -> String {
    let mut initiator = spawn(&format!("exchange {scheme} --role initiator"));
    let mut initiator_lines = BufReader::new(initiator.stdout.take().unwrap()).lines();
    let first = initiator_lines.next().unwrap().unwrap();

    let responder = end(
        spawn(&format!("exchange {scheme} --role responder")),
        &carry(&first),
    );
    let [reply, key] = responder.out.lines().collect::<Vec<_>>()[..] else {
        panic!("{scheme}: {}", responder.err);
    };
    assert_eq!(
        (end(initiator, &carry(reply)).status, responder.status),
        (0, 0)
    );
    assert_eq!(
        initiator_lines.map(Result::unwrap).collect::<Vec<_>>(),
        [key]
    );
    responder.err
}

fn assert_warns_as_listed(entry: &Value, warnings: &str) {
    let expected = [
        entry["security"]["classical"].as_u64().unwrap() < 128,
        entry["research"] == true,
        entry["attack"].is_string(),
    ];
    let found = ["below 128", "research set", "broken"].map(|word| warnings.contains(word));
    assert_eq!(found, expected, "{entry}");
}

#[test]
fn the_demo_runs_every_suite() {
    for entry in listed().iter().filter(|entry| entry["kind"] == "suite") {
        let name = entry["name"].as_str().unwrap();
        let ended = end(spawn(&format!("demo --suite {name}")), "");
        assert!(ended.out.contains("the same 256-bit key"), "{}", ended.err);
        assert_warns_as_listed(entry, &ended.err);
        let one_pass = name.starts_with("1-");
        assert_eq!(
            ended.err.contains("recovers the receiver's static key"),
            one_pass
        );
        assert_eq!(ended.out.contains("authenticated"), !one_pass);
    }
}

#[test]
fn speed_times_signatures_and_one_pass_suites() {
    for (name, expected) in [
        ("BLISS-B-III", "keygen sign verify"),
        ("ML-DSA-65", "keygen sign verify initiator responder"),
        ("1-ZZDSD-81", "initiator responder"),
    ] {
        let out = run(&format!("speed {name}"));
        let operations = out
            .lines()
            .skip(1)
            .filter_map(|line| line.split_whitespace().nth(1));
        assert_eq!(Vec::from_iter(operations).join(" "), expected);
    }
}

#[test]
fn every_kem_exchanges_a_key() {
    for entry in listed().iter().filter(|entry| entry["kind"] == "kem") {
        let warnings = exchange(entry["name"].as_str().unwrap(), |line| format!("{line}\n"));
        assert_warns_as_listed(entry, &warnings);
    }
}

/// Their messages have the same lengths, so neither end can tell.
#[test]
fn newhope512_cpa_and_jarjar_fo_agree_on_nothing_and_do_not_notice() {
    for [first, second] in [
        ["NewHope512-CPA", "JarJar-FO"],
        ["JarJar-FO", "NewHope512-CPA"],
    ] {
        let mut initiator = spawn(&format!("exchange {first} --role initiator"));
        let mut lines = BufReader::new(initiator.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let responder = spawn(&format!("exchange {second} --role responder"));
        let answer = end(responder, &lines.next().unwrap()).out;
        let (reply, key) = answer.trim().split_once('\n').unwrap();
        assert_eq!(end(initiator, reply).status, 0);
        assert_ne!(lines.next().unwrap(), key);
    }
}

#[test]
fn exchange_reads_lines_as_people_save_them() {
    exchange("NewHope-USENIX", |line| {
        format!("\u{feff}\r\n\r\n  {} \r\n", line.to_uppercase())
    });
    exchange("NewHope-USENIX", str::to_owned);
}

#[test]
fn bad_input_fails_with_its_cause() {
    let responder = "exchange NewHope-USENIX --role responder";
    assert_fails(responder, "\n", 1, "the input ended");
    assert_fails(responder, "00ff\n", 1, "must be 1824 bytes, got 2");
    assert_fails(responder, "00fg\n", 1, "not hex");
    assert_fails(responder, &"ff".repeat(1824), 1, "not below the modulus");
    assert_fails(responder, &"0".repeat(2 << 20), 1, "within 1048576 bytes");

    let foreign = if cfg!(target_arch = "aarch64") {
        "avx2"
    } else {
        "neon"
    };
    assert_fails(
        &format!("list --backend {foreign}"),
        "",
        1,
        "backend is not available",
    );
}

#[test]
fn wrong_usage_exits_with_2() {
    assert_fails("", "", 2, "Usage");
    assert_fails("kat Kyber", "", 2, "no KEM has this name");
    assert_fails("kat NewHope512-CCA --entropy 00", "", 2, "96 hex digits");
    assert_fails(
        "demo --suite NewHope-2015",
        "",
        2,
        "FSXY-X25519-NewHope1024",
    );
    assert_fails("speed kyber", "", 2, "no name contains this");
    assert_fails("exchange NewHope-2015", "", 2, "--role");
    assert_fails("list --backend sse9", "", 2, "avx512");
}

/// Cargo runs no doc tests in a program.
#[test]
fn the_front_pages_examples_run() {
    let folder = tempfile::tempdir().unwrap();
    let source = include_str!("../../src/main.rs").lines();
    let examples = source.filter_map(|line| line.strip_prefix("//! latkex "));
    let outputs = Vec::from_iter(examples.map(|arguments| {
        let ended = end(command(arguments).current_dir(&folder).spawn().unwrap(), "");
        assert_eq!(ended.status, 0, "{arguments}: {}", ended.err);
        ended.out
    }));
    let [demo, _fingerprint, sent, received] = &outputs[..] else {
        panic!("expected four commands, got {}", outputs.len());
    };
    assert!(demo.contains("Both hold the same 256-bit key"), "{demo}");
    assert_eq!(sent.trim_end().len(), 48);
    assert_eq!(sent, received);
}

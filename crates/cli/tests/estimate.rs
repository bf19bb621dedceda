//! `latkex estimate`, and the figures of `latkex list` against it.

use std::process::Command;

use latkex_estimate::Scheme;
use serde_json::{Value, json};

/// The exit status, standard output and standard error.
fn latkex(arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_latkex"));
    let output = command.args(arguments.split(' ')).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

fn answer(arguments: &str) -> Value {
    let (status, out, err) = latkex(&format!("{arguments} --json"));
    assert_eq!(status, 0, "{arguments}: {err}");
    serde_json::from_str(&out).unwrap()
}

/// b, and the classical and quantum cost rounded down.
fn row(attack: &Value) -> [u32; 3] {
    ["b", "classical", "quantum"].map(|field| attack[field].as_f64().unwrap() as u32)
}

#[test]
fn list_shows_the_estimators_figures_and_every_scheme_that_it_knows() {
    let listed = answer("list");
    let listed = listed.as_array().unwrap();
    for entry in listed {
        let name = entry["name"].as_str().unwrap();
        let security = Scheme::named(name).unwrap().security();
        let expected = json!({"classical": security.classical, "quantum": security.quantum});
        assert_eq!(entry["security"], expected, "{name}");
    }
    for name in Scheme::names() {
        assert!(listed.iter().any(|entry| entry["name"] == name), "{name}");
    }
}

#[test]
fn a_name_and_its_numbers_give_the_papers_costs() {
    let named = answer("estimate newhope-usenix");
    assert_eq!(row(&named["primal"]), [967, 282, 256]);
    assert_eq!(row(&named["dual"]), [962, 281, 255]);
    let given = answer("estimate --n 1024 --q 12289 --sigma 2.8284271247461903");
    assert_eq!(
        [&given["primal"], &given["dual"]],
        [&named["primal"], &named["dual"]]
    );
    assert_eq!(given["primal"]["classical"].to_string()[..7], *"282.829");

    let few = answer("estimate --n 752 --q 2^15 --sigma 1.32 --samples 300");
    assert_eq!(
        few["problem"],
        json!({"n": 752, "q": 32768.0, "sigma": 1.32, "samples": 300})
    );
    assert!(row(&few["primal"])[0] > 489 && few["primal"]["m"] == 300);
}

#[test]
fn each_convention_is_reached_by_its_name() {
    for (arguments, block_sizes) in [
        ("NewHope-2015 --convention newhope-2015", [935, 695]),
        ("NewHope-2015 --convention newhope-2015-half", [935, 1502]),
        ("Frodo-Recommended --convention FRODO", [489, 485]),
        ("Frodo-Recommended --convention frodo-as-worded", [490, 485]),
    ] {
        let answer = answer(&format!("estimate {arguments}"));
        assert_eq!(
            [&answer["primal"]["b"], &answer["dual"]["b"]],
            block_sizes,
            "{arguments}"
        );
    }
}

#[test]
fn frodo_gets_its_papers_three_tables() {
    let (status, out, err) = latkex("estimate Frodo-Recommended --convention frodo --order 100");
    assert_eq!((status, &err[..]), (0, ""));
    let words = out.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "log2 failure at most -40.9",
        "1.0003011 at order 100",
        "primal 489 716 151.9 138.6 110.4",
        "dual after reduction 485 737 139.3 126.",
        "dual as printed 485 737 144.0 130.",
    ] {
        assert!(words.contains(part), "{part}:\n{out}");
    }
}

#[test]
fn bliss_suites_and_key_lengths_get_their_own_fields() {
    let bliss = answer("estimate BLISS-I");
    assert_eq!(
        [&bliss["key_recovery"]["b"], &bliss["forgery"]["b"]],
        [270, 357]
    );
    let suite = answer("estimate Peikert-X25519-NewHope1024-ML-DSA-65");
    assert_eq!(suite["weakest_part"], "ML-DSA-65");
    let lengths = answer("estimate --key-lengths 128");
    let rounded = |row: &str| lengths[row].as_f64().unwrap().ceil();
    let rows = [
        "DLP", "IFP", "C-SSI", "Q-SSI", "C-CODE", "Q-CODE", "C-RLWE", "Q-RLWE",
    ];
    assert_eq!(
        rows.map(rounded),
        [256., 2538., 512., 768., 2301., 4602., 1076., 1152.]
    );
}

#[test]
fn warnings_go_to_standard_error_and_into_the_json() {
    let (status, out, err) = latkex("estimate DXL-76");
    assert!(status == 0 && !out.contains("breakable") && err.contains("treat this as breakable"));
    let tiny = answer("estimate --n 10 --q 97 --sigma 2");
    assert!(tiny["primal"].is_null());
    assert!(
        tiny["warnings"][0]
            .as_str()
            .unwrap()
            .contains("no block size")
    );
}

#[test]
fn bad_questions_are_refused_with_the_cause() {
    for (arguments, expected, cause) in [
        ("--json", 2, "required"),
        ("Kyber", 2, "no scheme has this name"),
        ("BCNS --n 5 --q 7 --sigma 1", 2, "cannot be used with"),
        ("BCNS --sigma 1", 2, "cannot be used with"),
        ("--n 512 --q 12289", 2, "--sigma"),
        ("--n -1 --q 12289 --sigma 3", 2, "--n"),
        ("--n 512 --q 2^x --sigma 3", 2, "such as 12289"),
        (
            "--n 4000000000 --q 12289 --sigma 3",
            1,
            "n must be from 1 to 65536",
        ),
        ("--n 512 --q 2^5000 --sigma 3", 1, "q must be"),
        ("--n 512 --q 12289 --sigma NaN", 1, "sigma must be"),
        ("--n 512 --q 12289 --sigma -3", 1, "sigma must be"),
        (
            "--n 512 --q 12289 --sigma 3 --samples 0",
            1,
            "samples must be",
        ),
        ("JarJar --order 1", 1, "the order must be"),
        ("--key-lengths 1e9", 1, "bits must be"),
    ] {
        let (status, out, err) = latkex(&format!("estimate {arguments}"));
        assert_eq!((status, &out[..]), (expected, ""), "{arguments}");
        assert!(err.contains(cause), "{arguments}: {err}");
    }
}

//! The program's handling of files.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::report::DOCS;

/// The exit status and the standard error.
fn run(arguments: &[&str], out: &Path) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_latkex-bench"));
    let output = command
        .args(arguments)
        .arg("--out")
        .arg(out)
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn a_report_is_replaced_only_on_request() {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("report-{}", std::process::id()));
    let (results, page) = (format!("{DOCS}/results.json"), out.join("index.html"));
    fs::create_dir_all(&out).unwrap();
    fs::write(&page, "mine").unwrap();

    for arguments in [["render", &results], ["report", "--quick"]] {
        let (status, message) = run(&arguments, &out);
        assert_eq!(status, Some(1));
        assert!(
            message.ends_with("index.html exists; --force replaces it\n"),
            "{message}"
        );
    }
    let (status, message) = run(&["render", page.to_str().unwrap(), "--force"], &out);
    assert!(
        status == Some(1) && message.contains("cannot read results"),
        "{message}"
    );
    assert!(run(&["report", "--quick"], &page).1.contains("cannot make"));
    assert_eq!(fs::read_to_string(&page).unwrap(), "mine");
    assert_eq!(fs::read_dir(&out).unwrap().count(), 1);

    assert_eq!(
        run(&["render", &results, "--force"], &out),
        (Some(0), String::new())
    );
    assert!(
        fs::read_to_string(&page)
            .unwrap()
            .starts_with("<!doctype html>")
    );
    fs::remove_dir_all(&out).unwrap();
}

#[test]
fn a_filter_measures_only_its_cases_and_two_runs_are_compared() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        run(&["report", "--filter", "kyber"], folder.path())
            .1
            .contains("no case's name contains")
    );
    assert_eq!(
        run(
            &["report", "--quick", "--filter", "KEM/newhope-usenix-fo"],
            folder.path()
        )
        .0,
        Some(0)
    );
    let csv = fs::read_to_string(folder.path().join("results.csv")).unwrap();
    assert!(
        csv.lines().count() >= 4
            && csv
                .lines()
                .skip(1)
                .all(|line| line.starts_with("kem,NewHope-USENIX-FO,"))
    );
    assert!(
        fs::read_to_string(folder.path().join("results.md"))
            .unwrap()
            .contains("| compiler | rustc 1.")
    );

    let mut compare = Command::new(env!("CARGO_BIN_EXE_latkex-bench"));
    let output = compare
        .args(["compare", &format!("{DOCS}/results.json")])
        .arg(folder.path().join("results.json"))
        .output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(
        text.contains("kem/NewHope-USENIX-FO/keygen/portable")
            && text.contains("in only one run")
            && text.contains(", full mode")
            && text.contains("new: commit"),
        "{text}"
    );
}

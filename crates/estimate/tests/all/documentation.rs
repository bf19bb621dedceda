//! Every estimate that the workspace's documentation states.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use latkex_estimate::Scheme;
use latkex_lwe_frodo::{FrodoParanoid, FrodoRecommended, FrodoVariant};

use crate::scheme;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn collect(path: &Path, files: &mut Vec<(String, String)>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect(&entry.unwrap().path(), files);
        }
    } else if path
        .extension()
        .is_some_and(|kind| kind == "rs" || kind == "md")
    {
        let text = fs::read_to_string(path).unwrap().replace('*', "");
        let lines = text.lines().map(|line| line.trim());
        files.push((
            path.display().to_string(),
            lines.collect::<Vec<_>>().join("\n"),
        ));
    }
}

/// The path and text of each source file and page, without emphasis or indentation.
fn files() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root().join("crates")).unwrap() {
        collect(&entry.unwrap().path().join("src"), &mut files);
    }
    collect(&root().join("docs"), &mut files);
    collect(&root().join("README.md"), &mut files);
    files
}

/// The scheme that has this name, or whose type does.
fn resolve(word: &str) -> Option<Scheme> {
    let same = |name: &&str| name.replace('-', "").eq_ignore_ascii_case(word);
    Scheme::named(Scheme::names().find(same).unwrap_or(word)).ok()
}

fn quoted(text: &str, quote: char) -> Vec<Scheme> {
    text.split(quote)
        .skip(1)
        .step_by(2)
        .filter_map(resolve)
        .collect()
}

fn integers(text: &str) -> Vec<u32> {
    let runs = text.split(|c: char| !c.is_ascii_digit());
    runs.filter_map(|run| run.parse().ok()).collect()
}

/// Gathers the statements that are wrong, and the schemes that have been rated.
#[derive(Default)]
struct Audit {
    faults: Vec<String>,
    rated: BTreeSet<String>,
}

impl Audit {
    /// `stated` is the classical figure, and the quantum one if there is any.
    fn check(&mut self, place: &str, schemes: &[Scheme], stated: &[u32]) {
        if schemes.is_empty() {
            self.faults.push(format!(
                "{place}: {stated:?} is of no scheme that the estimator knows"
            ));
        }
        for scheme in schemes {
            let (name, security) = (scheme.name(), scheme.security());
            if ![security.classical, security.quantum].starts_with(stated) {
                self.faults.push(format!(
                    "{place}: {name} is not {stated:?} but {security:?}"
                ));
            }
            self.rated.insert(name.into());
        }
    }

    fn finish(self, least_rated: usize) {
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
        assert!(
            self.rated.len() >= least_rated,
            "only {:?} were found",
            self.rated
        );
    }
}

/// "N bits classical, M quantum" is about the names that the same item spells out, and "estimated at
/// N bits" about the name before it.
#[test]
fn the_rustdoc_agrees_with_the_estimator() {
    let mut audit = Audit::default();
    for (path, text) in files().iter().filter(|(path, _)| path.ends_with(".rs")) {
        for item in text.split("\n\n").map(|item| item.replace("\n/// ", " ")) {
            if let Some((before, after)) = item.split_once(" bits classical, ") {
                let stated = [*integers(before).last().unwrap(), integers(after)[0]];
                let named = Some(quoted(&item, '"')).filter(|names| !names.is_empty());
                audit.check(path, &named.unwrap_or_else(|| quoted(before, '`')), &stated);
            }
        }
        for (before, after) in text
            .lines()
            .filter_map(|line| line.split_once(", estimated at "))
        {
            if let Some(scheme) = resolve(before.trim_start_matches("/// ")) {
                audit.check(path, &[scheme], &integers(after)[..1]);
            }
        }
    }
    // The suites of `research` may refer to their parts.
    let own_figure = |name: &&str| scheme(name).weakest_part() == *name;
    for name in Scheme::names().filter(own_figure) {
        assert!(
            audit.rated.contains(name),
            "the documentation of {name} has no estimate"
        );
    }
    audit.finish(30);
}

/// A column headed "security" or "core-SVP" is about the names in its row's first cell.
#[test]
fn the_tables_agree_with_the_estimator() {
    let mut audit = Audit::default();
    for (path, text) in files() {
        let text = text.replace("//! |", "|").replace("/// |", "|");
        let lines: Vec<Vec<_>> = text.lines().map(|line| line.split('|').collect()).collect();
        let is_row = |cells: &Vec<&str>| cells.len() > 2 && cells[0].is_empty();
        for table in lines
            .chunk_by(|a, b| is_row(a) && is_row(b))
            .filter(|rows| rows.len() > 2)
        {
            let heading = |cell: &&str| {
                let cell = cell.trim().to_lowercase();
                cell.starts_with("security") || cell.starts_with("core-svp")
            };
            let Some(column) = table[0].iter().position(heading) else {
                continue;
            };
            for row in &table[2..] {
                let mut schemes = quoted(row[1], '`');
                schemes.extend(resolve(&format!("BLISS-{}", row[1].trim())));
                let stated = integers(row[column]);
                // Tables also compare with schemes that are not lattices, or not ours.
                if !stated.is_empty() && !schemes.is_empty() {
                    audit.check(
                        &format!("{path}, {}", row[1]),
                        &schemes,
                        &stated[..stated.len().min(2)],
                    );
                }
            }
        }
    }
    audit.finish(38);
}

#[test]
fn the_failure_rates_of_the_2016_sets_are_the_estimators() {
    let text = fs::read_to_string(root().join("docs/research.md")).unwrap();
    for name in Scheme::names().filter(|name| name.starts_with("Frodo-")) {
        let rate = scheme(name).log2_failure().unwrap();
        let (start, end) = (format!("| `{name}` |"), format!("| 2^{rate:.1} |"));
        let states = |row: &str| row.starts_with(&start) && row.ends_with(&end);
        assert!(text.lines().any(states), "{start} {end}");
    }
}

#[test]
fn the_failure_rates_of_the_early_rings_are_the_estimators() {
    let text = fs::read_to_string(root().join("docs/research.md")).unwrap();
    let is_early = |name: &&str| {
        ["BCNS", "DXL", "LPR", "Singh"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    for name in Scheme::names().filter(is_early) {
        let (start, end) = (
            format!("| `{name}` |"),
            format!("| 2^{} |", scheme(name).log2_failure().unwrap().ceil()),
        );
        assert!(
            text.lines()
                .any(|row| row.starts_with(&start) && row.ends_with(&end)),
            "{start} {end}"
        );
    }
}

#[test]
fn the_failure_rates_of_truncation_are_the_estimators() {
    fn row<const C: usize>() -> String {
        let rates = [
            Scheme::of::<FrodoVariant<FrodoRecommended, 8, 8, C>>(),
            Scheme::of::<FrodoVariant<FrodoParanoid, 8, 8, C>>(),
        ];
        let [first, second] = rates.map(|scheme| scheme.log2_failure().unwrap());
        format!(
            "| {C} | {:.0}% | 2^{first:.1} | 2^{second:.1} |",
            C as f64 / 0.15
        )
    }
    let text = fs::read_to_string(root().join("crates/lwe-frodo/src/exchange/variant.rs")).unwrap();
    let rows = [row::<0>(), row::<1>(), row::<2>(), row::<3>()];
    assert!(rows.iter().all(|row| text.contains(row)), "{rows:#?}");
}

//! Every cell of the papers' tables, against a separate model's values.

use latkex_core::Kem;
use latkex_estimate::borges::{Problem, fit_line, fit_power, minimum_key_length};
use latkex_estimate::{Attack, Convention, Lwe, NewHopeExchange, Scheme};
use latkex_estimate::{Distribution, FrodoExchange};
use latkex_lwe_frodo::research::{FrodoChallenge, FrodoClassical};
use latkex_lwe_frodo::{FrodoParanoid, FrodoRecommended};
use latkex_testkit::vector_file;
use serde_json::Value;

use crate::{assert_near, noise, scheme};

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn weights(inputs: &Value) -> Distribution {
    let weights: Vec<_> = numbers(&inputs["weights"])
        .iter()
        .map(|&w| w as u64)
        .collect();
    Distribution::from_weights(&weights).unwrap()
}

fn problem(inputs: &Value) -> Lwe {
    let sigma = inputs["sigma"]
        .as_f64()
        .unwrap_or_else(|| number(&inputs["variance"]).sqrt());
    Lwe::new(number(&inputs["n"]) as u32, number(&inputs["q"]), sigma).unwrap()
}

/// The attack that the cell's row names.
fn attack(cell: &Value, convention: Convention) -> Attack {
    let estimate = problem(&cell["inputs"]).estimate(convention);
    let primal = text(&cell["row"]).contains("primal");
    if primal {
        estimate.primal
    } else {
        estimate.dual
    }
    .unwrap()
}

fn column(attack: &Attack, name: &str, frodo: Option<&Scheme>) -> f64 {
    if let Some(name) = name.strip_prefix("post_") {
        return column(
            &frodo.unwrap().after_reduction_as_printed(attack).unwrap(),
            name,
            None,
        );
    }
    match name {
        "m" => attack.samples.into(),
        "b" => attack.block_size.into(),
        "C" => attack.classical,
        "Q" | "BKC" => attack.quantum,
        "P" | "BPC" => attack.plausible,
        _ => panic!("no column {name}"),
    }
}

fn frodo_set(cell: &Value) -> Scheme {
    scheme(&format!(
        "Frodo-{}",
        text(&cell["row"]).split(' ').next().unwrap()
    ))
}

fn frodo_table_1(cell: &Value) -> f64 {
    let inputs = &cell["inputs"];
    let set = ["Challenge", "Classical", "Recommended", "Paranoid"]
        [text(&cell["row"])[1..].parse::<usize>().unwrap() - 1];
    let sampler = noise(&format!("Frodo-{set}"));
    assert_eq!(sampler, weights(inputs));
    if cell["column"] == "bits" {
        assert_near(sampler.variance(), number(&cell["actual_variance"]), 1e-6);
        let weights = numbers(&inputs["weights"]);
        return (2.0 * weights.iter().sum::<f64>() - weights[0]).log2();
    }
    let sigma = number(&inputs["variance"]).sqrt();
    let divergence = sampler
        .renyi_divergence(sigma, number(&inputs["order"]))
        .unwrap();
    assert_near(divergence, number(&cell["computed"]), 1e-9);
    divergence
}

fn frodo_table_2(cell: &Value) -> f64 {
    fn kilobytes<K: Kem>() -> f64 {
        (K::PUBLIC_KEY_SIZE - 16 + K::CIPHERTEXT_SIZE) as f64 / 1000.0
    }
    match (text(&cell["column"]), text(&cell["row"])) {
        ("bandwidth_kB", "Challenge") => kilobytes::<FrodoChallenge>(),
        ("bandwidth_kB", "Classical") => kilobytes::<FrodoClassical>(),
        ("bandwidth_kB", "Recommended") => kilobytes::<FrodoRecommended>(),
        ("bandwidth_kB", "Paranoid") => kilobytes::<FrodoParanoid>(),
        _ => {
            let set = frodo_set(cell);
            let [n, q, b] = ["n", "q", "B"].map(|name| number(&cell["inputs"][name]) as u32);
            let mut one_entry = FrodoExchange::new(n, q.ilog2(), b, set.noise().unwrap());
            one_entry.entries = 1;
            let (each, all) = (
                one_entry.log2_failure().unwrap(),
                set.log2_failure().unwrap(),
            );
            assert_near(each, number(&cell["log2_per_coefficient"]), 1e-3);
            assert_near(all, number(&cell["log2_union_over_coefficients"]), 1e-3);
            all + f64::from(b).log2()
        }
    }
}

fn frodo_table_3(cell: &Value) -> f64 {
    let set = frodo_set(cell);
    assert_eq!(set.lwe(), problem(&cell["inputs"]));
    let value = |convention| column(&attack(cell, convention), text(&cell["column"]), Some(&set));
    assert_near(
        value(Convention::FrodoAsWorded),
        number(&cell["by_text_formula"]),
        1e-3,
    );
    value(Convention::Frodo)
}

fn newhope_2015(cell: &Value) -> f64 {
    let convention = match cell["inputs"]["log2_eps"].as_i64() {
        Some(-1) => Convention::NewHope2015Half,
        _ => Convention::NewHope2015,
    };
    column(&attack(cell, convention), text(&cell["column"]), None)
}

fn newhope_usenix(cell: &Value) -> f64 {
    column(
        &attack(cell, Convention::NewHopeUsenix),
        text(&cell["column"]),
        None,
    )
}

fn newhope_bounds(cell: &Value) -> f64 {
    let input = |name: &str| number(&cell["inputs"][name]);
    let name = text(&cell["column"]);
    if name.starts_with("renyi") {
        let binomial = Distribution::binomial(input("k") as u32).unwrap();
        let divergence = binomial.renyi_divergence(input("variance").sqrt(), input("order"));
        if name == "renyi_order9" {
            assert_near(divergence.clone().unwrap(), number(&cell["computed"]), 1e-9);
        }
        return divergence
            .unwrap()
            .powf(cell["inputs"]["samples"].as_f64().unwrap_or(1.0));
    }
    let [r, q, k] = ["block", "q", "k"].map(|name| input(name) as u32);
    let exchange = NewHopeExchange::new(256 * r, q, k).unwrap();
    let bound = exchange
        .bound(input("norm_bound"), input("t"), input("tau"))
        .unwrap();
    match name {
        "mean" => bound.mean,
        "log2_chernoff" => bound.log2_chernoff,
        "log2_subgaussian" => bound.log2_subgaussian,
        "l1_bound" => bound.l1_norm,
        // JarJar does not absorb the authors' norm, so their sum of the two chances bounds nothing.
        "log2_failure" if r == 2 => {
            assert_eq!(bound.log2_failure, None);
            2.0 + (bound.log2_chernoff.exp2() + 256.0 * bound.log2_subgaussian.exp2()).log2()
        }
        "log2_failure" => bound.log2_failure.unwrap(),
        _ => panic!("no column {name}"),
    }
}

fn borges_table_2(cell: &Value) -> f64 {
    let problem = match text(&cell["row"]) {
        "DLP" => Problem::DiscreteLogarithm,
        "IFP" => Problem::Factoring,
        "C-SSI" => Problem::IsogenyClassical,
        "Q-SSI" => Problem::IsogenyQuantum,
        "C-CODE" => Problem::CodeClassical,
        "Q-CODE" => Problem::CodeQuantum,
        "C-RLWE" => Problem::RingLweClassical,
        "Q-RLWE" => Problem::RingLweQuantum,
        row => panic!("no row {row}"),
    };
    minimum_key_length(problem, number(&cell["inputs"]["bits"])).unwrap()
}

fn table(name: &str) -> Vec<Value> {
    let mut file: Value = serde_json::from_str(&vector_file("estimates/tables.json")).unwrap();
    assert_eq!(file.as_object().unwrap().len(), 13, "a table has no test");
    serde_json::from_value(file[name].take()).unwrap()
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn every_computed_number_is_matched() {
    type Compute = fn(&Value) -> f64;
    let tables: [(&str, Compute, usize); 7] = [
        ("frodo_table1", frodo_table_1, 8),
        ("frodo_table2", frodo_table_2, 8),
        ("frodo_table3", frodo_table_3, 64),
        ("newhope2015_table1", newhope_2015, 18),
        ("newhope_usenix_script", newhope_usenix, 40),
        ("newhope_bounds", newhope_bounds, 19),
        ("borges_table2", borges_table_2, 40),
    ];
    for (name, compute, count) in tables {
        let mut cells = table(name);
        cells.retain(|cell| !cell["computed"].is_null());
        assert_eq!(cells.len(), count, "{name}");
        for cell in cells {
            let (ours, theirs) = (compute(&cell), number(&cell["computed"]));
            assert!((ours - theirs).abs() <= 1e-3, "{ours} for {name}: {cell}");
        }
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn every_fitted_curve_is_matched() {
    let cells = [table("borges_table3"), table("borges_table5")].concat();
    assert_eq!(cells.len(), 16);
    for cell in cells {
        let inputs = &cell["inputs"];
        let y = match inputs.get("table4_ms") {
            Some(times) => numbers(times).iter().map(|ms| ms / 1000.0).collect(),
            None => numbers(&inputs["y"]),
        };
        let points: Vec<_> = numbers(&inputs["x"]).into_iter().zip(y).collect();
        let fit = if inputs["model"] == "a*x^b" {
            fit_power
        } else {
            fit_line
        };
        let (a, b) = fit(&points).unwrap();
        for (ours, theirs) in [a, b].into_iter().zip(numbers(&cell["computed"])) {
            assert_near(
                ours,
                theirs,
                if theirs == 0.0 {
                    1e-9
                } else {
                    theirs.abs() * 3e-4
                },
            );
        }
    }
}

/// Compares every field of the `primal` and `dual` objects in `expected`.
fn check_attacks(problem: Lwe, convention: Convention, expected: &Value, frodo: Option<&Scheme>) {
    let estimate = problem.estimate(convention);
    for (name, attack) in [("primal", estimate.primal), ("dual", estimate.dual)] {
        for (field, value) in expected[name].as_object().unwrap() {
            assert_near(column(&attack.unwrap(), field, frodo), number(value), 1e-3);
        }
    }
}

fn check_security(set: &Scheme, expected: &Value) {
    let security = set.security();
    assert_eq!(
        expected["classical_bits"],
        security.classical,
        "{}",
        set.name()
    );
    assert_eq!(expected["quantum_bits"], security.quantum, "{}", set.name());
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn every_set_is_matched_from_the_files_inputs_and_from_its_own_constants() {
    let sets = [table("bindel_sets"), table("other_sets")].concat();
    assert_eq!(sets.len(), 18);
    for set in sets {
        let given = problem(&set["inputs"]);
        check_attacks(given, Convention::NewHopeUsenix, &set, None);
        let ours = scheme(&match text(&set["name"]) {
            "LPR-192 with the sigma of section 5.4" => continue,
            "NewHope-106" => "JarJar".into(),
            "NewHope-229" => "NewHope-USENIX".into(),
            "NewHope psi_12" => "NewHope-2015".into(),
            name => name.replace(' ', "-"),
        });
        assert_eq!((ours.lwe().n(), ours.lwe().q()), (given.n(), given.q()));
        // The file rounds 8/√(2π) to 3.19.
        assert_near(ours.lwe().sigma(), given.sigma(), 0.002);
        check_security(&ours, &set);
    }

    let sets = table("frodokem_sets");
    assert_eq!(sets.len(), 3);
    for set in sets {
        let ours = scheme(&format!("{}-AES", text(&set["name"])));
        assert_eq!(ours.noise(), Some(weights(&set["inputs"])));
        check_attacks(
            ours.lwe(),
            Convention::NewHopeUsenix,
            &set["newhope_usenix"],
            None,
        );
        check_attacks(ours.lwe(), Convention::Frodo, &set["frodo"], Some(&ours));
        check_security(&ours, &set["newhope_usenix"]);
        assert_near(
            ours.log2_failure().unwrap(),
            number(&set["log2_failure"]),
            1e-3,
        );
    }
}

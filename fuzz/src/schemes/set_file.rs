//! Set files. Each is refused with a printable reason, or gives a KEM that runs.

use std::sync::Mutex;

use latkex_core::parameters::{Construction, Noise, Parameters};
use latkex_estimate::SetFile;
use latkex_lwe_frodo::research::RuntimeFrodo;

use super::{assert_printable, rng};
use crate::Input;

const FIELDS: [(&str, &str); 9] = [
    ("name", "\"small\""),
    ("n", "64"),
    ("q", "4096"),
    ("variance", "1.0"),
    ("weights", "[1570, 990, 248, 24, 1]"),
    ("bits_per_entry", "2"),
    ("n_bar", "8"),
    ("m_bar", "8"),
    ("security", "{ \"classical\": 1.5 }"),
];

/// A set is never freed. Keeping it here tells the leak checker that this is meant.
static LEAKED: Mutex<Vec<(&SetFile, Option<RuntimeFrodo>)>> = Mutex::new(Vec::new());

fn number(input: &mut Input) -> String {
    match input.below(5) {
        0 => input.take::<u8>().to_string(),
        1 => (8 * u32::from(input.take::<u8>())).to_string(),
        2 => (1u128 << input.below(66)).to_string(),
        3 => input.take::<i32>().to_string(),
        _ => input.take::<f64>().to_string(),
    }
}

/// Valid JSON, as a rule, with other values in some fields.
fn text(input: &mut Input) -> String {
    let mut fields = FIELDS.map(|(name, value)| (name, value.to_string()));
    while let kind @ 1.. = input.below(6) {
        fields[input.below(FIELDS.len())].1 = match kind {
            1 => serde_json::to_string(&String::from_utf8_lossy(input.bytes())).unwrap(),
            2 => {
                let numbers = Vec::from_iter((0..input.below(36)).map(|_| number(input)));
                format!("[{}]", numbers.join(","))
            }
            _ => number(input),
        };
    }
    if input.take() {
        // A table that fits its variance, and so passes.
        let mut weights =
            Vec::from_iter((0..=input.below(32)).map(|_| u32::from(input.take::<u8>())));
        let sides = 2 * weights.iter().sum::<u32>();
        let total = sides.next_power_of_two() << input.below(3);
        weights.insert(0, total - sides);
        let squares: u32 = (0..)
            .zip(&weights)
            .map(|(x, weight)| 2 * x * x * weight)
            .sum();
        fields[3].1 = (f64::from(squares) / f64::from(total) - 1.0 / 12.0).to_string();
        fields[4].1 = format!("{weights:?}");
    }
    let lines = fields.map(|(name, value)| format!("  \"{name}\": {value}"));
    let construction = ["", "AES", "SHAKE"].map(|name| match name {
        "" => String::new(),
        _ => format!("  \"construction\": \"frodokem\", \"generator\": \"{name}\",\n"),
    });
    format!(
        "{{\n{}{}\n}}\n",
        construction[input.below(3)],
        lines.join(",\n")
    )
}

pub fn run(input: &[u8]) {
    let input = &mut Input::new(input);
    let text = text(input);
    let mut bytes = input.edit(text.as_bytes());
    if input.is_one_in(1024) && input.take() {
        bytes.resize(SetFile::SIZE_LIMIT + input.below(2), b' ');
    }
    let parsed = SetFile::parse(&bytes).inspect_err(|error| assert_printable(error));
    if bytes == text.as_bytes() {
        let from_windows = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"));
        assert_eq!(
            SetFile::parse(from_windows.as_bytes()).is_ok(),
            parsed.is_ok()
        );
    }
    // Going on takes up to 2 KB for good.
    if let Ok(file) = parsed
        && input.is_one_in(16)
    {
        let file: &SetFile = Box::leak(file.into());
        let set = file.to_set().inspect_err(|error| assert_printable(error));
        set.iter().for_each(|set| exchange(set, input));
        LEAKED.lock().unwrap().push((file, set.ok()));
    }
}

fn exchange(set: &RuntimeFrodo, input: &mut Input) {
    let Parameters {
        n,
        q,
        noise: Noise::Table { thresholds, .. },
        construction:
            Construction::Frodo {
                n_bar,
                m_bar,
                key_bits,
                ..
            },
    } = set.describe()
    else {
        panic!("it is no Frodo set");
    };
    if n * n * (n_bar + m_bar) > 1 << 20 && !input.is_one_in(1024) {
        return;
    }
    let rng = &mut rng(input.take());
    let (secret, public) = set.generate(rng);
    let (reply, sent) = set.encapsulate(&public, rng).unwrap();
    let received = set.decapsulate(&secret, &reply).unwrap();
    assert_eq!(8 * received.len(), key_bits * n_bar * m_bar);
    // The two sides differ by 2n products of noise and one more sample, and q/2^(B+2) is tolerated.
    // Thirty standard deviations below that, an exchange does not fail.
    let largest = thresholds.len() as f64;
    let deviation = largest * (2.0 * n as f64 * largest * largest + 1.0).sqrt();
    assert!(*sent == *received || 30.0 * deviation > (q >> (key_bits + 2)) as f64);
}

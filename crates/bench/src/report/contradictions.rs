//! Figures that cannot both be right, and so show how far a run can be trusted.

use super::document::number;
use crate::cases::Kind;
use crate::results::{Figure, Results};

/// Each place where a whole was measured as faster than one of its own parts.
pub fn contradictions(results: &Results) -> Vec<String> {
    let mut found = Vec::new();
    let mut check = |whole: Figure, part: Figure, what: String| {
        if whole.median < part.median {
            let reach = if whole.high < part.low {
                "beyond"
            } else {
                "within"
            };
            let [whole, part] = [whole, part].map(|time| number(time.median / 1e3));
            found.push(format!(
                "{what}: {whole} µs against {part}, {reach} their spread"
            ));
        }
    };
    for hybrid in results.timings.iter().filter(|it| it.kind == Kind::Kem) {
        let half = ["X25519-", "P384-"]
            .iter()
            .find_map(|it| hybrid.scheme.strip_prefix(it));
        let Some(half) = half.and_then(|half| results.variant(Kind::Kem, half, &hybrid.variant))
        else {
            continue;
        };
        for (operation, whole) in &hybrid.nanoseconds {
            if let Some(part) = half.get(operation) {
                check(
                    *whole,
                    part,
                    format!(
                        "{}'s {operation} on {} beats its own half",
                        hybrid.scheme, hybrid.variant
                    ),
                );
            }
        }
    }
    for hybrid in &results.https {
        let half = hybrid.lattice_half();
        if let Some(half) = half.and_then(|half| results.https(half, hybrid.certificate).ok()) {
            let what = format!(
                "a connection with {} and {} beats its own half",
                hybrid.group,
                hybrid.certificate.name()
            );
            check(hybrid.idle_nanoseconds, half.idle_nanoseconds, what);
        }
    }
    found
}

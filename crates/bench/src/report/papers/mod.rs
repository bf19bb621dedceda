//! The papers' tables, each with its counterpart.

pub mod bindel;
pub mod borges;
pub mod frodo;
pub mod newhope;

use anyhow::Result;

use super::document::Cell;
use crate::cases::{Kind, Security};
use crate::results::{Results, Timing};

/// Where a paper prints no figure.
const NONE: f64 = f64::NAN;

/// The time of `operation` beside the `printed` milliseconds.
fn compare(timing: &Timing, operation: &str, printed: f64) -> Cell {
    let ours = timing.get(operation).map_or(Cell::blank(), Cell::micros);
    ours.beside_millis(printed)
}

/// A scheme's name, and each of the `operations` beside its `printed` milliseconds.
fn row(
    results: &Results,
    kind: Kind,
    scheme: &str,
    operations: &[&str],
    printed: &[f64],
) -> Result<Vec<Cell>> {
    let timing = results.find(kind, scheme)?;
    let name = match timing.security {
        Security::Broken if !scheme.ends_with("broken") => format!("{scheme} (broken)").into(),
        _ => scheme.into(),
    };
    let cells = operations
        .iter()
        .zip(printed)
        .map(|(operation, &printed)| compare(timing, operation, printed));
    Ok([name].into_iter().chain(cells).collect())
}

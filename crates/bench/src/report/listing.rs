//! The tables of today's schemes, which no paper has.

use super::document::{Cell, Document};
use crate::cases::{Kind, Security, Tuning};
use crate::results::{Results, Timing};

/// Whose code it is, and how far it is tuned.
pub fn code(timing: &Timing) -> String {
    let tuning = match timing.tuning {
        Tuning::Tuned => "tuned",
        Tuning::Library => "library",
        Tuning::Untuned => "untuned",
    };
    format!("{}, {tuning}", timing.variant)
}

pub fn security(timing: &Timing) -> Cell {
    match timing.security {
        Security::CoreSvp(bits) => bits.into(),
        Security::Claimed(bits) => format!("{bits} claimed").into(),
        Security::Broken => "broken".into(),
        Security::Unrated => Cell::blank(),
    }
}

/// All of one kind. The last two of `columns` are for the sizes, and the others are operations.
pub fn schemes(results: &Results, page: &mut Document, kind: Kind, columns: [&str; 5]) {
    let row = |timing: &Timing| {
        let mut cells = vec![
            Cell::from(&timing.scheme),
            code(timing).into(),
            security(timing),
        ];
        let times = columns[..3].iter().map(|operation| timing.get(operation));
        cells.extend(times.map(|time| time.map_or(Cell::blank(), Cell::micros)));
        cells.extend([timing.public_key.into(), timing.sent.into()]);
        cells
    };
    // The implementations of a scheme stand together.
    let mut timings: Vec<_> = results.headline(kind).collect();
    timings.sort_by_cached_key(|timing| {
        results
            .timings
            .iter()
            .position(|first| first.scheme == timing.scheme)
    });
    let head = [&["scheme", "code", "classical bits"], &columns[..]].concat();
    page.table(&head, timings.into_iter().map(row).collect());
}

/// Each of latkex's exchanges and handshakes, on each backend.
pub fn backends(results: &Results, page: &mut Document) {
    let backends: Vec<_> = results
        .setting
        .backends
        .iter()
        .map(String::as_str)
        .collect();
    let row = |timing: &Timing| {
        let on = |backend| results.variant(timing.kind, &timing.scheme, backend);
        let cells = backends
            .iter()
            .map(|backend| on(backend).map_or(Cell::blank(), |it| Cell::micros(it.total())));
        [Cell::from(&timing.scheme)]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let ours = results
        .headline(Kind::Kem)
        .chain(results.headline(Kind::Handshake));
    let rows = ours
        .filter(|timing| results.is_ours(timing))
        .map(row)
        .collect();
    page.table(&[&["scheme"], &backends[..]].concat(), rows);
}

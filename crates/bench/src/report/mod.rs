//! The report: a run's results as a page, beside the papers' figures.

mod charts;
mod conclusions;
mod document;
mod listing;
mod papers;
mod plot;

use anyhow::Result;

pub use conclusions::{Conclusion, Verdict, conclusions};

use crate::cases::Kind;
use crate::results::{Results, quantile};
use document::Document;

/// The names of the files that [`render`] gives.
pub const FILES: [&str; 3] = ["index.html", "results.md", "time-bytes.svg"];

/// The contents of the [`FILES`].
pub fn render(results: &Results) -> Result<[String; 3]> {
    results.check()?;
    let (mut page, chart) = (Document::default(), charts::time_against_bytes(results)?);
    setting(results, &mut page);

    page.section("Do the conclusions hold?");
    page.text("A verdict needs the quartiles to agree. Times are for both parties together, or for 2048 samples.");
    let row = |it: Conclusion| vec![it.claim.into(), it.verdict.into(), it.evidence.into()];
    page.prose_table(
        &["claim", "verdict", "measured"],
        conclusions(results)?.into_iter().map(row).collect(),
    );

    page.section("Today's schemes");
    page.text(
        "Times are in µs, and sizes in bytes. Security is latkex-estimate's core-SVP figure, unless it is marked as \
         claimed. The two are not comparable: core-SVP leaves out the attacks' overheads. The charts show each scheme's \
         fastest code.",
    );
    page.chart(chart.clone(), Some(FILES[2]));
    page.chart(charts::time_against_security(results)?, None);
    page.chart(charts::key_against_security(results)?, None);
    page.heading("Key exchanges");
    page.text("Every exchange has fresh keys and goes from bytes to bytes. In Diffie-Hellman, encaps is both of Bob's steps.");
    listing::schemes(
        results,
        &mut page,
        Kind::Kem,
        ["keygen", "encaps", "decaps", "public key", "both messages"],
    );
    page.heading("Signatures");
    listing::schemes(
        results,
        &mut page,
        Kind::Signature,
        ["keygen", "sign", "verify", "public key", "one signature"],
    );
    page.heading("Handshakes");
    page.text("X25519 is library code, here and in the hybrid exchanges above.");
    let columns = [
        "keygen",
        "initiator",
        "responder",
        "public key",
        "all messages",
    ];
    listing::schemes(results, &mut page, Kind::Handshake, columns);
    page.heading("Backends: both parties' time");
    listing::backends(results, &mut page);

    papers::bindel::write(results, &mut page)?;
    papers::newhope::write(results, &mut page);
    papers::frodo::write(results, &mut page)?;
    papers::borges::write(results, &mut page)?;
    Ok([page.html(), page.markdown(), chart])
}

/// The results must have timings.
fn setting(results: &Results, page: &mut Document) {
    let setting = &results.setting;
    let figures = results
        .timings
        .iter()
        .flat_map(|timing| &timing.nanoseconds);
    let spreads: Vec<_> = figures.map(|(_, figure)| 100.0 * figure.spread()).collect();
    page.section("This run");
    if !setting.release {
        page.text("This is a debug build, so its times mislead. Run it again with --release.");
    }
    let rows = [
        (
            "processor",
            format!(
                "{}, {} logical processors, {}",
                setting.cpu, setting.threads, setting.system
            ),
        ),
        (
            "backend",
            format!(
                "{}, of {}",
                setting.backends.last().map_or("none", String::as_str),
                setting.backends.join(", ")
            ),
        ),
        (
            "run",
            format!(
                "latkex {}, {} mode, {} s",
                setting.version, setting.mode, setting.seconds
            ),
        ),
        (
            "figures",
            format!(
                "the median of {} passes' means, or of {} passes for HTTPS",
                setting.passes, setting.https_passes
            ),
        ),
        (
            "spread, ±",
            format!(
                "half the distance between the passes' quartiles: {:.1}% for the median time, and at most {:.1}% for nine in ten",
                quantile(&spreads, 0.5),
                quantile(&spreads, 0.9)
            ),
        ),
        (
            "in brackets",
            "the paper's figure, on the paper's hardware, in the same unit as ours".into(),
        ),
        (
            "tuned",
            "vector kernels or assembly: latkex under its backend's name, ring and liboqs".into(),
        ),
        (
            "library",
            "a general-purpose Rust crate as it comes, with whatever vector code it has".into(),
        ),
        (
            "untuned",
            "plain Rust, written only to be compared: a tuned version may be several times faster"
                .into(),
        ),
    ];
    page.prose_table(
        &["item", "meaning"],
        rows.map(|(item, meaning)| vec![item.into(), meaning.into()])
            .into(),
    );
}

//! The report: a run's results as a page, beside the papers' figures.

mod charts;
mod conclusions;
mod contradictions;
mod document;
mod listing;
mod papers;
mod plot;
mod spreadsheet;

use anyhow::Result;

pub use conclusions::{Conclusion, Verdict, conclusions};
pub use contradictions::contradictions;

use crate::cases::Kind;
use crate::results::Results;
use document::Document;

/// The names of the files that [`render`] may give. The charts are named y against x.
pub const FILES: [&str; 10] = [
    "index.html",
    "results.md",
    "results.csv",
    "time-bytes.svg",
    "time-security.svg",
    "key-security.svg",
    "throughput-page.svg",
    "latency-throughput.svg",
    "length-level.svg",
    "time-level.svg",
];

/// What stands at the top of a run that is too noisy.
pub fn noise_warning(results: &Results) -> Option<String> {
    let parts = results.noisy_parts().join("s and its ");
    (!parts.is_empty()).then(|| {
        format!(
            "This run is too noisy in its {parts}s: the passes disagree by over 5% for most of them, or by over 20% \
            for a tenth. Those need a run on a quieter machine."
        )
    })
}

/// Each file's name and contents. A run with a filter gets only the tables of its own cases.
pub fn render(results: &Results) -> Result<Vec<(&'static str, String)>> {
    results.check()?;
    let mut page = Document::default();
    setting(results, &mut page);
    match results.setting.filter {
        Some(_) => listing::operations(results, &mut page),
        None => everything(results, &mut page)?,
    }
    let texts = FILES
        .into_iter()
        .zip([page.html(), page.markdown(), spreadsheet::csv(results)?]);
    Ok(texts.chain(page.charts()).collect())
}

fn everything(results: &Results, page: &mut Document) -> Result<()> {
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
         claimed. The two are not comparable: core-SVP leaves out the attacks' overheads. The charts show the fastest code \
         that was timed for each scheme, with a line from quartile to quartile. A square is a KEM that is secure against chosen \
         ciphertexts, so that its key may be reused, and a circle is for one use.",
    );
    page.chart(charts::time_against_bytes(results)?, "time-bytes.svg");
    page.chart(charts::time_against_security(results)?, "time-security.svg");
    page.chart(charts::key_against_security(results)?, "key-security.svg");
    page.heading("Key exchanges");
    page.text("Every exchange goes from bytes to bytes, and all but RSA's have fresh keys. In Diffie-Hellman, encaps is both of Bob's steps.");
    listing::schemes(
        results,
        page,
        Kind::Kem,
        ["keygen", "encaps", "decaps", "public key", "both messages"],
    );
    page.heading("Signatures");
    listing::schemes(
        results,
        page,
        Kind::Signature,
        ["keygen", "sign", "verify", "public key", "one signature"],
    );
    page.heading("Handshakes");
    page.text("X25519 is graviola's assembly, here and in the hybrid exchanges above. The portable backend has x25519-dalek.");
    let columns = [
        "keygen",
        "initiator",
        "responder",
        "public key",
        "all messages",
    ];
    listing::schemes(results, page, Kind::Handshake, columns);
    page.heading("Backends: both parties' time");
    listing::backends(results, page);
    page.heading("Memory");
    page.text("Each entry is the most heap, and then the most stack, in KiB. The stack includes what latkex wipes.");
    listing::memory(results, page);

    papers::bindel::write(results, page)?;
    papers::newhope::write(results, page)?;
    papers::frodo::write(results, page)?;
    papers::borges::write(results, page)
}

/// The results must have timings.
fn setting(results: &Results, page: &mut Document) {
    let setting = &results.setting;
    let spreads = results.spreads().into_iter().map(|(what, [usual, high])| {
        let (usual, high) = (100.0 * usual, 100.0 * high);
        format!("{usual:.1}% for the median {what}, and at most {high:.1}% for nine in ten")
    });
    page.section("This run");
    if let Some(warning) = noise_warning(results) {
        page.text(&warning);
    }
    if !setting.release {
        page.text("This is a debug build, so its times mislead. Run it again with --release.");
    }
    let known = |fact: &Option<String>| fact.clone().unwrap_or("not recorded".into());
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
        ("commit", known(&setting.commit)),
        ("compiler", known(&setting.compiler)),
        (
            "kc",
            setting.gigahertz.map_or("not recorded".into(), |clock| {
                format!(
                    "thousands of cycles, at a measured clock of {:.2} GHz ±{:.0}%",
                    clock.median,
                    100.0 * clock.spread()
                )
            }),
        ),
        (
            "figures",
            format!(
                "the median of {} passes' means, or of {} passes for HTTPS{}",
                setting.passes, setting.https_passes,
                match setting.tries {
                    Some(tries @ 2..) => format!(". They are the one in {tries} at which a probe found the machine calmest"),
                    _ => String::new(),
                }
            ),
        ),
        (
            "spread, ±",
            format!(
                "half the distance between the passes' quartiles: {}",
                Vec::from_iter(spreads).join("; ")
            ),
        ),
        (
            "in brackets",
            "the paper's figure, on the paper's hardware, in the same unit as ours".into(),
        ),
        (
            "tuned",
            "vector kernels or assembly: latkex's own schemes under its backend's name, the hybrids' curves, ring's P-256 and liboqs".into(),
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

    page.heading("Contradictions");
    let found = contradictions(results);
    if found.is_empty() {
        return page.text("There is none: no hybrid was measured as faster than its own half.");
    }
    page.text("A hybrid cannot be faster than its own half. So differences of these sizes mean nothing in this run.");
    page.prose_table(
        &["measured"],
        found.into_iter().map(|it| vec![it.into()]).collect(),
    );
}

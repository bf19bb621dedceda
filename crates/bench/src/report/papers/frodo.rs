//! Bos et al., "Frodo: Take off the ring!" (2016), Tables 4 and 5 and Figure V.

use anyhow::{Context, Result};

use super::{NONE, caching, compare};
use crate::cases::Kind;
use crate::https::Certificate;
use crate::report::document::{Cell, Document};
use crate::report::{charts, listing};
use crate::results::{Https, Results};

/// Milliseconds, the bytes each way, and the claimed classical bits.
const TABLE_4: [(&str, [f64; 3], [u32; 2], u32); 8] = [
    ("RSA-3072", [NONE, 0.09, 4.49], [387, 384], 128),
    ("ECDH-P256", [0.366, 0.698, 0.331], [32, 32], 128),
    ("BCNS", [1.01, 1.59, 0.174], [4096, 4224], 163),
    ("NewHope-USENIX", [0.112, 0.164, 0.034], [1824, 2048], 229),
    (
        "NTRU-EES743EP1-core",
        [2.00, 0.281, 0.148],
        [1027, 1022],
        256,
    ),
    ("SIDH-p751-broken", [135.0, 464.0, 301.0], [564, 564], 192),
    ("Frodo-Recommended", [1.13, 1.34, 0.13], [11296, 11288], 144),
    ("Frodo-Paranoid", [1.25, 1.64, 0.15], [12976, 12968], 177),
];

/// The rates for four pages, milliseconds idle and under load, and the handshake's bytes.
type Printed = ([u32; 4], [f64; 2], u32);

/// With ECDSA, and with RSA.
#[rustfmt::skip]
const TABLE_5: [(&str, [Printed; 2]); 9] = [
    ("ECDHE-P256", [([1187, 1107, 1088, 961], [14.2, 22.2], 1264), ([814, 810, 790, 710], [16.1, 24.7], 1845)]),
    ("BCNS", [([922, 907, 893, 819], [18.8, 35.8], 9455), ([722, 710, 716, 638], [20.5, 36.9], 9964)]),
    ("NewHope-USENIX", [([1616, 1413, 1351, 985], [12.1, 18.6], 5005), ([983, 970, 949, 771], [13.1, 20.0], 5514)]),
    ("NTRU-EES743EP1-core", [([725, 723, 708, 612], [20.0, 27.2], 3181), ([553, 534, 548, 512], [19.9, 29.6], 3691)]),
    ("Frodo-Recommended", [([923, 892, 878, 843], [18.3, 31.5], 23725), ([703, 700, 698, 635], [20.7, 32.7], 24228)]),
    ("P256-BCNS", [([736, 735, 728, 664], [23.1, 37.7], 9595), ([567, 567, 559, 503], [24.6, 40.2], 10177)]),
    ("P256-NewHope-USENIX", [([1095, 1075, 1017, 776], [16.5, 25.2], 5151), ([776, 775, 765, 686], [18.13, 28.0], 5731)]),
    ("P256-NTRU-EES743EP1-core", [([590, 589, 578, 539], [22.5, 34.3], 3328), ([468, 467, 456, 424], [24.2, 36.8], 3908)]),
    ("P256-Frodo-Recommended", [([735, 716, 701, 667], [22.9, 36.4], 23859), ([552, 551, 544, 516], [24.5, 39.9], 24439)]),
];

pub fn write(results: &Results, page: &mut Document) -> Result<()> {
    page.section("Frodo");
    page.text(
        "The paper: C in OpenSSL 1.0.1f, on four virtual processors of an Intel Xeon E5 (Sandy Bridge) at 2.6 GHz, \
         without AVX2.",
    );
    standalone(results, page)?;
    page.heading("Section 7.1: a cached A");
    page.text("The paper finds that generating A is 42% of Alice's time. Here it is fused with the product.");
    caching(results, page, "Frodo")?;
    https(results, page)
}

fn standalone(results: &Results, page: &mut Document) -> Result<()> {
    page.heading("Table 4: standalone operations");
    let a = results
        .find(Kind::Block, "Frodo-Recommended")?
        .get("generate-a");
    page.text(format!(
        "Times are in µs. Our NTRU has no padding, which flatters it. Generating Frodo-Recommended's A takes {:.0} µs \
         here, and 540 in the paper.",
        a.context("the results lack the time to generate A")?.median / 1e3
    ));
    let mut rows = Vec::new();
    for (scheme, millis, bytes, bits) in TABLE_4 {
        for timing in results
            .headline(Kind::Kem)
            .filter(|timing| timing.scheme == scheme)
        {
            let mut cells = vec![scheme.into(), listing::code(timing).into()];
            let operations = ["keygen", "encaps", "decaps"].iter().zip(millis);
            cells
                .extend(operations.map(|(operation, printed)| compare(timing, operation, printed)));
            cells.push(Cell::from(timing.public_key).beside(bytes[0]));
            cells.push(Cell::from(timing.sent.saturating_sub(timing.public_key)).beside(bytes[1]));
            cells.push(listing::security(timing).beside(bits));
            rows.push(cells);
        }
    }
    page.table(
        &[
            "scheme",
            "code",
            "Alice₀",
            "Bob",
            "Alice₁",
            "bytes A→B",
            "bytes B→A",
            "classical bits",
        ],
        rows,
    );
    Ok(())
}

fn https(results: &Results, page: &mut Document) -> Result<()> {
    page.heading("Table 5: HTTPS");
    let clients = results.setting.clients;
    page.text(format!(
        "The paper loads Apache from a second machine, over TLS 1.2. Here hyper and rustls serve TLS 1.3 on one thread, \
         and {clients} clients share the other processors, over loopback. So the client makes the key pair, and the clients may \
         be the bottleneck: \"server alone\" counts the 1 KiB connections for each second that the server's thread worked."
));
    page.text(
        "Rates are connections a second. Connection times are in ms, to the first byte of the response: the median for \
         one client, and the 75th percentile at 70% of the 1 B rate. The signatures and every curve, alone or in a \
         hybrid, are ring's. X25519MLKEM768 is what browsers use, here with the ml-kem crate. NTRU is untuned.",
    );
    page.table(
        &[
            "group",
            "certificate",
            "1 B",
            "1 KiB",
            "10 KiB",
            "100 KiB",
            "server alone",
            "idle",
            "loaded",
            "handshake bytes",
        ],
        results.https.iter().map(https_row).collect(),
    );
    page.chart(charts::throughput(results)?, "throughput-page.svg");
    page.heading("Figure V: latency against throughput");
    page.text("The paper sketches this curve without figures. Ours is for 1-byte pages and an ECDSA certificate.");
    page.chart(charts::latency(results)?, "latency-throughput.svg");
    Ok(())
}

fn https_row(https: &Https) -> Vec<Cell> {
    let mut rates = https.rates.map(|rate| Cell::measured(rate, 1.0));
    let mut times =
        [https.idle_nanoseconds, https.loaded_nanoseconds].map(|time| Cell::measured(time, 1e6));
    let mut bytes = Cell::from(https.handshake_bytes);
    if let Some((_, printed)) = TABLE_5.iter().find(|(group, _)| *group == https.group) {
        let printed = printed[usize::from(https.certificate == Certificate::Rsa)];
        rates = std::array::from_fn(|at| rates[at].clone().beside(printed.0[at]));
        times = std::array::from_fn(|at| times[at].clone().beside(printed.1[at]));
        bytes = bytes.beside(printed.2);
    }
    let names = [Cell::from(&https.group), https.certificate.name().into()];
    [
        &names[..],
        &rates,
        &[Cell::measured(https.server_rates[1], 1.0)],
        &times,
        &[bytes],
    ]
    .concat()
}

//! The comparison with rustls runs. `.ci/release` runs it on aws-lc-rs, and the other two.

#[test]
#[allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]
fn each_service_row_carries_its_data() {
    let provider = rustls::crypto::ring::default_provider();
    let rows =
        latkex_bench::peers::service::compare(provider, rustls::NamedGroup::X25519, 1).unwrap();
    assert_eq!(
        rows.iter().filter(|row| row.ratio().is_normal()).count(),
        10
    );
}

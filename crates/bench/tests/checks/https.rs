//! The experiment's own checks, each seen to fail.

use std::sync::Arc;
use std::time::Duration;

use latkex_bench::https::{Certificate, Configs, Load, Server, drive, key_exchanges};
use rustls::client::Resumption;
use rustls::server::ServerSessionMemoryCache;

const ONCE: Load = Load {
    page: 1,
    clients: 1,
    pace: None,
    time: Duration::ZERO,
};

fn configs(name: &str, certificate: Certificate) -> Configs {
    let exchange = key_exchanges().into_iter().find(|it| it.name == name);
    Configs::new(&exchange.unwrap(), certificate).unwrap()
}

#[test]
fn another_group_is_an_error() {
    let expected = configs("Frodo-Recommended", Certificate::Ecdsa).expected;
    let mislabelled = Configs {
        expected,
        ..configs("ECDHE-P256", Certificate::Ecdsa)
    };
    assert!(mislabelled.handshake_bytes().is_err());
    let error = drive(&Server::start(mislabelled).unwrap(), ONCE).unwrap_err();
    assert_eq!(
        error.to_string(),
        "negotiated Some(secp256r1) in place of Frodo-Recommended"
    );
}

#[test]
fn resumption_is_off_and_would_be_an_error() {
    let mut configs = configs("NewHope-USENIX", Certificate::Ecdsa);
    let second_connection = |configs: &Configs| {
        let server = Server::start(configs.clone()).unwrap();
        drive(&server, ONCE).unwrap();
        drive(&server, ONCE)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert_eq!(second_connection(&configs), Ok(()));

    Arc::make_mut(&mut configs.client).resumption = Resumption::default();
    let server = Arc::make_mut(&mut configs.server);
    (server.session_storage, server.send_tls13_tickets) = (ServerSessionMemoryCache::new(32), 1);
    assert_eq!(
        second_connection(&configs),
        Err("the handshake was Some(Resumed), not a full one".into())
    );
}

#[test]
fn every_client_connects_and_a_missing_page_is_an_error() {
    let server = Server::start(configs("ECDHE-P256", Certificate::Ecdsa)).unwrap();
    let load = Load {
        page: 100 << 10,
        clients: 5,
        ..ONCE
    };
    assert_eq!(drive(&server, load).unwrap().times.len(), 5);
    assert!(
        drive(
            &server,
            Load {
                page: 1 << 20,
                ..ONCE
            }
        )
        .is_err()
    );
}

/// An RSA signature's length is fixed. The papers' messages differ by 11296 + 11288 − 1824 − 2048
/// bytes, and each hello still fits one record.
#[test]
fn handshakes_differ_by_their_key_shares() {
    let bytes = |name| configs(name, Certificate::Rsa).handshake_bytes().unwrap();
    assert_eq!(bytes("Frodo-Recommended") - bytes("NewHope-USENIX"), 18712);
    assert_eq!(bytes("P256-BCNS") - bytes("BCNS"), 2 * 65);
}

/// `.ci/release` runs this.
#[cfg(feature = "aws-lc")]
#[test]
fn the_ml_kem_group_agrees_with_aws_lcs_in_both_roles() {
    let ours = configs("X25519MLKEM768", Certificate::Ecdsa).expected.group;
    let theirs = rustls::crypto::aws_lc_rs::kx_group::X25519MLKEM768;
    for [client, server] in [[ours, theirs], [theirs, ours]] {
        let started = client.start().unwrap();
        let answer = server.start_and_complete(started.pub_key()).unwrap();
        assert_eq!(
            started.complete(&answer.pub_key).unwrap().secret_bytes(),
            answer.secret.secret_bytes()
        );
    }
}

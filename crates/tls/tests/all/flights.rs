//! How many flights each documented configuration takes.

use std::sync::Arc;

use latkex_tls::Group;
use latkex_tls::groups::*;
use rustls::crypto::SupportedKxGroup;
use rustls::crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};
use rustls::version::TLS12;
use rustls::{ALL_VERSIONS, ClientConfig, HandshakeKind, Side};

use crate::hello::handshake_records;
use crate::negotiation::POSING_AS_X25519_MLKEM768;
use crate::peers::*;

static OURS: &Group = &P384_FRODOKEM_976_AES;
static OTHER: &Group = &X25519_EFRODOKEM_640_AES;
static CURVES: &[&dyn SupportedKxGroup] = &[X25519, SECP256R1, SECP384R1];
static WITH_ML_KEM: &[&dyn SupportedKxGroup] = &[&POSING_AS_X25519_MLKEM768, SECP384R1, X25519];
static SMALL_CURVES: &[&dyn SupportedKxGroup] = &[X25519, SECP256R1];

/// The group, and the flights up to the client's Finished: 3, or 5 with a HelloRetryRequest.
fn outcome(client: &Arc<ClientConfig>, server: &Server) -> (String, usize) {
    let mut hellos = 0;
    let mut count = |side, flight: &mut Vec<u8>| {
        hellos += usize::from(side == Side::Client && !handshake_records(flight).is_empty());
    };
    let connected = connect_through(client, server, usize::MAX, &mut count).unwrap();
    (connected.group(), 2 * hellos + 1)
}

#[test]
fn each_pair_takes_the_documented_group_and_flights() {
    let classical = |groups| Server::listing(groups, ALL_VERSIONS);
    let (ours, other) = (&*OURS.to_string(), &*OTHER.to_string());
    let table = [
        (insisting(&[OURS]), Server::requiring(&[OURS]), ours, 3),
        (insisting(&[OURS]), Server::preferring(&[OURS]), ours, 3),
        (
            insisting(&[OURS, OTHER]),
            Server::requiring(&[OTHER]),
            other,
            5,
        ),
        (
            preferring(&[OURS], WITH_ML_KEM),
            Server::requiring(&[OURS]),
            ours,
            5,
        ),
        (
            preferring(&[OURS], WITH_ML_KEM),
            Server::preferring(&[OURS]),
            ours,
            5,
        ),
        (
            preferring(&[OURS], CURVES),
            Server::preferring(&[OURS]),
            ours,
            5,
        ),
        (
            preferring(&[OURS, OTHER], CURVES),
            Server::preferring(&[OTHER]),
            other,
            5,
        ),
        (
            preferring(&[OURS], WITH_ML_KEM),
            classical(WITH_ML_KEM),
            "Posing(4588)",
            3,
        ),
        (
            preferring(&[OURS], WITH_ML_KEM),
            classical(CURVES),
            "secp384r1",
            5,
        ),
        (
            preferring(&[OURS], CURVES),
            Server::preferring(&[OTHER]),
            "secp384r1",
            5,
        ),
        (
            preferring(&[OURS], CURVES),
            classical(SMALL_CURVES),
            "X25519",
            5,
        ),
        (
            listing(SMALL_CURVES, ALL_VERSIONS),
            Server::preferring(&[OURS]),
            "X25519",
            3,
        ),
    ];
    for (row, (client, server, group, flights)) in table.iter().enumerate() {
        assert_eq!(
            outcome(client, server),
            (group.to_string(), *flights),
            "row {row}"
        );
    }
}

#[test]
fn an_insisting_client_remembers_a_servers_group_and_a_preferring_one_does_not() {
    let server = Server::preferring(&[OTHER]);
    let twice = |client| [(); 2].map(|()| outcome(&client, &server).1);
    assert_eq!(twice(insisting(&[OURS, OTHER])), [5, 3]);
    assert_eq!(twice(preferring(&[OURS, OTHER], CURVES)), [5, 5]);
}

#[test]
fn a_preferring_client_reaches_tls12() {
    let connected = connect(
        &preferring(&[OURS], CURVES),
        &Server::listing(CURVES, &[&TLS12]),
    )
    .unwrap();
    assert_eq!(
        (connected.client.protocol_version(), connected.kind()),
        (Some(TLS12.version), HandshakeKind::Full)
    );
}

#[test]
fn a_moved_group_shakes_hands_under_its_new_number_only() {
    static MOVED: Group = X25519_EFRODOKEM_640_AES.with_code_point(0x2F00);
    let connected = connect(&insisting(&[&MOVED]), &Server::preferring(&[&MOVED])).unwrap();
    let group = connected.server.negotiated_key_exchange_group().unwrap();
    assert_eq!(
        (u16::from(group.name()), connected.kind()),
        (0x2F00, HandshakeKind::Full)
    );
    assert!(connect(&insisting(&[&MOVED]), &Server::preferring(&[OTHER])).is_err());
}

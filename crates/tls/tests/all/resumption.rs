//! No ticket gets a peer out of the lattice exchange.

use std::sync::Arc;

use latkex_tls::groups::X25519_EFRODOKEM_640_AES;
use latkex_tls::{Group, client, server};
use rustls::HandshakeKind::{Full, Resumed};
use rustls::client::{Resumption, WebPkiServerVerifier};
use rustls::crypto::ring::{Ticketer, default_provider, kx_group::X25519};
use rustls::server::ProducesTickets;
use rustls::*;

use crate::peers::*;

static OURS: &Group = &X25519_EFRODOKEM_640_AES;

/// A classical client and an insisting one, which share all that lets one use the other's tickets.
fn clients_with_one_store() -> [Arc<ClientConfig>; 2] {
    let verifier =
        WebPkiServerVerifier::builder_with_provider(roots().into(), default_provider().into());
    let verifier = verifier.build().unwrap();
    let classical = ClientConfig::builder_with_provider(provider(&[X25519], ALL_VERSIONS).into());
    let builders = [
        classical.with_safe_default_protocol_versions().unwrap(),
        client::require(default_provider(), &[OURS]).unwrap(),
    ];
    let [mut classical, mut insisting] = builders.map(|builder| {
        let builder = builder.with_webpki_verifier(verifier.clone());
        builder.with_no_client_auth()
    });
    classical.resumption = Resumption::in_memory_sessions(256);
    insisting.resumption = classical.resumption.clone();
    insisting.client_auth_cert_resolver = classical.client_auth_cert_resolver.clone();
    [classical.into(), insisting.into()]
}

fn issuing(
    builder: ConfigBuilder<ServerConfig, WantsVerifier>,
    ticketer: &Arc<dyn ProducesTickets>,
) -> Result<ServerConfig, Error> {
    let mut config = certified(builder)?;
    config.ticketer = ticketer.clone();
    Ok(config)
}

#[track_caller]
fn assert_gets(client: &Arc<ClientConfig>, server: &Server, kind: HandshakeKind, group: &str) {
    let connected = connect(client, server).unwrap();
    assert_eq!((connected.kind(), &*connected.group()), (kind, group));
}

#[test]
fn a_resumed_connection_exchanges_keys_afresh() {
    for server in [Server::requiring(&[OURS]), Server::preferring(&[OURS])] {
        let client = insisting(&[OURS]);
        assert_gets(&client, &server, Full, &OURS.to_string());
        assert_gets(&client, &server, Resumed, &OURS.to_string());
    }
}

#[test]
fn by_default_a_session_stays_with_its_configuration() {
    let [classical, insisting] = clients_with_one_store();
    let server = Server::preferring(&[OURS]);
    assert_gets(&classical, &server, Full, "X25519");
    assert_gets(&classical, &server, Resumed, "X25519");
    assert_gets(&insisting, &server, Full, &OURS.to_string());
    assert_gets(&classical, &server, Full, "X25519");
}

#[test]
fn a_shared_ticket_does_not_carry_its_group_along() {
    let [classical, insisting] = clients_with_one_store();
    let ticketer = Ticketer::new().unwrap();
    let configs = server::prefer(default_provider(), &[OURS], |builder| {
        issuing(builder, &ticketer)
    });
    let server = Server::Preferring(configs.unwrap());
    assert_gets(&classical, &server, Full, "X25519");
    assert_gets(&insisting, &server, Resumed, &OURS.to_string());
    assert_gets(&classical, &server, Resumed, "X25519");

    // Each of these would accept the ticket.
    let requiring = server::require(default_provider(), &[OURS]).unwrap();
    let plain = ServerConfig::builder_with_provider(default_provider().into());
    let plain = plain.with_safe_default_protocol_versions().unwrap();
    for (client, builder) in [(classical, requiring), (insisting, plain)] {
        let server = Server::Single(issuing(builder, &ticketer).unwrap().into());
        let cause = PeerIncompatible::NoKxGroupsInCommon.into();
        let expected = Refused::ByServer(cause, AlertDescription::HandshakeFailure);
        assert_eq!(connect(&client, &server).unwrap_err(), expected);
    }
}

//! `client::prefer` is no worse than rustls alone, whatever it has met before. `tests/servers` has
//! the real servers for which these rules are made.

use std::sync::Arc;

use latkex_tls::groups::{P384_FRODOKEM_976_AES, X25519_EFRODOKEM_640_AES};
use latkex_tls::{Group, server};
use rustls::client::{ClientSessionMemoryCache, ClientSessionStore, Resumption};
use rustls::crypto::SupportedKxGroup;
use rustls::crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};
use rustls::pki_types::ServerName;
use rustls::version::TLS12;
use rustls::{ALL_VERSIONS, ClientConfig, ClientConnection, HandshakeKind, NamedGroup};

use crate::hello::shared_groups;
use crate::negotiation::{POSING_AS_X25519_MLKEM768, Posing};
use crate::peers::*;

type Groups = &'static [&'static dyn SupportedKxGroup];

static OURS: [&Group; 2] = [&X25519_EFRODOKEM_640_AES, &P384_FRODOKEM_976_AES];

static ML_KEM: &dyn SupportedKxGroup = &POSING_AS_X25519_MLKEM768;
static P256_ML_KEM: &dyn SupportedKxGroup = &Posing(0x11EB);
static P384_ML_KEM: &dyn SupportedKxGroup = &Posing(0x11ED);
static CURVES: Groups = &[SECP384R1, X25519, SECP256R1];
static WITH_ML_KEM: Groups = &[ML_KEM, SECP384R1, X25519, SECP256R1];
static PROVIDERS: [Groups; 5] = [
    CURVES,
    WITH_ML_KEM,
    &[SECP384R1, X25519, ML_KEM],
    &[P384_ML_KEM, SECP384R1, X25519],
    &[ML_KEM, P256_ML_KEM, P384_ML_KEM, SECP384R1, X25519],
];

fn names(client: &ClientConfig) -> Vec<NamedGroup> {
    let groups = client.crypto_provider().kx_groups.iter();
    groups.map(|group| group.name()).collect()
}

fn first_hello(client: Arc<ClientConfig>, hint: Option<NamedGroup>) -> Vec<u8> {
    let name = ServerName::try_from("localhost").unwrap();
    let mut client = Arc::unwrap_or_clone(client);
    let store = Arc::new(ClientSessionMemoryCache::new(256));
    if let Some(hint) = hint {
        store.set_kx_hint(name.clone(), hint);
    }
    client.resumption = Resumption::store(store);
    let mut flight = Vec::new();
    let mut connection = ClientConnection::new(client.into(), name).unwrap();
    while connection.wants_write() {
        connection.write_tls(&mut flight).unwrap();
    }
    flight
}

#[test]
fn the_providers_groups_follow_ours_in_their_own_order() {
    for groups in PROVIDERS {
        let mut expected = names(&insisting(&OURS));
        expected.extend(names(&listing(groups, ALL_VERSIONS)));
        assert_eq!(names(&preferring(&OURS, groups)), expected);
    }
}

#[test]
fn under_every_hint_the_first_hello_has_rustlss_ml_kem_shares_and_no_others() {
    let is_ml_kem = |group: &u16| (0x11EB..=0x11ED).contains(group);
    for groups in PROVIDERS {
        let (ours, plain) = (preferring(&OURS, groups), listing(groups, ALL_VERSIONS));
        for hint in names(&ours).into_iter().map(Some).chain([None]) {
            let sent = shared_groups(&first_hello(ours.clone(), hint));
            assert!(sent.iter().all(is_ml_kem), "{sent:04X?} after {hint:?}");
            for plains_hint in [None, hint] {
                let plains = shared_groups(&first_hello(plain.clone(), plains_hint));
                for group in plains.into_iter().filter(is_ml_kem) {
                    assert!(sent.contains(&group), "{sent:04X?} after {hint:?}");
                }
            }
        }
    }
}

/// Names, protocols and tickets add the same to both, so a server's limit cannot fall between them.
#[test]
fn under_every_hint_the_first_hello_is_no_longer_than_a_new_plain_clients() {
    for groups in [CURVES, WITH_ML_KEM] {
        let ours = preferring(&OURS, groups);
        let limit = first_hello(listing(groups, ALL_VERSIONS), None).len();
        for hint in names(&ours).into_iter().map(Some).chain([None]) {
            let length = first_hello(ours.clone(), hint).len();
            assert!(length <= limit, "{length} bytes after {hint:?}");
        }
    }
}

#[test]
fn each_server_gives_the_same_group_after_any_other_of_its_name() {
    let ours = &OURS[..1];
    let frodo = &*ours[0].to_string();
    let with_both = server::prefer(provider(WITH_ML_KEM, ALL_VERSIONS), ours, certified);
    let servers = [
        (Server::Preferring(with_both.unwrap()), frodo),
        (Server::requiring(ours), frodo),
        (Server::listing(WITH_ML_KEM, ALL_VERSIONS), "Posing(4588)"),
        (Server::listing(CURVES, ALL_VERSIONS), "secp384r1"),
        (Server::listing(&[X25519], ALL_VERSIONS), "X25519"),
    ];
    let old = Server::listing(CURVES, &[&TLS12]);
    for earlier in servers.iter().map(|(server, _)| server).chain([&old]) {
        for (server, group) in &servers {
            let client = preferring(ours, WITH_ML_KEM);
            connect(&client, earlier).unwrap();
            assert_eq!(connect(&client, server).unwrap().group(), *group);
            let again = connect(&client, server).unwrap();
            assert_eq!(again.group(), *group);
            assert_eq!(again.kind(), HandshakeKind::Resumed);
        }
    }
}

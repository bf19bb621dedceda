//! Which group each pair of peers ends up with.

use latkex_tls::groups::{P384_EFRODOKEM_976_AES, X25519_EFRODOKEM_640_AES};
use latkex_tls::{Group, server};
use rustls::AlertDescription::*;
use rustls::crypto::ring::default_provider;
use rustls::crypto::ring::kx_group::{SECP384R1, X25519};
use rustls::crypto::{ActiveKeyExchange, SupportedKxGroup};
use rustls::server::WebPkiClientVerifier;
use rustls::version::{TLS12, TLS13};
use rustls::{ALL_VERSIONS, Error, HandshakeKind, NamedGroup, PeerIncompatible, PeerMisbehaved};

use crate::peers::*;

static OURS: &Group = &X25519_EFRODOKEM_640_AES;

/// X25519 under another code point, for any version.
#[derive(Debug)]
pub struct Posing(pub u16);

impl SupportedKxGroup for Posing {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        Ok(Box::new(PosingOffer(self.name(), X25519.start()?)))
    }

    fn name(&self) -> NamedGroup {
        self.0.into()
    }
}

struct PosingOffer(NamedGroup, Box<dyn ActiveKeyExchange>);

impl ActiveKeyExchange for PosingOffer {
    fn complete(self: Box<Self>, share: &[u8]) -> Result<rustls::crypto::SharedSecret, Error> {
        self.1.complete(share)
    }

    fn pub_key(&self) -> &[u8] {
        self.1.pub_key()
    }

    fn group(&self) -> NamedGroup {
        self.0
    }
}

static POSING_AS_OURS: Posing = Posing(OURS.code_point());
pub static POSING_AS_X25519_MLKEM768: Posing = Posing(0x11EC);

fn nothing_in_common() -> Refused {
    Refused::ByServer(
        PeerIncompatible::NoKxGroupsInCommon.into(),
        HandshakeFailure,
    )
}

#[test]
fn ours_wins_wherever_the_client_lists_it() {
    let ours = OURS.as_kx_group();
    let rivals = [X25519, SECP384R1, &POSING_AS_X25519_MLKEM768];
    let preferring = server::prefer(provider(&rivals, ALL_VERSIONS), &[OURS], certified).unwrap();
    for server in [Server::Preferring(preferring), Server::requiring(&[OURS])] {
        for rival in rivals {
            for list in [[rival, ours], [ours, rival]] {
                let connected = connect(&listing(&list, ALL_VERSIONS), &server).unwrap();
                assert_eq!(connected.group(), OURS.to_string(), "{list:?}");
            }
        }
    }
}

/// The reason for `server::prefer`, and for the warning on `as_kx_group`.
#[test]
fn a_place_in_the_providers_list_is_no_preference() {
    let list = [OURS.as_kx_group(), SECP384R1];
    let connected = connect(
        &listing(&list, &[&TLS13]),
        &Server::listing(&list, &[&TLS13]),
    )
    .unwrap();
    assert_eq!(connected.group(), "secp384r1");
    assert!(!OURS.was_negotiated(&connected.client));
}

#[test]
fn among_ours_the_clients_order_decides() {
    let (first, second) = (&P384_EFRODOKEM_976_AES, OURS);
    let client = insisting(&[first, second]);
    let connected = connect(&client, &Server::preferring(&[second, first])).unwrap();
    assert_eq!(connected.group(), first.to_string());
    assert_eq!(connected.kind(), HandshakeKind::Full);

    let connected = connect(&client, &Server::preferring(&[second])).unwrap();
    assert_eq!(connected.group(), second.to_string());
    assert_eq!(connected.kind(), HandshakeKind::FullWithHelloRetryRequest);
}

#[test]
fn a_classical_client_connects_unless_the_server_forbids_it() {
    for version in [&TLS13, &TLS12] {
        // A lattice group that this server lacks changes nothing.
        let client = listing(&[X25519, NEWHOPE.as_kx_group()], &[version]);
        let connected = connect(&client, &Server::preferring(&[OURS])).unwrap();
        assert_eq!(connected.group(), "X25519");
        assert_eq!(connected.server.protocol_version(), Some(version.version));
    }

    let requiring = Server::requiring(&[OURS]);
    let refused = connect(&listing(&[X25519, SECP384R1], ALL_VERSIONS), &requiring);
    assert_eq!(refused.unwrap_err(), nothing_in_common());
    let refused = connect(&listing(&[X25519], &[&TLS12]), &requiring);
    assert!(matches!(
        refused,
        Err(Refused::ByServer(_, ProtocolVersion))
    ));
}

#[test]
fn an_insisting_client_takes_nothing_else() {
    let client = insisting(&[OURS]);
    let classical = Server::listing(&default_provider().kx_groups, ALL_VERSIONS);
    for server in [classical, Server::preferring(&[&NEWHOPE])] {
        assert_eq!(connect(&client, &server).unwrap_err(), nothing_in_common());
    }
    let refused = connect(&client, &Server::listing(&[&POSING_AS_OURS], &[&TLS12]));
    assert!(matches!(
        refused,
        Err(Refused::ByServer(_, ProtocolVersion))
    ));
}

#[test]
fn a_tls12_client_that_lists_ours_does_not_get_it() {
    let plain = Server::listing(&[OURS.as_kx_group(), X25519], ALL_VERSIONS);
    let refused = connect(&listing(&[&POSING_AS_OURS], &[&TLS12]), &plain);
    assert_eq!(refused.unwrap_err(), nothing_in_common());

    for server in [plain, Server::preferring(&[OURS])] {
        let connected = connect(&listing(&[&POSING_AS_OURS, X25519], &[&TLS12]), &server).unwrap();
        assert_eq!(connected.group(), "X25519");
    }
}

#[test]
fn a_tls12_server_that_picks_ours_is_refused() {
    let client = listing(&[OURS.as_kx_group(), X25519], ALL_VERSIONS);
    let refused = connect(&client, &Server::listing(&[&POSING_AS_OURS], &[&TLS12]));
    let unoffered = PeerMisbehaved::SelectedUnofferedKxGroup.into();
    assert_eq!(
        refused.unwrap_err(),
        Refused::ByClient(unoffered, IllegalParameter)
    );
}

#[test]
fn client_authentication_holds_for_both_kinds_of_client() {
    let verifier =
        WebPkiClientVerifier::builder_with_provider(roots().into(), default_provider().into());
    let verifier = verifier.build().unwrap();
    let configs = server::prefer(default_provider(), &[OURS], |builder| {
        let builder = builder.with_client_cert_verifier(verifier.clone());
        builder.with_single_cert(vec![IDENTITY.0.clone()], IDENTITY.1.clone_key())
    });
    let server = Server::Preferring(configs.unwrap());
    for client in [insisting(&[OURS]), listing(&[X25519], ALL_VERSIONS)] {
        let expected = Refused::ByServer(Error::NoCertificatesPresented, CertificateRequired);
        assert_eq!(connect(&client, &server).unwrap_err(), expected);
    }
}

//! Which groups there are, and which lists of them are refused.

use latkex_lwe_frodo::FrodoRecommended;
use latkex_ring_lwe::NewHope512Cca;
use latkex_ring_lwe::research::*;
use latkex_tls::groups::{self, ALL, P384_EFRODOKEM_976_AES};
use latkex_tls::{Curve, Error, Group, client, server};
use rustls::crypto::CryptoProvider;
use rustls::crypto::ring::{default_provider, kx_group::X25519};
use rustls::version::TLS12;

use crate::peers::*;

/// Each line has a code point, a name, and the sizes of the two shares and of the secret.
#[test]
fn names_code_points_and_sizes_never_change() {
    let describe = |group: &&Group| {
        let offer = group.as_kx_group().start().unwrap();
        let reply = group
            .as_kx_group()
            .start_and_complete(offer.pub_key())
            .unwrap();
        let (client, server) = (offer.pub_key().len(), reply.pub_key.len());
        let secret = reply.secret.secret_bytes().len();
        format!(
            "{:X} {group} {client} {server} {secret}\n",
            group.code_point()
        )
    };
    let snapshot: String = ALL.iter().map(describe).collect();
    assert_eq!(snapshot, include_str!("groups.txt"));
}

#[test]
fn every_group_carries_data() {
    let all = [ALL, &[&NEWHOPE, &X25519_NEWHOPE]].concat();
    let server = Server::requiring(&all);
    for &group in &all {
        let connected = connect(&insisting(&[group]), &server).unwrap();
        assert_eq!(connected.group(), group.to_string());
        for other in &all {
            let same = other.code_point() == group.code_point();
            assert_eq!(other.was_negotiated(&connected.client), same);
            assert_eq!(other.was_negotiated(&connected.server), same);
        }
    }
}

#[test]
fn the_papers_other_exchanges_can_be_made_groups() {
    static GROUPS: [Group; 11] = [
        Group::hybrid::<FrodoRecommended, 0xFE90>(Curve::P256),
        Group::alone::<Bcns, 0xFE91>(),
        Group::hybrid::<Bcns91, 0xFE92>(Curve::X25519),
        Group::alone::<Bcns180, 0xFE93>(),
        Group::alone::<Dxl76, 0xFE94>(),
        Group::alone::<Dxl150, 0xFE95>(),
        Group::alone::<Lpr100, 0xFE96>(),
        Group::alone::<Lpr192, 0xFE97>(),
        Group::alone::<Singh256, 0xFE98>(),
        Group::alone::<Singh512, 0xFE99>(),
        Group::alone::<Singh1024, 0xFE9A>(),
    ];
    let server = Server::requiring(&GROUPS.each_ref());
    for group in &GROUPS {
        let connected = connect(&insisting(&[group]), &server).unwrap();
        assert_eq!(connected.group(), group.to_string());
    }
}

#[test]
fn groups_are_found_by_name_in_any_case() {
    let found = |name| groups::find(name).map(Group::code_point);
    assert_eq!(found("x448-frodokem-976-shake"), Some(0xFE2E));
    assert_eq!(found("eFrodoKEM-640-AES"), Some(0xFE00));
    assert_eq!(found("X25519"), None);
}

/// The error, which must be the same from each kind of configuration.
fn refusal(provider: CryptoProvider, groups: &[&'static Group]) -> Error {
    let error = client::require(provider.clone(), groups).unwrap_err();
    assert_eq!(
        server::require(provider.clone(), groups).unwrap_err(),
        error
    );
    assert_eq!(
        server::prefer(provider, groups, certified).unwrap_err(),
        error
    );
    error
}

#[test]
fn a_configuration_that_cannot_connect_is_refused() {
    assert_eq!(refusal(default_provider(), &[]), Error::NoGroups);
    let old = provider(&[X25519], &[&TLS12]);
    assert_eq!(refusal(old, &[&P384_EFRODOKEM_976_AES]), Error::NoTls13);
}

#[test]
fn one_code_point_for_two_groups_is_refused() {
    static RIVAL: Group = Group::alone::<NewHope512Cca, 0xFE80>();
    let message = "code point 0xFE80 is given to both NewHope-USENIX and NewHope512-CCA";
    let listed = refusal(default_provider(), &[&NEWHOPE, &RIVAL]);
    assert_eq!(listed.to_string(), message);
    let extended = provider(&[X25519, NEWHOPE.as_kx_group()], rustls::ALL_VERSIONS);
    assert_eq!(refusal(extended.clone(), &[&RIVAL]).to_string(), message);

    // The same group again is no collision.
    let builder = client::require(extended, &[&NEWHOPE, &NEWHOPE]).unwrap();
    assert_eq!(builder.crypto_provider().kx_groups.len(), 1);
}

//! A malformed share, from either side, gets an alert.

use latkex_tls::{Group, groups::*};
use rustls::AlertDescription::{self, DecodeError, IllegalParameter};
use rustls::{Error, PeerMisbehaved, Side};

use crate::hello::edit_share;
use crate::peers::*;

const INVALID: Error = Error::PeerMisbehaved(PeerMisbehaved::InvalidKeyShare);

/// What the receiver says to an edited share, and its alert: for the client's share at each kind
/// of server, then for the server's.
fn refusals(group: &'static Group, edit: &dyn Fn(&mut Vec<u8>)) -> [(Error, AlertDescription); 3] {
    let cases = [
        (Side::Client, Server::requiring(&[group])),
        (Side::Client, Server::preferring(&[group])),
        (Side::Server, Server::requiring(&[group])),
    ];
    cases.map(|(culprit, server)| {
        let mut wire = |sender, flight: &mut Vec<u8>| {
            if sender == culprit {
                edit_share(sender, flight, edit);
            }
        };
        let result = connect_through(&insisting(&[group]), &server, usize::MAX, &mut wire);
        match (culprit, result.unwrap_err()) {
            (Side::Client, Refused::ByServer(error, alert))
            | (Side::Server, Refused::ByClient(error, alert)) => (error, alert),
            other => panic!("{group}: the wrong side refused: {other:?}"),
        }
    })
}

#[track_caller]
fn assert_invalid(group: &'static Group, edit: &dyn Fn(&mut Vec<u8>)) {
    for refusal in refusals(group, edit) {
        assert_eq!(refusal, (INVALID, IllegalParameter), "{group}");
    }
}

/// A group for each curve and for none, with the bytes in its point.
static SHAPES: [(&Group, usize); 7] = [
    (&EFRODOKEM_640_AES, 0),
    (&X25519_EFRODOKEM_640_AES, 32),
    (&P256_FRODOKEM_640_AES, 65),
    (&X448_FRODOKEM_976_AES, 56),
    (&P384_EFRODOKEM_976_AES, 97),
    (&P521_EFRODOKEM_1344_AES, 133),
    (&X25519_NEWHOPE, 32),
];

#[test]
fn an_empty_share() {
    for (group, _) in SHAPES {
        // The hello's own grammar forbids it.
        for (error, alert) in refusals(group, &Vec::clear) {
            assert!(matches!(error, Error::InvalidMessage(_)), "{error:?}");
            assert_eq!(alert, DecodeError);
        }
        let group = group.as_kx_group();
        assert_eq!(group.start_and_complete(&[]).err(), Some(INVALID));
        assert_eq!(group.start().unwrap().complete(&[]).err(), Some(INVALID));
    }
}

#[test]
fn a_share_of_the_wrong_length() {
    for (group, _) in SHAPES {
        assert_invalid(group, &|share| share.truncate(1));
        assert_invalid(group, &|share| share.truncate(share.len() - 1));
        assert_invalid(group, &|share| share.push(0));
    }
}

#[test]
fn a_half_of_the_wrong_length() {
    for &(group, point) in &SHAPES[1..] {
        for kept in [0, 1, point - 1] {
            assert_invalid(group, &|share| drop(share.drain(kept..point)));
        }
        assert_invalid(group, &|share| share.insert(point, 0));
        for kept in [0, 1] {
            assert_invalid(group, &|share| share.truncate(point + kept));
        }
    }
}

#[test]
fn a_point_that_is_not_on_its_curve() {
    for &(group, point) in SHAPES.iter().filter(|(_, point)| *point >= 65) {
        assert_invalid(group, &|share| share[point - 1] ^= 1);
        assert_invalid(group, &|share| share[1..point].fill(0));
        assert_invalid(group, &|share| share[1..point].fill(0xFF));
        // The other forms of SEC 1 and X9.62: infinity, compressed, compact and hybrid.
        for tag in [0, 2, 3, 5, 6, 7] {
            assert_invalid(group, &|share| share[0] = tag);
        }
    }
}

/// 0, 1, p - 1, and the first two again as p and p + 1.
#[test]
fn a_point_of_small_order() {
    let (zeros, ones) = (|n| "00".repeat(n), |n| "ff".repeat(n));
    let x25519 = [
        zeros(32),
        format!("01{}", zeros(31)),
        format!("ec{}7f", ones(30)),
        format!("ed{}7f", ones(30)),
        format!("ee{}7f", ones(30)),
        // Order 8.
        "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800".into(),
    ];
    let x448 = [
        zeros(56),
        format!("01{}", zeros(55)),
        format!("fe{}fe{}", ones(27), ones(27)),
        format!("{}fe{}", ones(28), ones(27)),
        format!("{}{}", zeros(28), ones(28)),
    ];
    for (group, points) in [
        (&X25519_EFRODOKEM_640_AES, &x25519[..]),
        (&X448_EFRODOKEM_976_AES, &x448),
    ] {
        for point in points.iter().map(|point| hex::decode(point).unwrap()) {
            assert_invalid(group, &|share| share[..point.len()].copy_from_slice(&point));
        }
    }
}

/// Frodo has no malformed message of the right length, and NewHope no such ciphertext.
#[test]
fn a_public_key_with_a_coefficient_out_of_range() {
    for (group, start) in [(&NEWHOPE, 0), (&X25519_NEWHOPE, 32)] {
        let mut wire = |sender, flight: &mut Vec<u8>| {
            if sender == Side::Client {
                edit_share(sender, flight, &|share| share[start..][..2].fill(0xFF));
            }
        };
        let server = Server::requiring(&[group]);
        let refused = connect_through(&insisting(&[group]), &server, usize::MAX, &mut wire);
        assert_eq!(
            refused.unwrap_err(),
            Refused::ByServer(INVALID, IllegalParameter)
        );
    }
}

//! The papers' one-use exchanges as the ephemeral KEM of a caller's own suite.

use latkex_ake::*;
use latkex_core::Kem;
use latkex_lwe_frodo::FrodoRecommended;
use latkex_ring_lwe::NewHope512Cca;
use latkex_ring_lwe::research::*;
use latkex_testkit::rng;

struct FsxyOn<K>(K);

impl<K: Kem> Suite for FsxyOn<K> {
    const NAME: &str = "example.org FSXY study";
    type Protocol = Fsxy<NewHope512Cca, K>;
}

enum PeikertOnSingh {}

impl Suite for PeikertOnSingh {
    const NAME: &str = "example.org Peikert study";
    type Protocol = Peikert<MlDsa65, Singh1024>;
}

/// A flipped bit in `K`'s reply may be absorbed by reconciliation, so the handshake must catch it.
fn check<S: ConfirmingSuite, K: Kem>(reply_start: usize) {
    let rng = &mut rng(1);
    let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(rng));
    for flip in [0, 1] {
        let (initiator, first) = Initiator::start(&alice, bob.public(), b"", rng).unwrap();
        let (responder, mut second) =
            Responder::respond(&bob, alice.public(), b"", &first, rng).unwrap();
        assert!(first.len() > K::PUBLIC_KEY_SIZE && second.len() > K::CIPHERTEXT_SIZE);
        second[reply_start] ^= flip;
        match initiator.finish(&second) {
            Ok((ours, third)) if flip == 0 => {
                let theirs = responder.finish(&third).unwrap();
                assert_eq!(ours.channel_binding(), theirs.channel_binding());
            }
            outcome => assert_eq!(
                (flip, outcome.err()),
                (1, Some(Error::AuthenticationFailed))
            ),
        }
    }
}

#[test]
fn one_set_of_each_family_runs_in_fsxy() {
    let start = NewHope512Cca::CIPHERTEXT_SIZE;
    check::<FsxyOn<FrodoRecommended>, FrodoRecommended>(start + 1);
    check::<FsxyOn<X25519Hybrid<Bcns>>, Bcns>(start);
    check::<FsxyOn<Dxl76>, Dxl76>(start);
    check::<FsxyOn<Lpr100>, Lpr100>(start);
}

#[test]
fn singhs_exchange_runs_in_peikerts_handshake() {
    check::<PeikertOnSingh, Singh1024>(0);
}

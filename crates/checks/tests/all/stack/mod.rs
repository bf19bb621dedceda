//! Operations leave no secret on the stack, and nothing at all below their callers' frames.

mod probe;
mod scenarios;

use std::hint::black_box;

use latkex_ake::Fsxy;
use latkex_checks::each;
use latkex_checks::types::*;
use latkex_core::hazmat::RawKem;
use rand::Rng;

use crate::exercise;
use probe::{CALLERS, Scenario, Traces, traces};

#[test]
fn every_scheme_wipes_the_stack() {
    let mut all = each!(Scenario;
        one_use<K> => scenarios::one_use::<K>,
        reusable<K> => scenarios::reusable::<K>,
        bliss<P> => scenarios::bliss::<P>,
        ml_dsa => scenarios::ml_dsa,
        confirming<S> => scenarios::confirming::<S>,
        one_pass<S> => scenarios::one_pass::<S>,
    );
    all.extend(scenarios::OTHERS);
    all.retain(|(name, _)| !exercise::skips(name));
    let found = all.iter().map(|&(name, scenario)| (name, traces(scenario)));
    let found = Vec::from_iter(found.filter(|(_, steps)| !steps.is_empty()));
    assert!(found.is_empty(), "{found:?}");
}

/// Leaves `WORDS` copies of the first word of `secret` on the stack.
#[inline(never)]
fn litter<const WORDS: usize>(secret: &[u8]) {
    let mut frame = [[0u8; 8]; WORDS];
    frame.fill(*secret.first_chunk().unwrap());
    black_box(&frame);
}

#[test]
fn the_probe_sees_one_word_at_the_top_and_anything_further_down() {
    let found = traces(|probe| {
        let mut secret = vec![0; 8];
        probe.rng.fill_bytes(&mut secret);
        probe.step("shallow", |_| litter::<1>(&secret));
        probe.step("deep", |_| litter::<{ CALLERS / 8 + 1 }>(b"constant"));
    });
    let [(_, shallow), (_, deep), ..] = &found[..] else {
        panic!("{found:?}")
    };
    assert!(shallow.telling > 0 && shallow.unwiped == 0, "{shallow:?}");
    assert!(deep.telling == 0 && deep.unwiped > 0, "{deep:?}");
}

/// NewHope with a decapsulation that fills 600 KiB of stack, and claims to fill `CLAIMED`.
enum Deep<const CLAIMED: usize> {}

const DEEP: usize = 600 << 10;

impl<const CLAIMED: usize> Kem for Deep<CLAIMED> {
    const NAME: &str = "deep";
    const PUBLIC_KEY_SIZE: usize = NewHopeUsenix::PUBLIC_KEY_SIZE;
    const CIPHERTEXT_SIZE: usize = NewHopeUsenix::CIPHERTEXT_SIZE;
    const SHARED_SECRET_SIZE: usize = NewHopeUsenix::SHARED_SECRET_SIZE;
}

impl<const CLAIMED: usize> RawKem for Deep<CLAIMED> {
    const SECRET_KEY_SIZE: usize = NewHopeUsenix::SECRET_KEY_SIZE;
    const SEED_SIZE: usize = NewHopeUsenix::SEED_SIZE;
    const COINS_SIZE: usize = NewHopeUsenix::COINS_SIZE;
    const DECAPSULATION_STACK_DEPTH: usize = CLAIMED;
    type Prepared = ();

    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
        NewHopeUsenix::raw_generate(seed, public, secret);
    }

    fn raw_prepare(_: &[u8]) {}

    fn raw_encapsulate(key: &[u8], _: Option<&()>, coins: &[u8], sent: &mut [u8], k: &mut [u8]) {
        NewHopeUsenix::raw_encapsulate(key, None, coins, sent, k);
    }

    fn raw_decapsulate(secret: &[u8], _: Option<&()>, sent: &[u8], shared: &mut [u8]) {
        NewHopeUsenix::raw_decapsulate(secret, None, sent, shared);
        litter::<{ DEEP / 8 }>(shared);
    }
}

impl<const CLAIMED: usize> latkex_ake::RarelyFails for Deep<CLAIMED> {}

enum DeepSuite<const CLAIMED: usize> {}

impl<const CLAIMED: usize> Suite for DeepSuite<CLAIMED> {
    const NAME: &str = "deep";
    type Protocol = Fsxy<NewHope512Cca, X25519Hybrid<Deep<CLAIMED>>>;
}

/// Whether a secret stays behind: alone, in a hybrid, under the FO transform and in a handshake.
fn is_left_behind<const CLAIMED: usize>() -> [bool; 4] {
    let uses: [Scenario; 4] = [
        scenarios::one_use::<Deep<CLAIMED>>,
        scenarios::one_use::<X25519Hybrid<Deep<CLAIMED>>>,
        scenarios::one_use::<latkex_ake::FujisakiOkamoto<Deep<CLAIMED>>>,
        scenarios::confirming::<DeepSuite<CLAIMED>>,
    ];
    let tells = |(_, traces): &(String, Traces)| traces.telling > 0;
    uses.map(|scenario| traces(scenario).iter().any(tells))
}

#[test]
fn any_depth_is_honoured_by_all_that_is_built_on_a_kem() {
    assert_eq!(is_left_behind::<{ DEEP + 1024 }>(), [false; 4]);
    assert_eq!(is_left_behind::<{ DEEP / 4 }>(), [true; 4]);
}

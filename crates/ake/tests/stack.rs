//! Operations leave nothing on the stack below their caller's frames.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use latkex_ake::X25519Hybrid;
use latkex_ake::fsxy::*;
use latkex_core::{Backend, EphemeralSecret, Kem, SecretKey};
use latkex_lwe_frodo::*;
use latkex_ring_lwe::*;
use latkex_testkit::{on_each_backend, rng};

const WATCHED: usize = 128 << 10;
/// The top of the region holds the frames that come before and after the wipe: the key types',
/// the allocator's and the generator's.
const CALLERS: usize = 2 << 10;
/// The wipe's own call to `memset` leaves its return address.
const HARMLESS: usize = 24;

#[inline(never)]
fn run_below<T>(operation: impl FnOnce() -> T) -> (usize, T) {
    let marker = 0u8;
    zeroize::zeroize_stack::<{ 2 * WATCHED }>();
    (black_box(&raw const marker).addr(), operation())
}

/// The result of `operation`, and how many bytes it left on the stack.
fn residue<T>(operation: impl FnOnce() -> T) -> (T, usize) {
    let (memory, mut region) = (File::open("/proc/self/mem").unwrap(), vec![0; WATCHED]);
    let (top, result) = run_below(operation);
    memory
        .read_exact_at(&mut region, (top - CALLERS - WATCHED) as u64)
        .unwrap();
    (result, region.iter().filter(|&&byte| byte != 0).count())
}

fn assert_clean(name: &str, backend: Backend, left: &[usize]) {
    assert!(
        left.iter().all(|&bytes| bytes <= HARMLESS),
        "{name} on {backend} left {left:?}"
    );
}

fn check<K: Kem>() {
    on_each_backend(|backend| {
        let rng = &mut rng(1);
        let ((secret, public), keygen) = residue(|| EphemeralSecret::<K>::generate(rng));
        let ((ciphertext, _), encaps) = residue(|| public.encapsulate(rng));
        let (_, decaps) = residue(|| secret.decapsulate(&ciphertext));
        assert_clean(K::NAME, backend, &[keygen, encaps, decaps]);
    });
}

#[test]
fn the_probe_sees_what_is_left() {
    #[inline(never)]
    fn litter() {
        black_box(&mut [1u8; 8 << 10]);
    }
    assert!(residue(litter).1 > 4 << 10);
}

#[test]
fn kems_wipe_the_stack() {
    check::<NewHope2015>();
    check::<NewHopeUsenix>();
    check::<NewHope512Cpa>();
    check::<NewHope512Cca>();
    check::<NewHope1024Cpa>();
    check::<NewHope1024Cca>();
    check::<FrodoKem640Aes>();
    check::<X25519Hybrid<NewHope1024Cpa>>();
    check::<X25519Hybrid<NewHope1024Cca>>();
    check::<FrodoKem640Shake>();
    check::<X25519Hybrid<FrodoKem976Aes>>();
}

fn check_handshake<S: Suite>() {
    let rng = &mut rng(2);
    let bob = Identity::<S>::generate(rng);
    let stored = SecretKey::<S::Static>::generate(rng);
    on_each_backend(|backend| {
        let (key, import) = residue(|| SecretKey::from_bytes(stored.as_bytes()).unwrap());
        let (alice, load) = residue(|| Identity::<S>::new(key));
        let look_up = |_: &_| Some(alice.public().clone());
        let ((initiator, first), one) =
            residue(|| Initiator::start(&alice, bob.public(), b"", rng).unwrap());
        let ((responder, second), two) =
            residue(|| Responder::respond(&bob, look_up, b"", &first, rng).unwrap());
        let ((_, third), three) = residue(|| initiator.finish(&second).unwrap());
        let (_, four) = residue(|| responder.finish(&third).unwrap());
        assert_clean(S::NAME, backend, &[import, load, one, two, three, four]);
    });
}

#[test]
fn handshakes_wipe_the_stack() {
    check_handshake::<X25519FrodoKem976Aes>();
    check_handshake::<X25519NewHope1024>();
}

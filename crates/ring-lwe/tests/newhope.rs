//! What is particular to NewHope: its rejection secret, its range check and its cached `a`.

use latkex_core::CcaKem;
use latkex_ring_lwe::*;
use latkex_testkit::{on_each_backend, rng, shake256, sweep};

fn check_rejection<K: CcaKem>() {
    let secret = SecretKey::<K>::generate(&mut rng(1));
    let prepared = SecretKey::<K>::from_bytes(secret.as_bytes())
        .unwrap()
        .into_prepared();
    let (ciphertext, _) = secret.public_key().encapsulate(&mut rng(2));
    let z = secret.as_bytes().last_chunk::<32>().unwrap();
    on_each_backend(|backend| {
        for bit in sweep(8 * ciphertext.len()) {
            let mut altered = ciphertext.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            let expected = shake256(&[z, &shake256(&[&altered], 32)], 32);
            let key = if bit % 3 == 0 { &prepared } else { &secret };
            assert_eq!(
                key.decapsulate(&altered).unwrap().as_bytes(),
                expected,
                "bit {bit} on {backend}"
            );
        }
    });
}

#[test]
fn any_changed_bit_gives_exactly_the_rejection_secret_at_512() {
    check_rejection::<NewHope512Cca>();
}

#[test]
fn any_changed_bit_gives_exactly_the_rejection_secret_at_1024() {
    check_rejection::<NewHope1024Cca>();
}

fn check_range<K: Kem>() {
    let with_first = |coefficient: u16| {
        let mut bytes = vec![0; K::PUBLIC_KEY_SIZE];
        bytes[..2].copy_from_slice(&coefficient.to_le_bytes());
        PublicKey::<K>::from_bytes(&bytes).err()
    };
    let refusal = Error::CoefficientOutOfRange {
        scheme: K::NAME,
        item: "public key",
    };
    assert_eq!(
        [12288, 12289, 16383].map(with_first),
        [None, Some(refusal), Some(refusal)]
    );
}

#[test]
fn a_public_key_with_a_coefficient_from_q_up_is_refused() {
    check_range::<NewHope2015>();
    check_range::<NewHopeUsenix>();
    check_range::<NewHope512Cpa>();
    check_range::<NewHope1024Cca>();
}

/// `Answering` takes `Asking`'s first message, and the two would hold unrelated keys.
fn check_mistaken<Asking: Kem, Answering: Kem>() {
    let rng = &mut rng(4);
    let (secret, public) = EphemeralSecret::<Asking>::generate(rng);
    let mistaken = PublicKey::<Answering>::from_bytes(public.as_bytes()).unwrap();
    let (reply, key) = mistaken.encapsulate(rng);
    match secret.decapsulate(&reply) {
        Ok(other) => assert_ne!(other.as_bytes(), key.as_bytes()),
        Err(_) => assert_ne!(Asking::CIPHERTEXT_SIZE, Answering::CIPHERTEXT_SIZE),
    }
}

#[test]
fn sets_with_first_messages_of_one_length_take_each_others() {
    check_mistaken::<NewHopeUsenix, NewHope1024Cpa>();
    check_mistaken::<NewHope1024Cpa, NewHopeUsenix>();
    check_mistaken::<NewHope1024Cpa, NewHope1024Cca>();
    check_mistaken::<NewHope512Cca, NewHope512Cpa>();
}

fn check_cached<K: CachesA>(rho: fn(&[u8]) -> Vec<u8>) {
    let rng = &mut rng(3);
    let cached = CachedA::<K>::generate(rng);
    let [first, second] = [(); 2].map(|()| {
        let (secret, public) = cached.key_pair(rng);
        let secret_bytes = latkex_core::hazmat::export_secret(&secret).to_vec();
        let (reply, key) = PublicKey::<K>::from_bytes(public.as_bytes())
            .unwrap()
            .encapsulate(rng);
        assert_eq!(secret.decapsulate(&reply).unwrap(), key);
        (rho(public.as_bytes()), secret_bytes)
    });
    assert_eq!(first.0, second.0);
    assert_ne!(first.1, second.1);

    let fresh = [(); 2].map(|()| rho(EphemeralSecret::<K>::generate(rng).1.as_bytes()));
    assert_ne!(fresh[0], fresh[1]);
}

#[test]
fn a_is_fresh_unless_cached_and_the_secret_always_is() {
    let at_the_end = |public: &[u8]| public[public.len() - 32..].to_vec();
    check_cached::<NewHope2015>(|public| public.chunks(2).map(|word| word[1] >> 6).collect());
    check_cached::<NewHopeUsenix>(at_the_end);
    check_cached::<NewHope512Cpa>(at_the_end);
    check_cached::<NewHope1024Cpa>(at_the_end);
}

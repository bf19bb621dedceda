//! Nothing that was computed from a secret is freed before it is wiped.

use latkex_ake::channel::records;

use super::*;
use crate::freed::UNDEFINED;

/// How many freed bytes owe something to the generator. Padding is undefined with any generator.
fn secret_bytes_freed(operations: fn(&mut dyn CryptoRng)) -> usize {
    let count = |rng: &mut dyn CryptoRng| {
        UNDEFINED.set(Some(0));
        operations(rng);
        UNDEFINED.take().unwrap()
    };
    count(&mut secret_rng()).abs_diff(count(&mut rng(1)))
}

#[test]
#[ignore = "needs Valgrind"]
fn nothing_computed_from_a_secret_is_freed() {
    fn exchange<K: Kem>(rng: &mut dyn CryptoRng) {
        let (secret, public) = EphemeralSecret::<K>::generate(rng);
        black_box(secret.decapsulate(&public.encapsulate(rng).0).unwrap());
    }
    fn sign<G: SignatureScheme>(rng: &mut dyn CryptoRng) {
        let (mut seed, mut secret) = (
            [0; 32],
            zeroize::Zeroizing::new(vec![0; G::SECRET_KEY_SIZE]),
        );
        rng.fill_bytes(&mut seed);
        G::generate(&seed, &mut secret);
        black_box(G::sign(&G::read_secret(&secret).unwrap().0, b"text", rng));
    }
    fn prepared<K: CcaKem>(rng: &mut dyn CryptoRng) {
        let generated = SecretKey::<K>::generate(rng);
        let secret = SecretKey::<K>::from_bytes(generated.as_bytes());
        let secret = secret.unwrap().into_prepared();
        let (ciphertext, _) = secret.public_key().encapsulate(rng);
        black_box(secret.decapsulate(&sent(&ciphertext, Some(0))).unwrap());
        let batch = PublicKey::encapsulate_batch([secret.public_key(); 2], rng);
        black_box(secret.decapsulate_batch(&[&batch[0].0[..], &[], &batch[1].0]));
    }
    fn agree<S: ConfirmingSuite>(rng: &mut dyn CryptoRng) {
        let [alice, bob] = &[(); 2].map(|()| Identity::<S>::generate(rng));
        let (initiator, first) = Initiator::start(alice, bob.public(), b"", rng).unwrap();
        let first = published(first);
        let (responder, second) =
            Responder::respond(bob, alice.public(), b"", &first, rng).unwrap();
        let (session, third) = initiator.finish(&published(second)).unwrap();
        black_box(responder.finish(&published(third)).unwrap());
        black_box(records::split(session));
    }
    fn send(rng: &mut dyn CryptoRng) {
        let [alice, bob] = &[(); 2].map(|()| Identity::<OnePassZzdsd81>::generate(rng));
        let message = published(one_pass::send(alice, bob.public(), b"", rng).unwrap().1);
        black_box(one_pass::receive(bob, alice.public(), b"", &message, rng).unwrap());
    }
    fn published(message: Vec<u8>) -> Vec<u8> {
        declassify(&message[..]);
        message
    }
    let planted = |rng: &mut dyn CryptoRng| drop(black_box(Box::new(!rng.next_u64())));
    assert_eq!(secret_bytes_freed(planted), 8);

    let operations = [
        exchange::<FrodoKem640Aes>,
        exchange::<FrodoChallenge>,
        exchange::<NewHopeUsenix>,
        exchange::<X25519Hybrid<NewHope1024Cca>>,
        exchange::<P384Hybrid<NewHope512Cpa>>,
        exchange::<JarJarFo>,
        exchange::<Bcns>,
        exchange::<Dxl76>,
        exchange::<Lpr100>,
        exchange::<Singh256>,
        sign::<BlissBI>,
        sign::<MlDsa65>,
        prepared::<FrodoKem640Shake>,
        prepared::<NewHope512Cca>,
        agree::<FsxyX25519NewHope1024>,
        agree::<PeikertX25519NewHope1024MlDsa65>,
        agree::<Peikert192>,
        agree::<TwoPassZzdsd100>,
        send,
    ];
    assert_eq!(operations.map(secret_bytes_freed), [0; 19]);

    // The `ml-kem` crate boxes the public half that it derives from a seed, where it cannot be marked as
    // public: t, ρ and the matrix. Exactly those bytes are freed, once for each expansion.
    let public_half = 4 * 512 + 32 + 16 * 512;
    let operations = [exchange::<X25519Hybrid<MlKem1024>>, prepared::<MlKem1024>];
    assert_eq!(
        operations.map(secret_bytes_freed),
        [2, 4].map(|keys| keys * public_half)
    );
}

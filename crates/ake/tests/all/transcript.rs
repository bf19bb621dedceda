//! The wire format. Models written from `docs/handshake.md`, on the crates `frodo-kem`, `fips203`, `ring` and
//! `shake`,
//! must give the same bytes; and pinned digests keep later releases to them.

use fips203::ml_kem_1024;
use fips203::traits::{Encaps, KeyGen, SerDes};
use frodo_kem::Algorithm;
use latkex_ake::research::*;
use latkex_ake::suites::*;
use latkex_ake::{ConfirmingSuite, Identity, Initiator, MlDsa65, Peikert, Responder, X25519Hybrid};
use latkex_lwe_frodo::EFrodoKem976Aes;
use latkex_testkit::{Replay, assert_on_each_backend, shake256};
use ring::agreement::{ECDH_P384, EphemeralPrivateKey, UnparsedPublicKey, agree_ephemeral};
use sha3::{Digest, Sha3_256};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

const CONTEXT: &[u8] = b"context";
/// The draws for Alice's and Bob's identities, then for their sides of the handshake.
const DRAWS: [[u8; 32]; 4] = [[1; 32], [2; 32], [3; 32], [4; 32]];

/// The three messages, then the responder's three keys and channel binding together.
type Transcript = [Vec<u8>; 4];

/// An identity takes so many `seeds` of 32 bytes in one draw.
fn transcript<S: ConfirmingSuite>(seeds: usize) -> Transcript {
    let mut draws = DRAWS.map(Vec::from);
    for draw in &mut draws[..2] {
        *draw = draw.repeat(seeds);
    }
    let rng = &mut Replay::new(draws);
    let (alice, bob) = (Identity::<S>::generate(rng), Identity::generate(rng));
    let (initiator, first) = Initiator::start(&alice, bob.public(), CONTEXT, rng).unwrap();
    let (responder, second) =
        Responder::respond(&bob, alice.public(), CONTEXT, &first, rng).unwrap();
    let (_, third) = initiator.finish(&second).unwrap();
    let session = responder.finish(&third).unwrap();
    let outputs = [
        session.key(),
        session.receiving_key(),
        session.sending_key(),
        session.channel_binding(),
    ];
    [first, second, third, outputs.map(|bytes| *bytes).concat()]
}

pub fn xof(name: &str, label: &str, fields: &[&[u8]], length: usize) -> Vec<u8> {
    let mut input = Vec::new();
    for field in [
        &[b"latkex-ake-v1", name.as_bytes(), label.as_bytes()],
        fields,
    ]
    .concat()
    {
        input.extend((field.len() as u32).to_le_bytes());
        input.extend(field);
    }
    shake256(&[&input], length)
}

/// A public and a secret key, or a ciphertext and its secret.
type Pair = (Vec<u8>, Vec<u8>);

enum Lattice {
    /// With the bytes of its seed, its message and its salt.
    Frodo(Algorithm, [usize; 3]),
    MlKem,
}

impl Lattice {
    /// Of the seed, and of the coins.
    fn sizes(&self) -> [usize; 2] {
        match self {
            Self::Frodo(_, [seed, message, salt]) => [*seed, message + salt],
            Self::MlKem => [64, 32],
        }
    }

    fn generate(&self, seed: Vec<u8>) -> Pair {
        let Self::Frodo(set, _) = self else {
            let (d, z) = (*seed.first_chunk().unwrap(), *seed.last_chunk().unwrap());
            return (
                ml_kem_1024::KG::keygen_from_seed(d, z)
                    .0
                    .into_bytes()
                    .into(),
                seed,
            );
        };
        let (public, secret) = set.generate_keypair(&mut Replay::new([seed]));
        (public.value().into(), secret.value().into())
    }

    fn encapsulate(&self, public: &[u8], coins: &[u8]) -> Pair {
        let Self::Frodo(set, [_, message, _]) = self else {
            let key = ml_kem_1024::EncapsKey::try_from_bytes(public.try_into().unwrap()).unwrap();
            let (shared, ciphertext) = key.encaps_from_seed(coins.try_into().unwrap());
            return (ciphertext.into_bytes().into(), shared.into_bytes().into());
        };
        let (public, (message, salt)) = (
            set.encryption_key_from_bytes(public).unwrap(),
            coins.split_at(*message),
        );
        let (ciphertext, shared) = set.encapsulate(&public, message, salt).unwrap();
        (ciphertext.value().into(), shared.value().into())
    }
}

#[expect(deprecated, reason = "ring takes a given scalar in no other way")]
fn p384(scalar: &[u8]) -> EphemeralPrivateKey {
    EphemeralPrivateKey::generate(
        &ECDH_P384,
        &ring::test::rand::FixedSliceRandom { bytes: scalar },
    )
    .unwrap()
}

struct Hybrid(&'static str, Lattice);

impl Hybrid {
    fn is_nist(&self) -> bool {
        self.0.starts_with("P384-")
    }

    /// The lattice's part, the scalar, and its point.
    fn split(&self, label: &str, seed: &[u8], length: usize) -> [Vec<u8>; 3] {
        let mut lattice = xof(
            self.0,
            label,
            &[seed],
            length + if self.is_nist() { 48 } else { 32 },
        );
        let scalar = lattice.split_off(length);
        let point = match self.is_nist() {
            true => p384(&scalar).compute_public_key().unwrap().as_ref().into(),
            false => x25519(scalar[..].try_into().unwrap(), X25519_BASEPOINT_BYTES).into(),
        };
        [lattice, scalar, point]
    }

    fn generate(&self, seed: &[u8]) -> Pair {
        let [seed, scalar, point] = self.split("hybrid-seed", seed, self.1.sizes()[0]);
        let (public, secret) = self.1.generate(seed);
        let public = [public, point.clone()].concat();
        let hashed = if self.is_nist() {
            public.clone()
        } else {
            point
        };
        (public, [secret, scalar, hashed].concat())
    }

    fn encapsulate(&self, public: &[u8], coins: &[u8]) -> Pair {
        let [coins, scalar, sender] = self.split("hybrid-coins", coins, self.1.sizes()[1]);
        let (key, recipient) = public.split_at(public.len() - sender.len());
        let (c, k) = self.1.encapsulate(key, &coins);
        let shared = if self.is_nist() {
            let peer = UnparsedPublicKey::new(&ECDH_P384, recipient);
            let x = agree_ephemeral(p384(&scalar), &peer, <[u8]>::to_vec).unwrap();
            Sha3_256::digest([&k, &x, &c, &sender, key, recipient, self.0.as_bytes()].concat())
                .to_vec()
        } else {
            let curve = x25519(scalar.try_into().unwrap(), recipient.try_into().unwrap());
            let fields = [&k, &curve[..], &sender, recipient, &c];
            let count = if matches!(self.1, Lattice::MlKem) {
                5
            } else {
                4
            };
            xof(self.0, "hybrid-secret", &fields[..count], 32)
        };
        ([c, sender].concat(), shared)
    }
}

const ONE_USE: Hybrid = Hybrid(
    "X25519-eFrodoKEM-976-AES",
    Lattice::Frodo(Algorithm::EphemeralFrodoKem976Aes, [64, 24, 0]),
);
const FRODO: Hybrid = Hybrid(
    "X25519-FrodoKEM-976-AES",
    Lattice::Frodo(Algorithm::FrodoKem976Aes, [88, 24, 48]),
);
const LEVEL_5: Hybrid = Hybrid(
    "P384-FrodoKEM-1344-AES",
    Lattice::Frodo(Algorithm::FrodoKem1344Aes, [112, 32, 64]),
);
const ML_KEM: Hybrid = Hybrid("X25519-ML-KEM-1024", Lattice::MlKem);
const OUTPUTS: [&str; 4] = ["session-key", "S-to-R", "R-to-S", "channel-binding"];

fn fsxy_model(name: &str, fixed: Hybrid, one_use: Hybrid) -> Transcript {
    let h = |label: &str, fields: &[&[u8]]| xof(name, label, fields, 32);
    let ((pk_s, sk_s), (pk_r, sk_r)) = (fixed.generate(&DRAWS[0]), fixed.generate(&DRAWS[1]));
    let (id_s, id_r) = (h("fingerprint", &[&pk_s]), h("fingerprint", &[&pk_r]));

    let situation = h("opening", &[CONTEXT, &id_r, &[]]);
    let seed = h(
        "coins",
        &[&DRAWS[2], &h("static-secret", &[&sk_s]), &situation],
    );
    let (c_s, k_s) = fixed.encapsulate(&pk_r, &h("coins-S", &[&seed]));
    let (pk_t, _) = one_use.generate(&h("seed-T", &[&seed]));
    let first = [&[1, name.len() as u8], name.as_bytes(), &id_s, &c_s, &pk_t].concat();

    let opening = h("opening", &[CONTEXT, &id_r, &first]);
    let seed = h(
        "coins",
        &[&DRAWS[3], &h("static-secret", &[&sk_r]), &opening],
    );
    let (c_r, k_r) = fixed.encapsulate(&pk_s, &h("coins-R", &[&seed]));
    let (c_t, k_t) = one_use.encapsulate(&pk_t, &h("coins-T", &[&seed]));
    let secret = h("secret", &[&k_s, &k_r, &k_t, &opening, &c_r, &c_t]);
    let derive = |label| h(label, &[&secret]);
    let outputs = OUTPUTS.map(derive);
    [
        first,
        [c_r, c_t, derive("confirm-R")].concat(),
        derive("confirm-S"),
        outputs.concat(),
    ]
}

#[test]
fn the_default_suite_matches_the_model() {
    let model = fsxy_model("FSXY-X25519-FrodoKEM-976-AES", FRODO, ONE_USE);
    assert_on_each_backend(model, || transcript::<FsxyX25519FrodoKem976Aes>(1));
}

#[test]
fn the_ml_kem_suites_match_the_model() {
    let model = fsxy_model("FSXY-X25519-ML-KEM-1024", ML_KEM, ML_KEM);
    assert_on_each_backend(model, || transcript::<FsxyX25519MlKem1024>(1));
    let model = fsxy_model("FSXY-X25519-ML-KEM-1024-FrodoKEM-976-AES", ML_KEM, FRODO);
    assert_on_each_backend(model, || transcript::<FsxyX25519MlKem1024FrodoKem976Aes>(1));
}

#[test]
fn the_level_5_suite_matches_the_model() {
    let model = fsxy_model("FSXY-P384-FrodoKEM-1344-AES", LEVEL_5, LEVEL_5);
    assert_on_each_backend(model, || transcript::<FsxyP384FrodoKem1344Aes>(1));
}

/// Peikert's protocol on the default suite's one-use KEM, of which there is a model above.
enum Signed {}

impl latkex_ake::Suite for Signed {
    const NAME: &str = "signed";
    type Protocol = Peikert<MlDsa65, X25519Hybrid<EFrodoKem976Aes>>;
}

fn peikert_model() -> Transcript {
    let h = |label: &str, fields: &[&[u8]]| xof("signed", label, fields, 32);
    let [(sk_s, id_s), (sk_r, id_r)] = [0, 1].map(|party| {
        let key = ml_dsa::SigningKey::<ml_dsa::MlDsa65>::from_seed(&DRAWS[party].into());
        let id = h(
            "fingerprint",
            &[&key.expanded_key().verifying_key().encode()],
        );
        (key, id)
    });
    let coins = |party: usize, situation: &[u8]| {
        h(
            "coins",
            &[
                &DRAWS[2 + party],
                &h("static-secret", &[&DRAWS[party]]),
                situation,
            ],
        )
    };

    let seed_s = coins(0, &h("opening", &[CONTEXT, &id_r, &[]]));
    let (ek, _) = ONE_USE.generate(&h("seed-T", &[&seed_s]));
    let first = [b"\x01\x06signed", &h("sid", &[&seed_s])[..], &ek].concat();

    let opening = h("opening", &[CONTEXT, &id_r, &first]);
    let seed_r = coins(1, &opening);
    let (c, k) = ONE_USE.encapsulate(&ek, &h("coins-T", &[&seed_r]));
    let transcript = h("transcript", &[&opening, &c]);
    let [k0, k1] = ["k0", "k1"].map(|label| h(label, &[&k, &transcript]));
    let prove = |role: char, key: &ml_dsa::SigningKey<ml_dsa::MlDsa65>, id: &[u8], seed: &[u8]| {
        let label = &format!("sig-{role}");
        let (signed, rng) = (
            h(label, &[&transcript, id]),
            &mut Replay::new([h(label, &[seed])]),
        );
        let signature = key
            .expanded_key()
            .sign_randomized(&signed, b"", rng)
            .unwrap()
            .encode();
        [
            id,
            &h(&format!("mac-{role}"), &[&k1, id, &signature]),
            &signature,
        ]
        .concat()
    };
    let secret = h("secret", &[&k0, &id_s]);
    [
        first,
        [c.clone(), prove('R', &sk_r, &id_r, &seed_r)].concat(),
        prove('S', &sk_s, &id_s, &h("signing", &[&seed_s])),
        OUTPUTS.map(|label| h(label, &[&secret])).concat(),
    ]
}

#[test]
fn peikerts_protocol_matches_the_model() {
    assert_on_each_backend(peikert_model(), || transcript::<Signed>(1));
}

macro_rules! pinned {
    ($($test:ident: $suite:ty, seeds: $seeds:literal = $digest:literal;)*) => {$(
        #[test]
        fn $test() {
            assert_on_each_backend($digest.to_owned(), || {
                hex::encode(shake256(&[&transcript::<$suite>($seeds).concat()], 32))
            });
        }
    )*};
}

pinned! {
    fsxy_frodo_does_not_change: FsxyX25519FrodoKem976Aes, seeds: 1 =
        "5e2c8360ee35d8e5226b968af501df4abf86f702520716735f62c484b0cd02df";
    fsxy_mixed_does_not_change: FsxyX25519MlKem1024FrodoKem976Aes, seeds: 1 =
        "df9d2795a313e3958159e389ff18207ce835afb1c97a3a5c35527944f821b91f";
    fsxy_ml_kem_does_not_change: FsxyX25519MlKem1024, seeds: 1 =
        "ab6903499cd48fa51e4a97ddae7b22007c0e5e15bd2e59d1b9deaf01971fd3b1";
    fsxy_level_5_does_not_change: FsxyP384FrodoKem1344Aes, seeds: 1 =
        "1f5909fb2210bc99d14249940384fa243720f2639239acd159317e5f7075ba51";
    fsxy_newhope_does_not_change: FsxyX25519NewHope1024, seeds: 1 =
        "c800ea52ecde1303002e834dcca8287d861e0a9cc1083257ea6549ea2d86e94a";
    peikert_ml_dsa_does_not_change: PeikertX25519NewHope1024MlDsa65, seeds: 1 =
        "cb1a4e4b8803a91fb1ad4617ce73456774ef1699075e4318fb38c59b59b5ba2f";
    fsxy_106_does_not_change: Fsxy106, seeds: 3 =
        "7bb9b2e6f06dbf2297da87209baeb9514f998c4056634e1349d13819092f09a2";
    fsxy_229_does_not_change: Fsxy229, seeds: 3 =
        "018a12e832ec14d5ad42735526f0babf98789308dbb57bab48b88d80853c378e";
    peikert_106_does_not_change: Peikert106, seeds: 1 =
        "61a72ff1e83ac37a64ab373d3fdf88dca4122fc150d412c6065ae2f9c96bb5f2";
    peikert_192_does_not_change: Peikert192, seeds: 1 =
        "5bf17fd33a5df8cc0141145db4cc00b5d4fbfe85833fd307f1e16cdf05758d7b";
}

//! ZZDSD through its public interface: two passes under the common battery, and one pass with what
//! it does and does not withstand.

use latkex_ake::research::one_pass::{OnePassSuite, UnconfirmedKey, receive, send};
use latkex_ake::research::*;
use latkex_ake::*;
use latkex_testkit::{assert_on_each_backend, rng, shake256, unhex};

use crate::battery::Field::*;
use crate::battery::battery;
use crate::parties::{self, ALICE, BOB, CAROL, CONTEXT, EVERYONE, HONEST};

battery!(two_pass_100: TwoPassZzdsd100, [
    &[Claim, Ring(5632)],
    &[Ring(5632), Opaque(128), Opaque(32)],
    &[Opaque(32)],
]);
battery!(two_pass_210: TwoPassZzdsd210, [
    &[Claim, Ring(13056)],
    &[Ring(13056), Opaque(256), Opaque(32)],
    &[Opaque(32)],
]);

#[test]
fn sizes_are_those_of_bindels_table_9() {
    /// The bits of a public key, and of the messages less the header and `framing` bytes.
    fn bits<S: Suite>(messages: usize, framing: usize) -> [usize; 2] {
        [
            PublicIdentity::<S>::SIZE,
            messages - 2 - S::NAME.len() - framing,
        ]
        .map(|bytes| 8 * bytes)
    }
    fn two_pass<S: ConfirmingSuite>() -> [usize; 2] {
        // The initiator's fingerprint and two tags.
        bits::<S>(
            parties::of::<S>().run(HONEST).messages.concat().len(),
            3 * 32,
        )
    }
    assert_eq!(two_pass::<TwoPassZzdsd100>(), [45056, 91136]);
    assert_eq!(two_pass::<TwoPassZzdsd210>(), [104448, 210944]);
    assert_eq!(
        bits::<OnePassZzdsd81>(OnePassZzdsd81::MESSAGE_SIZE, 32),
        [14336, 14848]
    );
    assert_eq!(
        bits::<OnePassZzdsd160>(OnePassZzdsd160::MESSAGE_SIZE, 32),
        [30720, 31744]
    );
}

#[test]
fn another_suite_is_refused() {
    let (small, large) = (
        parties::of::<TwoPassZzdsd100>(),
        parties::of::<TwoPassZzdsd210>(),
    );
    let first = small.start(ALICE, BOB, CONTEXT, 1).unwrap().1;
    let (_, only) = Trio::<OnePassZzdsd81>::new().send(ALICE, 1);
    for message in [first, only] {
        let answer = large.respond(BOB, EVERYONE, CONTEXT, &message, 1);
        assert!(matches!(answer.err(), Some(Error::WrongSuite { .. })));
        let received = Trio::<OnePassZzdsd160>::new().receive(BOB, CONTEXT, &message);
        assert!(matches!(received, Err(Error::WrongSuite { .. })));
    }
}

#[test]
fn malformed_keys_and_elements_are_refused() {
    type S = TwoPassZzdsd100;
    let out_of_range = |item| KeyError::CoefficientOutOfRange {
        scheme: S::NAME,
        item,
    };
    let mut public = [0; 5632];
    public[..8].copy_from_slice(&14186338877440u64.to_le_bytes());
    assert!(PublicIdentity::<S>::from_bytes(&public).is_ok());
    public[0] += 1;
    assert_eq!(
        PublicIdentity::<S>::from_bytes(&public).unwrap_err(),
        out_of_range("public key")
    );
    assert!(matches!(
        PublicIdentity::<S>::from_bytes(&public[1..]),
        Err(KeyError::Length { .. })
    ));
    assert!(matches!(
        Identity::<S>::from_bytes(&[0; 33]),
        Err(KeyError::Length { .. })
    ));

    for (number, item) in [(1, "offer"), (2, "answer")] {
        let error = parties::of::<S>().spoil(number, &|message| message[100..120].fill(0xff));
        assert_eq!(error, Error::Malformed(out_of_range(item)));
    }
}

/// Alice, Bob and Carol, who all know each other.
struct Trio<S: Suite>([Identity<S>; 3]);

impl<S: OnePassSuite> Trio<S> {
    fn new() -> Self {
        Self([1, 2, 3].map(|seed| Identity::generate(&mut rng(seed))))
    }

    fn fingerprint(&self, who: usize) -> Fingerprint {
        *self.0[who].public().fingerprint()
    }

    /// A message to Bob.
    fn send(&self, who: usize, seed: u64) -> (UnconfirmedKey, Vec<u8>) {
        send(&self.0[who], self.0[BOB].public(), CONTEXT, &mut rng(seed)).unwrap()
    }

    fn receive(&self, who: usize, context: &[u8], message: &[u8]) -> Result<UnconfirmedKey, Error> {
        let everyone = self.0.each_ref().map(|identity| identity.public().clone());
        receive(&self.0[who], &everyone, context, message, &mut rng(7))
    }

    /// What someone gets who has stolen Bob's stored key.
    fn receive_as_thief(&self, message: &[u8]) -> UnconfirmedKey {
        let stolen = Identity::<S>::from_bytes(self.0[BOB].as_bytes()).unwrap();
        receive(
            &stolen,
            self.0[ALICE].public(),
            CONTEXT,
            message,
            &mut rng(8),
        )
        .unwrap()
    }

    fn renamed(&self, mut message: Vec<u8>, sender: usize) -> Vec<u8> {
        message[2 + S::NAME.len()..][..32].copy_from_slice(self.fingerprint(sender).as_bytes());
        message
    }

    fn agrees(&self) {
        let keys = [1, 2, 3, 4].map(|seed| {
            let (sent, message) = self.send(ALICE, seed);
            let received = self.receive(BOB, CONTEXT, &message).unwrap();
            assert_eq!(
                (sent.key(), message.len()),
                (received.key(), S::MESSAGE_SIZE)
            );
            assert_eq!(
                [*received.peer(), *sent.peer()],
                [ALICE, BOB].map(|i| self.fingerprint(i))
            );
            assert_eq!(
                format!("{sent:?}"),
                format!("UnconfirmedKey {{ peer: {:?}, .. }}", sent.peer())
            );
            *sent.key()
        });
        assert!(keys[1..].iter().all(|key| *key != keys[0]));
    }

    /// Authentication is implicit: interference gives another key, and no error.
    fn interference_changes_the_key(&self) {
        let (sent, message) = self.send(ALICE, 1);
        let differs = |who, context: &[u8], message: &[u8]| {
            assert_ne!(
                self.receive(who, context, message).unwrap().key(),
                sent.key()
            );
        };
        differs(CAROL, CONTEXT, &message);
        differs(BOB, b"another context", &message);
        differs(BOB, CONTEXT, &self.renamed(message.clone(), CAROL));
        // Sent back to Alice under Bob's name.
        differs(ALICE, CONTEXT, &self.renamed(message.clone(), BOB));
        let x = 2 + S::NAME.len() + 32;
        let w = x + PublicIdentity::<S>::SIZE;
        for at in [x, w - 3, w, message.len() - 1] {
            let mut altered = message.clone();
            altered[at] ^= 1;
            differs(BOB, CONTEXT, &altered);
        }
    }

    fn bad_input_is_refused(&self) {
        let (alice, bob) = (&self.0[ALICE], &self.0[BOB]);
        let (_, message) = self.send(ALICE, 1);
        let spoil = |change: &dyn Fn(&mut Vec<u8>)| {
            let mut message = message.clone();
            change(&mut message);
            self.receive(BOB, CONTEXT, &message).unwrap_err()
        };
        assert_eq!(spoil(&|message| message[0] = 9), Error::UnknownVersion(9));
        assert!(matches!(
            spoil(&|message| message[2] ^= 1),
            Error::WrongSuite { .. }
        ));
        assert!(matches!(
            spoil(&|message| message[20] ^= 1),
            Error::UnknownPeer(_)
        ));
        assert!(matches!(
            spoil(&|message| message[100..120].fill(0xff)),
            Error::Malformed(_)
        ));
        for length in [0, 1, 20, S::MESSAGE_SIZE - 1, S::MESSAGE_SIZE + 1] {
            assert!(matches!(
                spoil(&|message| message.resize(length, 0)),
                Error::Length { .. }
            ));
        }

        let stranger = receive(bob, self.0[CAROL].public(), CONTEXT, &message, &mut rng(1));
        assert_eq!(
            stranger.unwrap_err(),
            Error::UnknownPeer(self.fingerprint(ALICE))
        );
        assert_eq!(
            self.receive(ALICE, CONTEXT, &message).unwrap_err(),
            Error::OwnIdentity
        );
        let error = |peer, context: &[u8]| send(alice, peer, context, &mut rng(1)).unwrap_err();
        assert_eq!(error(alice.public(), CONTEXT), Error::OwnIdentity);
        let long = vec![0; 65536];
        assert!(matches!(
            error(bob.public(), &long),
            Error::ContextTooLong { .. }
        ));
        assert!(matches!(
            self.receive(BOB, &long, &message),
            Err(Error::ContextTooLong { .. })
        ));
    }

    fn has_its_known_weaknesses(&self) {
        // A replay gives the same key, and a key stolen later opens a recorded message.
        let (sent, message) = self.send(ALICE, 1);
        for _ in 0..2 {
            assert_eq!(
                self.receive(BOB, CONTEXT, &message).unwrap().key(),
                sent.key()
            );
        }
        assert_eq!(self.receive_as_thief(&message).key(), sent.key());

        // With Bob's key and without Alice's, Carol shares a key with Bob in Alice's name.
        let forged = self.renamed(self.send(CAROL, 2).1, ALICE);
        let bobs = self.receive(BOB, CONTEXT, &forged).unwrap();
        assert_eq!(*bobs.peer(), self.fingerprint(ALICE));
        assert_eq!(self.receive_as_thief(&forged).key(), bobs.key());
    }
}

macro_rules! one_pass {
    ($($test:ident)*) => {
        mod one_pass {
            use super::*;
            $(
                #[test]
                fn $test() {
                    Trio::<OnePassZzdsd81>::new().$test();
                    Trio::<OnePassZzdsd160>::new().$test();
                }
            )*
        }
    };
}

one_pass!(agrees interference_changes_the_key bad_input_is_refused has_its_known_weaknesses);

/// 1-ZZDSD-81 as the manual describes it, with schoolbook products and floating-point tables.
mod model {
    use super::shake256;

    pub const N: usize = 512;
    const Q: i64 = 255111169;

    pub fn xof(label: &str, fields: &[&[u8]], length: usize) -> Vec<u8> {
        let head = ["latkex-ake-v1", "1-ZZDSD-81", label].map(str::as_bytes);
        let framed = |field: &&[u8]| [&(field.len() as u32).to_le_bytes(), *field].concat();
        let input: Vec<u8> = head.iter().chain(fields).flat_map(framed).collect();
        shake256(&[&input], length)
    }

    fn words(label: &str, fields: &[&[u8]]) -> Vec<u64> {
        let bytes = xof(label, fields, 16 * N);
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| u64::from_le_bytes(word))
            .collect()
    }

    pub fn a() -> Vec<i64> {
        let cut = words("a", &[b""])
            .into_iter()
            .map(|word| (word % (1 << 28)) as i64);
        cut.filter(|&word| word < Q).take(N).collect()
    }

    /// 2n samples.
    pub fn gaussian(sigma: f64, label: &str, fields: &[&[u8]]) -> Vec<i64> {
        let weight = |x: i32| (-f64::from(x * x) / (2.0 * sigma * sigma)).exp();
        let within = |j: i32| (-j..=j).map(weight).sum::<f64>();
        let table: Vec<_> = (0..32)
            .map(|j| within(j) / within(60) * 2f64.powi(63))
            .collect();
        let sample = |word: u64| {
            let reached = table.iter().filter(|&&entry| entry <= (word / 2) as f64);
            reached.count() as i64 * (1 - 2 * (word % 2) as i64)
        };
        words(label, fields).into_iter().map(sample).collect()
    }

    pub fn unpack(bytes: &[u8], width: usize) -> Vec<i64> {
        let bit = |i: usize| i64::from(bytes[i / 8] >> (i % 8) & 1);
        (0..N)
            .map(|i| (0..width).map(|j| bit(i * width + j) << j).sum())
            .collect()
    }

    /// a·small + factor·addend, in 0..q.
    pub fn mul_add(a: &[i64], small: &[i64], factor: i64, addend: &[i64]) -> Vec<i64> {
        let term = |i: usize, j: usize| a[(N + i - j) % N] * small[j] * if j > i { -1 } else { 1 };
        let sum = |i| (0..N).map(|j| term(i, j)).sum::<i64>() + factor * addend[i];
        (0..N).map(|i| sum(i).rem_euclid(Q)).collect()
    }

    pub fn mod_2(k: &[i64], w: &[i64]) -> Vec<u8> {
        let bit = |i: usize| ((k[i] + w[i] * (Q / 2) + Q / 2) % Q - Q / 2) as u8 & 1;
        (0..N / 8)
            .map(|i| (0..8).map(|j| bit(8 * i + j) << j).sum())
            .collect()
    }
}

#[test]
fn keys_and_the_one_pass_receiver_follow_the_model() {
    use model::*;
    let trio = Trio::<OnePassZzdsd81>::new();
    let [(_, p_s), (s_r, _)] = [ALICE, BOB].map(|who| {
        let secret = gaussian(3.2, "static-key", &[trio.0[who].as_bytes()]);
        let p = mul_add(&a(), &secret[..N], 2, &secret[N..]);
        assert_eq!(p, unpack(trio.0[who].public().as_bytes(), 28));
        (secret, p)
    });
    let (sent, message) = trio.send(ALICE, 1);
    let (x, w) = message[12 + 32..].split_at(1792);
    let [alice, bob] = [ALICE, BOB].map(|who| *trio.fingerprint(who).as_bytes());
    let c = gaussian(3.192, "c", &[CONTEXT, &alice, &bob, x]);
    let k = mul_add(&mul_add(&p_s, &c, 1, &unpack(x, 28)), &s_r, 0, &c);
    let opening = xof("opening", &[CONTEXT, &bob, &message], 32);
    assert_eq!(
        xof("key", &[&mod_2(&k, &unpack(w, 1)), &opening], 32),
        sent.key()
    );
}

/// No outside implementation has these formats. The digest keeps them from changing.
#[test]
fn transcripts_stay_the_same_on_every_backend() {
    fn two_pass<S: ConfirmingSuite>() -> Vec<u8> {
        let run = parties::of::<S>().run(HONEST);
        [&run.messages.concat()[..], run.responder.unwrap().key()].concat()
    }
    fn one_pass<S: OnePassSuite>() -> Vec<u8> {
        let trio = Trio::<S>::new();
        let message = trio.send(ALICE, 1).1;
        [
            &message[..],
            trio.receive(BOB, CONTEXT, &message).unwrap().key(),
        ]
        .concat()
    }
    let digest = "2fd8730bb77131206bf7b970ed3ed43144f720516927e4393acf3295ebe1da23";
    assert_on_each_backend(unhex(digest), || {
        let transcripts = [
            two_pass::<TwoPassZzdsd100>(),
            two_pass::<TwoPassZzdsd210>(),
            one_pass::<OnePassZzdsd81>(),
            one_pass::<OnePassZzdsd160>(),
        ];
        shake256(&[&transcripts.concat()], 32)
    });
}

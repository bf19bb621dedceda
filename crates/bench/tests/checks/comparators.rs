//! The schemes that are written here, against outside figures. That both sides of every exchange
//! agree is asserted in each round of its benchmark.

use std::marker::PhantomData;

use latkex_bench::comparators::ntru::Ntru743;
use latkex_bench::comparators::sidh::{P434, P751, Party};
use latkex_bench::comparators::{Exchange, OfKem, dh, ouroboros};
use latkex_testkit::{rng, unhex, vector_file};
use sha2::{Digest, Sha256};

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The digests are of Python's `pow`, modulo the primes that OpenSSL has for these groups.
#[test]
fn dh_has_the_groups_of_rfc_3526() {
    let expected = [
        "16e8851a320bae6c64dea14c14533a7e1e6e3bc06234ccefa46bc095da307354",
        "49ad65651cc474346aad14f2889401d18f6e767fd72aadcbcf8ff2f511fbfa7d",
        "e68a6ff45c89b722072eb383ba633b1ede5c9c738f3bee7f8e91fb69cb3f54fb",
        "8d138d29fa1deb6f9b7c8b1622c144f3fb44a5e67311c7c3fd03d97bf38b8165",
        "85f802b660ede27bad0503a00c0661f5bbe51d9293d3cf828d9cfd28a8064568",
    ];
    let power = |group| digest(&dh::Dh::new(group).power(&[2], &[0xa5; 20]));
    assert_eq!(dh::GROUPS.map(power), expected);
}

/// Both public keys, and the value on which the parties agree.
macro_rules! transcript {
    ($prime:expr, $a:expr, $b:expr) => {{
        let (a, b) = (unhex($a), unhex($b));
        let (first, reply) = (
            $prime.public_key(Party::A, &a),
            $prime.public_key(Party::B, &b),
        );
        let shared = $prime.agree(Party::A, &a, &reply);
        assert_eq!($prime.agree(Party::B, &b, &first), shared);
        [first, reply, shared]
    }};
}

/// The first of SIKE's known answers for each prime, reduced to SIDH.
#[test]
fn sidh_gives_the_pinned_answers() {
    let small = transcript!(
        P434,
        "7d796fe138dbe4d35e233f14677f6f559e0aa13e977606695578d4",
        "91282214654cb55e7c2cacd53919604d5bac7b23eef4b315feef5e01"
    );
    assert_eq!(
        digest(&small.concat()),
        "a0c3b4f311fadc9e33fcd2ab8228010c278ac4be2b706a8f461c909972bc1e5f"
    );
    let large = transcript!(
        P751,
        "6213fac7b8e44cd57e51fa397eb0eaef16f84a62ad1773bb4208588c09c6fd2478593210e99beea8e62b88e7269e09",
        "8626ed79d451140800e03b59b956f8210e556067407d13dc90fa9e8b872bfb8fab0a7289852106e40538d3575c500201"
    );
    assert_eq!(
        digest(&large.concat()),
        "956360220d4736ea1e1132e1e68afd2e49311df20edff80605675305ae07020d"
    );
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn sidh_gives_every_known_answer() {
    for prime in ["p434", "p751"] {
        let file: serde_json::Value =
            serde_json::from_str(&vector_file(&format!("sidh/{prime}.json"))).unwrap();
        let cases = file["cases"].as_array().unwrap();
        assert_eq!(cases.len(), 2);
        for case in cases {
            let field = |name: &str| case[name].as_str().unwrap();
            let ours = match prime {
                "p434" => transcript!(P434, field("sk_a"), field("sk_b")),
                _ => transcript!(P751, field("sk_a"), field("sk_b")),
            };
            assert_eq!(
                ours.map(hex::encode),
                ["pk_a", "pk_b", "shared_j"].map(field)
            );
        }
    }
}

/// Runs `count` exchanges whose replies `damage` may change. Gives how many agreed, and the sizes.
fn agreements(exchange: &dyn Exchange, count: usize, damage: fn(&mut [u8])) -> (usize, [usize; 2]) {
    let (rng, mut keys, mut sizes) = (&mut rng(1), std::collections::HashSet::new(), [0; 2]);
    for _ in 0..count {
        let (first, finish) = exchange.start(rng);
        let (mut reply, key) = exchange.respond(&first, rng);
        sizes = [first.len(), reply.len()];
        damage(&mut reply);
        if finish(&reply).as_ref() == Some(&key) {
            assert!(keys.insert(key), "a key came twice");
        }
    }
    (keys.len(), sizes)
}

fn invert_the_end(reply: &mut [u8]) {
    reply
        .iter_mut()
        .rev()
        .take(16)
        .for_each(|byte| *byte ^= 0xff);
}

/// The Frodo paper's Table 4 has 1022 bytes for a ciphertext.
#[test]
fn ntru_agrees_unless_the_reply_is_damaged() {
    let ntru = OfKem::<Ntru743>(PhantomData);
    assert_eq!(agreements(&ntru, 100, |_| ()), (100, [1022; 2]));
    assert_eq!(agreements(&ntru, 5, invert_the_end).0, 0);
}

#[test]
fn ouroboros_decodes_on_the_published_sets() {
    for (name, _, set) in ouroboros::PUBLISHED {
        let size = set.n.div_ceil(8);
        assert_eq!(
            agreements(&set, 10, |_| ()),
            (10, [32 + size, 2 * size]),
            "{name}"
        );
        assert_eq!(agreements(&set, 1, invert_the_end).0, 0, "{name}");
    }
}

#[test]
fn ouroboros_seldom_fails_on_the_lengths_of_borges() {
    for set in ouroboros::BORGES {
        let (agreed, _) = agreements(&set, 50, |_| ());
        assert!(agreed >= 47, "{agreed} of 50 at n = {}", set.n);
    }
}

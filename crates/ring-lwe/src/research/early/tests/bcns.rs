//! The samplers and the exchange against the software of BCNS's authors.
//!
//! That software stores each negative sample one too high, so its transcripts are reproduced by
//! feeding in the noise that it really used.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{cast_slice, cast_slice_mut};
use latkex_core::{PublicKey, hazmat};
use latkex_testkit::{assert_on_each_backend, shake256, unhex, vector_file};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::super::exchange::{Expanded, respond, start};
use super::super::fixed_a::read_a;
use super::super::noise::{Noise, RUN, RUN_WORDS, THRESHOLDS};
use super::super::{Bcns, FixedA, WithFixedA};

const N: usize = 1024;
const NOISE_SIZE: usize = N / RUN * RUN_WORDS * 8;

fn reader(mut stream: &[u8]) -> impl FnMut(&mut [u64]) {
    move |words| {
        let bytes: &mut [u8] = cast_slice_mut(words);
        bytes.copy_from_slice(stream.split_off(..bytes.len()).unwrap());
    }
}

/// The stream in which sample i has the sign and the 192-bit number `draws[i]`.
fn stream_of(draws: &[(bool, [u64; 3])]) -> Vec<u8> {
    let mut words = Vec::new();
    for run in draws.chunks(RUN) {
        words.push(
            run.iter()
                .rfold(0, |signs, draw| 2 * signs + u64::from(draw.0)),
        );
        words.extend(run.iter().flat_map(|draw| draw.1));
    }
    cast_slice(&words).to_vec()
}

#[test]
fn the_table_is_the_authors() {
    let words = THRESHOLDS
        .iter()
        .flat_map(|threshold| threshold.iter().rev());
    let bytes: Vec<u8> = words.flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(
        hex_digest(&bytes),
        "d25909a69460a1e5b5b6a319b18956e36b44a61546853833a3279879205e6acd"
    );
}

fn hex_digest(bytes: &[u8]) -> alloc::string::String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| alloc::format!("{byte:02x}"))
        .collect()
}

/// The digests are of each transcript's five noise arrays, as signed bytes.
#[test]
fn the_sampler_is_the_authors_but_for_their_sign_fault() {
    for [seed, digest] in [
        [
            "56a7066f85b1ba3dbdcce11fd786a97f3ab72d25a70b86912f78520e9cfdfd75",
            "558a08ca94d75f30c4c27174fb920ee362475c27ade250ef4bad1708f7e1d395",
        ],
        [
            "873d4bdd201c76add179b680de03b031e5ccbff5a8c03955dd3b8d536896b607",
            "4cd3a92973c9c59eb9defd108d11ad903ad628cd67f87ff417b97c5d28652f72",
        ],
    ] {
        let stream = shake256(&[&unhex(seed)], 5 * NOISE_SIZE);
        assert_on_each_backend(digest.into(), || {
            let samples = Noise::Gaussian.sample(5 * N, &mut reader(&stream));
            let faulty: Vec<i8> = samples.iter().map(|&x| x + i8::from(x < 0)).collect();
            hex_digest(cast_slice(&faulty))
        });
    }
}

/// Chance reaches neither the tail nor the low bits.
#[test]
fn every_bit_of_every_threshold_counts() {
    let mut draws = vec![(true, [0; 3])];
    for threshold in THRESHOLDS {
        draws.push((true, threshold));
        for bit in 0..192 {
            let mut number = threshold;
            number[bit / 64] ^= 1 << (bit % 64);
            draws.push((bit % 3 == 0, number));
            // The lower bits now disagree with the verdict, if they can.
            let fill = if number[bit / 64] > threshold[bit / 64] {
                0
            } else {
                u64::MAX
            };
            number[..bit / 64].fill(fill);
            let low = (1 << (bit % 64)) - 1;
            number[bit / 64] = (number[bit / 64] & !low) | (fill & low);
            draws.push((bit % 3 == 1, number));
        }
    }
    draws.resize(draws.len().next_multiple_of(RUN), (false, [u64::MAX; 3]));
    let expected = draws.iter().map(|(negative, number)| {
        let below = |threshold: &&[u64; 3]| threshold.iter().rev().lt(number.iter().rev());
        THRESHOLDS.iter().filter(below).count() as i8 * if *negative { -1 } else { 1 }
    });
    let stream = stream_of(&draws);
    assert_on_each_backend(expected.collect(), || {
        Noise::Gaussian
            .sample(draws.len(), &mut reader(&stream))
            .to_vec()
    });
}

#[test]
fn uniform_noise_steps_at_each_eleventh() {
    let first_of = |step: u128| (step << 64).div_ceil(11);
    let ends = (0..11).flat_map(|step| [first_of(step) as u64, (first_of(step + 1) - 1) as u64]);
    let words: Vec<u64> = ends.cycle().take(256).collect();
    let expected = (-5..=5).flat_map(|x| [x; 2]).cycle().take(256);
    assert_on_each_backend(expected.collect(), || {
        Noise::Uniform
            .sample(256, &mut reader(cast_slice(&words)))
            .to_vec()
    });
}

fn json(file: &str) -> Value {
    serde_json::from_str(&vector_file(file)).unwrap()
}

fn bytes(field: &Value) -> Vec<u8> {
    unhex(field.as_str().unwrap())
}

struct AuthorsA;

impl FixedA for AuthorsA {
    type Set = Bcns;
    const NAME: &str = "BCNS-authors";

    fn write(coefficients: &mut [u32]) {
        cast_slice_mut(coefficients).copy_from_slice(&bytes(&json("bcns/params.json")["a"]));
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn the_authors_transcripts_are_reproduced() {
    let transcripts = json("bcns/transcripts.json");
    assert_eq!(transcripts.as_array().unwrap().len(), 2);
    for transcript in transcripts.as_array().unwrap() {
        let noise = ["s", "e", "s_prime", "e_prime", "e_double_prime"]
            .iter()
            .flat_map(|name| transcript[name].as_array().unwrap())
            .map(|sample| sample.as_i64().unwrap());
        let draws: Vec<_> = noise
            .map(|x| (x < 0, THRESHOLDS[x.unsigned_abs() as usize]))
            .collect();
        let stream = [stream_of(&draws), bytes(&transcript["dbl_bytes"])].concat();

        let expected = ["msg_a", "msg_b", "key", "key"].map(|name| bytes(&transcript[name]));
        assert_on_each_backend(expected, || {
            let (a, random) = (read_a::<AuthorsA>(&[]), &mut reader(&stream));
            let [mut first, mut secret, mut reply, mut key] =
                [4096, N, 4224, 128].map(|size| vec![0; size]);
            start::<Bcns>(&a, random, &mut first, &mut secret);
            PublicKey::<WithFixedA<AuthorsA>>::from_bytes(&first).unwrap();
            respond(
                &Expanded::<Bcns>::new(&a, &first),
                random,
                &mut reply,
                &mut key,
            );
            let secret = hazmat::import_secret::<WithFixedA<AuthorsA>>(&secret).unwrap();
            let received = secret.decapsulate(&reply).unwrap().as_bytes().to_vec();
            [first, reply, key, received]
        });
    }
}

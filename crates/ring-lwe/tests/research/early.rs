//! BCNS, DXL, LPR and Singh's sets through the key types, against a schoolbook model.

use latkex_core::hazmat;
use latkex_ring_lwe::research::*;
use latkex_ring_lwe::{EphemeralSecret, Error, Kem, PublicKey};
use latkex_testkit::{assert_on_each_backend, rng, sweep};
use sha2::{Digest, Sha256};
use shake::Shake128;
use shake::digest::{ExtendableOutput, Update, XofReader};

/// Public key, ciphertext, the sender's key bits and the secret key.
type Transcript = [Vec<u8>; 4];
type Decapsulated = Result<Vec<u8>, Error>;

struct Set {
    name: &'static str,
    n: usize,
    q: i64,
    /// The bits of both messages, as the paper gives them.
    traffic: usize,
    exchange: fn(u64) -> Transcript,
    read_public: fn(&[u8]) -> Result<(), Error>,
    decapsulate: fn(&[u8], &[u8]) -> Decapsulated,
}

fn exchange<K: Kem>(seed: u64) -> Transcript {
    let (secret, public) = EphemeralSecret::<K>::generate(&mut rng(seed));
    let received = PublicKey::<K>::from_bytes(public.as_bytes()).unwrap();
    let (reply, key) = received.encapsulate(&mut rng(!seed));
    let again = received.into_prepared().encapsulate(&mut rng(!seed));
    assert!(again.0 == reply && again.1 == key);
    let exported = hazmat::export_secret(&secret).to_vec();
    assert_eq!(secret.decapsulate(&reply).unwrap(), key, "{}", K::NAME);
    [
        public.as_bytes().to_vec(),
        reply,
        key.as_bytes().to_vec(),
        exported,
    ]
}

const fn set<K: Kem>(n: usize, q: i64, traffic: usize) -> Set {
    Set {
        name: K::NAME,
        n,
        q,
        traffic,
        exchange: exchange::<K>,
        read_public: |bytes| PublicKey::<K>::from_bytes(bytes).map(drop),
        decapsulate: |secret, reply| {
            let key = hazmat::import_secret::<K>(secret)?.decapsulate(reply)?;
            Ok(key.as_bytes().to_vec())
        },
    }
}

/// The six sets in the middle have their traffic from Table 7 of Bindel et al.
const SETS: [Set; 10] = [
    set::<Bcns>(1024, 4294967295, 8 * (4096 + 4224)),
    set::<Bcns91>(512, 46565383, 27136),
    set::<Bcns180>(1024, 131964963, 56320),
    set::<Dxl76>(512, 536881153, 31232),
    set::<Dxl150>(1024, 2147493889, 66560),
    set::<Lpr100>(512, 12865537, 36864),
    set::<Lpr192>(1024, 52457473, 79872),
    set::<Singh256>(256, 15361, 256 * (14 + 15)),
    set::<Singh512>(512, 25601, 512 * (15 + 16)),
    set::<Singh1024>(1024, 40961, 1024 * (16 + 17)),
];

fn unpack(bytes: &[u8], width: usize) -> Vec<i64> {
    let bit = |i: usize| i64::from(bytes[i / 8] >> (i % 8) & 1);
    let word = |i: usize| (0..width).map(|j| bit(i * width + j) << j).sum();
    (0..8 * bytes.len() / width).map(word).collect()
}

fn with_word(bytes: &[u8], width: usize, index: usize, word: i64) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (j, i) in (index * width..).take(width).enumerate() {
        bytes[i / 8] = (bytes[i / 8] & !(1 << (i % 8))) | ((word >> j & 1) as u8) << (i % 8);
    }
    bytes
}

impl Set {
    fn width(&self) -> usize {
        self.q.ilog2() as usize + 1
    }

    fn centred(&self, x: i64) -> i64 {
        (x + self.q / 2).rem_euclid(self.q) - self.q / 2
    }

    fn split<'a>(&self, message: &'a [u8]) -> (Vec<i64>, &'a [u8]) {
        let (packed, rest) = message.split_at(self.n * self.width() / 8);
        (unpack(packed, self.width()), rest)
    }

    fn expand(&self, seed: &[u8]) -> Vec<i64> {
        let mut stream = Shake128::default().chain(seed).finalize_xof();
        let words = std::iter::repeat_with(|| {
            let mut word = [0; 4];
            stream.read(&mut word);
            i64::from(u32::from_le_bytes(word)) % (1 << self.width())
        });
        words.filter(|&word| word < self.q).take(self.n).collect()
    }

    fn times_secret(&self, a: &[i64], secret: &[u8]) -> Vec<i64> {
        let mut product = vec![0; 2 * self.n];
        for (i, &s) in secret.iter().enumerate() {
            for (sum, a) in product[i..].iter_mut().zip(a) {
                *sum += a * i64::from(s as i8);
            }
        }
        (0..self.n)
            .map(|i| (product[i] - product[self.n + i]).rem_euclid(self.q))
            .collect()
    }

    /// The variance of the noise, and the factor on the errors.
    fn noise(&self) -> (f64, i64) {
        match &self.name[..3] {
            "Sin" => (10.0, 1),
            "DXL" => (32.0 / std::f64::consts::PI, 2),
            _ => (32.0 / std::f64::consts::PI, 1),
        }
    }

    /// Asserts that `b` is a·s plus an error, and that both look like independent noise.
    fn check_public_key(&self, a: &[i64], b: &[i64], secret: &[u8]) {
        let (variance, factor) = self.noise();
        let product = self.times_secret(a, secret);
        let errors: Vec<_> = b
            .iter()
            .zip(product)
            .map(|(b, p)| self.centred(b - p))
            .collect();
        assert!(
            errors.iter().all(|error| error % factor == 0),
            "{}",
            self.name
        );
        let e: Vec<_> = errors.iter().map(|error| (error / factor) as f64).collect();
        let s: Vec<_> = secret.iter().map(|&s| f64::from(s as i8)).collect();
        let limit = 6.0 / (self.n as f64).sqrt();
        for (x, y, expected) in [(&s, &s, 1.0), (&e, &e, 1.0), (&s, &e, 0.0)] {
            let moment = x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>() / self.n as f64;
            assert!(
                (moment / variance - expected).abs() < limit,
                "{} {moment}",
                self.name
            );
        }
    }

    fn model_decapsulate(&self, secret: &[u8], reply: &[u8]) -> Vec<i64> {
        let (q, family, (u, rest)) = (self.q, &self.name[..3], self.split(reply));
        let helpers = unpack(rest, if family == "LPR" { self.width() } else { 1 });
        let bit = |(w, helper): (i64, i64)| match (family, helper) {
            ("LPR", v) => (4 * self.centred(v - w).abs() > q).into(),
            ("DXL", hint) => self.centred(w + hint * (q / 2)) & 1,
            (_, 0) => (3 * q < 8 * w && 8 * w < 7 * q).into(),
            _ => (q < 8 * w && 8 * w < 5 * q).into(),
        };
        self.times_secret(&u, secret)
            .into_iter()
            .zip(helpers)
            .map(bit)
            .collect()
    }
}

#[test]
fn sizes_are_the_papers_plus_the_seed() {
    for set in SETS {
        let [public, reply, key, _] = (set.exchange)(0);
        assert_eq!(
            8 * (public.len() - 32 + reply.len()),
            set.traffic,
            "{}",
            set.name
        );
        assert_eq!(8 * key.len(), set.n);
    }
}

#[test]
fn exchanges_follow_the_model_on_every_backend() {
    for set in SETS {
        let transcript = (set.exchange)(1);
        let [public, reply, key, secret] = &transcript;
        let (b, seed) = set.split(public);
        set.check_public_key(&set.expand(seed), &b, secret);
        assert_eq!(
            set.model_decapsulate(secret, reply),
            unpack(key, 1),
            "{}",
            set.name
        );
        assert_on_each_backend(transcript, || (set.exchange)(1));
    }
}

/// With b = 0 and a = 0 the reply is the sender's errors, which no round trip would miss.
#[test]
fn the_sender_adds_fresh_errors() {
    struct Zero;
    impl FixedA for Zero {
        type Set = Lpr192;
        const NAME: &str = "LPR-192-zero";
        fn write(coefficients: &mut [u32]) {
            coefficients.fill(81 * 52457473);
        }
    }
    let set = &SETS[6];
    let public = PublicKey::<WithFixedA<Zero>>::from_bytes(&[0; 3328]).unwrap();
    let (reply, key) = public.encapsulate(&mut rng(2));
    let (u, rest) = set.split(&reply);
    let first: Vec<_> = u.iter().map(|&u| set.centred(u) as u8).collect();
    let pairs = set.split(rest).0.into_iter().zip(unpack(key.as_bytes(), 1));
    let second: Vec<_> = pairs.map(|(v, bit)| v - bit * (set.q / 2)).collect();
    assert!(u.iter().all(|&u| set.centred(u).abs() <= 51));
    set.check_public_key(&[0; 1024], &second, &first);
}

#[test]
fn parties_agree_on_balanced_bits() {
    for set in SETS {
        let bits: Vec<_> = sweep(40)
            .flat_map(|i| unpack(&(set.exchange)(i as u64)[2], 1))
            .collect();
        let surplus = 2 * bits.iter().sum::<i64>() - bits.len() as i64;
        assert!(
            surplus.pow(2) < 16 * bits.len() as i64,
            "{} {surplus}",
            set.name
        );
    }
}

#[test]
fn malformed_messages_are_refused() {
    for set in &SETS[1..] {
        let [public, reply, _, secret] = (set.exchange)(3);
        let refusal = |item| {
            Err(Error::CoefficientOutOfRange {
                scheme: set.name,
                item,
            })
        };
        let polynomials = if set.name.starts_with("LPR") { 2 } else { 1 };
        let read_public =
            |index, word| (set.read_public)(&with_word(&public, set.width(), index, word));
        let read_reply = |index, word| {
            (set.decapsulate)(&secret, &with_word(&reply, set.width(), index, word)).map(drop)
        };
        for index in [0, set.n - 1] {
            assert_eq!(read_public(index, set.q - 1), Ok(()));
            assert_eq!(read_public(index, set.q), refusal("public key"));
        }
        for index in [0, polynomials * set.n - 1] {
            assert_eq!(read_reply(index, set.q - 1), Ok(()));
            assert_eq!(read_reply(index, set.q), refusal("ciphertext"));
        }
        assert!(matches!(
            (set.read_public)(&public[32..]),
            Err(Error::Length { .. })
        ));
        assert!(matches!(
            (set.decapsulate)(&secret, &reply[1..]),
            Err(Error::Length { .. })
        ));
    }
}

#[test]
fn bcns_reads_all_ones_as_zero() {
    let set = &SETS[0];
    let [public, reply, _, secret] = (set.exchange)(4);
    assert_eq!((set.read_public)(&with_word(&public, 32, 5, set.q)), Ok(()));
    let key = |word| (set.decapsulate)(&secret, &with_word(&reply, 32, 5, word)).unwrap();
    assert_eq!(key(set.q), key(0));
}

/// No outside implementation has these formats. The digest keeps them from changing.
#[test]
fn transcripts_stay_the_same() {
    let transcripts = SETS.map(|set| (set.exchange)(5).concat()).concat();
    assert_eq!(
        Sha256::digest(transcripts).to_vec(),
        latkex_testkit::unhex("a8ce6102b5bdd61df31521ee440335a90fb7657168fa6c4a2979e973fa6ec3fd")
    );
}

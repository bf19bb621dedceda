//! Ouroboros (Deneuville, Gaborit and Zémor, 2017), in F₂\[X\]/(Xⁿ − 1).
//!
//! The decoder is neither constant-time nor safe with a reused key. The paper fixes no hash and no
//! encoding, so there is nothing to interoperate with.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::index};
use sha2::{Digest, Sha256};

use super::{Exchange, Finish};

const MOST_ROUNDS: usize = 50;

/// A parameter set.
#[derive(Clone, Copy, Debug)]
pub struct Ouroboros {
    /// The degree.
    pub n: usize,
    /// The weight of x, y, r₁ and r₂.
    pub weight: usize,
    /// The weights of f(r₁, r₂) and of the secret ε.
    errors: [usize; 2],
    /// The count at which a bit is flipped. Without one, it follows each round's largest count.
    threshold: Option<u8>,
}

const fn set(n: usize, weight: usize, errors: [usize; 2], threshold: u8) -> Ouroboros {
    Ouroboros {
        n,
        weight,
        errors,
        threshold: Some(threshold),
    }
}

/// The paper's sets, with their names and the classical bits that it claims.
pub const PUBLISHED: [(&str, u32, Ouroboros); 12] = [
    ("Low-I", 80, set(5851, 47, [47, 47], 30)),
    ("Low-II", 80, set(5923, 47, [47, 47], 30)),
    ("Medium-I", 128, set(13691, 75, [75, 75], 45)),
    ("Medium-II", 128, set(14243, 75, [75, 75], 45)),
    ("Strong-I", 256, set(40013, 147, [147, 147], 85)),
    ("Strong-II", 256, set(40973, 147, [147, 147], 85)),
    ("optimised-Low-I", 80, set(4813, 41, [86, 37], 27)),
    ("optimised-Low-II", 80, set(5003, 41, [86, 37], 27)),
    ("optimised-Medium-I", 128, set(10301, 67, [141, 60], 42)),
    ("optimised-Medium-II", 128, set(10837, 67, [141, 60], 42)),
    ("optimised-Strong-I", 256, set(32771, 131, [275, 118], 77)),
    ("optimised-Strong-II", 256, set(33997, 131, [275, 118], 77)),
];

const fn length(n: usize, weight: usize) -> Ouroboros {
    Ouroboros {
        n,
        weight,
        errors: [weight; 2],
        threshold: None,
    }
}

/// The code lengths of Borges et al., who give no weights. Each has the largest that decodes about
/// 99 times in 100. They are far weaker than the levels that they are listed for.
pub const BORGES: [Ouroboros; 9] = [
    length(1438, 22),
    length(2013, 26),
    length(2301, 29),
    length(2876, 34),
    length(3451, 37),
    length(4026, 41),
    length(4602, 44),
    length(6902, 57),
    length(9203, 67),
];

/// n bits in words, the constant term first. The spare bits of the last word are zero.
type Dense = Vec<u64>;
/// The places of the bits that are set, in order.
type Sparse = Vec<usize>;

fn flip(dense: &mut Dense, sparse: &[usize]) {
    for place in sparse {
        dense[place / 64] ^= 1 << (place % 64);
    }
}

fn support(bits: &[u8]) -> Sparse {
    (0..bits.len()).filter(|&place| bits[place] == 1).collect()
}

fn weight(bits: &[u8]) -> usize {
    bits.iter().map(|&bit| u32::from(bit)).sum::<u32>() as usize
}

fn hash(label: u8, parts: &[&Sparse]) -> [u8; 32] {
    let places = parts.iter().copied().flatten();
    let bytes: Vec<_> = places
        .flat_map(|&place| (place as u32).to_le_bytes())
        .collect();
    Sha256::new()
        .chain_update([label])
        .chain_update(bytes)
        .finalize()
        .into()
}

impl Ouroboros {
    fn sparse(&self, weight: usize, rng: &mut StdRng) -> Sparse {
        let mut places = index::sample(rng, self.n, weight).into_vec();
        places.sort_unstable();
        places
    }

    /// The public h.
    fn expand(&self, seed: [u8; 32]) -> Dense {
        let words = StdRng::from_seed(seed).random_iter();
        self.trimmed(words.take(self.n.div_ceil(64)).collect())
    }

    /// f(r₁, r₂).
    fn hashed_error(&self, r1: &Sparse, r2: &Sparse) -> Sparse {
        self.sparse(self.errors[0], &mut StdRng::from_seed(hash(0, &[r1, r2])))
    }

    fn trimmed(&self, mut dense: Dense) -> Dense {
        dense[(self.n - 1) / 64] &= u64::MAX >> (63 - (self.n - 1) % 64);
        dense
    }

    fn multiply(&self, dense: &Dense, sparse: &Sparse) -> Dense {
        // Each rotation is a window on two copies in a row.
        let mut twice = dense.clone();
        twice.resize(2 * dense.len() + 1, 0);
        for (i, &word) in dense.iter().enumerate() {
            let moved = u128::from(word) << (self.n % 64);
            twice[self.n / 64 + i] |= moved as u64;
            twice[self.n / 64 + i + 1] |= (moved >> 64) as u64;
        }
        let mut product = vec![0; dense.len()];
        for start in sparse.iter().map(|place| self.n - place) {
            let (window, shift) = (&twice[start / 64..], start % 64);
            for ((sum, low), high) in product.iter_mut().zip(window).zip(&window[1..]) {
                *sum ^= (low >> shift) | ((high << 1) << (63 - shift));
            }
        }
        self.trimmed(product)
    }

    fn to_bytes(self, dense: &Dense) -> Vec<u8> {
        let mut bytes: Vec<_> = dense.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.truncate(self.n.div_ceil(8));
        bytes
    }

    fn read(&self, bytes: &[u8]) -> Dense {
        let mut padded = bytes.to_vec();
        padded.resize(8 * self.n.div_ceil(64), 0);
        let words = padded.as_chunks().0.iter();
        self.trimmed(words.map(|&word| u64::from_le_bytes(word)).collect())
    }

    /// For each j, how many bits of Xʲ·`key` are set in z, which `twice` holds twice.
    fn counts(&self, twice: &[u8], key: &Sparse) -> Vec<u8> {
        let mut counts = vec![0u8; self.n];
        for &place in key {
            for (count, &bit) in counts.iter_mut().zip(&twice[place..]) {
                *count = count.wrapping_add(bit);
            }
        }
        counts
    }

    /// Finds r₁, r₂ and a light e with z = y·r₁ + x·r₂ + e, by flipping bits, and leaves e in z.
    /// That has a byte for each bit.
    fn decode(&self, z: &mut [u8], keys: [&Sparse; 2]) -> Option<[Sparse; 2]> {
        let mut guesses = [vec![0; self.n], vec![0; self.n]];
        for _ in 0..MOST_ROUNDS {
            let full = guesses.iter().all(|guess| weight(guess) == self.weight);
            if full && weight(z) <= self.errors.iter().sum() {
                return Some(guesses.map(|guess| support(&guess)));
            }
            let twice = z.repeat(2);
            let counts = keys.map(|key| self.counts(&twice, key));
            let largest = counts
                .iter()
                .flatten()
                .fold(0, |most, &count| count.max(most));
            let adaptive = largest.saturating_sub(2).max(self.weight.div_ceil(2) as u8);
            let threshold = self.threshold.unwrap_or(adaptive);
            if largest < threshold {
                return None;
            }
            for ((guess, counts), key) in guesses.iter_mut().zip(&counts).zip(keys) {
                for j in (0..self.n).filter(|&j| counts[j] >= threshold) {
                    guess[j] ^= 1;
                    for place in key.iter().map(|place| place + j) {
                        z[place.checked_sub(self.n).unwrap_or(place)] ^= 1;
                    }
                }
            }
        }
        None
    }

    fn finish(&self, x: &Sparse, y: &Sparse, reply: &[u8]) -> Option<Vec<u8>> {
        let (u, v) = reply.split_at(self.n.div_ceil(8));
        let mut c = self.multiply(&self.read(u), y);
        c.iter_mut().zip(self.read(v)).for_each(|(c, v)| *c ^= v);
        let mut z: Vec<_> = (0..self.n)
            .map(|i| (c[i / 64] >> (i % 64)) as u8 & 1)
            .collect();
        let [r1, r2] = self.decode(&mut z, [y, x])?;
        for place in self.hashed_error(&r1, &r2) {
            z[place] ^= 1;
        }
        let secret = support(&z);
        (secret.len() == self.errors[1]).then(|| hash(1, &[&secret]).into())
    }
}

impl Exchange for Ouroboros {
    /// Sends h's seed, and s = x + h·y.
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let seed: [u8; 32] = rng.random();
        let [x, y] = [self.weight; 2].map(|weight| self.sparse(weight, rng));
        let mut s = self.multiply(&self.expand(seed), &y);
        flip(&mut s, &x);
        let first = [&seed[..], &self.to_bytes(&s)].concat();
        (first, Box::new(move |reply| self.finish(&x, &y, reply)))
    }

    /// Sends u = r₁ + h·r₂ and v = s·r₂ + f(r₁, r₂) + ε.
    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let (&seed, s) = first.split_first_chunk().expect("an honest key");
        let weights = [self.weight, self.weight, self.errors[1]];
        let [r1, r2, secret] = weights.map(|weight| self.sparse(weight, rng));
        let mut u = self.multiply(&self.expand(seed), &r2);
        flip(&mut u, &r1);
        let mut v = self.multiply(&self.read(s), &r2);
        flip(&mut v, &self.hashed_error(&r1, &r2));
        flip(&mut v, &secret);
        let reply = [self.to_bytes(&u), self.to_bytes(&v)].concat();
        (reply, hash(1, &[&secret]).into())
    }
}

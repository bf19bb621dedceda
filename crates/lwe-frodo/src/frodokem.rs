//! KeyGen, Encaps and Decaps, to be read beside draft-longa-cfrg-frodokem. The names are the draft's,
//! and step i is the i-th line of its listing.
//!
//! One thing is out of order. Reading the noise and hashing the result are two long chains of
//! permutations, which are faster side by side. So every product comes first, and
//! [`Noise::add_pack_and_hash`] then samples the error, adds it, packs and hashes, piece by piece.
//! Each `await` is such a chain, which may also share its [`Lanes`] with another operation's.
//!
//! Secrets on the heap are in buffers that wipe themselves. The key types wipe the stack.

use alloc::boxed::Box;

use bytemuck::{cast_slice, cast_slice_mut};
use latkex_core::matrix::{ColumnMatrix, Matrix, Panel};
use latkex_core::secret::{SecretBuffer, equal, reject_unless};
use latkex_core::subtle::Choice;
use latkex_simd::keccak::{Hasher, Lanes, join};
use latkex_simd::taint::declassify;

use crate::generate::SEED_A_SIZE;
use crate::noise::Noise;
use crate::params::{Level, MAX_SECRET_SIZE, MESSAGE_ENTRIES, Params};

const KEYGEN_DOMAIN: u8 = 0x5f;
const ENCRYPT_DOMAIN: u8 = 0x96;

/// L bytes, followed by unused ones.
type Short = [u8; MAX_SECRET_SIZE];

/// A public key's matrix A and its hash.
#[derive(Debug)]
pub struct Prepared {
    a: ColumnMatrix,
    pkh: Short,
}

struct SecretKeyFields<'a> {
    s: &'a [u8],
    pk: &'a [u8],
    s_transposed: &'a [u8],
    pkh: &'a [u8],
}

/// An n̄×n̄ matrix, row by row.
type Square = [i16; MESSAGE_ENTRIES];

impl Params {
    pub async fn generate(&self, lanes: &Lanes, seed: &[u8], pk: &mut [u8], sk: &mut [u8]) {
        let level = self.level;
        // 1. The seeds are s ‖ seedSE ‖ z.
        let (s, rest) = seed.split_at(level.secret_size());
        let (seed_se, z) = rest.split_at(self.noise_seed_size());
        // 10, 11. pk = seedA ‖ b, and sk = s ‖ pk ‖ Sᵀ ‖ pkh.
        let (sk_s, rest) = sk.split_at_mut(s.len());
        let (sk_pk, rest) = rest.split_at_mut(pk.len());
        let (sk_s_transposed, pkh) = rest.split_at_mut(2 * level.panel_entries());
        let (seed_a, b) = pk.split_at_mut(SEED_A_SIZE);

        // 2, 3. seedA = SHAKE(z), which is part of the public key, and A = Gen(seedA).
        level.hash.hash(&[z], seed_a);
        declassify(seed_a);
        let a = self.matrix_a(seed_a);

        // 4, 5. The noise starts with Sᵀ.
        let mut noise = Noise::new(level, KEYGEN_DOMAIN, seed_se);
        let mut space = level.space();
        let s_transposed = noise.panel(lanes, &mut space).await;
        sk_s_transposed.copy_from_slice(cast_slice(&space[..level.panel_entries()]));

        // 6 to 9. It goes on with E. b = Pack(A·S + E), and pkh = SHAKE(seedA ‖ b).
        let a_s = &mut space[..level.panel_entries()];
        a.mul_transposed(&s_transposed, a_s);
        let mut hasher = Hasher::new(level.hash);
        hasher.absorb(seed_a);
        noise
            .add_pack_and_hash(lanes, a_s, b, Some(&mut hasher))
            .await;
        hasher.finish().squeeze(pkh);

        sk_s.copy_from_slice(s);
        sk_pk.copy_from_slice(pk);
    }

    pub fn prepare(&self, pk: &[u8]) -> Prepared {
        Prepared {
            a: ColumnMatrix::new(&*self.matrix_a(pk)),
            pkh: Lanes::run(async |lanes| self.hash_public_key(lanes, pk).await),
        }
    }

    pub async fn hash_public_key(&self, lanes: &Lanes, pk: &[u8]) -> Short {
        let (mut hasher, mut pkh) = (Hasher::new(self.level.hash), [0; MAX_SECRET_SIZE]);
        hasher.absorb_in(lanes, pk).await;
        hasher
            .finish()
            .squeeze(&mut pkh[..self.level.secret_size()]);
        pkh
    }

    pub async fn encapsulate(
        &self,
        lanes: &Lanes,
        pk: &[u8],
        (prepared, known_pkh): (Option<&Prepared>, Option<&Short>),
        coins: &[u8],
        ct: &mut [u8],
        ss: &mut [u8],
    ) {
        let l = self.level.secret_size();
        // 1. The coins are u ‖ salt.
        let (u, salt) = coins.split_at(l);
        // 2. pkh = SHAKE(pk).
        let pkh = match known_pkh.or(prepared.map(|key| &key.pkh)) {
            Some(pkh) => *pkh,
            None => self.hash_public_key(lanes, pk).await,
        };
        let (c1_c2, ct_salt) = ct.split_at_mut(self.level.matrices_size());
        ct_salt.copy_from_slice(salt);

        // 3 to 14.
        let (inputs, mut hasher) = ([&pkh[..l], u, salt], Hasher::new(self.level.hash));
        let k = self
            .encrypt(lanes, pk, prepared, inputs, c1_c2, Some(&mut hasher))
            .await;

        // 15. ss = SHAKE(c1 ‖ c2 ‖ salt ‖ k).
        hasher.absorb(salt);
        hasher.absorb(&k[..l]);
        hasher.finish().squeeze(ss);
    }

    /// Also tells whether k' was taken.
    pub async fn decapsulate(
        &self,
        lanes: &Lanes,
        sk: &[u8],
        prepared: Option<&Prepared>,
        ct: &[u8],
        ss: &mut [u8],
    ) -> Choice {
        let l = self.level.secret_size();
        let SecretKeyFields {
            s,
            pk,
            s_transposed,
            pkh,
        } = self.level.split_secret_key(sk);
        let (c1_c2, salt) = ct.split_at(self.level.matrices_size());

        // 1 to 4.
        let u_prime = self.level.decrypt(s_transposed, c1_c2);

        // 5 to 14 encrypt u' again, to B″ and C'. The hash for step 16 starts beside that.
        let mut expected = SecretBuffer::zeroed(c1_c2.len());
        let inputs = [pkh, &u_prime[..l], salt];
        let encrypting = self.encrypt(lanes, pk, prepared, inputs, &mut expected, None);
        let mut hasher = Hasher::new(self.level.hash);
        let (mut k, ()) = join(encrypting, hasher.absorb_in(lanes, c1_c2)).await;

        // 15. k̂ = k' if B' = B″ and C = C', and otherwise s. Packing is one to one.
        let is_valid = equal(&expected, c1_c2);
        reject_unless(is_valid, &mut k[..l], s);

        // 16. ss = SHAKE(c1 ‖ c2 ‖ salt ‖ k̂).
        hasher.absorb(salt);
        hasher.absorb(&k[..l]);
        hasher.finish().squeeze(ss);
        is_valid
    }

    pub fn public_key<'a>(&self, sk: &'a [u8]) -> &'a [u8] {
        self.level.split_secret_key(sk).pk
    }

    /// Steps 3 to 14 of Encaps, which write c1 ‖ c2. Returns k. If there is a `hasher`, it absorbs
    /// those two.
    async fn encrypt(
        &self,
        lanes: &Lanes,
        pk: &[u8],
        prepared: Option<&Prepared>,
        [pkh, u, salt]: [&[u8]; 3],
        c1_c2: &mut [u8],
        hasher: Option<&mut Hasher>,
    ) -> Short {
        let level = self.level;
        // 3. seedSE ‖ k = SHAKE(pkh ‖ u ‖ salt).
        let (mut seed_se, mut k) = ([0; 2 * MAX_SECRET_SIZE], [0; MAX_SECRET_SIZE]);
        let seed_se = &mut seed_se[..self.noise_seed_size()];
        {
            let mut derived = level.hash.reader(&[pkh, u, salt]);
            derived.squeeze(seed_se);
            derived.squeeze(&mut k[..u.len()]);
        }

        // 4, 5. The noise starts with S'.
        let mut noise = Noise::new(level, ENCRYPT_DOMAIN, seed_se);
        let mut space = level.space();
        let s_prime = noise.panel(lanes, &mut space).await;

        // 11 to 13. B = Unpack(b). C is S'·B + E″ + Encode(u), and this is all of it but E″.
        let (noiseless_b_prime, noiseless_c) = space.split_at_mut(level.panel_entries());
        let b = &pk[SEED_A_SIZE..];
        s_prime.mul_transposed(&level.unpack_columns(b, noiseless_b_prime), noiseless_c);
        for (entry, encoded) in noiseless_c.iter_mut().zip(level.encode(u)) {
            *entry = entry.wrapping_add(encoded);
        }

        // 7, 8. B' is S'·A + E', and this is all of it but E'.
        match prepared {
            Some(key) => {
                key.a.left_mul(lanes, &s_prime, noiseless_b_prime).await;
                Panel::from_columns(noiseless_b_prime)
            }
            None => self.matrix_a(pk).left_mul(&s_prime),
        }
        .write_rows(noiseless_b_prime);
        // Freed before the pause, or a batch would hold one for each operation.
        drop(s_prime);

        // 6, 9, 10, 14. The noise goes on with E' and E″. c1 = Pack(B'), and c2 = Pack(C).
        noise.add_pack_and_hash(lanes, &space, c1_c2, hasher).await;
        k
    }

    /// A, from the seed with which `pk` starts.
    fn matrix_a(&self, pk: &[u8]) -> Box<dyn Matrix> {
        let seed = pk.first_chunk().expect("the key types check every length");
        self.generator.matrix(seed, self.level.n)
    }
}

impl Level {
    /// Steps 1 to 4 of Decaps, which give u'.
    fn decrypt(&self, stored_s_transposed: &[u8], c1_c2: &[u8]) -> Short {
        let mut space = self.space();
        let entries = &mut space[..self.panel_entries()];
        cast_slice_mut(entries).copy_from_slice(stored_s_transposed);
        let s_transposed = Panel::from_rows(entries);

        // 1, 2. B' = Unpack(c1), and C = Unpack(c2).
        self.entries.unpack(c1_c2, &mut space);
        let (b_prime, c) = space.split_at(self.panel_entries());

        // 3. M = C - B'·S.
        let mut b_prime_s = [0; MESSAGE_ENTRIES];
        Panel::from_rows(b_prime).mul_transposed(&s_transposed, &mut b_prime_s);
        let m = core::array::from_fn(|i| c[i].wrapping_sub(b_prime_s[i]));

        // 4. u' = Decode(M).
        self.decode(&m)
    }

    /// Encode: each B bits of u, from the lowest, become the top bits of an entry.
    fn encode(&self, u: &[u8]) -> Square {
        let mut digits = [0; MESSAGE_ENTRIES];
        self.digits.unpack(u, &mut digits);
        digits.map(|digit| digit << self.step_bits)
    }

    /// Decode: each entry is rounded to its top B bits, halves upwards. Packing drops any carry.
    fn decode(&self, m: &Square) -> Short {
        let half_step = 1 << (self.step_bits - 1);
        let digits = m.map(|entry| entry.wrapping_add(half_step) >> self.step_bits);
        let mut u = [0; MAX_SECRET_SIZE];
        self.digits.pack(&digits, &mut u[..self.secret_size()]);
        u
    }

    /// The transpose of a packed n×n̄ matrix.
    fn unpack_columns(&self, packed: &[u8], space: &mut [i16]) -> Panel {
        let entries = &mut space[..self.panel_entries()];
        self.entries.unpack(packed, entries);
        Panel::from_columns(entries)
    }

    /// Room for a ciphertext's entries. Each matrix passes through it on the way to its panel, which
    /// saves allocating and wiping a buffer for each.
    fn space(&self) -> SecretBuffer<i16> {
        SecretBuffer::zeroed(self.panel_entries() + MESSAGE_ENTRIES)
    }

    fn split_secret_key<'a>(&self, sk: &'a [u8]) -> SecretKeyFields<'a> {
        let (s, rest) = sk.split_at(self.secret_size());
        let (pk, rest) = rest.split_at(self.public_key_size());
        let (s_transposed, pkh) = rest.split_at(2 * self.panel_entries());
        SecretKeyFields {
            s,
            pk,
            s_transposed,
            pkh,
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use latkex_core::sample::kernels::from_table;
    use latkex_testkit::assert_on_each_backend;

    use super::*;
    use crate::params::{FRODO_640, FRODO_976, FRODO_1344};

    const LEVELS: [(&Level, u32, u32); 3] = [
        (&FRODO_640, 15, 2),
        (&FRODO_976, 16, 3),
        (&FRODO_1344, 16, 4),
    ];

    #[test]
    fn every_word_decodes_to_the_nearest_multiple_of_the_step() {
        let words = Vec::from_iter(i16::MIN..=i16::MAX);
        for (level, d, b) in LEVELS {
            let (q, step) = (1 << d, 1 << (d - b));
            let nearest = |word: &i16| (u32::from(*word as u16) + step / 2) / step * step % q;
            assert_on_each_backend(Vec::from_iter(words.iter().map(nearest)), || {
                let squares = words.as_chunks().0.iter();
                let again = squares.flat_map(|m| level.encode(&level.decode(m)[..8 * b as usize]));
                again.map(|word| u32::from(word as u16)).collect()
            });
        }
    }

    #[test]
    fn every_word_gives_the_sample_that_the_table_defines() {
        for (Level { thresholds, .. }, ..) in LEVELS {
            let sample = |word: u16| {
                let magnitude = thresholds
                    .iter()
                    .filter(|&&t| (t as u16) < word / 2)
                    .count();
                magnitude as i16 * [1, -1][usize::from(word % 2)]
            };
            assert_on_each_backend(Vec::from_iter((0..=u16::MAX).map(sample)), || {
                let mut words = Vec::from_iter((0..=u16::MAX).map(|word| word as i16));
                from_table(thresholds, &mut words);
                words
            });
        }
    }
}

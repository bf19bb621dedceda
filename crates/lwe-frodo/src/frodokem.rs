//! KeyGen, Encaps and Decaps, with the specification's names.
//!
//! Secrets on the heap are in buffers that wipe themselves. The key types wipe the stack.

use alloc::boxed::Box;

use bytemuck::{cast_slice, cast_slice_mut};
use latkex_core::matrix::{Matrix, Panel, StoredMatrix};
use latkex_core::secret::{SecretBuffer, equal, reject_unless};
use latkex_simd::keccak::Hasher;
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
    a: StoredMatrix,
    pkh: Short,
}

struct SecretKeyFields<'a> {
    s: &'a [u8],
    pk: &'a [u8],
    s_transposed: &'a [u8],
    pkh: &'a [u8],
}

impl Params {
    pub fn generate(&self, seed: &[u8], pk: &mut [u8], sk: &mut [u8]) {
        let level = self.level;
        let (s, rest) = seed.split_at(level.secret_size());
        let (seed_se, z) = rest.split_at(self.noise_seed_size());
        let (sk_s, rest) = sk.split_at_mut(s.len());
        let (sk_pk, rest) = rest.split_at_mut(pk.len());
        let (sk_s_transposed, pkh) = rest.split_at_mut(2 * level.panel_entries());

        let (seed_a, packed_b) = pk.split_at_mut(SEED_A_SIZE);
        level.hash.hash(&[z], seed_a);
        // It is part of the public key.
        declassify(seed_a);

        let mut noise = Noise::new(level, KEYGEN_DOMAIN, seed_se);
        let mut entries = SecretBuffer::zeroed(level.panel_entries());
        noise.fill(&mut entries);
        sk_s_transposed.copy_from_slice(cast_slice(&entries));
        let s_transposed = Panel::from_rows(&entries);

        // pk = seedA ‖ Pack(A·S + E), and pkh = H(pk).
        self.matrix_a(seed_a)
            .mul_transposed(&s_transposed, &mut entries);
        let mut hasher = Hasher::new(level.hash);
        hasher.absorb(seed_a);
        noise.add_pack_and_hash(&entries, packed_b, &mut hasher, None);
        hasher.finish().squeeze(pkh);

        sk_s.copy_from_slice(s);
        sk_pk.copy_from_slice(pk);
    }

    pub fn prepare(&self, pk: &[u8]) -> Prepared {
        Prepared {
            a: StoredMatrix::new(&*self.matrix_a(pk)),
            pkh: self.level.hash_public_key(pk),
        }
    }

    pub fn encapsulate(
        &self,
        pk: &[u8],
        prepared: Option<&Prepared>,
        coins: &[u8],
        ct: &mut [u8],
        ss: &mut [u8],
    ) {
        let l = self.level.secret_size();
        let (u, salt) = coins.split_at(l);
        let pkh = prepared.map_or_else(|| self.level.hash_public_key(pk), |key| key.pkh);
        let (matrices, ct_salt) = ct.split_at_mut(self.level.matrices_size());
        ct_salt.copy_from_slice(salt);

        let (k, mut hasher) = self.encrypt(pk, prepared, [&pkh[..l], u, salt], matrices, None);

        // ss = H(ct ‖ k)
        hasher.absorb(salt);
        hasher.absorb(&k[..l]);
        hasher.finish().squeeze(ss);
    }

    pub fn decapsulate(&self, sk: &[u8], prepared: Option<&Prepared>, ct: &[u8], ss: &mut [u8]) {
        let l = self.level.secret_size();
        let SecretKeyFields {
            s,
            pk,
            s_transposed,
            pkh,
        } = self.level.split_secret_key(sk);
        let (matrices, salt) = ct.split_at(self.level.matrices_size());

        let u = self.level.decrypt(s_transposed, matrices);
        let mut expected = SecretBuffer::zeroed(matrices.len());
        let (mut k, mut hasher) = self.encrypt(
            pk,
            prepared,
            [pkh, &u[..l], salt],
            &mut expected,
            Some(matrices),
        );

        // ss = H(ct ‖ k), or H(ct ‖ s) if ct is not what u' encrypts to.
        reject_unless(equal(&expected, matrices), &mut k[..l], s);
        hasher.absorb(salt);
        hasher.absorb(&k[..l]);
        hasher.finish().squeeze(ss);
    }

    pub fn public_key<'a>(&self, sk: &'a [u8]) -> &'a [u8] {
        self.level.split_secret_key(sk).pk
    }

    /// Writes c1 ‖ c2. Returns k, and a hash that has absorbed them, or `received` in their place.
    fn encrypt(
        &self,
        pk: &[u8],
        prepared: Option<&Prepared>,
        [pkh, u, salt]: [&[u8]; 3],
        matrices: &mut [u8],
        received: Option<&[u8]>,
    ) -> (Short, Hasher) {
        let level = self.level;
        let (mut seed_se, mut k) = ([0; 2 * MAX_SECRET_SIZE], [0; MAX_SECRET_SIZE]);
        let seed_se = &mut seed_se[..self.noise_seed_size()];
        let mut derived = level.hash.reader(&[pkh, u, salt]);
        derived.squeeze(seed_se);
        derived.squeeze(&mut k[..u.len()]);

        // c1's entries are followed by c2's, as E' is by E'' in the noise.
        let mut entries = SecretBuffer::zeroed(level.panel_entries() + MESSAGE_ENTRIES);
        let (c1, c2) = entries.split_at_mut(level.panel_entries());
        let mut noise = Noise::new(level, ENCRYPT_DOMAIN, seed_se);
        noise.fill(c1);
        let s_prime = Panel::from_rows(c1);

        // c2 = S'·B + Encode(u) + E''
        level.entries.unpack(&pk[SEED_A_SIZE..], c1);
        s_prime.mul_transposed(&Panel::from_columns(c1), c2);
        let mut digits = [0; MESSAGE_ENTRIES];
        level.digits.unpack(u, &mut digits);
        for (entry, digit) in c2.iter_mut().zip(digits) {
            *entry = entry.wrapping_add(digit << level.step_bits);
        }

        // c1 = S'·A + E'
        match prepared {
            Some(key) => key.a.left_mul(&s_prime),
            None => self.matrix_a(pk).left_mul(&s_prime),
        }
        .write_rows(c1);

        let mut hasher = Hasher::new(level.hash);
        noise.add_pack_and_hash(&entries, matrices, &mut hasher, received);
        (k, hasher)
    }

    /// A, from the seed with which `pk` starts.
    fn matrix_a(&self, pk: &[u8]) -> Box<dyn Matrix> {
        let seed = pk.first_chunk().expect("the key types check every length");
        self.generator.matrix(seed, self.level.n)
    }
}

impl Level {
    /// u' = Decode(c2 - c1·S).
    fn decrypt(&self, s_transposed: &[u8], matrices: &[u8]) -> Short {
        let mut entries = SecretBuffer::<i16>::zeroed(self.panel_entries() + MESSAGE_ENTRIES);
        cast_slice_mut(&mut entries[..self.panel_entries()]).copy_from_slice(s_transposed);
        let s_transposed = Panel::from_rows(&entries[..self.panel_entries()]);

        self.entries.unpack(matrices, &mut entries);
        let (c1, c2) = entries.split_at(self.panel_entries());
        let mut digits = [0; MESSAGE_ENTRIES];
        Panel::from_rows(c1).mul_transposed(&s_transposed, &mut digits);

        // Halves round up. Packing takes each digit modulo 2^B.
        let half_step = 1 << (self.step_bits - 1);
        for (digit, entry) in digits.iter_mut().zip(c2) {
            *digit = entry.wrapping_sub(*digit).wrapping_add(half_step) >> self.step_bits;
        }
        let mut u = [0; MAX_SECRET_SIZE];
        self.digits.pack(&digits, &mut u[..self.secret_size()]);
        u
    }

    fn hash_public_key(&self, pk: &[u8]) -> Short {
        let mut pkh = [0; MAX_SECRET_SIZE];
        self.hash.hash(&[pk], &mut pkh[..self.secret_size()]);
        pkh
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

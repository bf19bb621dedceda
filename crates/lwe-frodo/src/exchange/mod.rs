//! The key exchange of the 2016 paper, with the names of its Figure I.
//!
//! Secrets on the heap are in buffers that wipe themselves. The key types wipe the stack.

pub mod cached;
#[cfg(feature = "research")]
pub mod custom;
mod matrices;
pub(crate) mod params;
mod reconcile;
pub mod sets;
#[cfg(test)]
mod tests;
pub mod variant;

use bytemuck::{cast_slice, cast_slice_mut, try_cast_slice};
use latkex_core::matrix::{AesMatrix, Matrix, Panel, STRIP_ROWS, StoredMatrix};
use latkex_core::pack::Packing;
use latkex_core::sample::kernels::from_table;
use latkex_core::secret::SecretBuffer;
use latkex_simd::chacha20;

use crate::generate::SEED_A_SIZE;
use matrices::{
    Words, add_left_product, add_right_product, column_panels, pack, pieces_mut, row_panels,
    unpack, zeros,
};
use params::Exchange;

/// The bytes from which one party's noise is expanded.
pub(crate) const NOISE_SEED_SIZE: usize = 32;
const HINTS: &Packing = &Packing::lsb_first(1);

/// Fills whole lines with random words.
type Random<'a> = &'a mut dyn FnMut(&mut [i16]);

/// Each request is answered from the next ChaCha20 stream of `seed`.
pub(crate) fn key_streams(seed: &[u8]) -> impl FnMut(&mut [i16]) {
    let key = seed.try_into().expect("the key types check every length");
    let mut nonce = 0u64;
    move |words| {
        nonce += 1;
        chacha20(key, &nonce.to_le_bytes(), cast_slice_mut(words));
    }
}

impl Exchange {
    /// Alice's start. `public` begins with the seed of A already, and gets Pack(A·S + E).
    pub(crate) fn start(
        &self,
        a: Option<&StoredMatrix>,
        random: Random,
        public: &mut [u8],
        secret: &mut [u8],
    ) {
        let (n, entries) = (self.level.n, self.level.n * self.n_bar);
        // One buffer holds S, then E and B: each further one would have to be cleared twice.
        let mut words = self.noise(entries, random);
        secret.copy_from_slice(cast_slice(&words[..entries]));
        let s_transposed = row_panels(&words[..entries], n);

        self.fill_with_noise(&mut words, random);
        self.with_a(public, a, self.n_bar, &mut |a| {
            add_right_product(a, &s_transposed, self.n_bar, &mut words[..entries]);
        });
        self.send(&mut words, &mut public[SEED_A_SIZE..]);
    }

    /// Bob's part: the reply is Pack(S'·A + E') and the hints of V = S'·B + E''.
    pub(crate) fn respond(
        &self,
        public: &[u8],
        a: Option<&StoredMatrix>,
        random: Random,
        reply: &mut [u8],
        key: &mut [u8],
    ) {
        let (n, entries) = (self.level.n, self.level.n * self.m_bar);
        let (packed, packed_hints) = reply.split_at_mut(self.sent.size(entries));
        let mut words = self.noise(entries, random);
        let s_prime = row_panels(&words[..entries], n);

        self.fill_with_noise(&mut words, random);
        self.with_a(public, a, self.m_bar, &mut |a| {
            add_left_product(&s_prime, a, &mut words[..entries]);
        });
        self.send(&mut words, packed);

        let mut v = self.noise(self.key_entries(), random);
        let mut b = self.receive(&public[SEED_A_SIZE..], n * self.n_bar);
        self.refill_dropped_bits(&mut b, random);
        let b_transposed = column_panels(&b, n, self.n_bar);
        self.add_key_product(&s_prime, &b_transposed, &mut v);

        let mut hints = zeros(v.len());
        for (v, hint) in v.iter_mut().zip(&mut *hints) {
            *hint = reconcile::hint(*v, self.level.step_bits);
            *v = reconcile::round(*v, self.level.step_bits);
        }
        pack(HINTS, &hints, packed_hints);
        pack(&self.level.digits, &v, key);
    }

    /// Alice's finish: Rec(B'·S, hints).
    pub(crate) fn finish(&self, secret: &[u8], reply: &[u8], key: &mut [u8]) {
        let (n, entries) = (self.level.n, self.level.n * self.m_bar);
        let (packed, packed_hints) = reply.split_at(self.sent.size(entries));
        let s_transposed = match try_cast_slice(secret) {
            Ok(words) => row_panels(words, n),
            // A key may start at an odd address, as part of a larger one.
            Err(_) => {
                let mut words = SecretBuffer::<i16>::zeroed(n * self.n_bar);
                cast_slice_mut(&mut words).copy_from_slice(secret);
                row_panels(&words, n)
            }
        };
        let b_prime = row_panels(&self.receive(packed, entries)[..entries], n);

        let mut w = zeros(self.key_entries());
        self.add_key_product(&b_prime, &s_transposed, &mut w);

        let hints = unpack(HINTS, packed_hints, self.key_entries());
        for (w, hint) in w.iter_mut().zip(&*hints) {
            *w = reconcile::recover(*w, *hint, self.level.step_bits);
        }
        pack(&self.level.digits, &w, key);
    }

    /// Adds `left`·`right`ᵀ to the m̄×n̄ matrix `sums`.
    fn add_key_product(&self, left: &[Panel], right: &[Panel], sums: &mut [i16]) {
        let strips = pieces_mut(&mut sums[..self.key_entries()], STRIP_ROWS * self.n_bar);
        for (left, strip) in left.iter().zip(strips) {
            add_right_product(left, right, self.n_bar, strip);
        }
    }

    fn noise(&self, count: usize, random: Random) -> Words {
        let mut words = zeros(count);
        self.fill_with_noise(&mut words, random);
        words
    }

    fn fill_with_noise(&self, words: &mut [i16], random: Random) {
        random(words);
        from_table(self.level.thresholds(), words);
    }

    /// A, from the seed with which `public` starts.
    fn matrix_a(&self, public: &[u8]) -> AesMatrix {
        let seed = public.first_chunk();
        AesMatrix::new(
            seed.expect("the key types check every length"),
            self.level.n,
        )
    }

    /// Lends A for a product with a secret of this `width`. Each eight of that take a pass over A,
    /// and for several passes it is cheaper to store A than to expand it again.
    fn with_a(
        &self,
        public: &[u8],
        stored: Option<&StoredMatrix>,
        width: usize,
        multiply: &mut dyn FnMut(&dyn Matrix),
    ) {
        match stored {
            Some(a) => multiply(a),
            None if width > STRIP_ROWS => multiply(&StoredMatrix::new(&self.matrix_a(public))),
            None => multiply(&self.matrix_a(public)),
        }
    }

    /// Rounds each entry to a multiple of 2^C, and packs the bits above those zeros.
    fn send(&self, entries: &mut [i16], bytes: &mut [u8]) {
        if self.dropped_bits > 0 {
            for entry in &mut *entries {
                *entry = reconcile::round(*entry, self.dropped_bits);
            }
        }
        pack(&self.sent, entries, bytes);
    }

    fn receive(&self, bytes: &[u8], count: usize) -> Words {
        let mut entries = unpack(&self.sent, bytes, count);
        if self.dropped_bits > 0 {
            for entry in &mut *entries {
                *entry <<= self.dropped_bits;
            }
        }
        entries
    }

    /// Moves each entry to a random one of the values that round to it. The proof needs Bob's B to
    /// be uniform, which multiples of 2^C are not.
    fn refill_dropped_bits(&self, entries: &mut [i16], random: Random) {
        if self.dropped_bits > 0 {
            let mut offsets = zeros(entries.len());
            random(&mut offsets);
            for (entry, offset) in entries.iter_mut().zip(&*offsets) {
                *entry = entry.wrapping_add(offset >> (16 - self.dropped_bits));
            }
        }
    }
}

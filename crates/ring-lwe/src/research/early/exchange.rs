//! The three steps, on a given `a` and given random words.

use alloc::vec;

use bytemuck::{cast_slice, cast_slice_mut};
use latkex_core::Error;
use latkex_core::pack::{Packing, WidePacking};
use latkex_core::ring::{Polynomial, RingElement, WidePolynomial, WideWord};
use latkex_core::secret::SecretBuffer;
use latkex_simd::keccak::Function;
use latkex_simd::taint::declassify;

use super::noise::{Noise, Random};
use super::reconcile::Rule;

pub const SEED_SIZE: usize = 32;
const BITS: &Packing = &Packing::lsb_first(1);
const COINS: &Packing = &Packing::lsb_first(2);

/// A parameter set.
#[doc(hidden)]
pub trait Parameters: 'static {
    type Ring: WidePolynomial;
    const NOISE: Noise;
    const RULE: Rule;

    const PACKING: WidePacking = WidePacking::for_modulus(Self::Ring::Q);
    const POLYNOMIAL_SIZE: usize = Self::PACKING.size(Self::Ring::N);
    const KEY_SIZE: usize = BITS.size(Self::Ring::N);
    const REPLY_SIZE: usize = Self::POLYNOMIAL_SIZE
        + match Self::RULE {
            Rule::Encryption => Self::POLYNOMIAL_SIZE,
            _ => Self::KEY_SIZE,
        };
}

type Image<P> = <<P as Parameters>::Ring as Polynomial>::Ntt;

/// The images of `a` and of a public key's b.
pub struct Expanded<P: Parameters> {
    a: Image<P>,
    b: Image<P>,
}

impl<P: Parameters> Expanded<P> {
    pub fn new(a: &P::Ring, packed_b: &[u8]) -> Self {
        Self {
            a: a.ntt(),
            b: decode::<P>(packed_b).ntt(),
        }
    }
}

impl<P: Parameters> core::fmt::Debug for Expanded<P> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Expanded").finish_non_exhaustive()
    }
}

/// The words of SHAKE128(`seed`), cut to the width of q, that are below q.
pub fn expand_a<P: Parameters>(seed: &[u8]) -> P::Ring {
    fn fill_vartime<W: WideWord>(seed: &[u8], q: u64, mut a: &mut [W]) {
        let mask = WidePacking::for_modulus(q).mask();
        let mut reader = Function::Shake128.reader(&[seed]);
        let mut block = [0u32; Function::Shake128.rate() / 4];
        while !a.is_empty() {
            reader.squeeze(cast_slice_mut(&mut block));
            // Up to half of the words are dropped, so a branch on each would be mispredicted.
            let mut kept = 0;
            for word in block.map(|word| u64::from(word) & mask) {
                let Some(next) = a.get_mut(kept) else { break };
                *next = W::truncate(word as i64);
                kept += usize::from(word < q);
            }
            a = &mut a[kept..];
        }
    }
    // The seed is part of the public key.
    declassify(seed);
    let mut a = P::Ring::ZERO;
    fill_vartime(seed, P::Ring::Q, a.words_mut());
    a
}

/// Refuses a coefficient from q up. BCNS's authors send 2³² - 1 for 0, so that one passes.
pub fn check_range<P: Parameters>(
    scheme: &'static str,
    item: &'static str,
    packed: &[u8],
) -> Result<(), Error> {
    let q = P::Ring::Q;
    if q == u64::from(u32::MAX) || P::PACKING.all_below_vartime(packed, q) {
        return Ok(());
    }
    Err(Error::CoefficientOutOfRange { scheme, item })
}

/// The part of a reply that holds polynomials.
pub fn polynomials_of<P: Parameters>(reply: &[u8]) -> &[u8] {
    match P::RULE {
        Rule::Encryption => reply,
        _ => &reply[..P::POLYNOMIAL_SIZE],
    }
}

fn decode<P: Parameters>(packed: &[u8]) -> P::Ring {
    let mut polynomial = P::Ring::ZERO;
    P::PACKING.unpack(packed, polynomial.words_mut());
    polynomial
}

/// `small`, doubled so many times.
pub fn widen<P: Parameters>(small: &[i8], doublings: u32) -> P::Ring {
    let mut polynomial = P::Ring::ZERO;
    for (word, &small) in polynomial.words_mut().iter_mut().zip(small) {
        *word = WideWord::truncate(i64::from(small) << doublings);
    }
    polynomial
}

/// `public`·`secret` + e for a fresh e, or 2e where the parity is the key.
fn noisy_product<P: Parameters>(public: &Image<P>, secret: &Image<P>, random: Random) -> P::Ring {
    let error = P::NOISE.sample(P::Ring::N, random);
    let mut product = P::Ring::product(public, secret);
    product.add_assign(&widen::<P>(&error, (P::RULE == Rule::Parity).into()));
    product
}

fn encode<P: Parameters>(mut polynomial: P::Ring, packed: &mut [u8]) {
    polynomial.canonicalize();
    P::PACKING.pack(polynomial.words(), packed);
}

/// Brings the values into the range that the rule takes.
fn reduce<P: Parameters>(values: &mut P::Ring) {
    match P::RULE {
        Rule::Parity => values.centre(),
        _ => values.canonicalize(),
    }
}

/// b = a·s + e. The secret key is s, a signed byte for each coefficient.
pub fn start<P: Parameters>(a: &P::Ring, random: Random, packed_b: &mut [u8], secret: &mut [u8]) {
    let s = P::NOISE.sample(P::Ring::N, random);
    secret.copy_from_slice(cast_slice(&s));
    let b = noisy_product::<P>(&a.ntt(), &widen::<P>(&s, 0).ntt(), random);
    encode::<P>(b, packed_b);
}

/// u = a·s' + e', and what the rule makes of v = b·s' + e''.
pub fn respond<P: Parameters>(
    public: &Expanded<P>,
    random: Random,
    reply: &mut [u8],
    key: &mut [u8],
) {
    let n = P::Ring::N;
    let (packed_u, rest) = reply.split_at_mut(P::POLYNOMIAL_SIZE);
    let s = widen::<P>(&P::NOISE.sample(n, random), 0).ntt();
    encode::<P>(noisy_product::<P>(&public.a, &s, random), packed_u);
    let mut v = noisy_product::<P>(&public.b, &s, random);
    reduce::<P>(&mut v);

    let mut packed_coins = SecretBuffer::zeroed(COINS.size(n) / size_of::<u64>());
    random(&mut packed_coins);
    let [mut coins, mut hints, mut bits] = [n; 3].map(SecretBuffer::zeroed);
    COINS.unpack(cast_slice(&packed_coins), &mut coins);
    P::RULE.send(P::Ring::Q, v.words_mut(), &coins, &mut hints, &mut bits);
    match P::RULE {
        Rule::Encryption => P::PACKING.pack(v.words(), rest),
        _ => BITS.pack(&hints, rest),
    }
    BITS.pack(&bits, key);
}

/// What the rule makes of u·s. DXL's last error is left out: it is even and changes no bit.
pub fn finish<P: Parameters>(secret: &[u8], reply: &[u8], key: &mut [u8]) {
    let n = P::Ring::N;
    let (packed_u, rest) = reply.split_at(P::POLYNOMIAL_SIZE);
    let s = widen::<P>(cast_slice(secret), 0).ntt();
    let mut w = P::Ring::product(&decode::<P>(packed_u).ntt(), &s);
    let (mut hints, mut bits) = (vec![0; n], SecretBuffer::zeroed(n));
    if P::RULE == Rule::Encryption {
        let own = core::mem::replace(&mut w, decode::<P>(rest));
        w.sub_assign(&own);
    } else {
        BITS.unpack(rest, &mut hints);
    }
    reduce::<P>(&mut w);
    P::RULE.receive(P::Ring::Q, w.words(), &hints, &mut bits);
    BITS.pack(&bits, key);
}

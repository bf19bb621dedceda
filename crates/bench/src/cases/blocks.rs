//! The steps that the papers time by themselves. Each calls the code that its scheme runs.

use std::hint::black_box;

use latkex_ake::Suite;
use latkex_ake::research::{self as suites, steps as zzdsd};
use latkex_core::Kem;
use latkex_core::matrix::{AesMatrix, Matrix, Panel, STRIP_ROWS, StoredMatrix};
use latkex_core::pack::Packing;
use latkex_core::ring::{NttImage, Polynomial, RingElement, WidePolynomial, WideWord};
use latkex_lwe_frodo::{FrodoParanoid, FrodoRecommended};
use latkex_ring_lwe::research::samplers::*;
use latkex_ring_lwe::research::{self as sets, steps};
use latkex_ring_lwe::{NewHope2015, NewHopeUsenix};
use latkex_simd::{LINE, chacha20, keccak::Function};
use rand::{RngExt, rngs::StdRng};

use super::{Case, Kind, Round, Stopwatch, Tuning};

/// Times an expression whose value, or whose effect on its variables, the optimiser must keep.
macro_rules! time {
    ($watch:ident, $operation:literal, $step:expr) => {
        $watch.repeat($operation, &mut || {
            black_box(&$step);
        })
    };
}

/// The operations of every ring. `product` goes from coefficients to coefficients.
fn ring<P: Polynomial>(x: &P, watch: &mut Stopwatch) {
    let (mut left, mut right, mut result) = (P::Ntt::ZERO, P::Ntt::ZERO, x.clone());
    left.set_ntt(x);
    right.set_ntt(x);
    time!(watch, "ntt", left.set_ntt(x));
    time!(watch, "inverse-ntt", result.set_inverse_ntt(&left));
    time!(watch, "pointwise", left.mul_assign(&right));
    time!(watch, "add", result.add_assign(x));
    time!(watch, "product", {
        left.set_ntt(x);
        right.set_ntt(x);
        left.mul_assign(&right);
        result.set_inverse_ntt(&left);
    });
}

fn newhope<K: Kem, G: steps::Generation>() -> Case {
    let prepare = |mut rng: StdRng| -> Round {
        Box::new(move |watch| {
            let (seed, mut v, mut hints) = (rng.random(), G::Poly::ZERO, G::Poly::ZERO);
            let (mut a, mut noise, mut beta) = (G::Ntt::ZERO, [G::Poly::ZERO], [[0; LINE]]);
            v.words_mut()
                .fill_with(|| rng.random_range(0..G::Poly::Q as i16));
            time!(watch, "generate-a", G::expand_a(&seed, a.words_mut()));
            time!(watch, "binomial", G::noise(&seed, &mut noise));
            time!(watch, "uniform", chacha20(&seed, &[0; 8], &mut beta));
            ring(&v, watch);
            time!(watch, "helper", steps::help(v.words(), &seed, &mut hints));
            time!(watch, "reconcile", steps::reconcile(v.words(), &hints));
        })
    };
    #[rustfmt::skip]
    let operations = &[
        "generate-a", "binomial", "uniform", "ntt", "inverse-ntt", "pointwise", "product", "add",
        "helper", "reconcile",
    ];
    Case::ours(Kind::Block, K::NAME, operations, Box::new(prepare))
}

fn uniform<P: WidePolynomial>(rng: &mut StdRng) -> P {
    let mut polynomial = P::ZERO;
    let draw = || WideWord::truncate(rng.random_range(0..P::Q as i64));
    polynomial.words_mut().fill_with(draw);
    polynomial
}

/// BCNS, DXL and LPR.
fn early<K: Kem + steps::Parameters>() -> Case {
    let prepare = |mut rng: StdRng| -> Round {
        Box::new(move |watch| {
            const COINS: &Packing = &Packing::lsb_first(2);
            let (n, q, seed) = (K::Ring::N, K::Ring::Q, rng.random::<[u8; 32]>());
            let (random, mut v) = (&mut steps::streams(&seed), uniform::<K::Ring>(&mut rng));
            let (noise, mut words) = (K::NOISE.sample(n, random), vec![0u64; COINS.size(n) / 8]);
            let [mut coins, mut hints, mut bits] = [n; 3].map(|n| vec![0; n]);
            time!(watch, "generate-a", steps::expand_a::<K>(&seed));
            time!(watch, "gaussian", K::NOISE.sample(n, random));
            time!(watch, "uniform", {
                random(&mut words);
                COINS.unpack(bytemuck::cast_slice(&words), &mut coins);
            });
            time!(watch, "double", steps::widen::<K>(&noise, 1));
            ring(&v, watch);
            time!(
                watch,
                "helper",
                K::RULE.send(q, v.words_mut(), &coins, &mut hints, &mut bits)
            );
            time!(
                watch,
                "reconcile",
                K::RULE.receive(q, v.words(), &hints, &mut bits)
            );
        })
    };
    #[rustfmt::skip]
    let operations = &[
        "generate-a", "gaussian", "uniform", "double", "ntt", "inverse-ntt", "pointwise", "product",
        "add", "helper", "reconcile",
    ];
    Case::ours(Kind::Block, K::NAME, operations, Box::new(prepare))
}

fn zzdsd<S: Suite + zzdsd::Parameters>() -> Case {
    let prepare = |mut rng: StdRng| -> Round {
        Box::new(move |watch| {
            let (n, seed) = (S::Ring::N, rng.random::<[u8; 32]>());
            let (mut k, mut wide) = (uniform::<S::Ring>(&mut rng), vec![0; n]);
            let stream = &mut Function::Shake256.reader(&[&seed]);
            let (narrow, signal) = (
                zzdsd::narrow(S::KEYS, stream, n),
                zzdsd::signal::<S>(&mut k),
            );
            time!(watch, "gaussian", zzdsd::narrow(S::KEYS, stream, n));
            time!(
                watch,
                "wide-gaussian",
                S::MASKING.gaussian.sample(&seed, 0, &mut wide)
            );
            time!(watch, "double", zzdsd::scaled::<S>(2, &narrow));
            ring(&k, watch);
            time!(watch, "helper", zzdsd::signal::<S>(&mut k));
            time!(watch, "reconcile", zzdsd::key_bits::<S>(k.clone(), &signal));
        })
    };
    Case::ours(Kind::Block, S::NAME, &ZZDSD_STEPS, Box::new(prepare))
}

/// In the order of Bindel's Table 8.
pub const ZZDSD_STEPS: [&str; 7] = [
    "gaussian",
    "wide-gaussian",
    "double",
    "product",
    "add",
    "helper",
    "reconcile",
];

/// The products are with an A that is held whole, or else is generated on the way.
fn frodo<K: Kem + latkex_core::parameters::Described>() -> Case {
    let prepare = |mut rng: StdRng| -> Round {
        let n = K::PARAMETERS.n;
        let a = AesMatrix::new(&rng.random(), n);
        let mut words: Vec<i16> = (0..STRIP_ROWS * n).map(|_| rng.random()).collect();
        let (stored, s) = (StoredMatrix::new(&a), Panel::from_rows(&words));
        Box::new(move |watch| {
            time!(
                watch,
                "generate-a",
                a.for_each_strip(&mut |strip| _ = black_box(strip))
            );
            time!(watch, "a-times-s", stored.mul_transposed(&s, &mut words));
            time!(watch, "s-times-a", stored.left_mul(&s));
            time!(watch, "fresh-a-times-s", a.mul_transposed(&s, &mut words));
            time!(watch, "s-times-fresh-a", a.left_mul(&s));
        })
    };
    let operations = &[
        "generate-a",
        "a-times-s",
        "s-times-a",
        "fresh-a-times-s",
        "s-times-fresh-a",
    ];
    Case::ours(Kind::Block, K::NAME, operations, Box::new(prepare))
}

/// 2048 samples, as in Bindel et al., once the tables are built.
fn sampler<S: VartimeSampler + 'static>(name: &str) -> [Case; 2] {
    [3.19, 425_396.0].map(|sigma| {
        let prepare = move |mut rng: StdRng| -> Round {
            let (sampler, mut samples) = (S::new(sigma).expect("σ is in range"), vec![0; 2048]);
            Box::new(move |watch| {
                watch.time("sample", || {
                    sampler.sample_vartime(rng.random(), &mut samples)
                });
            })
        };
        let case = Case::ours(
            Kind::Sampler,
            &format!("{name}-{sigma}"),
            &["sample"],
            Box::new(prepare),
        );
        // Only their random bits come from a vector kernel.
        Case {
            tuning: Tuning::Untuned,
            ..case
        }
    })
}

pub fn all() -> Vec<Case> {
    let mut cases = vec![
        newhope::<NewHope2015, steps::Paper2015>(),
        newhope::<NewHopeUsenix, steps::Usenix>(),
        newhope::<sets::JarJar, steps::UsenixJarJar>(),
        early::<sets::Dxl76>(),
        early::<sets::Dxl150>(),
        early::<sets::Bcns91>(),
        early::<sets::Bcns180>(),
        early::<sets::Lpr100>(),
        early::<sets::Lpr192>(),
        zzdsd::<suites::TwoPassZzdsd100>(),
        zzdsd::<suites::TwoPassZzdsd210>(),
        zzdsd::<suites::OnePassZzdsd81>(),
        zzdsd::<suites::OnePassZzdsd160>(),
        frodo::<FrodoRecommended>(),
        frodo::<FrodoParanoid>(),
    ];
    cases.extend(sampler::<RejectionVartime>("Rejection"));
    cases.extend(sampler::<InverseCdfVartime>("Inverse-CDF"));
    cases.extend(sampler::<KnuthYaoVartime>("Knuth-Yao"));
    cases.extend(sampler::<ZigguratVartime>("Ziggurat"));
    cases
}

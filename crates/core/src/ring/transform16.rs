//! The NTT in 16-bit lanes.
//!
//! One network of Cooley-Tukey butterflies serves both directions. Layer k turns the k-th highest
//! bit of the input index into bit k of the output index, with a factor that depends on the output
//! bits below k. For bit-reversed input, that bit is already in its place. For input in natural
//! order, the first half of the layers work on the high bits of the position and then swap each
//! with its mirror image, so no separate reversal is needed.

use latkex_simd::{LINE, Line, Simd, Vector, unroll};

use super::montgomery16::Field;

/// The bits of a position that choose a lane.
const LANE_BITS: usize = LINE.ilog2() as usize;
const MAX_LINES: usize = 1024 / LINE;
/// Sums grow by less than q a layer, and are reduced in every third.
const LAYERS_PER_REDUCTION: usize = 3;

/// A line of constants in the form that [`Field::mul_constant`] takes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Factors {
    w: Line,
    w_over_q: Line,
}

/// One line for each layer within the lanes, then 1, 2, 4, … for the others.
type Twiddles = [Factors; LANE_BITS + MAX_LINES - 1];

const fn first_twiddle(layer: usize) -> usize {
    if layer < LANE_BITS {
        layer
    } else {
        LANE_BITS - 1 + (1 << (layer - LANE_BITS))
    }
}

/// The transform of degree `N` modulo `Q`, with γ = `ROOT`.
pub(super) struct Transform<const N: usize, const Q: i16, const ROOT: i16>;

impl<const N: usize, const Q: i16, const ROOT: i16> Transform<N, Q, ROOT> {
    const LAYERS: usize = {
        assert!(N == 512 || N == 1024, "the degree must be 512 or 1024");
        assert!(
            Field::<Q>::power(ROOT as i64, N) == Q as i64 - 1,
            "γⁿ must be -1"
        );
        let (mut bound, mut layer) = (Field::<Q>::REDUCED + Field::<Q>::product_bound(1 << 15), 1);
        while layer < LAYERS_PER_REDUCTION {
            bound += Field::<Q>::product_bound(bound);
            layer += 1;
        }
        assert!(
            bound <= i16::MAX as i32,
            "the modulus is too large for 16-bit butterflies"
        );
        N.ilog2() as usize
    };

    /// Layer k's factors are the odd powers of a root of order 2^(k+2).
    const FORWARD: &Twiddles = &Self::twiddles(ROOT as i64, 1);
    /// The inverse is a cyclic transform, on the even powers, followed by [`Self::UNTWIST`].
    const INVERSE: &Twiddles = &Self::twiddles(Self::ROOT_INVERSE, 0);
    const ROOT_INVERSE: i64 = Field::<Q>::power(ROOT as i64, 2 * N - 1);
    /// γ⁻ʲ/n.
    const UNTWIST: &[Factors; MAX_LINES] = &{
        let mut table = [Self::powers(0, 0, 1); MAX_LINES];
        let n_inverse = Field::<Q>::power(N as i64, Q as usize - 2);
        let mut line = 0;
        while line < N / LINE {
            let first = n_inverse * Field::<Q>::power(Self::ROOT_INVERSE, line * LINE);
            table[line] = Self::powers(first, Self::ROOT_INVERSE, LINE);
            line += 1;
        }
        table
    };

    /// first·ratioⁱ in lane i, starting again every `period` lanes.
    const fn powers(first: i64, ratio: i64, period: usize) -> Factors {
        let mut factors = Factors {
            w: [0; LINE],
            w_over_q: [0; LINE],
        };
        let mut lane = 0;
        while lane < LINE {
            let value = first * Field::<Q>::power(ratio, lane % period) % Q as i64;
            (factors.w[lane], factors.w_over_q[lane]) = Field::<Q>::constant(value);
            lane += 1;
        }
        factors
    }

    /// Entry t of layer k is root^((2t + offset)·n/2^(k+1)).
    const fn twiddles(root: i64, offset: usize) -> Twiddles {
        let mut table = [Self::powers(0, 0, 1); _];
        let mut layer = 0;
        while layer < Self::LAYERS {
            let base = Field::<Q>::power(root, N >> (layer + 1));
            let mut line = 0;
            while line * LINE < 1 << layer {
                let first = Field::<Q>::power(base, 2 * line * LINE + offset);
                table[first_twiddle(layer) + line] = Self::powers(first, base * base, 1 << layer);
                line += 1;
            }
            layer += 1;
        }
        table
    }

    #[inline(always)]
    pub(super) fn forward<S: Simd, const BIT_REVERSED: bool>(simd: S, words: &mut [i16; N]) {
        Self::network::<S, BIT_REVERSED>(simd, Self::FORWARD, words.as_chunks_mut().0);
    }

    #[inline(always)]
    pub(super) fn inverse<S: Simd>(simd: S, words: &mut [i16; N]) {
        let lines = words.as_chunks_mut().0;
        Self::network::<S, false>(simd, Self::INVERSE, lines);
        for (line, factors) in lines.iter_mut().zip(Self::UNTWIST) {
            Self::scale(simd, simd.load(line), factors).store(line);
        }
    }

    #[inline(always)]
    fn network<S: Simd, const BIT_REVERSED: bool>(
        simd: S,
        twiddles: &Twiddles,
        lines: &mut [Line],
    ) {
        unroll!(for layer in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
            let twiddles = &twiddles[first_twiddle(layer)..];
            if !BIT_REVERSED && layer < Self::LAYERS / 2 {
                Self::mirroring_layer(simd, layer, &twiddles[0], lines);
            } else if layer < LANE_BITS {
                Self::layer_within_lines(simd, layer, &twiddles[0], lines);
            } else if layer < Self::LAYERS {
                Self::layer_across_lines(simd, layer, twiddles, lines);
            }
        });
    }

    #[inline(always)]
    fn mirroring_layer<S: Simd>(simd: S, layer: usize, twiddle: &Factors, lines: &mut [Line]) {
        let distance = (N / LINE) >> (layer + 1);
        for block in lines.chunks_exact_mut(2 * distance) {
            let (lows, highs) = block.split_at_mut(distance);
            for (low, high) in lows.iter_mut().zip(highs) {
                let (a, b) = Self::butterfly(simd, layer, simd.load(low), simd.load(high), twiddle);
                let (a, b) = a.exchange(b, 1 << layer);
                a.store(low);
                b.store(high);
            }
        }
    }

    #[inline(always)]
    fn layer_within_lines<S: Simd>(simd: S, layer: usize, twiddle: &Factors, lines: &mut [Line]) {
        for [first, second] in lines.as_chunks_mut().0 {
            let (a, b) = simd.load(first).exchange(simd.load(second), 1 << layer);
            let (a, b) = Self::butterfly(simd, layer, a, b, twiddle);
            let (a, b) = a.exchange(b, 1 << layer);
            a.store(first);
            b.store(second);
        }
    }

    #[inline(always)]
    fn layer_across_lines<S: Simd>(
        simd: S,
        layer: usize,
        twiddles: &[Factors],
        lines: &mut [Line],
    ) {
        let distance = 1 << (layer - LANE_BITS);
        for block in lines.chunks_exact_mut(2 * distance) {
            let (lows, highs) = block.split_at_mut(distance);
            for ((low, high), twiddle) in lows.iter_mut().zip(highs).zip(twiddles) {
                let (a, b) = Self::butterfly(simd, layer, simd.load(low), simd.load(high), twiddle);
                a.store(low);
                b.store(high);
            }
        }
    }

    /// a ± w·b. [`Self::LAYERS`] checks that no sum overflows, whatever the input.
    #[inline(always)]
    fn butterfly<S: Simd>(
        simd: S,
        layer: usize,
        a: S::Line,
        b: S::Line,
        twiddle: &Factors,
    ) -> (S::Line, S::Line) {
        let a = if layer.is_multiple_of(LAYERS_PER_REDUCTION) {
            Field::<Q>::reduce(simd, a)
        } else {
            a
        };
        let product = Self::scale(simd, b, twiddle);
        (a + product, a - product)
    }

    #[inline(always)]
    fn scale<S: Simd>(simd: S, x: S::Line, factors: &Factors) -> S::Line {
        Field::<Q>::mul_constant(simd, x, simd.load(&factors.w), simd.load(&factors.w_over_q))
    }
}

//! The NTT in 16-bit lanes.
//!
//! One network of Cooley-Tukey butterflies serves both directions. Layer k turns the k-th highest
//! bit of the input index into bit k of the output index, with a factor that depends on the output
//! bits below k. For bit-reversed input, that bit is already in its place. For input in natural
//! order, the first half of the layers work on the high bits of the position and then swap each
//! with its mirror image, so no separate reversal is needed.

use core::ops::Range;

use latkex_simd::{LINE, Line, Simd, Vector, inline_if_optimised, unroll};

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
    /// Does not compile for unfit parameters.
    pub(super) const LAYERS: usize = {
        assert!(
            matches!(N, 256 | 512 | 1024),
            "the degree must be 256, 512 or 1024"
        );
        assert!(Field::<Q>::IS_FIELD, "the modulus must be prime");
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
    pub(super) fn forward<S: Simd, const BIT_REVERSED: bool>(
        simd: S,
        input: &[i16; N],
        output: &mut [i16; N],
    ) {
        Self::network::<S, BIT_REVERSED>(
            simd,
            Self::FORWARD,
            input.as_chunks().0,
            output.as_chunks_mut().0,
        );
    }

    #[inline(always)]
    pub(super) fn inverse<S: Simd>(simd: S, input: &[i16; N], output: &mut [i16; N]) {
        let lines = output.as_chunks_mut().0;
        Self::network::<S, false>(simd, Self::INVERSE, input.as_chunks().0, lines);
        for (line, factors) in lines.iter_mut().zip(Self::UNTWIST) {
            Self::scale(simd, simd.load(line), factors).store(line);
        }
    }

    /// Successive layers that join the same four lines share a pass over memory.
    #[inline(always)]
    fn network<S: Simd, const BIT_REVERSED: bool>(
        simd: S,
        twiddles: &Twiddles,
        input: &[Line],
        lines: &mut [Line],
    ) {
        let line_bits = Self::LAYERS - LANE_BITS;
        let middle = line_bits.min(4) - 2;
        let mut done = 0;
        if !BIT_REVERSED {
            if line_bits == 5 {
                Self::pass::<S, BIT_REVERSED>(simd, 3, 0..1, twiddles, input, lines);
            }
            done = line_bits - middle;
            Self::pass::<S, BIT_REVERSED>(simd, middle, done - 2..done, twiddles, input, lines);
        }
        Self::pass::<S, BIT_REVERSED>(simd, 0, done..7, twiddles, input, lines);
        Self::pass::<S, BIT_REVERSED>(simd, middle, 7..7 + middle, twiddles, input, lines);
        if line_bits == 5 {
            Self::pass::<S, BIT_REVERSED>(simd, 3, 9..10, twiddles, input, lines);
        }
    }

    /// Runs up to seven `layers` on each four lines whose numbers differ in `bit` and the next.
    /// The first pass reads `input`, and the others work in place.
    #[inline(always)]
    fn pass<S: Simd, const BIT_REVERSED: bool>(
        simd: S,
        bit: usize,
        layers: Range<usize>,
        twiddles: &Twiddles,
        input: &[Line],
        lines: &mut [Line],
    ) {
        let distance = 1 << bit;
        // A layer waits for the one before it. Two quartets side by side fill the waits, where
        // there are registers for both.
        let ways = if S::Register::LANES == LINE { 2 } else { 1 };
        for turn in 0..N / LINE / 4 / ways {
            let source = if layers.start == 0 { input } else { &*lines };
            let (mut firsts, mut quartets) = ([0; 2], [[simd.splat(0); 4]; 2]);
            for way in 0..ways {
                let quartet = turn * ways + way;
                firsts[way] = (quartet >> bit << (bit + 2)) | (quartet & (distance - 1));
                for (i, x) in quartets[way].iter_mut().enumerate() {
                    *x = simd.load(&source[firsts[way] + i * distance]);
                }
            }
            unroll!(for step in [0, 1, 2, 3, 4, 5, 6] {
                let layer = layers.start + step;
                if layer < layers.end {
                    for way in 0..ways {
                        let (place, x) = ((firsts[way], bit), &mut quartets[way]);
                        inline_if_optimised(
                            #[inline(always)]
                            || Self::layer::<S, BIT_REVERSED>(simd, layer, place, twiddles, x),
                        );
                    }
                }
            });
            for way in 0..ways {
                for (i, x) in quartets[way].iter().enumerate() {
                    x.store(&mut lines[firsts[way] + i * distance]);
                }
            }
        }
    }

    /// One layer on the line `first` and the three whose numbers differ in `bit` and the next.
    #[inline(always)]
    fn layer<S: Simd, const BIT_REVERSED: bool>(
        simd: S,
        layer: usize,
        (first, bit): (usize, usize),
        twiddles: &Twiddles,
        x: &mut [S::Line; 4],
    ) {
        let mirrors = !BIT_REVERSED && layer < Self::LAYERS / 2;
        let position_bit = if mirrors {
            Self::LAYERS - 1 - layer
        } else {
            layer
        };
        let pairs = if position_bit == LANE_BITS + bit + 1 {
            [(0, 2), (1, 3)]
        } else {
            [(0, 1), (2, 3)]
        };
        unroll!(for pair in [0, 1] {
            let (low, high) = pairs[pair];
            let below = (first + (low << bit)) & ((1 << layer.saturating_sub(LANE_BITS)) - 1);
            let twiddle = &twiddles[first_twiddle(layer) + below];
            (x[low], x[high]) = Self::join(simd, layer, mirrors, (x[low], x[high]), twiddle);
        });
    }

    /// One layer on two lines. If its bit is among the lanes', it first trades places with the bit
    /// that tells the lines apart. In the end it belongs among the lanes' if it is low enough.
    #[inline(always)]
    fn join<S: Simd>(
        simd: S,
        layer: usize,
        mirrors: bool,
        (a, b): (S::Line, S::Line),
        twiddle: &Factors,
    ) -> (S::Line, S::Line) {
        if layer >= LANE_BITS {
            return Self::butterfly(simd, layer, a, b, twiddle);
        }
        let mirror = Self::LAYERS - 1 - layer;
        if mirrors && mirror < LANE_BITS {
            // Only at degree 256 are a bit and its mirror image both among the lanes'.
            let (a, b) = a.exchange(b, 1 << mirror);
            let (a, b) = Self::butterfly(simd, layer, a, b, twiddle);
            let (a, b) = a.exchange(b, 1 << layer);
            return a.exchange(b, 1 << mirror);
        }
        let (a, b) = if mirrors {
            (a, b)
        } else {
            a.exchange(b, 1 << layer)
        };
        let (a, b) = Self::butterfly(simd, layer, a, b, twiddle);
        a.exchange(b, 1 << layer)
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

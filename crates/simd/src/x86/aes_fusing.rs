//! The AES units whose work pays to fuse with the products: 256-bit VAES under AVX2, and AES-NI
//! under AVX-512, where the products fit on the port that the cipher leaves free.

use super::aes::ymm::Vaes256;
use super::avx2::Ymm;
use crate::Vector;
use crate::aes_grid::hardware::AesUnit;

/// A unit whose blocks make up one of the backend's registers.
pub(crate) trait FusingUnit: AesUnit {
    type Whole: Vector;

    fn join(self, blocks: Self::Blocks) -> Self::Whole;

    fn load_whole(self, words: &[i16]) -> Self::Whole;
}

impl FusingUnit for Vaes256 {
    type Whole = Ymm;

    #[inline(always)]
    fn join(self, blocks: Ymm) -> Ymm {
        blocks
    }

    #[inline(always)]
    fn load_whole(self, words: &[i16]) -> Ymm {
        self.load(words)
    }
}

#[cfg(with_avx512)]
pub(crate) mod quarters {
    use bytemuck::cast;

    use super::*;
    use crate::aes_grid::Block;
    use crate::x86::aes::AesNi;
    use crate::x86::avx512::{Avx512, Zmm};
    use crate::x86::sse2::Xmm;

    token!(Both in detect_both: "aes", "avx512f", "avx512bw", "avx512vl");

    /// AES-NI on each quarter of a 512-bit register.
    #[derive(Clone, Copy)]
    pub(crate) struct Quartered(AesNi, Avx512);

    impl Quartered {
        pub(crate) fn new(unit: AesNi) -> Option<Self> {
            match crate::Token::active() {
                crate::Token::Avx512(simd) if Both::is_available() => Some(Self(unit, simd)),
                _ => None,
            }
        }
    }

    #[derive(Clone, Copy)]
    pub(crate) struct Quarters([Xmm; 4]);

    macro_rules! quarters {
        (|$i:ident| $quarter:expr) => {{
            let mut quarters = [Xmm(cast([0_u64; 2])); 4];
            crate::unroll!(for $i in [0, 1, 2, 3] {
                quarters[$i] = $quarter;
            });
            Quarters(quarters)
        }};
    }

    crate::vector::operators! { [] Quarters:
        BitXor::bitxor(a, b) => quarters!(|i| a.0[i] ^ b.0[i]);
    }

    /// Every key is a splat, so its first quarter serves for all.
    impl AesUnit for Quartered {
        type Blocks = Quarters;
        const LANES: usize = Zmm::LANES;

        #[inline(always)]
        fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
            // SAFETY: `new` has found these features.
            unsafe { Both::assume_available() }.enter(kernel)
        }

        #[inline(always)]
        fn splat(self, block: &Block) -> Quarters {
            Quarters([self.0.splat(block); 4])
        }

        #[inline(always)]
        fn load(self, words: &[i16]) -> Quarters {
            quarters!(|i| self.0.load(&words[i * AesNi::LANES..]))
        }

        #[inline(always)]
        fn store(self, blocks: Quarters, words: &mut [i16]) {
            self.join(blocks).store(words);
        }

        #[inline(always)]
        fn round(self, blocks: Quarters, key: Quarters) -> Quarters {
            quarters!(|i| self.0.round(blocks.0[i], key.0[0]))
        }

        #[inline(always)]
        fn last_round(self, blocks: Quarters, key: Quarters) -> Quarters {
            quarters!(|i| self.0.last_round(blocks.0[i], key.0[0]))
        }
    }

    impl FusingUnit for Quartered {
        type Whole = Zmm;

        #[inline(always)]
        fn join(self, Quarters([a, b, c, d]): Quarters) -> Zmm {
            Zmm(cast([a.0, b.0, c.0, d.0]))
        }

        #[inline(always)]
        fn load_whole(self, words: &[i16]) -> Zmm {
            Zmm::load(self.1, words)
        }
    }
}

/// Evaluates `|fused| expression` on the kernels for `grid`, if the active unit has any. Says whether.
macro_rules! with_fused {
    ($grid:expr, |$fused:ident| $body:expr) => {
        match $crate::x86::Unit::active() {
            Some($crate::x86::Unit::Ymm(unit)) => {
                $crate::x86::with_fused!(@ unit, 16, 4, $grid, $fused, $body)
            }
            #[cfg(with_avx512)]
            Some($crate::x86::Unit::Xmm(unit)) => $crate::x86::Quartered::new(unit)
                .is_some_and(|unit| $crate::x86::with_fused!(@ unit, 32, 2, $grid, $fused, $body)),
            _ => false,
        }
    };
    (@ $unit:ident, $lanes:literal, $step:literal, $grid:expr, $fused:ident, $body:expr) => {{
        let $fused = $crate::x86::Fused::<_, $lanes, $step>($unit, $grid);
        $crate::aes_grid::hardware::AesUnit::vectorize($unit, #[inline(always)] || $body);
        true
    }};
}

pub(crate) use with_fused;

//! AES instructions at 128, 256 and 512 bits.

use core::arch::x86_64::*;

use super::sse2::{self, Xmm};
use crate::aes_grid::Block;
use crate::aes_grid::hardware::AesUnit;

token!(AesNi in detect_aes: "aes");

impl AesUnit for AesNi {
    type Blocks = Xmm;
    const LANES: usize = 8;

    #[inline(always)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        self.enter(kernel)
    }

    #[inline(always)]
    fn splat(self, block: &Block) -> Xmm {
        self.load(block)
    }

    #[inline(always)]
    fn load(self, words: &[i16]) -> Xmm {
        Xmm(sse2::load(words))
    }

    #[inline(always)]
    fn store(self, blocks: Xmm, words: &mut [i16]) {
        sse2::store(blocks.0, words);
    }

    #[inline(always)]
    fn round(self, blocks: Xmm, key: Xmm) -> Xmm {
        Xmm(on_registers!(_mm_aesenc_si128(blocks.0, key.0)))
    }

    #[inline(always)]
    fn last_round(self, blocks: Xmm, key: Xmm) -> Xmm {
        Xmm(on_registers!(_mm_aesenclast_si128(blocks.0, key.0)))
    }
}

/// VAES on a backend's registers. The unit's token is made only while that backend is active.
#[cfg(with_avx2)]
macro_rules! vector_unit {
    ($unit:ident, $backend:ident, $blocks:ident: $splat:ident, $round:ident, $last_round:ident) => {
        impl AesUnit for $unit {
            type Blocks = $blocks;
            const LANES: usize = $blocks::LANES;

            #[inline(always)]
            fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
                self.enter(kernel)
            }

            #[inline(always)]
            fn splat(self, block: &Block) -> $blocks {
                $blocks(on_registers!($splat(sse2::load(block))))
            }

            #[inline(always)]
            fn load(self, words: &[i16]) -> $blocks {
                // SAFETY: `self` is made only while that backend is active, hence available.
                $blocks::load(unsafe { $backend::assume_available() }, words)
            }

            #[inline(always)]
            fn store(self, blocks: $blocks, words: &mut [i16]) {
                blocks.store(words);
            }

            #[inline(always)]
            fn round(self, blocks: $blocks, key: $blocks) -> $blocks {
                $blocks(on_registers!($round(blocks.0, key.0)))
            }

            #[inline(always)]
            fn last_round(self, blocks: $blocks, key: $blocks) -> $blocks {
                $blocks(on_registers!($last_round(blocks.0, key.0)))
            }
        }
    };
}

#[cfg(with_avx2)]
pub(super) mod ymm {
    use super::*;
    use crate::Vector;
    use crate::x86::avx2::{Avx2, Ymm};

    token!(Vaes256 in detect_vaes: "vaes", "aes", "avx2");
    vector_unit!(Vaes256, Avx2, Ymm:
        _mm256_broadcastsi128_si256, _mm256_aesenc_epi128, _mm256_aesenclast_epi128);
}

#[cfg(with_avx512)]
mod zmm {
    use super::*;
    use crate::Vector;
    use crate::x86::avx512::{Avx512, Zmm};

    token!(Vaes512 in detect_vaes: "vaes", "aes", "avx512f");
    vector_unit!(Vaes512, Avx512, Zmm:
        _mm512_broadcast_i32x4, _mm512_aesenc_epi128, _mm512_aesenclast_epi128);
}

/// The widest AES instructions that the processor has and the active backend allows. The `aes`
/// crate would take the widest of all, whichever backend was forced.
pub(crate) enum Unit {
    Xmm(AesNi),
    #[cfg(with_avx2)]
    Ymm(ymm::Vaes256),
    #[cfg(with_avx512)]
    Zmm(zmm::Vaes512),
}

impl Unit {
    #[inline]
    pub(crate) fn active() -> Option<Self> {
        // SAFETY: each token is made in an arm whose guard has found its features, and whose
        // pattern proves the backend that `load` assumes.
        unsafe {
            match crate::Backend::active() {
                #[cfg(with_avx512)]
                crate::Backend::Avx512 if zmm::Vaes512::is_available() => {
                    Some(Self::Zmm(zmm::Vaes512::assume_available()))
                }
                #[cfg(with_avx2)]
                crate::Backend::Avx2 if ymm::Vaes256::is_available() => {
                    Some(Self::Ymm(ymm::Vaes256::assume_available()))
                }
                _ if AesNi::is_available() => Some(Self::Xmm(AesNi::assume_available())),
                _ => None,
            }
        }
    }
}

/// Evaluates `|unit| expression` on the active [`Unit`], if there is one.
macro_rules! with_aes_unit {
    (|$unit:ident| $body:expr) => {
        $crate::x86::Unit::active().map(|unit| match unit {
            $crate::x86::Unit::Xmm($unit) => $unit.vectorize(
                #[inline(always)]
                || $body,
            ),
            #[cfg(with_avx2)]
            $crate::x86::Unit::Ymm($unit) => $unit.vectorize(
                #[inline(always)]
                || $body,
            ),
            #[cfg(with_avx512)]
            $crate::x86::Unit::Zmm($unit) => $unit.vectorize(
                #[inline(always)]
                || $body,
            ),
        })
    };
}

pub(crate) use with_aes_unit;

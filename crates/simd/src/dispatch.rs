//! From the active backend to a kernel compiled for it.

use crate::Backend;
use crate::portable::Portable;

/// The active backend as a value of its own type. Only for [`dispatch!`](crate::dispatch!).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Token {
    Portable(Portable),
    #[cfg(with_avx2)]
    Avx2(crate::x86::Avx2),
    #[cfg(with_avx512)]
    Avx512(crate::x86::Avx512),
    #[cfg(with_neon)]
    Neon(crate::neon::Neon),
}

impl Token {
    /// The token of [`Backend::active`].
    #[inline]
    pub fn active() -> Self {
        match Backend::active() {
            #[cfg(with_avx2)]
            // SAFETY: a backend becomes active only after `is_available` has found its features.
            Backend::Avx2 => Self::Avx2(unsafe { crate::x86::Avx2::assume_available() }),
            #[cfg(with_avx512)]
            // SAFETY: as above.
            Backend::Avx512 => Self::Avx512(unsafe { crate::x86::Avx512::assume_available() }),
            #[cfg(with_neon)]
            Backend::Neon => Self::Neon(crate::neon::Neon),
            _ => Self::Portable(Portable),
        }
    }
}

/// Evaluates `|simd| expression` with the active backend's [`Simd`](crate::Simd) token.
///
/// Every function between the expression and a lane operation must be `#[inline(always)]`.
/// One that is not is compiled without the backend's instructions: still right, but many
/// times slower.
#[macro_export]
macro_rules! dispatch {
    (|$simd:ident| $body:expr) => {
        $crate::__with_backends!($simd, $body)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __dispatch_over {
    ([$($backend:ident)*] $simd:ident, $body:expr) => {
        match $crate::Token::active() {
            $($crate::Token::$backend($simd) => {
                $crate::Simd::vectorize($simd, #[inline(always)] || $body)
            })*
        }
    };
}

// A `cfg` inside an exported macro would be judged in the calling crate, so each set of backends
// gets a definition of its own.

#[cfg(with_avx512)]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_backends {
    ($($kernel:tt)*) => { $crate::__dispatch_over!([Portable Avx2 Avx512] $($kernel)*) };
}

#[cfg(all(with_avx2, not(with_avx512)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_backends {
    ($($kernel:tt)*) => { $crate::__dispatch_over!([Portable Avx2] $($kernel)*) };
}

#[cfg(with_neon)]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_backends {
    ($($kernel:tt)*) => { $crate::__dispatch_over!([Portable Neon] $($kernel)*) };
}

#[cfg(not(any(with_avx2, with_neon)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_backends {
    ($($kernel:tt)*) => { $crate::__dispatch_over!([Portable] $($kernel)*) };
}

/// A `for` loop over a list of literals, written out once for each. For loops whose variable must
/// be a constant to select an instruction or a register, which the optimiser may leave rolled.
#[macro_export]
macro_rules! unroll {
    (for $variable:ident in [$($value:literal),*] $body:block) => {
        $({
            let $variable: usize = $value;
            $body
        })*
    };
}

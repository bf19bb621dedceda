//! Which instruction set the kernels use.

use core::fmt;
use core::sync::atomic::{AtomicU8, Ordering};

/// An instruction set for the kernels. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Plain Rust, for any processor. It still uses 128-bit AES instructions where there are any.
    Portable,
    /// x86-64 with AVX2, BMI1 and BMI2.
    Avx2,
    /// x86-64 with AVX-512 F, BW, DQ and VL: Skylake-SP, Zen 4 and later.
    Avx512,
    /// AArch64.
    Neon,
}

/// The active backend's index in [`Backend::ALL`]. Only available backends are ever stored.
static ACTIVE: AtomicU8 = AtomicU8::new(UNDETECTED);
const UNDETECTED: u8 = u8::MAX;

// The soundness of every token rests on this.
const _: () = {
    let mut index = 0;
    while index < Backend::ALL.len() {
        assert!(Backend::ALL[index] as usize == index);
        index += 1;
    }
};

impl Backend {
    /// Every backend. Of those that one processor can run, the fastest is last.
    pub const ALL: &[Self] = &[Self::Portable, Self::Avx2, Self::Avx512, Self::Neon];

    /// The backend in use: the fastest available one, unless another was forced.
    #[inline]
    pub fn active() -> Self {
        match Self::ALL.get(usize::from(ACTIVE.load(Ordering::Relaxed))) {
            Some(&backend) => backend,
            None => Self::detect(),
        }
    }

    #[cold]
    fn detect() -> Self {
        let fastest = Self::ALL.iter().rfind(|backend| backend.is_available());
        let fastest = fastest.copied().unwrap_or(Self::Portable) as u8;
        // A backend that another thread forced in the meantime stays.
        let _ = ACTIVE.compare_exchange(UNDETECTED, fastest, Ordering::Relaxed, Ordering::Relaxed);
        Self::active()
    }

    /// Whether this backend is compiled in and this processor can run it.
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(with_avx2)]
            Self::Avx2 => crate::x86::Avx2::is_available(),
            #[cfg(with_avx512)]
            Self::Avx512 => crate::x86::Avx512::is_available(),
            #[cfg(with_neon)]
            Self::Neon => true,
            _ => false,
        }
    }

    /// Makes the whole process use this backend, for tests and benchmarks. Operations under way
    /// in other threads are not disturbed, since no data layout depends on the backend.
    pub fn force(self) -> Result<(), BackendError> {
        if !self.is_available() {
            return Err(BackendError(self));
        }
        ACTIVE.store(self as u8, Ordering::Relaxed);
        Ok(())
    }

    /// The name in lower case, which is also that of a vector backend's Cargo feature.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        }
    }

    const fn requirement(self) -> &'static str {
        match self {
            Self::Portable => "any processor",
            Self::Avx2 => "an x86-64 processor with AVX2, BMI1 and BMI2",
            Self::Avx512 => "an x86-64 processor with AVX-512 F, BW, DQ and VL",
            Self::Neon => "an AArch64 processor",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The backend that was to be forced is not available.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BackendError(Backend);

impl fmt::Display for BackendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, requirement) = (self.0.name(), self.0.requirement());
        write!(
            f,
            "the {name} backend is not available: it needs {requirement}, \
             and a build with the feature `{name}`"
        )
    }
}

impl core::error::Error for BackendError {}

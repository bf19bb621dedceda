//! The AArch64 backend.

/// Calls intrinsics that touch no memory.
macro_rules! on_registers {
    ($intrinsics:expr) => {
        // SAFETY: these intrinsics need only processor support. NEON is in the target's baseline,
        // and the AES ones are called only by methods of their token.
        unsafe { $intrinsics }
    };
}

mod aes;
mod keccak;
mod lanes;

pub(crate) use aes::{ArmAes, with_aes_unit};
pub use lanes::Neon;

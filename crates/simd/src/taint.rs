//! Tells Valgrind's Memcheck which bytes are secret. It takes them for undefined, and so reports
//! each branch or address that depends on them.
//!
//! Outside Valgrind a request is five instructions that do nothing. Every x86-64 build has them, so
//! the code that is checked is the code that users run.

const COUNT_ERRORS: usize = 0x1201;
const MAKE_UNDEFINED: usize = 0x4d43_0001;
const MAKE_DEFINED: usize = 0x4d43_0002;

/// Marks `value`, and all that will be computed from it, as secret.
pub fn classify<T: ?Sized>(value: &mut T) {
    let size = size_of_val(value);
    request(MAKE_UNDEFINED, (&raw mut *value).cast(), size);
}

/// Declares that anyone may know `value`. Each call says why.
#[inline(always)]
pub fn declassify<T: ?Sized>(value: &T) {
    request(MAKE_DEFINED, (&raw const *value).cast(), size_of_val(value));
}

/// As [`declassify`], for a condition that is about to steer a branch.
#[inline(always)]
pub fn declassified(condition: impl Into<bool>) -> bool {
    let mut condition = condition.into();
    // As far as the compiler knows this changes the condition, so it reads it again.
    request(MAKE_DEFINED, (&raw mut condition).cast(), 1);
    condition
}

/// How many reports Valgrind has made, or 0 without it.
pub fn reports() -> usize {
    request(COUNT_ERRORS, core::ptr::null(), 0)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn request(code: usize, start: *const u8, size: usize) -> usize {
    let arguments = [code, start.expose_provenance(), size, 0, 0, 0];
    let mut answer = 0;
    // SAFETY: the rotations make two full turns and the exchange is with itself, so only the flags
    // change. Valgrind knows this sequence, reads `arguments`, and answers in rdx.
    unsafe {
        core::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &arguments, inout("rdx") answer, options(nostack),
        );
    }
    answer
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn request(_: usize, _: *const u8, _: usize) -> usize {
    0
}

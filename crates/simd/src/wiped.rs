//! A heap value of which nothing stays behind.

use alloc::boxed::Box;
use core::fmt;
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::pin::Pin;

/// A box whose every byte is zeroed after its value has been dropped. A value's own `Drop` misses its
/// padding and the unused part of an enum, which hold whatever lay on the stack where it was built.
pub struct WipedBox<T>(Box<MaybeUninit<T>>);

impl<T> WipedBox<T> {
    /// Moves `value` to the heap.
    pub fn new(value: T) -> Self {
        Self(Box::new(MaybeUninit::new(value)))
    }

    pub(crate) fn pinned(&mut self) -> Pin<&mut T> {
        // SAFETY: `new` initialised it. Nothing else gives mutable access, and `drop` drops it in place.
        unsafe { Pin::new_unchecked(self.0.assume_init_mut()) }
    }
}

impl<T> Deref for WipedBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: `new` initialised it, and only `drop` ends that.
        unsafe { self.0.assume_init_ref() }
    }
}

impl<T> Drop for WipedBox<T> {
    fn drop(&mut self) {
        // SAFETY: as above. It is not read again, and a `MaybeUninit` may hold any bytes.
        unsafe {
            self.0.assume_init_drop();
            self.0.as_mut_ptr().write_bytes(0, 1);
        }
        zeroize::optimization_barrier(&*self.0);
    }
}

impl<T> fmt::Debug for WipedBox<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WipedBox").finish_non_exhaustive()
    }
}

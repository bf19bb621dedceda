//! The fuzz targets, one to a module.
//!
//! Keys and messages are tens of kilobytes that no fuzzer would guess. So each target generates valid
//! ones, and reads its input as choices and as [edits](Input::edit) of them. The empty input is the
//! valid case, and no corpus is needed.

#![forbid(unsafe_code)]

pub mod backends;
pub mod bliss;
pub mod frodo_kem;
pub mod handshake;
mod input;
pub mod kem;
pub mod key_file;
pub mod ml_dsa;
pub mod records;
pub mod tls_share;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Mutex;

use rand::SeedableRng;
use rand::rngs::StdRng;

pub use input::Input;

fn rng(seed: u8) -> StdRng {
    StdRng::seed_from_u64(seed.into())
}

/// The one `T` of this process, made at its first use.
fn fixture<T: Any + Sync>(make: impl FnOnce() -> T) -> &'static T {
    static MADE: Mutex<BTreeMap<TypeId, &(dyn Any + Sync)>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().unwrap();
    let value = made.entry(TypeId::of::<T>());
    let value: &dyn Any = *value.or_insert_with(|| Box::leak(Box::new(make())));
    value.downcast_ref().unwrap()
}

/// A check for one scheme.
type Check = fn(&mut Input);

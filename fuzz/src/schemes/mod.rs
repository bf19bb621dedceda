//! The targets that need more than the kernels.

pub mod backends;
pub mod bliss;
mod der_edit;
pub mod frodo_kem;
pub mod handshake;
pub mod kem;
pub mod key_file;
mod link;
pub mod listener;
pub mod ml_dsa;
pub mod opening;
pub mod records;
pub mod session;
pub mod set_file;
pub mod stream;
pub mod tls_share;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Mutex;

use latkex_ake::{Identity, Suite};
use latkex_fuzz_plain::rng;

use crate::Input;

/// What `make` gave at its first use in this process.
fn fixture<T: Any + Sync, F: FnOnce() -> T + 'static>(make: F) -> &'static T {
    static MADE: Mutex<BTreeMap<TypeId, &(dyn Any + Sync)>> = Mutex::new(BTreeMap::new());
    let known = MADE.lock().unwrap().get(&TypeId::of::<F>()).copied();
    let value: &dyn Any = known.unwrap_or_else(|| {
        let made = Box::leak(Box::new(make()));
        MADE.lock().unwrap().insert(TypeId::of::<F>(), made);
        made
    });
    value.downcast_ref().unwrap()
}

fn identities<S: Suite>() -> &'static [Identity<S>; 2] {
    fixture(|| [0, 1].map(|seed| Identity::generate(&mut rng(seed)).into_prepared()))
}

/// A message as a stream carries it.
fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes(), message].concat()
}

/// A message may quote its input, but cannot carry control characters to a terminal.
fn assert_printable(error: &dyn std::fmt::Display) {
    assert!(!format!("{error:#}").contains(char::is_control));
}

/// A check for one scheme.
type Check = fn(&mut Input);

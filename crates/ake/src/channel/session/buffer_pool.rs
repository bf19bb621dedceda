//! Each thread keeps one buffer of records for each direction, and lends it to whichever session is
//! busy. So an idle session holds none, and a busy one need not allocate. They keep no plaintext.

use alloc::vec::Vec;
use core::cell::Cell;
use std::thread::LocalKey;

std::thread_local! {
    pub(super) static INCOMING: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    pub(super) static OUTGOING: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

type Pool = &'static LocalKey<Cell<Vec<u8>>>;

/// `buffer` is there if nothing waits in it.
pub(super) fn lend(pool: Pool, buffer: Option<&mut Vec<u8>>) {
    if let Some(buffer) = buffer.filter(|buffer| buffer.is_empty()) {
        *buffer = pool.try_with(Cell::take).unwrap_or_default();
    }
}

/// As [`lend`]. The larger of the two is kept.
pub(super) fn take_back(pool: Pool, buffer: Option<&mut Vec<u8>>) {
    let returned = buffer.map(core::mem::take).unwrap_or_default();
    let _ = pool.try_with(|pool| pool.set(core::cmp::max_by_key(pool.take(), returned, Vec::len)));
}

//! Ding's reconciliation, which DXL and ZZDSD share.

use super::Masks;

/// Draws one bit from two residues that differ by an even number of at most q/4 - 2, for an odd q.
/// Residues are centred, and bits are 0 or 1. Constant-time, and made for vectorised loops.
#[derive(Clone, Copy, Debug)]
pub struct Parity {
    q: i64,
    masks: Masks,
}

impl Parity {
    /// Call it outside the loop, as [`Masks::opaque`].
    #[inline(always)]
    pub fn modulo(q: u64) -> Self {
        Self {
            q: q as i64,
            masks: Masks::opaque(),
        }
    }

    /// 0 if `x` is within ⌊q/4⌋ of the bit `centre`, and 1 otherwise.
    #[inline(always)]
    pub fn signal(self, x: i64, centre: i64) -> i64 {
        let (quarter, x) = (self.q >> 2, x.wrapping_sub(centre));
        (self.masks.less(x, -quarter) | self.masks.less(quarter, x)) & 1
    }

    /// The parity of x + `signal`·(q - 1)/2, centred again.
    #[inline(always)]
    pub fn bit(self, x: i64, signal: i64) -> i64 {
        let half = self.q >> 1;
        let moved = x.wrapping_add(self.masks.less(0, signal) & half);
        // Centring subtracts q, which is odd.
        (moved ^ self.masks.less(half, moved)) & 1
    }
}

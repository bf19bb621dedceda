//! From two close values to equal bits, one from each coefficient.
//!
//! Values are in 0..q, or centred where a function says so. Hints and key bits are 0 or 1. Each
//! coefficient has two random bits, its `coins`, of which all but Peikert's rule use the lower.

use core::num::Wrapping;

use latkex_core::ring::{Masks, Parity, WideWord};
use latkex_simd::dispatch;

/// Wrapping, since a check for overflow would branch on a secret.
type Number = Wrapping<i64>;

/// How the parties agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// BCNS: Peikert's rounding of a value that is doubled at random, to even out an odd q.
    Doubling,
    /// Singh: the same rounding, evened out by moving two values at random. For q = 1 mod 4.
    Nudging,
    /// DXL: the parity of a centred value, whose errors are even.
    Parity,
    /// LPR: no hint. The sender picks the bits, and adds ⌊q/2⌋ for each that is set.
    Encryption,
}

#[derive(Clone, Copy)]
struct Circle {
    q: Number,
    masks: Masks,
}

#[inline(always)]
fn number(word: impl Into<i64>) -> Number {
    Wrapping(word.into())
}

impl Circle {
    #[inline(always)]
    fn new(q: u64) -> Self {
        Self {
            q: Wrapping(q as i64),
            masks: Masks::opaque(),
        }
    }

    #[inline(always)]
    fn less(self, a: Number, b: Number) -> Number {
        Wrapping(self.masks.less(a.0, b.0))
    }

    /// 1 if `low`·q < x < `high`·q.
    #[inline(always)]
    fn between(self, low: i64, x: Number, high: i64) -> i16 {
        let inside = self.less(number(low) * self.q, x) & self.less(x, number(high) * self.q);
        inside.0 as i16 & 1
    }

    /// The hint and the key bit of the point x/4, for x in -4..4q: the parity of its quadrant, and
    /// whether it is nearer to q/2 than to 0.
    #[inline(always)]
    fn round(self, x: Number) -> (i16, i16) {
        let q = self.q;
        let (first, third) = (self.less(x, q), self.less(x, q + q + q));
        let even = self.less(x, number(0)) ^ first ^ self.less(x, q + q) ^ third;
        (!even.0 as i16 & 1, (first ^ third).0 as i16 & 1)
    }

    /// 4v, less 2ē for an ē of -1, 0, 0 or 1.
    #[inline(always)]
    fn double(self, v: Number, coins: Number) -> Number {
        (v << 2) - (((coins >> 1) - (coins & number(1))) << 1)
    }

    /// 4v, but a set coin moves 0 one down and (q - 1)/4 one up, each into the next quadrant.
    #[inline(always)]
    fn nudge(self, v: Number, coins: Number) -> Number {
        let (one, step) = (number(1), (coins & number(1)) << 2);
        (v << 2) - (self.less(v, one) & step) + (self.less(v ^ (self.q >> 2), one) & step)
    }
}

impl Rule {
    /// A difference in noise below this leaves the bits equal. DXL doubles both the noise and the room.
    pub const fn tolerance(self, q: u64) -> u64 {
        match self {
            Self::Encryption => (q >> 2) - 1,
            _ => (q >> 3) - 1,
        }
    }

    /// The sender's hints and key bits. For [`Rule::Parity`] the values are centred. For
    /// [`Rule::Encryption`] they take the bits in, and there are no hints.
    pub fn send<W: WideWord>(
        self,
        q: u64,
        values: &mut [W],
        coins: &[i16],
        hints: &mut [i16],
        bits: &mut [i16],
    ) {
        let coefficients = values.iter_mut().zip(coins).zip(hints.iter_mut().zip(bits));
        dispatch!(|_simd| {
            let (circle, parity) = (Circle::new(q), Parity::modulo(q));
            match self {
                Self::Doubling => {
                    for ((v, &coins), (hint, bit)) in coefficients {
                        (*hint, *bit) = circle.round(circle.double(number(*v), number(coins)));
                    }
                }
                Self::Nudging => {
                    for ((v, &coins), (hint, bit)) in coefficients {
                        (*hint, *bit) = circle.round(circle.nudge(number(*v), number(coins)));
                    }
                }
                Self::Parity => {
                    for ((&mut v, &coins), (hint, bit)) in coefficients {
                        let signal = parity.signal(v.into(), (coins & 1).into());
                        (*hint, *bit) = (signal as i16, parity.bit(v.into(), signal) as i16);
                    }
                }
                Self::Encryption => {
                    for ((v, &coins), (_, bit)) in coefficients {
                        *bit = coins & 1;
                        let half = circle.less(number(0), number(*bit)) & (circle.q >> 1);
                        let sum = number(*v) + half;
                        *v = W::truncate((sum - (!circle.less(sum, circle.q) & circle.q)).0);
                    }
                }
            }
        });
    }

    /// The receiver's key bits. For [`Rule::Parity`] the values are centred. For
    /// [`Rule::Encryption`] they are the sender's less the receiver's own.
    pub fn receive<W: WideWord>(self, q: u64, values: &[W], hints: &[i16], bits: &mut [i16]) {
        let coefficients = values.iter().zip(hints).zip(bits);
        dispatch!(|_simd| {
            let (circle, parity) = (Circle::new(q), Parity::modulo(q));
            match self {
                // A set hint turns the circle by a quarter.
                Self::Doubling | Self::Nudging => {
                    for ((&w, &hint), bit) in coefficients {
                        let turned = (number(w) << 3) + (-number(hint) & (circle.q << 1));
                        *bit = circle.between(3, turned, 7);
                    }
                }
                Self::Parity => {
                    for ((&w, &hint), bit) in coefficients {
                        *bit = parity.bit(w.into(), hint.into()) as i16;
                    }
                }
                Self::Encryption => {
                    for ((&w, _), bit) in coefficients {
                        *bit = circle.between(1, number(w) << 2, 3);
                    }
                }
            }
        });
    }
}

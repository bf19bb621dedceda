//! Two vectors used as one of twice the width.

use crate::vector::{Sealed, Vector, operators};

/// The low lanes and the high lanes.
#[derive(Clone, Copy, Debug)]
pub struct Pair<V>(V, V);

operators! { [V: Vector] Pair<V>:
    Add::add(a, b) => Self(a.0 + b.0, a.1 + b.1);
    Sub::sub(a, b) => Self(a.0 - b.0, a.1 - b.1);
    Mul::mul(a, b) => Self(a.0 * b.0, a.1 * b.1);
    BitAnd::bitand(a, b) => Self(a.0 & b.0, a.1 & b.1);
    BitOr::bitor(a, b) => Self(a.0 | b.0, a.1 | b.1);
    BitXor::bitxor(a, b) => Self(a.0 ^ b.0, a.1 ^ b.1);
    Shl<u32>::shl(a, count) => Self(a.0 << count, a.1 << count);
    Shr<u32>::shr(a, count) => Self(a.0 >> count, a.1 >> count);
}

macro_rules! on_both_halves {
    ($($method:ident),*) => {$(
        #[cfg_attr(not(unoptimised), inline(always))]
        fn $method(self, other: Self) -> Self {
            Self(self.0.$method(other.0), self.1.$method(other.1))
        }
    )*};
}

impl<V> Sealed for Pair<V> {}

impl<V: Vector> Vector for Pair<V> {
    type Token = V::Token;
    const LANES: usize = 2 * V::LANES;

    on_both_halves!(mul_high, mul_high_rounded, greater_than, shuffle_bytes);

    #[cfg_attr(not(unoptimised), inline(always))]
    fn shr_unsigned(self, count: u32) -> Self {
        Self(self.0.shr_unsigned(count), self.1.shr_unsigned(count))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn splat_pair(token: V::Token, pair: [i16; 2]) -> Self {
        let half = V::splat_pair(token, pair);
        Self(half, half)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn load(token: V::Token, words: &[i16]) -> Self {
        Self(V::load(token, words), V::load(token, &words[V::LANES..]))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn store(self, words: &mut [i16]) {
        self.0.store(words);
        self.1.store(&mut words[V::LANES..]);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn load_groups(token: V::Token, bytes: &[u8], stride: usize) -> Self {
        Self(
            V::load_groups(token, bytes, stride),
            V::load_groups(token, &bytes[V::LANES / 8 * stride..], stride),
        )
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn store_groups(self, bytes: &mut [u8], stride: usize) {
        self.0.store_groups(bytes, stride);
        self.1
            .store_groups(&mut bytes[V::LANES / 8 * stride..], stride);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn store_where_vartime(self, mask: Self, words: &mut [i16]) -> usize {
        let words = &mut words[..Self::LANES];
        let kept = self.0.store_where_vartime(mask.0, words);
        kept + self.1.store_where_vartime(mask.1, &mut words[kept..])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn count_ones_per_byte(self) -> Self {
        Self(self.0.count_ones_per_byte(), self.1.count_ones_per_byte())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn exchange(self, other: Self, run: usize) -> (Self, Self) {
        if run == V::LANES {
            return (Self(self.0, other.0), Self(self.1, other.1));
        }
        let (low, high) = (self.0.exchange(other.0, run), self.1.exchange(other.1, run));
        (Self(low.0, high.0), Self(low.1, high.1))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn unzip(self, other: Self) -> (Self, Self) {
        let (low, high) = (self.0.unzip(self.1), other.0.unzip(other.1));
        (Self(low.0, high.0), Self(low.1, high.1))
    }
}

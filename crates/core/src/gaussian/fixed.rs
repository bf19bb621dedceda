//! Real numbers for deriving tables at compile time.

const FRACTION_LIMBS: usize = 6;
const LIMBS: usize = FRACTION_LIMBS + 1;
const FRACTION_BITS: u32 = 64 * FRACTION_LIMBS as u32;

/// A number in [0, 2⁶⁴) with 384 bits after the point, for public constants only. Arithmetic rounds
/// down, and panics if its result is out of range. The series are off by less than 2⁻³⁶⁰.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixed([u64; LIMBS]);

impl Fixed {
    /// 0.
    pub const ZERO: Self = Self::integer(0);
    /// 1.
    pub const ONE: Self = Self::integer(1);
    /// ln 2 = 2·artanh(1/3).
    pub const LN_2: Self = Self::ratio(1, 3).odd_series(false).times(2);
    /// π = 16·arctan(1/5) − 4·arctan(1/239).
    pub const PI: Self = {
        let first = Self::ratio(1, 5).odd_series(true).times(16);
        first.minus(Self::ratio(1, 239).odd_series(true).times(4))
    };

    /// A whole number.
    pub const fn integer(value: u64) -> Self {
        let mut limbs = [0; LIMBS];
        limbs[FRACTION_LIMBS] = value;
        Self(limbs)
    }

    /// `numerator`/`denominator`.
    pub const fn ratio(numerator: u64, denominator: u64) -> Self {
        Self::integer(numerator).over(denominator)
    }

    /// The sum.
    pub const fn plus(mut self, other: Self) -> Self {
        let (mut i, mut carry) = (0, 0);
        while i < LIMBS {
            carry += self.0[i] as u128 + other.0[i] as u128;
            self.0[i] = carry as u64;
            carry >>= 64;
            i += 1;
        }
        assert!(carry == 0, "the sum is too large");
        self
    }

    /// The difference.
    pub const fn minus(self, other: Self) -> Self {
        self.checked_minus(other)
            .expect("the difference is negative")
    }

    const fn checked_minus(mut self, other: Self) -> Option<Self> {
        let (mut i, mut borrow) = (0, 0);
        while i < LIMBS {
            borrow += self.0[i] as i128 - other.0[i] as i128;
            self.0[i] = borrow as u64;
            borrow >>= 64;
            i += 1;
        }
        if borrow == 0 { Some(self) } else { None }
    }

    /// The product.
    pub const fn product(self, other: Self) -> Self {
        let mut wide = [0; 2 * LIMBS];
        let mut i = 0;
        while i < LIMBS {
            let (mut j, mut carry) = (0, 0);
            while j < LIMBS {
                carry += self.0[i] as u128 * other.0[j] as u128 + wide[i + j] as u128;
                wide[i + j] = carry as u64;
                carry >>= 64;
                j += 1;
            }
            wide[i + LIMBS] = carry as u64;
            i += 1;
        }
        let [.., a, b, c, d, e, f, whole, excess] = wide;
        assert!(excess == 0, "the product is too large");
        Self([a, b, c, d, e, f, whole])
    }

    /// The product with a whole number.
    pub const fn times(self, factor: u64) -> Self {
        self.product(Self::integer(factor))
    }

    /// The quotient by a whole number.
    pub const fn over(mut self, divisor: u64) -> Self {
        let (mut i, mut rest) = (LIMBS, 0);
        while i > 0 {
            i -= 1;
            rest = (rest << 64) | self.0[i] as u128;
            self.0[i] = (rest / divisor as u128) as u64;
            rest %= divisor as u128;
        }
        self
    }

    /// 1/`self`, for a number between 1/2 and 2³².
    pub const fn reciprocal(self) -> Self {
        // Newton's method doubles the 32 or more right bits of the estimate at each step.
        let estimate = (1 << 126) / self.floor_scaled(63);
        assert!(estimate >> 31 > 0 && estimate >> 64 == 0);
        let mut result = Self::ratio(estimate as u64, 1 << 63);
        let mut step = 0;
        while step < 5 {
            result = result.product(Self::integer(2).minus(self.product(result)));
            step += 1;
        }
        result
    }

    /// exp(−`self`).
    pub const fn exp_negative(mut self) -> Self {
        // Below 2⁻⁸ the series takes some 35 terms.
        let mut halvings = 0;
        while self.floor_scaled(8) > 0 {
            self = self.over(2);
            halvings += 1;
        }
        let (mut sum, mut term, mut i) = (Self::ONE, Self::ONE, 1);
        while !term.is_zero() {
            term = term.product(self).over(i);
            sum = sum.plus_or_minus(term, i % 2 == 1);
            i += 1;
        }
        while halvings > 0 {
            sum = sum.product(sum);
            halvings -= 1;
        }
        sum
    }

    /// The natural logarithm of a number that is at least 1.
    pub const fn ln(self) -> Self {
        let exponent = self.0[FRACTION_LIMBS].ilog2();
        let mantissa = self.over(1 << exponent);
        let tanh = mantissa
            .minus(Self::ONE)
            .product(mantissa.plus(Self::ONE).reciprocal());
        let rest = tanh.odd_series(false).times(2);
        Self::LN_2.times(exponent as u64).plus(rest)
    }

    /// x ± x³/3 + x⁵/5 ± …: the arctangent if `alternating`, and else its hyperbolic kin.
    const fn odd_series(self, alternating: bool) -> Self {
        let square = self.product(self);
        let (mut sum, mut power, mut i) = (Self::ZERO, self, 1);
        while !power.is_zero() {
            sum = sum.plus_or_minus(power.over(i), alternating && i % 4 == 3);
            power = power.product(square);
            i += 2;
        }
        sum
    }

    const fn plus_or_minus(self, other: Self, minus: bool) -> Self {
        if minus {
            self.minus(other)
        } else {
            self.plus(other)
        }
    }

    pub(super) const fn is_zero(self) -> bool {
        Self::ZERO.checked_minus(self).is_some()
    }

    /// ⌊`self`·2^`bits`⌋, which must fit.
    pub const fn floor_scaled(self, bits: u32) -> u128 {
        let dropped = FRACTION_BITS - bits;
        let (lowest, offset) = ((dropped / 64) as usize, dropped % 64);
        let (mut i, mut above) = (LIMBS - 1, 0u128);
        while i > lowest {
            assert!(above >> 64 == 0, "the scaled number is too large");
            above = (above << 64) | self.0[i] as u128;
            i -= 1;
        }
        assert!(
            above >> (64 + offset) == 0,
            "the scaled number is too large"
        );
        (above << (64 - offset)) | (self.0[lowest] >> offset) as u128
    }

    /// `self`·2^`bits`, rounded to the nearest integer.
    pub const fn round_scaled(self, bits: u32) -> u128 {
        self.floor_scaled(bits + 1).div_ceil(2)
    }

    /// ⌈`self`⌉.
    pub const fn ceil(self) -> u64 {
        let floor = self.0[FRACTION_LIMBS];
        floor + !self.minus(Self::integer(floor)).is_zero() as u64
    }

    /// The first `N` words after the point, at most six, **least** significant first.
    pub const fn fraction<const N: usize>(self) -> [u64; N] {
        let (fraction, _) = self.0.split_at(FRACTION_LIMBS);
        *fraction.last_chunk().expect("too many words")
    }
}

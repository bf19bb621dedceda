//! The bits of π, from which the Diffie-Hellman groups and the RSA key are made.

use crypto_bigint::{BoxedUint, Limb, NonZero, Resize};

/// These absorb the rounding of a few thousand terms.
const GUARD_BITS: u32 = 64;

/// ⌊2^(`bits` − 2)·π⌋, which has so many bits, by Machin's formula.
pub fn leading_bits(bits: u32) -> BoxedUint {
    let scale = bits - 2 + GUARD_BITS;
    let one = BoxedUint::one_with_precision(bits + 2 * GUARD_BITS).shl(scale);
    let pi = arccot(&one, 5)
        .shl(4)
        .wrapping_sub(arccot(&one, 239).shl(2));
    pi.shr(GUARD_BITS).resize(bits)
}

/// arctan(1/`x`), in units of 1/`one`.
fn arccot(one: &BoxedUint, x: u32) -> BoxedUint {
    let divide = |number: &BoxedUint, divisor: u32| {
        let divisor = NonZero::new(Limb::from(divisor)).expect("a positive divisor");
        number.div_rem_limb(divisor).0
    };
    let mut power = divide(one, x);
    let (mut sum, mut odd) = (power.clone(), 1);
    while power.bits_vartime() > 0 {
        (power, odd) = (divide(&power, x * x), odd + 2);
        sum = match odd % 4 {
            1 => sum.wrapping_add(divide(&power, odd)),
            _ => sum.wrapping_sub(divide(&power, odd)),
        };
    }
    sum
}

//! B key bits from each of two close values and one bit of hint, with Δ = 2^`step_bits` = q/2^B.
//!
//! Inputs may be any representative modulo q. Only the low B bits of a digit count, and the lowest
//! of a hint: packing drops the others.

/// Bob's digit: the nearest multiple of Δ, with halves going up.
#[inline(always)]
pub fn round(v: i16, step_bits: usize) -> i16 {
    v.wrapping_add(1 << (step_bits - 1)) >> step_bits
}

/// Which half of its step `v` lies in.
#[inline(always)]
pub fn hint(v: i16, step_bits: usize) -> i16 {
    v >> (step_bits - 1)
}

/// Alice's digit, for a hint of 0 or 1. It is Bob's if `w` is within Δ/4 of his value.
#[inline(always)]
pub fn recover(w: i16, hint: i16, step_bits: usize) -> i16 {
    let offset = (hint << 1 | 1) << (step_bits - 2);
    w.wrapping_add(offset) >> step_bits
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use latkex_testkit::sweep;

    use super::super::params::{CHALLENGE, CLASSICAL, Level, PARANOID, RECOMMENDED};
    use super::*;

    /// Runs `check` with q, Δ and the mask of a digit, once for each shape that a set has.
    fn for_each_level(check: impl Fn(&Level, i32, i32, i16)) {
        let shape = |level: &Level| (level.modulus_bits, level.step_bits);
        assert_eq!(shape(&PARANOID), shape(&RECOMMENDED));
        for level in [&CHALLENGE, &CLASSICAL, &RECOMMENDED] {
            let (q, step) = (1 << level.modulus_bits, 1 << level.step_bits);
            check(level, q, step, (q / step - 1) as i16);
        }
    }

    /// Every pair of v and w. Beyond Δ/4 the share of failures rises in a line until 3Δ/4, which is
    /// what the failure rate is computed from.
    #[test]
    fn digits_agree_within_a_quarter_step_and_fail_in_proportion_beyond() {
        for_each_level(|level, q, step, mask| {
            let bits = level.step_bits;
            let values = || (0..q).map(|v| v as i16);
            let hints: Vec<_> = values().map(|v| hint(v, bits) & 1).collect();
            let digits: Vec<_> = values().map(|v| round(v, bits) & mask).collect();
            for distance in sweep(q as usize).map(|d| d as i32 - q / 2) {
                let (mut w, mut failures) = (distance as i16, 0u16);
                for (&hint, &digit) in hints.iter().zip(&digits) {
                    let differs = recover(w, hint, bits) & mask != digit;
                    (w, failures) = (w.wrapping_add(1), failures.wrapping_add(differs.into()));
                }
                let in_a_half_step = (distance.abs() - step / 4).clamp(0, step / 2);
                let expected = in_a_half_step * (2 * q / step);
                assert_eq!(i32::from(failures), expected, "q = {q}, w - v = {distance}");
            }
        });
    }

    #[test]
    fn every_digit_is_equally_likely_given_the_hint() {
        for_each_level(|level, q, step, mask| {
            // All 2¹⁶ words, since products are not reduced modulo q.
            let mut counts = alloc::vec![[0; 2]; mask as usize + 1];
            for v in i16::MIN..=i16::MAX {
                let (digit, hint) = (round(v, level.step_bits), hint(v, level.step_bits));
                let reduced = i32::from(v).rem_euclid(q);
                assert_eq!(i32::from(digit & mask), (reduced + step / 2) % q / step);
                assert_eq!(i32::from(hint & 1), reduced / (step / 2) % 2);
                counts[(digit & mask) as usize][(hint & 1) as usize] += 1;
            }
            let share = 65536 / (2 * counts.len());
            assert!(counts.iter().all(|&counts| counts == [share; 2]));
        });
    }
}

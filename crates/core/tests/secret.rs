//! The constant-time comparison sees every bit.

use latkex_core::secret::equal;

#[test]
fn any_changed_bit_or_length_makes_strings_unequal() {
    let original: Vec<u8> = (0..150).collect();
    assert!(bool::from(equal(&original, &original)));
    assert!(!bool::from(equal(&original, &original[..149])));
    for bit in 0..8 * original.len() {
        let mut changed = original.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert!(!bool::from(equal(&original, &changed)), "bit {bit}");
    }
}

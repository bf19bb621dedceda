//! Packing against a bit-by-bit model, on every backend.

use latkex_core::pack::Packing;
use latkex_testkit::{assert_on_each_backend, cases, words};
use proptest::prelude::*;

fn model(words: &[i16], bits: usize, msb_first: bool) -> Vec<u8> {
    let place = |i: usize, width: usize| {
        if msb_first {
            width - 1 - i % width
        } else {
            i % width
        }
    };
    let mut bytes = vec![0; words.len() * bits / 8];
    for i in 0..8 * bytes.len() {
        bytes[i / 8] |= ((words[i / bits] >> place(i, bits)) as u8 & 1) << place(i, 8);
    }
    bytes
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn every_width_and_order_matches_the_model(words in words(321), lines in 0..=10usize) {
        // The first word and byte take the slices off their alignment.
        let words = &words[1..][..32 * lines];
        for bits in 1..=16 {
            let low_bits: Vec<_> = words.iter().map(|word| word & ((1i32 << bits) - 1) as i16).collect();
            for (packing, msb_first) in [(Packing::lsb_first(bits), false), (Packing::msb_first(bits), true)] {
                assert_on_each_backend((model(words, bits, msb_first), low_bits.clone()), || {
                    let mut bytes = vec![0xa5; 1 + packing.size(words.len())];
                    let mut unpacked = vec![-1; 1 + words.len()];
                    packing.pack(words, &mut bytes[1..]);
                    packing.unpack(&bytes[1..], &mut unpacked[1..]);
                    (bytes.split_off(1), unpacked.split_off(1))
                });
            }
        }
    }
}

#[test]
fn frodo_packs_the_most_significant_bit_first() {
    let (mut words, mut bytes) = ([0; 32], [0; 60]);
    words[..2].copy_from_slice(&[1, 0x7fff]);
    Packing::msb_first(15).pack(&words, &mut bytes);
    assert_eq!(bytes[..4], [0x00, 0x03, 0xff, 0xfc]);
}

//! Each lane operation against its definition, on every backend.

use std::sync::Once;

use latkex_simd::{Backend, Line, Simd, Vector, dispatch};
use latkex_testkit::{assert_on_each_backend, cases, notify, on_each_backend, words};
use proptest::prelude::*;

/// Checks that `|a, b| vector` has `|i| lane` in every lane. The operands are read from odd offsets.
macro_rules! check {
    ($x:ident, $y:ident: |$a:ident, $b:ident| $vector:expr, |$i:ident| $lane:expr) => {{
        let expected: Line = std::array::from_fn(|$i| $lane);
        let memory = [&[0], &$x[..], &$y[..]].concat();
        assert_on_each_backend(expected, || {
            let mut result = [0; 33];
            dispatch!(|simd| {
                let $a = simd.load(memory[1..33].try_into().unwrap());
                let $b = simd.load(memory[33..].try_into().unwrap());
                let _ = $b;
                $vector.store(&mut result[1..])
            });
            result[1..].try_into().unwrap()
        });
    }};
}

fn product(a: i16, b: i16) -> i32 {
    i32::from(a) * i32::from(b)
}

fn copy_groups<S: Simd>(simd: S, from: &[u8], to: &mut [u8], strides: (usize, usize)) {
    S::Line::load_groups(simd, from, strides.0).store_groups(to, strides.1);
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn arithmetic(x in words(32), y in words(32), count in 0..16u32) {
        check!(x, y: |a, b| a + b, |i| x[i].wrapping_add(y[i]));
        check!(x, y: |a, b| a - b, |i| x[i].wrapping_sub(y[i]));
        check!(x, y: |a, b| a * b, |i| x[i].wrapping_mul(y[i]));
        check!(x, y: |a, b| a & b, |i| x[i] & y[i]);
        check!(x, y: |a, b| a | b, |i| x[i] | y[i]);
        check!(x, y: |a, b| a ^ b, |i| x[i] ^ y[i]);
        check!(x, y: |a, b| a << count, |i| x[i] << count);
        check!(x, y: |a, b| a >> count, |i| x[i] >> count);
        check!(x, y: |a, b| a.shr_unsigned(count), |i| (x[i] as u16 >> count) as i16);
        check!(x, y: |a, b| a.greater_than(b), |i| -i16::from(x[i] > y[i]));
        check!(x, y: |a, b| a.mul_high(b), |i| (product(x[i], y[i]) >> 16) as i16);
        check!(x, y: |a, b| a.count_ones_per_byte(), |i| {
            i16::from_le_bytes(x[i].to_le_bytes().map(|byte| byte.count_ones() as u8))
        });
        let y: Vec<_> = y.iter().map(|&word| word.max(-i16::MAX)).collect();
        check!(x, y: |a, b| a.mul_high_rounded(b), |i| ((product(x[i], y[i]) + 0x4000) >> 15) as i16);
    }

    #[test]
    fn pairs_of_products_add_up(x in words(32), y in words(32)) {
        static NOTICE: Once = Once::new();
        let mut proof = None;
        on_each_backend(|_| proof = proof.or(dispatch!(|simd| simd.fused_pairs())));
        let Some(fused) = proof else {
            notify(&NOTICE, "skipping the fused products, which need AVX-512 VNNI");
            return Ok(());
        };
        check!(x, y: |a, b| { let sums = a.mul_add_pairs(fused, a, b); sums.exchange(sums, 1).0 }, |i| {
            let (even, odd) = (i & !1, i | 1);
            x[even].wrapping_add(x[even].wrapping_mul(y[even])).wrapping_add(x[odd].wrapping_mul(y[odd]))
        });
    }

    #[test]
    fn shuffles(x in words(32), y in words(32), picks in proptest::collection::vec(0..17u8, 64)) {
        for run in [1, 2, 4, 8, 16] {
            check!(x, y: |a, b| a.exchange(b, run).0, |i| if i & run == 0 { x[i] } else { y[i - run] });
            check!(x, y: |a, b| a.exchange(b, run).1, |i| if i & run == 0 { x[i + run] } else { y[i] });
        }
        let both = [&x[..], &y].concat();
        check!(x, y: |a, b| a.unzip(b).0, |i| both[2 * i]);
        check!(x, y: |a, b| a.unzip(b).1, |i| both[2 * i + 1]);

        let bytes: &[u8] = bytemuck::cast_slice(&x);
        let byte = |at: usize| if picks[at] == 16 { 0 } else { bytes[at / 16 * 16 + usize::from(picks[at])] };
        let index = |at: usize| if picks[at] == 16 { 0x80 } else { picks[at] };
        let y: Line = std::array::from_fn(|i| i16::from_le_bytes([index(2 * i), index(2 * i + 1)]));
        check!(x, y: |a, b| a.shuffle_bytes(b), |i| i16::from_le_bytes([byte(2 * i), byte(2 * i + 1)]));
    }

    #[test]
    fn groups_move_at_any_stride(from: [u8; 64], strides in (0..=16usize, 0..=16usize)) {
        let mut expected = [0; 64];
        for group in 0..4 {
            expected[group * strides.1..][..16].copy_from_slice(&from[group * strides.0..][..16]);
        }
        assert_on_each_backend(expected, || {
            let mut to = [0; 64];
            dispatch!(|simd| copy_groups(simd, &from, &mut to, strides));
            to
        });
    }

    #[test]
    fn compaction_keeps_the_marked_lanes_in_order(x in words(32), y in words(32)) {
        let expected: Vec<_> = x.iter().zip(&y).filter(|(_, y)| **y < 0).map(|(x, _)| *x).collect();
        let (x, y) = (x.try_into().unwrap(), y.try_into().unwrap());
        assert_on_each_backend(expected, || {
            let mut kept = [0; 32];
            let count = dispatch!(|simd| simd.load(&x).store_where_vartime(simd.load(&y) >> 15, &mut kept));
            kept[..count].to_vec()
        });
    }
}

#[test]
fn a_forced_backend_is_the_one_that_runs() {
    fn lanes<S: Simd>(_: S) -> usize {
        S::Register::LANES
    }
    on_each_backend(|backend| {
        let expected = match backend {
            Backend::Avx512 => 32,
            Backend::Avx2 => 16,
            _ => 8,
        };
        assert_eq!(Backend::active(), backend);
        assert_eq!(dispatch!(|simd| lanes(simd)), expected);
    });
}

#[test]
fn an_unavailable_backend_is_refused_by_name() {
    let foreign = if cfg!(target_arch = "aarch64") {
        Backend::Avx2
    } else {
        Backend::Neon
    };
    assert!(
        foreign
            .force()
            .unwrap_err()
            .to_string()
            .contains(foreign.name())
    );
    assert_ne!(Backend::active(), foreign);
}

//! Keccak, ChaCha20 and AES against the RustCrypto crates, on every backend.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use bytemuck::cast_slice;
use chacha20::ChaCha20Legacy;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use latkex_simd::keccak::{Function, Hasher, Lanes, join};
use latkex_simd::{AesGrid, Tile, chacha20};
use latkex_testkit::{assert_on_each_backend, cases, shake256};
use proptest::collection::vec;
use proptest::prelude::*;
use shake::Shake128;
use shake::digest::ExtendableOutput;

fn reference(function: Function, input: &[u8], length: usize) -> Vec<u8> {
    if function == Function::Shake256 {
        return shake256(&[input], length);
    }
    let mut output = vec![0; length];
    Shake128::digest_xof(input, &mut output);
    output
}

fn any_shake() -> impl Strategy<Value = Function> {
    prop_oneof![Just(Function::Shake128), Just(Function::Shake256)]
}

fn row(tiles: &[Tile], row: usize) -> Vec<u8> {
    tiles
        .iter()
        .flat_map(|tile| cast_slice(&tile.0[row]).to_vec())
        .collect()
}

#[test]
fn hashes_match_at_every_length_around_the_rate() {
    let data: Vec<u8> = (0..=255).cycle().take(2 * 168 + 2).collect();
    for length in 0..data.len() {
        let input = &data[..length];
        let hash = |function: Function, length| {
            let mut output = vec![0; length];
            function.hash(&[input], &mut output);
            output
        };
        for function in [Function::Shake128, Function::Shake256] {
            assert_on_each_backend(reference(function, input, length), || {
                hash(function, length)
            });
        }
    }
}

/// Whole blocks are the edge cases.
fn any_piece() -> impl Strategy<Value = usize> {
    prop_oneof![1..1200usize, Just(136), Just(2 * 136), Just(3 * 168)]
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn more_streams_than_lanes_do_not_disturb_each_other(
        streams in prop::array::uniform6((any_shake(), vec(any::<u8>(), 0..1200), 0..1200usize, any_piece())),
    ) {
        let expected = streams.each_ref().map(|(function, data, length, _)| reference(*function, data, *length));
        assert_on_each_backend(expected, || Lanes::run(async |lanes| {
            let [a, b, c, d, e, f] = streams.each_ref().map(async |(function, data, length, piece)| {
                let (mut hasher, mut output) = (Hasher::new(*function), vec![0; *length]);
                for piece in data.chunks(*piece) {
                    hasher.absorb_in(lanes, piece).await;
                }
                let mut reader = hasher.finish();
                for piece in output.chunks_mut(*piece) {
                    reader.squeeze_in(lanes, piece).await;
                }
                output
            });
            let ((a, b), ((c, d), (e, f))) = join(join(a, b), join(join(c, d), join(e, f))).await;
            [a, b, c, d, e, f]
        }));
    }

    /// More streams than lanes, which all wait for each other between absorbing and squeezing.
    #[test]
    fn a_batch_matches_single_streams_and_falls_into_step(
        streams in vec((any_shake(), vec(any::<u8>(), 0..1200), 0..1200usize), 0..12),
    ) {
        let expected = Vec::from_iter(streams.iter().map(|(function, data, length)| reference(*function, data, *length)));
        assert_on_each_backend(expected, || {
            let mut outputs = Vec::from_iter(streams.iter().map(|it| vec![0; it.2]));
            let arrived = std::cell::Cell::new(0);
            Lanes::run_each(streams.iter().zip(&mut outputs), async |lanes, ((function, data, _), output)| {
                let mut hasher = Hasher::new(*function);
                hasher.absorb_in(lanes, data).await;
                arrived.set(arrived.get() + 1);
                lanes.fall_into_step().await;
                assert_eq!(arrived.get(), streams.len());
                hasher.finish().squeeze_in(lanes, output).await;
            });
            outputs
        });
    }

    #[test]
    fn numbered_streams_match_single_ones(
        function in any_shake(),
        template in prop_oneof![vec(any::<u8>(), 2..136), vec(any::<u8>(), 127..136)],
        word: prop::sample::Index,
        groups in vec(any::<[u16; 8]>(), 0..=5),
        words in prop_oneof![1..23usize, 1..90usize],
    ) {
        let (numbers, length) = (groups.as_flattened(), 8 * words);
        let at = 8 * word.index(((template.len() - 2) / 8 + 1).min(8));
        let expected = numbers.iter().map(|number| {
            let mut input = template.clone();
            input[at] ^= number.to_le_bytes()[0];
            input[at + 1] ^= number.to_le_bytes()[1];
            reference(function, &input, length)
        });
        assert_on_each_backend(expected.collect::<Vec<_>>(), || {
            let width = length.div_ceil(64);
            let mut tiles = vec![Tile::default(); groups.len() * width];
            function.hash_numbered(&template, at, numbers, length, &mut tiles);
            let stream = |i: usize| row(&tiles[i / 8 * width..][..width], i % 8)[..length].to_vec();
            (0..numbers.len()).map(stream).collect()
        });
    }

    #[test]
    fn chacha20_matches_the_crate(key: [u8; 32], nonce: [u8; 8], blocks in 0..70usize) {
        let mut expected = vec![0; 64 * blocks];
        ChaCha20Legacy::new(&key.into(), &nonce.into()).apply_keystream(&mut expected);
        assert_on_each_backend(expected, || {
            let mut lines = vec![[0; 32]; blocks];
            chacha20(&key, &nonce, &mut lines);
            cast_slice(&lines).to_vec()
        });
    }

    #[test]
    fn the_aes_grid_matches_the_crate(key: [u8; 16], first in 0..65528u16, tiles in 0..44u16) {
        let cipher = aes::Aes128::new(&key.into());
        let block = |i: u16, j: u16| {
            let mut block = (u128::from(i) | u128::from(j) << 16).to_le_bytes().into();
            cipher.encrypt_block(&mut block);
            block
        };
        let expected: [Vec<u8>; 8] = std::array::from_fn(|i| {
            (0..4 * tiles).flat_map(|j| block(first + i as u16, 8 * j)).collect()
        });
        assert_on_each_backend(expected, || {
            let mut strip = vec![Tile::default(); tiles.into()];
            AesGrid::new(&key, tiles.into()).fill(first.into(), &mut strip);
            std::array::from_fn(|i| row(&strip, i))
        });
    }
}

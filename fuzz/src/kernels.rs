//! One kernel at a time, on small inputs of any shape: each backend gives the portable one's words.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use latkex_core::matrix::{AesMatrix, ColumnMatrix, Matrix, Panel, StoredMatrix};
use latkex_core::pack::Packing;
use latkex_core::ring::{NttImage, Poly16, Poly32, Poly64, Polynomial, RingElement};
use latkex_core::sample::{self, kernels};
use latkex_simd::keccak::{Function, Hasher, Lanes, join};
use latkex_simd::{Backend, LINE, Simd, Tile, chacha20, dispatch};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::Input;

type Kernel = fn(&mut Input) -> Vec<u8>;

const KERNELS: [(&str, Kernel); 14] = [
    ("ring 256", ring::<Poly16<256, 7681, 62>>),
    ("ring 512", ring::<Poly16<512, 12289, 49>>),
    ("ring 1024", ring::<Poly16<1024, 12289, 7>>),
    ("ring in 32 bits", ring::<Poly32<256, 8380417>>),
    ("ring in 64 bits", ring::<Poly64<128, 576460752303421441>>),
    ("packing", packing),
    ("samplers", samplers),
    ("rejection", rejection),
    ("matrix", matrix),
    ("AES matrix", aes_matrix),
    ("SHAKE", shake),
    ("SHAKE side by side", shake_side_by_side),
    ("SHAKE in a batch", shake_batch),
    ("ChaCha20", chacha),
];

pub fn run(bytes: &[u8]) {
    let on = |backend: &Backend| {
        backend.force().ok()?;
        let input = &mut Input::new(bytes);
        let (name, kernel) = input.choose(&KERNELS);
        Some((*backend, name, kernel(input)))
    };
    let mut results = Backend::ALL.iter().filter_map(on);
    let (_, _, portable) = results.next().unwrap();
    for (backend, name, output) in results {
        assert!(output == portable, "{name} differs on {backend}");
    }
}

/// Random bytes or a short pattern, such as an extreme word, and then edits.
fn fill<W: Pod>(words: &mut [W], input: &mut Input) {
    let bytes: &mut [u8] = cast_slice_mut(words);
    if input.take() {
        let pattern = input.take::<[u8; 8]>().repeat(bytes.len().div_ceil(8));
        bytes.copy_from_slice(&pattern[..bytes.len()]);
    } else {
        SmallRng::seed_from_u64(input.take::<u16>().into()).fill_bytes(bytes);
    }
    let edited = input.edit(bytes);
    let length = edited.len().min(bytes.len());
    bytes[..length].copy_from_slice(&edited[..length]);
}

/// The allocation ends where the words do, so that the sanitiser sees any access past them.
fn filled<W: Pod>(count: usize, input: &mut Input) -> Vec<W> {
    let mut words = vec![W::zeroed(); count];
    fill(&mut words, input);
    words
}

fn bytes_of<W: Pod>(words: &[W]) -> Vec<u8> {
    cast_slice(words).into()
}

fn ring<P: Polynomial<Word: Pod, Ntt: RingElement<Word: Pod>>>(input: &mut Input) -> Vec<u8> {
    let (mut polynomial, mut image, mut other) = (P::ZERO, P::Ntt::ZERO, P::Ntt::ZERO);
    let operation = input.below(6);
    fill(polynomial.words_mut(), input);
    fill(image.words_mut(), input);
    fill(other.words_mut(), input);
    match operation {
        0 => image.set_ntt(&polynomial),
        1 => image.set_ntt_bit_reversed(&polynomial),
        2 => image.mul_assign(&other),
        3 => image.add_assign(&other),
        4 => image.sub_assign(&other),
        _ => polynomial.set_inverse_ntt(&image),
    }
    polynomial.canonicalize();
    image.canonicalize();
    [bytes_of(polynomial.words()), bytes_of(image.words())].concat()
}

fn packing(input: &mut Input) -> Vec<u8> {
    let (bits, count) = (1 + input.below(16), LINE * input.below(20));
    let packing = input.choose(&[Packing::lsb_first, Packing::msb_first])(bits);
    let (mut words, mut bytes) = (filled(count, input), filled(packing.size(count), input));
    match input.take() {
        true => packing.pack(&words, &mut bytes),
        false => packing.unpack(&bytes, &mut words),
    }
    [bytes_of(&words), bytes].concat()
}

fn samplers(input: &mut Input) -> Vec<u8> {
    let mut samples = vec![0; LINE * input.below(20)];
    match input.below(3) {
        0 => sample::binomial(
            1 + input.below(16) as u32,
            |bytes| fill(bytes, input),
            &mut samples,
        ),
        1 => {
            let thresholds = filled(input.below(33), input);
            sample::table(&thresholds, |bytes| fill(bytes, input), &mut samples);
        }
        _ => {
            let mut random = [Tile::default(); 2];
            fill(&mut random, input);
            samples.resize(2 * Tile::ROWS * LINE, 0);
            kernels::binomial_8(&random, &mut samples);
        }
    }
    bytes_of(&samples)
}

fn rejection(input: &mut Input) -> Vec<u8> {
    let (bound, mut line, mut kept) = (input.take(), [0; LINE], vec![0; LINE]);
    fill(&mut line, input);
    let count =
        dispatch!(|simd| kernels::keep_below_vartime(simd, simd.load(&line), bound, &mut kept));
    bytes_of(&kept[..count])
}

fn products(matrix: &dyn Matrix, input: &mut Input) -> Vec<u8> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    if input.take() {
        let mut product = vec![0; 8 * rows];
        matrix.mul_transposed(
            &Panel::from_columns(&filled(8 * columns, input)),
            &mut product,
        );
        bytes_of(&product)
    } else {
        let mut product = vec![0; 8 * columns];
        let left = Panel::from_rows(&filled(8 * rows, input));
        matrix.left_mul(&left).write_rows(&mut product);
        bytes_of(&product)
    }
}

fn matrix(input: &mut Input) -> Vec<u8> {
    let panel = Panel::from_rows(&filled(8 * (1 + input.below(160)), input));
    match input.below(3) {
        0 => products(&panel, input),
        1 => products(&StoredMatrix::new(&panel), input),
        _ => {
            let mut product = vec![0; 8 * panel.columns()];
            let left = Panel::from_rows(&filled(8 * 8, input));
            let matrix = ColumnMatrix::new(&panel);
            latkex_simd::keccak::Lanes::run(async |lanes| {
                matrix.left_mul(lanes, &left, &mut product).await
            });
            bytes_of(&product)
        }
    }
}

fn aes_matrix(input: &mut Input) -> Vec<u8> {
    let strips = 1 + input.below(if input.is_one_in(8) { 24 } else { 9 });
    products(&AesMatrix::new(&input.take(), 8 * strips), input)
}

fn function(input: &mut Input) -> Function {
    *input.choose(&[Function::Shake128, Function::Shake256])
}

fn shake(input: &mut Input) -> Vec<u8> {
    let (mut hasher, mut output) = (Hasher::new(function(input)), Vec::new());
    for _ in 0..input.below(4) {
        hasher.absorb(&filled(input.below(400), input));
    }
    let mut reader = hasher.finish();
    for _ in 0..=input.below(3) {
        let mut piece = vec![0; input.below(400)];
        reader.squeeze(&mut piece);
        output.extend(piece);
    }
    output
}

fn shake_side_by_side(input: &mut Input) -> Vec<u8> {
    let jobs = [(); 6].map(|()| {
        (
            function(input),
            filled(input.below(500), input),
            input.below(500),
        )
    });
    let (((a, b), (c, d)), (e, f)) = Lanes::run(async |lanes| {
        let [a, b, c, d, e, f] = jobs.each_ref().map(|(function, data, length)| async {
            let (mut hasher, mut output) = (Hasher::new(*function), vec![0; *length]);
            hasher.absorb_in(lanes, data).await;
            hasher.finish().squeeze_in(lanes, &mut output).await;
            output
        });
        join(join(join(a, b), join(c, d)), join(e, f)).await
    });
    [a, b, c, d, e, f].concat()
}

fn shake_batch(input: &mut Input) -> Vec<u8> {
    let function = function(input);
    let template = filled(2 + input.below(function.rate() - 2), input);
    let number_at = 8 * input.below(((template.len() - 2) / 8 + 1).min(8));
    let (groups, length) = (1 + input.below(3), 8 * (1 + input.below(48)));
    let tiles_per_group = length.div_ceil(2 * LINE);
    let mut tiles = vec![Tile::default(); groups * tiles_per_group];
    let numbers = filled(8 * groups, input);
    function.hash_numbered(&template, number_at, &numbers, length, &mut tiles);
    // What follows each stream is unspecified.
    let streams = tiles.chunks(tiles_per_group).flat_map(|group| {
        (0..Tile::ROWS).map(|row| {
            let lines = Vec::from_iter(group.iter().map(|tile| tile.0[row]));
            bytes_of(&lines)[..length].to_vec()
        })
    });
    Vec::from_iter(streams).concat()
}

fn chacha(input: &mut Input) -> Vec<u8> {
    let mut blocks = vec![[0; LINE]; input.below(40)];
    chacha20(&input.take(), &input.take(), &mut blocks);
    bytes_of(&blocks)
}

//! The 32- and 64-bit rings and their packing against schoolbook arithmetic, on every backend.

use latkex_core::pack::WidePacking;
use latkex_core::ring::{
    LiftedPoly, Masks, NttImage, Poly32, Poly64, RingElement, WidePolynomial, WideWord,
};
use latkex_testkit::{assert_on_each_backend, sweep};

fn element<E: RingElement<Word: WideWord>>(words: &[i64]) -> E {
    let mut element = E::ZERO;
    for (word, &value) in element.words_mut().iter_mut().zip(words) {
        *word = WideWord::truncate(value);
    }
    element
}

fn values<E: RingElement<Word: WideWord>>(element: &E) -> Vec<i64> {
    element.words().iter().map(|&word| word.into()).collect()
}

fn residues<E: RingElement<Word: WideWord>>(mut element: E) -> Vec<i64> {
    element.canonicalize();
    values(&element)
}

fn modulo(x: i128, q: u64) -> i64 {
    x.rem_euclid(q.into()) as i64
}

fn random(seed: u64, count: usize) -> Vec<i64> {
    let bytes = latkex_testkit::shake256(&[&seed.to_le_bytes()], 8 * count);
    let words = bytes.as_chunks().0.iter();
    words.map(|&word| i64::from_le_bytes(word)).collect()
}

/// The ends of a word of `bits` bits, and the neighbours of multiples of q/2 that fit it.
fn extremes(bits: u32, q: u64) -> Vec<i64> {
    let (max, q) = (i64::MAX >> (64 - bits), q as i64);
    let centres = [0, q / 2, q, 2 * q, 4 * q, max / q * q, max - 1];
    let near = centres
        .into_iter()
        .flat_map(|x| [x - 1, x, x.saturating_add(1)]);
    let fitting = near.filter(|&x| x <= max);
    fitting.flat_map(|x| [x, -x]).chain([!max]).collect()
}

/// Words of `bits` bits: random, a mixture of extremes, and all alike at the ends of each range.
fn inputs(n: usize, bits: u32, q: u64, seed: u64) -> Vec<Vec<i64>> {
    let (extremes, words) = (extremes(bits, q), random(seed, n));
    let (max, half) = (i64::MAX >> (64 - bits), q as i64 / 2);
    let mixed = words.iter().map(|&r| extremes[r as usize % extremes.len()]);
    vec![
        words.iter().map(|word| word >> (64 - bits)).collect(),
        mixed.collect(),
        vec![half.min(max); n],
        vec![(-half).max(!max); n],
        vec![-1; n],
        vec![!max; n],
    ]
}

fn schoolbook(a: &[i64], b: &[i64], q: u64) -> Vec<i64> {
    let n = a.len();
    let centred = |words: &[i64]| -> Vec<i64> {
        let half = q as i64 / 2;
        let centre = |&x| modulo(i128::from(x) + i128::from(half), q) - half;
        words.iter().map(centre).collect()
    };
    let (a, b, mut product) = (centred(a), centred(b), vec![0i128; 2 * n]);
    for (i, &a) in a.iter().enumerate() {
        for (sum, &b) in product[i..].iter_mut().zip(&b) {
            *sum += i128::from(a) * i128::from(b);
        }
    }
    (0..n)
        .map(|i| modulo(product[i] - product[n + i], q))
        .collect()
}

fn word_bits<E: RingElement>() -> u32 {
    8 * size_of::<E::Word>() as u32
}

fn multiply<P: WidePolynomial>(a: &[i64], b: &[i64]) -> Vec<i64> {
    residues(P::product(&element::<P>(a).ntt(), &element::<P>(b).ntt()))
}

type Binary = fn(&[i64], &[i64]) -> Vec<i64>;

fn check_products(n: usize, q: u64, bits: [u32; 2], multiply: Binary) {
    let (left, right) = (inputs(n, bits[0], q, 1), inputs(n, bits[1], q, 2));
    for (i, j) in [
        (0, 0),
        (1, 1),
        (0, 1),
        (2, 2),
        (2, 3),
        (3, 5),
        (4, 4),
        (5, 5),
    ] {
        let (a, b) = (&left[i], &right[j]);
        assert_on_each_backend(schoolbook(a, b, q), || multiply(a, b));
    }
}

fn check_ring<P: WidePolynomial>() {
    check_products(P::N, P::Q, [word_bits::<P>(); 2], multiply::<P>);
}

fn check_lifted<P: WidePolynomial>() {
    check_products(P::N, P::Q, [64, 16], multiply::<P>);
}

/// The largest primes that each word size takes.
type Largest32 = Poly32<128, 1073738753>;
type Largest64 = Poly64<128, 576460752303421441>;

#[test]
fn products_in_32_bit_words_match_the_schoolbook() {
    check_ring::<Poly32<256, 15361>>();
    check_ring::<Poly32<512, 255111169>>();
    check_ring::<Poly32<1024, 40961>>();
    check_ring::<Poly32<1024, 721563649>>();
    check_ring::<Largest32>();
}

#[test]
fn products_in_64_bit_words_match_the_schoolbook() {
    check_ring::<Poly64<1024, 2147493889>>();
    check_ring::<Poly64<1024, 14186338877441>>();
    check_ring::<Poly64<2048, 1125899906949121>>();
    check_ring::<Largest64>();
}

#[test]
fn lifted_products_match_the_schoolbook() {
    check_lifted::<LiftedPoly<512, 46565383>>();
    check_lifted::<LiftedPoly<1024, 131964963>>();
    check_lifted::<LiftedPoly<1024, 4294967295>>();
    check_lifted::<LiftedPoly<2048, 4294967295>>();
}

fn check_words(q: u64, bits: u32, model: fn(i128, i128) -> i128, operation: Binary) {
    let extremes = extremes(bits, q);
    let pairs = extremes
        .iter()
        .flat_map(|&a| extremes.iter().map(move |&b| (a, b)));
    let words = random(q, 1 << 15);
    let random = words
        .chunks(2)
        .map(|r| (r[0] >> (64 - bits), r[1] >> (64 - bits)));
    let pairs: Vec<_> = pairs.chain(random).collect();
    for i in sweep(pairs.len() / 128) {
        let pairs = &pairs[128 * i..][..128];
        let (a, b): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let expected = pairs
            .iter()
            .map(|&(a, b)| modulo(model(a.into(), b.into()), q));
        assert_on_each_backend(expected.collect(), || operation(&a, &b));
    }
}

fn check_operands<P: WidePolynomial>() {
    fn apply<E: RingElement<Word: WideWord>>(a: &[i64], b: &[i64], f: fn(&mut E, &E)) -> Vec<i64> {
        let mut a = element(a);
        f(&mut a, &element(b));
        residues(a)
    }
    let (q, bits) = (P::Q, word_bits::<P>());
    check_words(q, bits, |a, _| a, |a, _| residues(element::<P>(a)));
    check_words(q, bits, |a, b| a + b, |a, b| apply(a, b, P::add_assign));
    check_words(q, bits, |a, b| a - b, |a, b| apply(a, b, P::sub_assign));
    check_words(
        P::Ntt::Q,
        bits,
        |a, b| a * b,
        |a, b| apply(a, b, P::Ntt::mul_assign),
    );
    check_words(
        q,
        bits,
        |a, _| a,
        |a, _| {
            let mut centred = element::<P>(a);
            centred.centre();
            assert!(
                values(&centred)
                    .iter()
                    .all(|x| x.unsigned_abs() <= P::Q / 2)
            );
            residues(centred)
        },
    );
}

#[test]
fn every_word_is_a_valid_operand() {
    check_operands::<Poly32<128, 15361>>();
    check_operands::<Largest32>();
    check_operands::<Largest64>();
    check_operands::<LiftedPoly<128, 4294967295>>();
}

fn check_image<P: WidePolynomial>() {
    let (n, q) = (P::N, P::Q);
    let reversed = |j: usize| j.reverse_bits() >> (usize::BITS - n.ilog2());
    let mul = |a: i64, b: i64| modulo(i128::from(a) * i128::from(b), q);
    let points = residues(element::<P>(&[0, 1]).ntt());
    let powers: Vec<_> = std::iter::successors(Some(1), |&x| Some(mul(x, points[0])))
        .take(2 * n)
        .collect();
    assert_eq!(powers[n], q as i64 - 1);
    assert!((0..n).all(|j| points[j] == powers[2 * reversed(j) + 1]));

    for words in inputs(n, word_bits::<P>(), q, 3) {
        let permuted: Vec<_> = (0..n).map(|j| words[reversed(j)]).collect();
        assert_on_each_backend(residues(element::<P>(&permuted).ntt()), || {
            let mut image = P::Ntt::ZERO;
            image.set_ntt_bit_reversed(&element(&words));
            residues(image)
        });
        assert_on_each_backend(residues(element::<P>(&words)), || {
            let mut polynomial = P::ZERO;
            polynomial.set_inverse_ntt(&element(&words));
            residues(polynomial.ntt())
        });
    }
}

#[test]
fn images_hold_the_values_in_bit_reversed_order() {
    check_image::<Largest32>();
    check_image::<Largest64>();
}

#[test]
fn zero_has_its_words_before_any_write() {
    assert_eq!(Largest32::ZERO.words(), [0; 128]);
    assert_eq!(residues(Largest64::ZERO.clone().ntt()), [0; 128]);
    assert_eq!(format!("{:?}", element::<Largest32>(&[7])), "Poly32 { .. }");
}

#[test]
fn masks_compare() {
    let masks = Masks::opaque();
    assert_eq!([-8, 6, 7, 8].map(|a| masks.less(a, 7)), [-1, -1, 0, 0]);
}

#[test]
fn packing_matches_a_bit_by_bit_model() {
    for (bits, count) in (1..=56).flat_map(|bits| [(bits, 8), (bits, 64)]) {
        let packing = WidePacking::for_modulus(1 << bits);
        let words = random(bits as u64, count);
        let mut expected = vec![0; packing.size(count)];
        for i in 0..count * bits {
            expected[i / 8] |= ((words[i / bits] >> (i % bits) & 1) as u8) << (i % 8);
        }
        let mut bytes = vec![0xa5; expected.len()];
        packing.pack(&words, &mut bytes);
        assert_eq!(bytes, expected, "{bits} bits");

        let low: Vec<_> = words.iter().map(|word| word & ((1 << bits) - 1)).collect();
        let mut unpacked = vec![-1i64; count];
        packing.unpack(&bytes, &mut unpacked);
        assert_eq!(unpacked, low, "{bits} bits");

        let largest = *low.iter().max().unwrap() as u64;
        assert!(packing.all_below_vartime(&bytes, largest + 1));
        assert!(!packing.all_below_vartime(&bytes, largest));
    }
}

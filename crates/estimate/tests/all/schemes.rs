//! Names, and whether each description is true of the code.

use latkex_ake::X25519Hybrid;
use latkex_core::pack::Packing;
use latkex_core::ring::{Ntt16, Poly16, Polynomial, RingElement};
use latkex_core::{EphemeralSecret, Kem, hazmat};
use latkex_estimate::{Convention, Error, Scheme, Warning};
use latkex_ring_lwe::research::JarJar;
use latkex_ring_lwe::*;
use latkex_testkit::rng;

use crate::{assert_near, scheme};

#[test]
fn names_match_in_any_case_and_only_whole() {
    for name in Scheme::names() {
        assert_eq!(scheme(&name.to_lowercase()).name(), name);
        assert_eq!(scheme(&name.to_uppercase()).name(), name);
        assert_eq!(
            Scheme::names()
                .filter(|other| other.eq_ignore_ascii_case(name))
                .count(),
            1
        );
    }
    let hybrid = scheme("x25519-newhope1024-cca");
    assert_eq!(hybrid.name(), X25519Hybrid::<NewHope1024Cca>::NAME);
    assert_eq!(hybrid.security(), scheme("NewHope1024-CCA").security());
    for name in [
        "",
        "Frodo",
        "JarJar ",
        "X25519-",
        "X25519-BLISS-I",
        "X25519-FSXY-106",
        "X25519é",
    ] {
        assert_eq!(
            Scheme::named(name).unwrap_err(),
            Error::UnknownScheme(name.into())
        );
    }
}

#[test]
fn a_suite_is_as_strong_as_its_weakest_part() {
    for (suite, part) in [
        ("FSXY-X25519-FrodoKEM-976-AES", "FrodoKEM-976-AES"),
        ("FSXY-X25519-ML-KEM-1024", "ML-KEM-1024"),
        (
            "FSXY-X25519-ML-KEM-1024-FrodoKEM-976-AES",
            "FrodoKEM-976-AES",
        ),
        ("FSXY-P384-FrodoKEM-1344-AES", "FrodoKEM-1344-AES"),
        ("FSXY-X25519-NewHope1024", "NewHope1024-CCA"),
        ("Peikert-X25519-NewHope1024-ML-DSA-65", "ML-DSA-65"),
        ("Peikert-106", "BLISS-B-I"),
        ("Peikert-192", "BLISS-B-IV"),
        ("FSXY-106", "JarJar"),
        ("FSXY-229", "NewHope-USENIX"),
    ] {
        assert_eq!(scheme(suite).weakest_part(), part);
        assert_eq!(scheme(suite).security(), scheme(part).security());
    }
}

#[test]
fn schemes_warn_of_what_the_lattice_does_not_show() {
    let warnings = |name| scheme(name).estimate(Convention::default()).warnings;
    assert_eq!(warnings("FSXY-X25519-FrodoKEM-976-AES"), []);
    assert_eq!(warnings("JarJar"), []);
    assert_eq!(warnings("JarJar-FO"), [Warning::FailureRate]);
    assert_eq!(warnings("FSXY-229"), [Warning::FailureRate]);
    assert_eq!(warnings("DXL-76"), [Warning::SmallBlocks]);
    assert_eq!(warnings("1-ZZDSD-160"), [Warning::BrokenProtocol]);
    assert_eq!(warnings("BLISS-B-IV"), [Warning::NarrowSecret]);
}

/// A real secret key, which starts with Pack₁₄ of its transform.
pub fn newhope_secret<K: Kem, const N: usize, const ROOT: i16>(
    rng: &mut impl rand::CryptoRng,
) -> Ntt16<N, 12289, ROOT> {
    let (secret, mut image) = (EphemeralSecret::<K>::generate(rng).0, Ntt16::ZERO);
    let packed = &hazmat::export_secret(&secret)[..N * 14 / 8];
    Packing::lsb_first(14).unpack(packed, image.words_mut());
    image
}

pub fn magnitudes<const N: usize, const ROOT: i16>(image: &Ntt16<N, 12289, ROOT>) -> Vec<i32> {
    let mut polynomial = Poly16::<N, 12289, ROOT>::ZERO;
    polynomial.set_inverse_ntt(image);
    polynomial.canonicalize();
    let words = polynomial.words().iter();
    words.map(|&word| word.min(12289 - word).into()).collect()
}

#[test]
fn newhope_secrets_have_the_described_variance() {
    use latkex_core::parameters::Described;
    use latkex_ring_lwe::research::NewHopeVariant;

    fn check<K: Kem + Described, const N: usize, const ROOT: i16>() {
        let rng = &mut rng(1);
        let samples = (0..200).flat_map(|_| magnitudes(&newhope_secret::<K, N, ROOT>(rng)));
        let variance = samples.map(|x| f64::from(x * x)).sum::<f64>() / (200 * N) as f64;
        // The next k is 4% away or more.
        assert_near(
            variance / Scheme::of::<K>().lwe().sigma().powi(2),
            1.0,
            0.015,
        );
    }
    check::<NewHopeVariant<512, 8>, 512, 10968>();
    check::<NewHopeVariant<512, 1>, 512, 10968>();
    check::<NewHopeVariant<1024, 21>, 1024, 7>();
    check::<NewHope2015, 1024, 7>();
    check::<NewHopeUsenix, 1024, 7>();
    check::<JarJar, 512, 10968>();
    check::<NewHope512Cpa, 512, 10968>();
    check::<NewHope512Cca, 512, 10968>();
    check::<NewHope1024Cpa, 1024, 7>();
    check::<NewHope1024Cca, 1024, 7>();
}

#[test]
fn early_ring_secrets_have_the_described_variance() {
    fn check<K: Kem>() {
        let rng = &mut rng(2);
        let secrets = (0..400).map(|_| EphemeralSecret::<K>::generate(rng).0);
        let samples: Vec<_> = secrets
            .flat_map(|s| hazmat::export_secret(&s).to_vec())
            .collect();
        let squares = samples.iter().map(|&x| f64::from(x as i8).powi(2));
        let variance = squares.sum::<f64>() / samples.len() as f64;
        assert_near(variance / scheme(K::NAME).lwe().sigma().powi(2), 1.0, 0.01);
    }
    check::<research::Bcns>();
    check::<research::Singh1024>();
}

#[test]
fn frodo_tables_have_the_described_variance() {
    let names: Vec<_> = Scheme::names()
        .filter(|name| name.trim_start_matches('e').starts_with("Frodo"))
        .collect();
    assert_eq!(names.len(), 16);
    for set in names.into_iter().map(scheme) {
        // Rounding adds 1/12.
        let expected = set.lwe().sigma().powi(2) + 1.0 / 12.0;
        assert_near(set.noise().unwrap().variance() / expected, 1.0, 0.02);
    }
}

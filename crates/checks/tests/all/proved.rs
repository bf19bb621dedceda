//! No scheme has a ring whose bounds are not proved.

use latkex_ake::catalogue::list;
use latkex_core::parameters::{Construction, Parameters};
use latkex_testkit::bounds::{LIFTED_RINGS, RINGS_16, RINGS_32, RINGS_64};

#[test]
fn every_ring_in_the_catalogue_is_in_the_proofs_of_bounds() {
    let narrow = RINGS_16.map(|(n, q, _)| (n, q as u64));
    let proved = [&narrow[..], &RINGS_32, &RINGS_64, &LIFTED_RINGS].concat();
    let listed = list!((); kem<K> => (), signature<G> => (), suite<S> => ());
    let problems = listed.iter().flat_map(|(listing, ())| listing.problems);
    // ML-KEM's arithmetic is another crate's.
    for problem in problems.filter(|it| it.name != "ML-KEM-1024") {
        let Parameters {
            n, q, construction, ..
        } = problem.parameters;
        // A module's dimension is a multiple of its ring's degree.
        let n = if problem.name == latkex_ml_dsa::NAME {
            256
        } else {
            n
        };
        // Frodo's moduli divide 2¹⁶, so its sums are meant to wrap.
        let wraps = matches!(construction, Construction::Frodo { .. }) && 65536 % q == 0;
        assert!(wraps || proved.contains(&(n, q)), "{}", problem.name);
    }
}

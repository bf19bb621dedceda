//! Parameter sets of one's own in a handshake, as `docs/own-set.md` describes. It needs the feature
//! `research`. **Nobody has reviewed these sets.**

use latkex_ake::{
    ConfirmingSuite, Error, Fsxy, Identity, Initiator, Responder, Suite, X25519Hybrid,
};
use latkex_lwe_frodo::research::{
    CustomFrodo, CustomFrodoKem, FrodoDesign, FrodoKemDesign, FrodoParameters, Generator,
};
use latkex_ring_lwe::{NewHope1024Cca, research::NewHopeVariant};
use rand::{rand_core::UnwrapErr, rngs::SysRng};

/// From `latkex design frodokem --security 128 --model quantum --key-bits 256 --failure -128`.
enum LeanKem {}
impl FrodoKemDesign for LeanKem {
    const NAME: &str = "example.org FrodoKEM-Lean";
    const GENERATOR: Generator = Generator::Aes;
    const PARAMETERS: FrodoParameters = FrodoParameters {
        n: 744,
        q: 32768,
        variance: 1.8,
        weights: &[19046, 14610, 6591, 1747, 272, 24, 1],
        bits_per_entry: 4,
        n_bar: 8,
        m_bar: 8,
    };
}

/// From `latkex design frodo --security 128 --model quantum --key-bits 256 --failure -40`.
enum Lean {}
impl FrodoDesign for Lean {
    const NAME: &str = "example.org Frodo-Lean";
    const PARAMETERS: FrodoParameters = FrodoParameters {
        n: 752,
        variance: 1.65,
        weights: &[19852, 14883, 6268, 1481, 196, 14],
        ..LeanKem::PARAMETERS
    };
}

enum OnFrodo {}
impl Suite for OnFrodo {
    const NAME: &str = "example.org FSXY-Frodo-Lean";
    type Protocol = Fsxy<X25519Hybrid<CustomFrodoKem<LeanKem>>, X25519Hybrid<CustomFrodo<Lean>>>;
}

/// With n = 512 and k = 8, which the first NewHope paper mentions as possible.
enum OnNewHope {}
impl Suite for OnNewHope {
    const NAME: &str = "example.org FSXY-NewHope-512-k8";
    type Protocol = Fsxy<NewHope1024Cca, NewHopeVariant<512, 8>>;
}

fn sizes<S: ConfirmingSuite>() -> Result<[usize; 3], Error> {
    let rng = &mut UnwrapErr(SysRng);
    let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(rng));
    let (initiator, first) = Initiator::start(&alice, bob.public(), b"", rng)?;
    let (responder, second) = Responder::respond(&bob, alice.public(), b"", &first, rng)?;
    let (session, third) = initiator.finish(&second)?;
    assert!(responder.finish(&third)?.key() == session.key());
    Ok([first.len(), second.len(), third.len()])
}

fn main() -> Result<(), Error> {
    println!(
        "{}: agreed, in {:?} bytes",
        OnFrodo::NAME,
        sizes::<OnFrodo>()?
    );
    println!(
        "{}: agreed, in {:?} bytes",
        OnNewHope::NAME,
        sizes::<OnNewHope>()?
    );
    Ok(())
}

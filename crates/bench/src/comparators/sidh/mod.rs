//! SIDH, which is **broken**: Castryck and Decru (2022) recover the secret from a public key on one
//! core, in about an hour for p434. It is here because two of the papers time it.

mod curve;
mod field;
mod primes;

use std::marker::PhantomData;

use rand::{Rng, rngs::StdRng};

use super::{Exchange, Finish};
use curve::{Curve, Degree, Point};
use field::{Fp2, Residue};
pub use primes::{P434, P751};

/// One side of the exchange.
#[derive(Clone, Copy, Debug)]
pub enum Party {
    /// Takes steps of degree 4, and starts.
    A,
    /// Takes steps of degree 3.
    B,
}

/// SIDH over the field of `F`, from the curve with A = 6.
#[derive(Debug)]
pub struct BrokenSidh<F> {
    /// The bytes in a residue.
    size: usize,
    /// For each party, as are the fields below.
    steps: [usize; 2],
    secret_bits: [usize; 2],
    /// x(P), x(Q) and x(P − Q) in hex, as a public key would hold them.
    bases: [&'static str; 2],
    field: PhantomData<F>,
}

impl<F: Residue> BrokenSidh<F> {
    /// The images of the other party's basis. `secret` is little-endian.
    pub fn public_key(&self, party: Party, secret: &[u8]) -> Vec<u8> {
        let bases = self
            .bases
            .map(|text| self.read(&hex::decode(text).expect("a constant")));
        let mut carried = bases[1 - party as usize].map(Point::new).into();
        self.walk(party, secret, bases[party as usize], &mut carried);
        carried
            .iter()
            .flat_map(|point| point.affine().to_bytes(self.size))
            .collect()
    }

    /// The j-invariant that both parties reach.
    pub fn agree(&self, party: Party, secret: &[u8], peer: &[u8]) -> Vec<u8> {
        let curve = self.walk(party, secret, self.read(peer), &mut Vec::new());
        curve.j_invariant().to_bytes(self.size)
    }

    fn read(&self, key: &[u8]) -> [Fp2<F>; 3] {
        [0, 2, 4].map(|at| Fp2::read(&key[at * self.size..][..2 * self.size]))
    }

    fn walk(
        &self,
        party: Party,
        secret: &[u8],
        basis: [Fp2<F>; 3],
        carried: &mut Vec<Point<F>>,
    ) -> Curve<F> {
        let mut curve = Curve::through(basis);
        let kernel = curve.combine(basis, secret, self.secret_bits[party as usize]);
        let degree = [Degree::Four, Degree::Three][party as usize];
        curve.walk(degree, kernel, self.steps[party as usize], carried);
        curve
    }

    fn draw(&self, party: Party, rng: &mut StdRng) -> Vec<u8> {
        let mut secret = vec![0; self.secret_bits[party as usize].div_ceil(8)];
        rng.fill_bytes(&mut secret);
        secret
    }
}

impl<F: Residue> Exchange for BrokenSidh<F> {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let secret = self.draw(Party::A, rng);
        let first = self.public_key(Party::A, &secret);
        (
            first,
            Box::new(move |reply| Some(self.agree(Party::A, &secret, reply))),
        )
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let secret = self.draw(Party::B, rng);
        (
            self.public_key(Party::B, &secret),
            self.agree(Party::B, &secret, first),
        )
    }
}

//! Montgomery curves y² = x³ + Ax² + x, and their isogenies of degree 3 and 4.

use super::field::{Fp2, Residue};

/// A point up to sign: its x-coordinate is x/z.
#[derive(Clone, Copy)]
pub struct Point<F> {
    x: Fp2<F>,
    z: Fp2<F>,
}

impl<F: Residue> Point<F> {
    pub fn new(x: Fp2<F>) -> Self {
        Self {
            x,
            z: Fp2::small(1),
        }
    }

    pub fn affine(self) -> Fp2<F> {
        self.x * self.z.inverse()
    }

    /// The sum, if `known` is the difference, and the other way round.
    fn add(self, other: Self, known: Self) -> Self {
        let u = (self.x - self.z) * (other.x + other.z);
        let v = (self.x + self.z) * (other.x - other.z);
        Self {
            x: known.z * (u + v).square(),
            z: known.x * (u - v).square(),
        }
    }

    /// (kX − zZ)² and (zX − kZ)² for the `kernel` (k : z), each times four, from two products.
    fn cross(self, kernel: Self) -> [Fp2<F>; 2] {
        let u = (kernel.x - kernel.z) * (self.x + self.z);
        let v = (kernel.x + kernel.z) * (self.x - self.z);
        [(u + v).square(), (u - v).square()]
    }
}

/// The degree of each step of a walk.
#[derive(Clone, Copy)]
pub enum Degree {
    Three,
    Four,
}

/// (u : v) = (A + 2 : A − 2).
#[derive(Clone, Copy)]
pub struct Curve<F> {
    u: Fp2<F>,
    v: Fp2<F>,
}

impl<F: Residue> Curve<F> {
    /// The curve on which these are the x-coordinates of some P, Q and P − Q.
    pub fn through([p, q, r]: [Fp2<F>; 3]) -> Self {
        let denominator = (p * q * r).double().double();
        let square = (Fp2::small(1) - p * q - p * r - q * r).square();
        let numerator = square - (p + q + r) * denominator;
        Self {
            u: numerator + denominator.double(),
            v: numerator - denominator.double(),
        }
    }

    pub fn j_invariant(self) -> Fp2<F> {
        let a_squared = ((self.u + self.v).double() * (self.u - self.v).inverse()).square();
        let base = a_squared - Fp2::small(3);
        Fp2::small(16).square() * base.square() * base * (a_squared - Fp2::small(4)).inverse()
    }

    fn double(&self, point: Point<F>) -> Point<F> {
        let (s, t) = ((point.x + point.z).square(), (point.x - point.z).square());
        let (scaled, gap) = ((self.u - self.v) * t, s - t);
        Point {
            x: scaled * s,
            z: gap * (self.u * gap + scaled),
        }
    }

    fn multiply(&self, point: Point<F>, degree: Degree) -> Point<F> {
        let doubled = self.double(point);
        match degree {
            Degree::Three => doubled.add(point, point),
            Degree::Four => self.double(doubled),
        }
    }

    /// P + k·Q for the `basis` P, Q and P − Q, where k is the lowest `bits` of `scalar`.
    pub fn combine(&self, basis: [Fp2<F>; 3], scalar: &[u8], bits: usize) -> Point<F> {
        let [mut sum, mut power, mut difference] = basis.map(Point::new);
        for bit in 0..bits {
            if (scalar[bit / 8] >> (bit % 8)) & 1 == 1 {
                sum = sum.add(power, difference);
            } else {
                difference = difference.add(power, sum);
            }
            power = self.double(power);
        }
        sum
    }

    /// Moves the curve and the `carried` points along the isogeny whose `kernel` has the order
    /// `degree`ˢᵗᵉᵖˢ. Halving the walk is within 3% of the best strategy.
    pub fn walk(
        &mut self,
        degree: Degree,
        kernel: Point<F>,
        steps: usize,
        carried: &mut Vec<Point<F>>,
    ) {
        match (steps, degree) {
            (1, Degree::Three) => self.step_3(kernel, carried),
            (1, Degree::Four) => self.step_4(kernel, carried),
            _ => {
                let later = steps / 2;
                let multiple = (0..later).fold(kernel, |point, _| self.multiply(point, degree));
                carried.push(kernel);
                self.walk(degree, multiple, steps - later, carried);
                let image = carried.pop().expect("it was pushed above");
                self.walk(degree, image, later, carried);
            }
        }
    }

    fn step_3(&mut self, kernel: Point<F>, carried: &mut [Point<F>]) {
        let (Point { x: k, z }, cube) = (kernel, |x: Fp2<F>| x.square() * x);
        let three_k = k.double() + k;
        (self.u, self.v) = ((z - k) * cube(z + three_k), (z + k) * cube(z - three_k));
        for point in carried {
            let [alpha, beta] = point.cross(kernel);
            *point = Point {
                x: point.x * alpha,
                z: point.z * beta,
            };
        }
    }

    fn step_4(&mut self, kernel: Point<F>, carried: &mut [Point<F>]) {
        let (k_4, z_2) = (kernel.x.square().square(), kernel.z.square());
        (self.u, self.v) = (k_4, k_4 - z_2.square());
        let scale = z_2.double().double();
        for point in carried {
            let [alpha, beta] = point.cross(kernel);
            let gamma = scale * (point.x + point.z) * (point.x - point.z);
            *point = Point {
                x: alpha * (alpha + gamma),
                z: beta * (beta - gamma),
            };
        }
    }
}

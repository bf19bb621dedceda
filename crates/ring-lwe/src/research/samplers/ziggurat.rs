//! The discrete Ziggurat of Buchmann, Cabarcas, Göpfert, Hülsing and Weiden.

use alloc::vec::Vec;
use core::fmt;

use super::bell::{Bell, ONE};
use super::bits::Bits;
use super::{SigmaOutOfRange, VartimeSampler, signed_once};

const RECTANGLES: usize = 256;
/// What a word has left after the choice of a rectangle and the sign.
const COLUMN_BITS: u32 = 64 - RECTANGLES.ilog2() - 1;
/// The steps up a rectangle, which may be 2⁷⁵ high.
const HEIGHT_BITS: u32 = 52;

/// Covers the bell with a stack of at most 256 rectangles of equal area, and draws a point in one.
/// Most points lie under the next rectangle, and need no exponential. The table takes 12 KB.
pub struct ZigguratVartime {
    bell: Bell,
    stack: Vec<Rectangle>,
}

struct Rectangle {
    floor: u128,
    height: u128,
    /// It spans the magnitudes below this.
    width: u32,
    /// Those below this are under the bell all the way up.
    inner_width: u32,
    /// 2^`COLUMN_BITS` mod `width`: the draws to drop, so that all columns are equally likely.
    surplus: u64,
}

/// Rectangles of `area`, from the ground up to the peak. `None` if that takes too many.
fn stack(bell: &Bell, area: u128) -> Option<Vec<Rectangle>> {
    let (mut stack, mut floor, mut width) = (Vec::new(), 0, bell.reach);
    while width > 0 && stack.len() < RECTANGLES {
        let height = area / u128::from(width);
        let inner_width = bell.width_above(floor + height);
        stack.push(Rectangle {
            floor,
            height,
            width,
            inner_width,
            surplus: (1 << COLUMN_BITS) % u64::from(width),
        });
        (floor, width) = (floor + height, inner_width);
    }
    (width == 0).then_some(stack)
}

impl ZigguratVartime {
    #[inline(always)]
    fn trial(&self, bits: &mut Bits) -> Option<i32> {
        let word = bits.word();
        let rectangle = self.stack.get((word >> 1) as usize % RECTANGLES)?;
        let scaled = u128::from(word >> (64 - COLUMN_BITS)) * u128::from(rectangle.width);
        if scaled as u64 % (1 << COLUMN_BITS) < rectangle.surplus {
            return None;
        }
        let x = (scaled >> COLUMN_BITS) as u32;
        if x >= rectangle.inner_width {
            let steps = u128::from(bits.word() >> (64 - HEIGHT_BITS));
            let y = rectangle.floor + ((steps * rectangle.height) >> HEIGHT_BITS);
            if y >= self.bell.weight(x).into() {
                return None;
            }
        }
        signed_once(x, word)
    }
}

impl VartimeSampler for ZigguratVartime {
    fn new(sigma: f64) -> Result<Self, SigmaOutOfRange> {
        let bell = Bell::new(sigma)?;
        // The bell fills a little more than an eighth of the box around it.
        let mut area = u128::from(ONE) * u128::from(bell.reach) / (8 * RECTANGLES as u128);
        loop {
            if let Some(stack) = stack(&bell, area) {
                return Ok(Self { bell, stack });
            }
            area += area / RECTANGLES as u128;
        }
    }

    fn sample_vartime(&self, seed: u64, samples: &mut [i32]) {
        let mut bits = Bits::new(seed);
        samples.fill_with(|| {
            loop {
                if let Some(sample) = self.trial(&mut bits) {
                    break sample;
                }
            }
        });
    }
}

impl fmt::Debug for ZigguratVartime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ZigguratVartime").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_part_of_each_column_that_is_kept_is_its_weight() {
        for sigma in [1.5, 3.19, 425_396.0] {
            let ZigguratVartime { bell, stack } = ZigguratVartime::new(sigma).unwrap();
            let edges = stack.iter().flat_map(|r| [r.width - 1, r.width]);
            for x in edges.chain([0]) {
                let weight = u128::from(bell.weight(x));
                let kept = |rectangle: &Rectangle| match x {
                    _ if x < rectangle.inner_width => rectangle.height,
                    _ if x < rectangle.width => weight - rectangle.floor,
                    _ => 0,
                };
                assert_eq!(stack.iter().map(kept).sum::<u128>(), weight);
            }
            let area = |rectangle: &Rectangle| rectangle.height * u128::from(rectangle.width);
            let base = area(&stack[0]);
            assert!(stack.iter().all(|r| area(r).abs_diff(base) < base >> 50));
        }
    }
}

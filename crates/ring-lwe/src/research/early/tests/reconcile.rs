//! Each rule against its definition by division, and its promises: agreement within the tolerance,
//! and a key bit that the hint says nothing about.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use latkex_core::ring::WideWord;
use latkex_testkit::{on_each_backend, sweep};

use super::super::reconcile::Rule;

#[derive(Clone, Copy, Debug)]
struct Case {
    rule: Rule,
    q: i64,
}

impl Case {
    fn centred(self, x: i64) -> i64 {
        (x + self.q / 2).rem_euclid(self.q) - self.q / 2
    }

    /// `x` in the range that the rule takes, from which it is less than q away.
    fn reduced(self, x: i64) -> i64 {
        let least = if self.rule == Rule::Parity {
            -(self.q / 2)
        } else {
            0
        };
        x + self.q * (i64::from(x < least) - i64::from(x >= least + self.q))
    }

    fn coins(self) -> Range<i16> {
        0..if self.rule == Rule::Doubling { 4 } else { 2 }
    }

    /// The largest error that is promised to be absorbed, and the step between errors.
    fn tolerance(self) -> (i64, usize) {
        match self.rule {
            Rule::Doubling | Rule::Nudging => (self.q / 8 - 1, 1),
            Rule::Parity => ((self.q / 4 - 2) & !1, 2),
            Rule::Encryption => (self.q / 4 - 1, 1),
        }
    }

    fn model_send(self, v: i64, coins: i64) -> (i64, i64) {
        let (q, coin) = (self.q, coins % 2);
        match self.rule {
            Rule::Doubling => {
                let doubled = (2 * v - (coins / 2 - coin)).rem_euclid(2 * q);
                (2 * doubled / q % 2, (2 * doubled + q) / (2 * q) % 2)
            }
            Rule::Nudging => {
                let nudged = match (coin, v) {
                    (1, 0) => q - 1,
                    (1, _) if v == (q - 1) / 4 => (q + 3) / 4,
                    _ => v,
                };
                (
                    4 * nudged / q % 2,
                    (q < 4 * nudged && 4 * nudged < 3 * q).into(),
                )
            }
            Rule::Parity => {
                let hint = (!(-(q / 4) + coin..=q / 4 + coin).contains(&v)).into();
                (hint, self.model_receive(v, hint))
            }
            Rule::Encryption => (0, coin),
        }
    }

    fn model_receive(self, w: i64, hint: i64) -> i64 {
        let q = self.q;
        match (self.rule, hint) {
            (Rule::Parity, _) => self.centred(w + hint * (q - 1) / 2).rem_euclid(2),
            (Rule::Encryption, _) => (q < 4 * w && 4 * w < 3 * q).into(),
            (_, 0) => (3 * q < 8 * w && 8 * w < 7 * q).into(),
            _ => (q < 8 * w && 8 * w < 5 * q).into(),
        }
    }

    fn words<W: WideWord>(self, values: impl Iterator<Item = i64>) -> Vec<W> {
        values.map(|x| W::truncate(self.reduced(x))).collect()
    }

    /// What the receiver would hold with no error, the hints and the key bits.
    fn send<W: WideWord>(self, mut values: Vec<W>, coins: i16) -> (Vec<W>, Vec<i16>, Vec<i16>) {
        let n = values.len();
        let (mut hints, mut bits) = (vec![0; n], vec![0; n]);
        let own = values.clone();
        self.rule.send(
            self.q as u64,
            &mut values,
            &vec![coins; n],
            &mut hints,
            &mut bits,
        );
        if self.rule == Rule::Encryption {
            assert!(values.iter().all(|&v| (0..self.q).contains(&v.into())));
            values = self.words(
                values
                    .iter()
                    .zip(own)
                    .map(|(&v, own)| v.into() - own.into()),
            );
        }
        (values, hints, bits)
    }

    fn receive<W: WideWord>(self, values: &[W], hints: &[i16]) -> Vec<i16> {
        let mut bits = vec![0; values.len()];
        self.rule.receive(self.q as u64, values, hints, &mut bits);
        bits
    }

    fn check_definitions<W: WideWord>(self, range: Range<i64>) {
        let values: Vec<W> = self.words(range);
        for coins in 0..4 {
            let (_, hints, bits) = self.send(values.clone(), coins);
            let received = self.receive(&values, &vec![coins % 2; values.len()]);
            for (i, v) in values.iter().map(|&v| v.into()).enumerate() {
                let sent = (hints[i].into(), bits[i].into());
                assert_eq!(
                    sent,
                    self.model_send(v, coins.into()),
                    "{self:?} {v} {coins}"
                );
                let expected = self.model_receive(v, (coins % 2).into());
                assert_eq!(i64::from(received[i]), expected, "{self:?} {v} {coins}");
            }
        }
    }

    /// Returns how often each hint came with each key bit.
    fn check_agreement<W: WideWord>(self, range: Range<i64>, errors: &[i64]) -> [[u64; 2]; 2] {
        let (values, mut counts) = (self.words::<W>(range.clone()), [[0; 2]; 2]);
        for coins in self.coins() {
            let (exact, hints, bits) = self.send(values.clone(), coins);
            for error in errors {
                let noisy: Vec<W> = self.words(exact.iter().map(|&v| v.into() + error));
                let agree = self.receive(&noisy, &hints) == bits;
                assert!(agree, "{self:?} {range:?} {coins} {error}");
            }
            for (&hint, &bit) in hints.iter().zip(&bits) {
                counts[hint as usize][bit as usize] += 1;
            }
        }
        counts
    }

    /// Every value and coin, with each of `errors`.
    fn check_every_value<W: WideWord>(self, errors: &[i64]) {
        let counts = self.check_agreement::<W>(0..self.q, errors);
        assert!(
            counts.iter().all(|[zeros, ones]| zeros == ones),
            "{self:?} {counts:?}"
        );
    }

    /// The receiver's bit changes only at multiples of q/8, and the sender's at those of q/4.
    fn check_boundaries<W: WideWord>(self) {
        let (largest, step) = self.tolerance();
        let errors = [
            -largest,
            step as i64 - largest,
            0,
            largest - step as i64,
            largest,
        ];
        for eighth in 0..8 {
            let near = eighth * self.q / 8 - 64..eighth * self.q / 8 + 64;
            self.check_definitions::<W>(near.clone());
            self.check_agreement::<W>(near, &errors);
        }
    }
}

const RULES: [Rule; 4] = [
    Rule::Doubling,
    Rule::Nudging,
    Rule::Parity,
    Rule::Encryption,
];

#[test]
fn small_moduli_pass_on_every_value_coin_and_error() {
    on_each_backend(|_| {
        for (rule, q) in RULES
            .iter()
            .flat_map(|&rule| (17..150).map(move |q| (rule, q)))
        {
            if q % if rule == Rule::Nudging { 4 } else { 2 } == 1 {
                let case = Case { rule, q };
                let (largest, step) = case.tolerance();
                let errors: Vec<_> = (-largest..=largest).step_by(step).collect();
                case.check_definitions::<i32>(0..q);
                case.check_every_value::<i32>(&errors);
                case.check_every_value::<i64>(&errors);
            }
        }
    });
}

/// The receiver's bit is constant on arcs wider than the errors' range, so the ends are enough.
#[test]
fn singhs_moduli_pass_on_every_value_and_coin() {
    on_each_backend(|_| {
        for q in [15361, 25601, 40961] {
            let case = Case {
                rule: Rule::Nudging,
                q,
            };
            let (largest, _) = case.tolerance();
            case.check_definitions::<i32>(0..q);
            case.check_every_value::<i32>(&[-largest, 0, largest]);
        }
    });
}

const LARGE_32: [Case; 3] = [
    Case {
        rule: Rule::Parity,
        q: 536881153,
    },
    Case {
        rule: Rule::Encryption,
        q: 12865537,
    },
    Case {
        rule: Rule::Encryption,
        q: 52457473,
    },
];
const LARGE_64: [Case; 4] = [
    Case {
        rule: Rule::Doubling,
        q: 4294967295,
    },
    Case {
        rule: Rule::Doubling,
        q: 46565383,
    },
    Case {
        rule: Rule::Doubling,
        q: 131964963,
    },
    Case {
        rule: Rule::Parity,
        q: 2147493889,
    },
];

/// Among them are the two values at which the software of BCNS's authors can disagree with itself.
#[test]
fn large_moduli_pass_at_their_boundaries() {
    on_each_backend(|_| {
        LARGE_32
            .iter()
            .for_each(|case| case.check_boundaries::<i32>());
        LARGE_64
            .iter()
            .for_each(|case| case.check_boundaries::<i64>());
    });
}

fn check_in_strips<W: WideWord>(case: Case) {
    const STRIP: usize = 2048;
    let ((largest, _), strips) = (case.tolerance(), (case.q as usize).div_ceil(STRIP));
    let (mut surplus, mut done) = ([0; 2], 0);
    for start in sweep(strips).map(|strip| (strip * STRIP) as i64) {
        let strip = start..case.q.min(start + STRIP as i64);
        let counts = case.check_agreement::<W>(strip, &[-largest, largest]);
        for (surplus, [zeros, ones]) in surplus.iter_mut().zip(counts) {
            *surplus += ones as i64 - zeros as i64;
        }
        done += 1;
    }
    assert!(done < strips || surplus == [0; 2], "{case:?} {surplus:?}");
}

#[test]
fn moduli_below_2_to_the_26_pass_on_every_value_and_coin() {
    check_in_strips::<i32>(LARGE_32[1]);
    check_in_strips::<i32>(LARGE_32[2]);
    check_in_strips::<i64>(LARGE_64[1]);
}

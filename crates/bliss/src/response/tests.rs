use latkex_testkit::{cases, rng};
use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::params;

fn zeros(params: &Params) -> Response {
    let mut response = Response::EMPTY;
    (0..params.level.kappa)
        .rev()
        .for_each(|i| response.challenge.insert(i));
    response
}

/// The encoding, with no check of its bounds.
fn unchecked(response: &Response, params: &Params) -> Box<[u8]> {
    let mut bytes = [0; BUFFER_SIZE];
    let size = response.write(params.level.code, &mut bytes);
    bytes[..size].into()
}

fn fault(params: &Params, bytes: &[u8]) -> Option<&'static str> {
    match Response::decode_vartime(params, bytes) {
        Ok(response) => {
            assert_eq!(
                response.encode_vartime(params.level).as_deref(),
                Some(bytes)
            );
            None
        }
        Err(Error::MalformedSignature { reason, .. }) => Some(reason),
        Err(_) => Some("too long"),
    }
}

#[test]
fn both_bounds_are_strict() {
    for params in params::ALL {
        let level = params.level;
        let check = |response: &Response, short: bool| {
            assert_eq!(response.encode_vartime(level).is_some(), short);
            let expected = (!short).then_some("its coefficients are too large");
            assert_eq!(fault(params, &unchecked(response, params)), expected);
        };
        let limit = level.coefficient_limit;
        for (z1, short) in [
            (limit - 1, true),
            (1 - limit, true),
            (limit, false),
            (-limit, false),
        ] {
            let mut response = zeros(params);
            response.z1[N - 1] = z1;
            check(&response, short);
        }
        for gap in [0, 1] {
            let mut response = zeros(params);
            response.z2[0] = -1;
            let mut rest = level.length_limit.pow(2) - gap - (1 << (2 * level.dropped_bits));
            for z1 in &mut response.z1 {
                *z1 = rest.isqrt().min(limit as u32 - 1) as i16;
                rest -= (*z1 as u32).pow(2);
            }
            check(&response, gap == 1);
        }
    }
}

#[test]
fn each_fault_is_named() {
    for params in params::ALL {
        let bytes = unchecked(&zeros(params), params);
        let edited = |edit: &dyn Fn(&mut alloc::vec::Vec<u8>)| {
            let mut bytes = bytes.to_vec();
            edit(&mut bytes);
            fault(params, &bytes)
        };
        assert_eq!(edited(&|_| ()), None);
        // The last index is 0, so only zero bits go missing.
        assert_eq!(edited(&|b| b.truncate(b.len() - 1)), Some("it ends early"));
        assert_eq!(edited(&|b| b.push(0)), Some("bytes follow its end"));
        assert_eq!(
            edited(&|b| b[0] |= 0x80),
            Some("it has a zero with a minus sign")
        );
        assert_eq!(
            edited(&|b| *b.last_mut().unwrap() |= 1),
            Some("its padding is not zero")
        );
        let index_bit = 0x100 >> (params.level.kappa % 8);
        assert_eq!(
            edited(&|b| *b.last_mut().unwrap() |= index_bit as u8),
            Some("its challenge repeats an index")
        );
    }
}

#[test]
fn the_longest_words_overflow_nothing() {
    for params in params::ALL {
        let (mut response, level) = (zeros(params), params.level);
        response.z1.fill(1 - level.coefficient_limit);
        response
            .z2
            .fill((level.coefficient_limit - 1) >> level.dropped_bits);
        let bytes = unchecked(&response, params);
        assert_eq!(fault(params, &bytes), Some("too long"));
        assert_eq!(
            fault(params, &bytes[..level.max_signature_size]),
            Some("it ends early")
        );
        assert!(response.encode_vartime(level).is_none());
    }
}

#[test]
fn whatever_decodes_encodes_back_to_itself() {
    for params in params::ALL {
        let (secret, public) = crate::keygen::generate(params, &[3; 32]);
        let (_, signature) = crate::sign::sign(&secret, &public, &[0; 64], &[0; 32]);
        let decoded = core::cell::Cell::new(0);
        proptest!(cases(1000), |(seed: u64, flips in 1..4, resize in -2..3isize)| {
            let (rng, mut bytes) = (&mut rng(seed), signature.to_vec());
            for _ in 0..flips {
                // Half of the changes fall near the end, where the padding is.
                let reach = if rng.random() { 3 } else { bytes.len() };
                let at = bytes.len() - 1 - rng.random_range(0..reach);
                bytes[at] ^= 1 << rng.random_range(0..8);
            }
            bytes.resize(bytes.len().wrapping_add_signed(resize / 2), 0);
            if fault(params, &bytes).is_none() {
                decoded.set(decoded.get() + 1);
                let response = Response::decode_vartime(params, &bytes).unwrap();
                prop_assert_eq!(public.verify(&[0; 64], &response).is_ok(), *bytes == *signature);
            }
        });
        assert!((100..900).contains(&decoded.get()), "{decoded:?}");
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn the_vectors_hold_the_listed_numbers_and_encode_back() {
    for params in params::ALL {
        let name = alloc::format!("bliss/{}.json", params.name.to_lowercase());
        let file: serde_json::Value = latkex_testkit::vector_file(&name).parse().unwrap();
        let bytes = |hex: &serde_json::Value| latkex_testkit::unhex(hex.as_str().unwrap());
        for case in file["signatures"].as_array().unwrap() {
            let response = Response::decode_vartime(params, &bytes(&case["signature"])).unwrap();
            assert_eq!(case["z1"].as_array().unwrap()[..], response.z1);
            assert_eq!(case["z2_dagger"].as_array().unwrap()[..], response.z2);
            assert_eq!(
                case["c_indices"].as_array().unwrap(),
                response.challenge.indices()
            );
        }
        for group in ["signatures", "valid_edge", "invalid"] {
            for case in file[group].as_array().into_iter().flatten() {
                let fault = fault(params, &bytes(&case["signature"]));
                assert!(fault.is_none() || group == "invalid");
            }
        }
        let (secret, _) =
            crate::secret::Secret::from_der(params, &bytes(&file["private_key_der"])).unwrap();
        assert_eq!(file["n_kappa"], secret.basis.n_kappa(params.level.kappa));
    }
}

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| latkex_fuzz::ml_dsa::run(input));

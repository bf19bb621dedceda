#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| latkex_fuzz::opening::run(input));

#![no_main]

use fox_driver::{CodeOptions, Language};

libfuzzer_sys::fuzz_target!(|program: &[u8]| {
    fox_fuzz::exercise(Language::C, program, &CodeOptions::default(), b"");
});

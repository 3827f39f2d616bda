#![no_main]

use fox_assembler::Syntax;
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|program: &[u8]| -> Corpus { fox_fuzz::exercise_assembly(Syntax::Sm213, program) });

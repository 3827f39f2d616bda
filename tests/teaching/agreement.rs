//! The simulator and native code give the same results.

use std::fs::read_to_string;

use rayon::prelude::*;

use crate::support::programs_in;
use crate::{LAYOUTS, piped};

#[test]
fn programs_print_what_they_should() {
    programs_in("tests/programs").into_par_iter().for_each(|path| {
        let [source, expected] =
            [path.clone(), path.with_extension("out")].map(|at| read_to_string(at).unwrap());
        for layout in LAYOUTS {
            assert_eq!(
                piped(&format!("run --layout {layout}"), &source).succeeds(),
                expected,
                "{path:?}"
            );
        }
    });
}

#[test]
fn errors_are_explained_as_natively() {
    for path in programs_in("tests/errors") {
        let source = read_to_string(&path).unwrap();
        let native = piped("run --no-optimise", &source);
        for layout in LAYOUTS {
            assert_eq!(piped(&format!("run --layout {layout}"), &source), native, "{path:?}");
        }
    }
}

#[test]
fn arrays_of_every_small_size_are_whole() {
    let source = "def sizes(n): if n == 6: 0 else: (print(array(n, (n, array(n, n)))); sizes(n + 1))\nsizes(0)";
    let native = piped("run", source);
    for layout in LAYOUTS {
        assert_eq!(piped(&format!("run --layout {layout} --gc-stress"), source), native);
    }
}

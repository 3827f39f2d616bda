//! Csmith's random programs, which have no undefined behaviour, against `gcc -m32`. Each runs on every
//! machine that can run it, at both levels, under conventions that its seed chooses.
//!
//! For a campaign: `FOX_SEEDS=0..2400 cargo test --test c random -- --nocapture`. A program that fails
//! is kept, with a script by which C-Vise can shrink it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use fastrand::Rng;
use fox_driver::CodeOptions;

use crate::stepping;
use crate::support::conventions::{self, BUILT_IN};
use crate::support::{fox_in, seeds};
use crate::toolchain::Workshop;

const SAFE_MATH: &str = "/usr/include/csmith/safe_math.h";
const SMALL: &str = "--concise --max-funcs 5 --max-block-depth 4 --max-array-len-per-dim 4";
const NARROW: &str = "--no-longlong --no-math64 --no-packed-struct";
const MOST_STEPS: &str = "--max-steps=20000000";
const COMPARED_STEPS: u64 = 8000;

/// What is no wrong answer, by a part of its message.
const EXCUSES: [(&str, &str); 3] = [
    ("20000000 steps", "took too many steps"),
    ("stored as a type of another size", "read a union in a way that the machine cannot"),
    ("has room for", "did not fit the machine"),
];

#[derive(Default)]
struct Campaign {
    counts: BTreeMap<String, usize>,
    failures: Vec<String>,
}

#[test]
fn random_programs_print_what_gcc_makes_them_print() {
    let Some(workshop) = Workshop::open("random C programs") else { return };
    let Ok(safe_math) = fs::read_to_string(SAFE_MATH) else {
        let message = "skipped random C programs: it needs csmith and libcsmith-dev";
        assert!(std::env::var_os("FOX_REQUIRE_HARDWARE").is_none(), "{message}");
        _ = writeln!(std::io::stderr(), "{message}");
        return;
    };
    // The rest is for floating point, which the small machines would refuse.
    let integers = safe_math.split_once("#ifdef __STDC__").unwrap().0;
    workshop.write("safe_math.h", format!("{integers}#endif\n"));
    let mut campaign = Campaign::default();
    seeds(0..8).for_each(|seed| campaign.try_seed(&workshop, seed));
    campaign.counts.iter().for_each(|(what, count)| println!("{count:>6} {what}"));
    assert!(campaign.failures.is_empty(), "{}", campaign.failures.join("\n"));
    assert!(campaign.counts.keys().any(|what| what.ends_with("agreed")));
}

impl Campaign {
    fn try_seed(&mut self, workshop: &Workshop, seed: u64) {
        // SM213 orders bytes the other way, which a union would show.
        let (features, machines): (_, &[_]) = match seed % 4 {
            0 => (String::new(), &["ia32"]),
            1 => (NARROW.into(), &["ia32", "lc2200"]),
            _ => (format!("{NARROW} --no-unions"), &crate::MACHINES),
        };
        let narrowing = if features.is_empty() { "" } else { "#define NO_LONGLONG\n" };
        workshop.write("csmith.h", narrowing.to_owned() + include_str!("csmith.h"));
        workshop.run(&format!("csmith --seed {seed} {SMALL} {features} --output random.c"));
        workshop.run("gcc -m32 -w random.c -o random");
        let expected = workshop.command("timeout 0.3 ./random").output().unwrap();
        if !expected.status.success() {
            return self.count("programs did not end with gcc".into());
        }
        self.count("programs were compared".into());
        let (expected, random) =
            (String::from_utf8(expected.stdout).unwrap(), &mut Rng::with_seed(seed));
        for &machine in machines {
            workshop.write("random.toml", conventions::random(seed, machine));
            let mut levels = ["-O0", "-O1"];
            random.shuffle(&mut levels);
            for (level, convention) in
                levels.into_iter().zip([random.choice(BUILT_IN).unwrap(), "random.toml"])
            {
                let options = ["--machine", machine, level, "--convention", convention, MOST_STEPS];
                self.compare(workshop, seed, &options, &expected);
            }
        }
        let level = random.choice(["-O0", "-O1"]).unwrap();
        let code = <Options as clap::Parser>::parse_from(["fox", level]).code;
        let executable = stepping::load_file(&workshop.path("random.c"), &code);
        match stepping::first_difference(&executable, COMPARED_STEPS, random) {
            None => self.count("runs on the fast path, against single steps, agreed".into()),
            Some(step) => self
                .failures
                .push(format!("seed {seed}, {level}: the fast path differs at step {step}")),
        }
    }

    fn compare(&mut self, workshop: &Workshop, seed: u64, options: &[&str], expected: &str) {
        let run = fox_in(workshop.path("."), &[&["run", "random.c"], options].concat());
        let error =
            run.errors.lines().find(|line| line.starts_with("error") || line.contains("panicked"));
        let excuse = EXCUSES.iter().find(|(part, _)| error.is_some_and(|it| it.contains(part)));
        let has_unions = seed % 4 < 2;
        let outcome = match excuse.filter(|(_, why)| has_unions || !why.contains("union")) {
            Some((_, why)) => why,
            None if run.status == Some(0) && run.output == expected => "agreed",
            None => {
                let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("csmith-{seed}"));
                keep(workshop, &folder, options, error);
                let (options, folder, error) =
                    (options.join(" "), folder.display(), error.unwrap_or("a wrong sum"));
                self.failures.push(format!(
                    "seed {seed}, {options}: {error}\n  cd {folder} && cvise still-fails random.c"
                ));
                "failed"
            }
        };
        self.count(format!("runs on {} {outcome}", options[1]));
    }

    fn count(&mut self, what: String) {
        *self.counts.entry(what).or_default() += 1;
    }
}

#[derive(clap::Parser)]
struct Options {
    #[command(flatten)]
    code: CodeOptions,
}

fn keep(workshop: &Workshop, folder: &Path, options: &[&str], error: Option<&str>) {
    // The kind of an error must stay as a program shrinks, though its names may change.
    let kind =
        error.map_or("^$", |error| error.split(['[', ']']).nth(1).unwrap_or("^error|panicked"));
    let (fox, options) = (env!("CARGO_BIN_EXE_fox"), options.join(" "));
    let settings = format!("here={folder:?} fox={fox:?} options={options:?} kind='{kind}'");
    workshop.write("still-fails", include_str!("still-fails").replace("# settings", &settings));
    workshop.run("chmod +x still-fails");
    fs::create_dir_all(folder).unwrap();
    for name in ["random.c", "random.toml", "csmith.h", "safe_math.h", "still-fails"] {
        fs::copy(workshop.path(name), folder.join(name)).unwrap();
    }
}

//! Assembling against `as` and `nasm`, and the speed of a run: `cargo bench --bench assembly`.
//!
//! The assembly is what fox compiles from C. Each figure is processor time, the best of several runs.

mod measure;

use std::fs;
use std::process::{Command, Stdio};

use measure::{FOX, command, measure};

const RUNS: usize = 3;
const STEPS: u32 = 20_000_000;
const CALLS: &str = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) { return fib(40); }";
const LOOPS: &str = "int a[100];
int main(void) { for (;;) for (int i = 1; i < 100; i++) a[i] = (a[i - 1] + i) & 255; }";

/// Its name, how to ask for it, how many functions make a large program, and its usual assembler.
const SYNTAXES: [(&str, &str, u32, &[&str]); 4] = [
    ("AT&T", "--syntax=att", 2500, &["as", "--32", "a.s"]),
    ("NASM", "--syntax=nasm", 2500, &["nasm", "-f", "elf32", "a.s"]),
    ("SM213", "--machine=sm213", 2500, &[]),
    ("LC-2200", "--machine=lc2200", 400, &[]),
];

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&scratch).unwrap();
    println!("| syntax | lines | `fox check` ms | `fox asm` ms | peer ÷ `fox check` |");
    println!("|---|--:|--:|--:|--:|");
    for (name, option, most, peer) in SYNTAXES {
        for functions in [1, most] {
            let lines = write_assembly(&program_of(functions), option);
            let [check, listing] = ["check", "asm"].map(|it| 1e3 * seconds(&[FOX, it, "a.s"], 0));
            let ratio =
                (!peer.is_empty()).then(|| format!("{:.2}", 1e3 * seconds(peer, 0) / check));
            println!(
                "| {name} | {lines} | {check:.1} | {listing:.1} | {} |",
                ratio.unwrap_or_default()
            );
        }
    }
    println!("\n| syntax | calls, million steps a second | loops |\n|---|--:|--:|");
    for (name, option, ..) in SYNTAXES {
        let [calls, loops] = [CALLS, LOOPS].map(|program| {
            write_assembly(program, option);
            f64::from(STEPS)
                / 1e6
                / seconds(&[FOX, "run", "a.s", &format!("--max-steps={STEPS}")], 1)
        });
        println!("| {name} | {calls:.0} | {loops:.0} |");
    }
}

fn program_of(functions: u32) -> String {
    let function = |at| {
        format!(
            "int f{at}(int a, int b) {{ int s = 0; for (int i = 0; i < a; i++)
               if (g[i] == b + {at}) s += f0(a - 1, s); else g[i] = s - b; return s; }}\n"
        )
    };
    let functions: String = (0..functions).map(function).collect();
    format!("int g[10];\n{functions}int main(void) {{ return 0; }}\n")
}

/// Yields the number of lines in `a.s`.
fn write_assembly(program: &str, option: &str) -> usize {
    fs::write("a.c", program).unwrap();
    let text = Command::new(FOX).args(["asm", "a.c", option]).output().unwrap().stdout;
    fs::write("a.s", &text).unwrap();
    text.iter().filter(|&&byte| byte == b'\n').count()
}

fn seconds(words: &[&str], status: i32) -> f64 {
    let once =
        |_| measure(command(words[0], &words[1..]).stderr(Stdio::null()), status).processor_seconds;
    (0..RUNS).map(once).fold(f64::INFINITY, f64::min)
}

//! What `--help` ends with. The tests run each example.

pub const FOX: &str = "\
To start:
  fox examples -o examples          # write the programs that examples use
  fox run examples/primes.fox 100
  fox view                          # step through the lessons in a browser

`fox COMMAND --help` has that command's options and examples.";

pub const RUN: &str = "\
Examples:
  fox run examples/primes.fox 100                  # as native code
  fox run examples/lessons/chain.fox --least-heap  # on the teaching machine
  fox run examples/lessons/leak.c                  # C, with every check on
  fox run examples/assembly/fib.s --call 'fib(12)' # one function";

pub const BUILD: &str = "\
Example:
  fox build examples/primes.fox -o primes && ./primes 100";

pub const CHECK: &str = "\
Examples:
  fox check examples/hello.fox examples/lessons/tree.c
  fox check examples/assembly/sum.s --format json";

pub const TEST: &str = "\
Examples:
  fox test examples/tests               # a folder of test lists
  fox test examples/marking/cases.toml  # a teacher's cases, on the solution
  fox test examples/marking/cases.toml --submissions examples/marking/class
  fox test --collector examples/collector/gc.c --gc-stress  # fails: it is empty";

pub const ASM: &str = "\
Examples:
  fox asm examples/lessons/frames.fox --syntax att
  fox asm examples/lessons/parts.c --machine sm213
  fox asm examples/assembly/sum.s                    # its machine code";

pub const FRAMES: &str = "\
Give `--convention` twice to set two side by side, with what a run takes under each \
(up to 20 million steps, unless `--max-steps` is given).

Examples:
  fox frames examples/lessons/parts.c --machine sm213
  fox frames examples/lessons/escape.c -O1 --convention cdecl --convention registers";

macro_rules! after_moments {
    ($examples:literal) => {
        concat!(
            "\
Moments:
  An event       instruction, line, push, pop, call, return, alloc, error, end,
                 gc-start, gc-mark, gc-forward, gc-redirect, gc-compact (gc for these five), gc-step
  A function     `sum` or `function:sum`: its calls and returns
  A line         `line:7`: each time the run reaches it
  Steps          `40`, `40..60`, or `end-20..end` for the last before the end, an error or Ctrl-C
  Both           `alloc@sum`, `push@line:7`, `gc@1000..`

",
            $examples
        )
    };
}

pub const TRACE: &str = after_moments!(
    "\
Examples:
  fox trace examples/lessons/slide.fox --heap 4 --at gc
  fox trace examples/lessons/frames.fox --at push,pop
  fox trace examples/lessons/tree.c --calls"
);

pub const DRAW: &str = after_moments!(
    "\
Examples:
  fox draw examples/lessons/slide.fox --heap 4 --at gc -o slides.pdf
  fox draw examples/lessons/tree.c --calls -o tree.html"
);

pub const QUIZ: &str = "\
Examples:
  fox quiz examples/lessons/chain.fox --heap 10 -o quiz.html
  fox quiz examples/lessons/parts.c --machine sm213 --count 3 -o quiz.pdf";

pub const VIEW: &str = "\
Examples:
  fox view
  fox view examples/lessons/slide.fox --heap 4";

pub const EXAMPLES: &str = "\
Examples:
  fox examples               # list them
  fox examples slide.fox     # print one
  fox examples -o examples   # write them all";

pub const COMPLETIONS: &str = "\
Put the line for your shell in its start-up file:
  bash         eval \"$(fox completions bash)\"
  zsh          eval \"$(fox completions zsh)\"     # after compinit
  fish         fox completions fish | source
  PowerShell   fox completions powershell | Out-String | Invoke-Expression

Example:
  fox completions bash > fox.bash";

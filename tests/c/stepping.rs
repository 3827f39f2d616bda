//! However a run gets to a step, it is the same there: at full speed, one step at a time, or back.

use fox_driver::{CodeOptions, Files, Language, Request};
use fox_sim::{Console, Executable, Progress, Run, Settings, Transcript, Watch};
use fox_source::SourceFile;

use crate::programs::programs;

fn load(source: &str) -> Executable {
    let (files, code) = (vec![SourceFile::new("test.c", source)], &CodeOptions::default());
    let read: Files = &|_| anyhow::bail!("there are no files");
    let request =
        Request { files, language: Language::C, code, is_run: true, read, read_header: read };
    fox_driver::compile(request).unwrap().load().unwrap()
}

fn picture(run: &Run) -> String {
    let mut snapshot = run.snapshot(&mut Transcript::default());
    snapshot.memory = Some(run.changed_memory());
    serde_json::to_string(&snapshot).unwrap()
}

#[test]
fn the_fast_path_leaves_what_single_steps_do() {
    const STRIDE: u64 = 211;
    const MOST_STEPS: u64 = 6000;
    for (path, _) in programs("").into_iter().chain(programs("wide")) {
        let executable = load(&std::fs::read_to_string(&path).unwrap());
        let [mut fast, mut slow] = [(); 2].map(|()| Run::new(&executable, Settings::default()));
        let advance =
            |run: &mut Run, until| run.advance(&Watch::default(), until, &mut Vec::new()).unwrap();
        while fast.step() < MOST_STEPS {
            let (from, until) = (fast.step(), fast.step() + STRIDE);
            let progress = advance(&mut fast, until);
            (from + 1..=until).for_each(|step| _ = advance(&mut slow, step));
            assert_eq!(picture(&fast), picture(&slow), "{}", path.display());
            if progress == Progress::Ended {
                break;
            }
        }
    }
}

#[test]
fn going_back_reads_and_prints_nothing_twice() {
    let executable = load(
        "#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            for (int n; scanf(\"%d\", &n) == 1;) {
                int *cells = malloc(n * sizeof n);
                for (int i = 0; i < n; i++) cells[i] = rand() % 10;
                fprintf(n % 2 ? stderr : stdout, \"%d \", cells[n - 1]);
                free(cells);
            }
        }",
    );
    let console = Console::new(Box::new(&b"900 1001 800"[..]), None);
    let (mut run, mut output) =
        (Run::recorded(&executable, Settings { console, ..Settings::default() }), Vec::new());
    let mut visit = |step| {
        run.go_to(step, &mut output).unwrap();
        picture(&run)
    };
    let steps = [100, 9000, 20_000, 33_333, u64::MAX];
    let forwards = steps.map(&mut visit);
    for (step, expected) in
        steps.into_iter().zip(forwards).rev().chain([(u64::MAX, visit(u64::MAX))])
    {
        assert_eq!(visit(step), expected, "step {step}");
    }
    assert_eq!(String::from_utf8(output).unwrap().split_whitespace().count(), 3);
}

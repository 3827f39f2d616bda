//! `fox test`: runs the course's JSON test lists, each test in a process of its own.

mod execute;
mod list;
mod report;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use crate::cli::{TestFormat, TestOptions};
use crate::teaching::Machine;
use crate::terminal;
use list::{Entry, Plan};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Serialize)]
struct Outcome {
    list: String,
    name: String,
    status: Status,
    /// Why it failed or was skipped.
    reason: Option<String>,
    #[serde(skip)]
    time: Duration,
}

pub fn test(options: TestOptions) -> Result<ExitCode> {
    let started = Instant::now();
    options.simulator.is_chosen()?;
    let entries = list::read_all(&options.paths)?;
    let outcomes: Vec<_> =
        entries.into_par_iter().with_max_len(1).map(|entry| outcome(entry, &options)).collect();
    if options.stats {
        terminal::complain(report::statistics(&outcomes, started.elapsed()));
    }
    terminal::print(match options.format {
        TestFormat::Text => report::text(&outcomes),
        TestFormat::Json => report::json(&outcomes)?,
        TestFormat::Junit => report::junit(&outcomes)?,
    })?;
    let failed = outcomes.iter().any(|outcome| outcome.status == Status::Failed);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn outcome(Entry { list, name, plan }: Entry, options: &TestOptions) -> Outcome {
    let started = Instant::now();
    let verdict = match plan {
        Plan::Skip(why) => Err((Status::Skipped, why.into())),
        Plan::Broken(why) => Err((Status::Failed, why)),
        Plan::Run(test)
            if test.heap.is_some() && options.simulator.code.machine == Some(Machine::Native) =>
        {
            Err((
                Status::Skipped,
                "it fixes the heap's size, which native code does not count".into(),
            ))
        }
        Plan::Run(test) => {
            execute::execute(&test, options).map_err(|why| (Status::Failed, format!("{why:#}")))
        }
    };
    let (status, reason) =
        verdict.map_or_else(|(status, why)| (status, Some(why)), |()| (Status::Passed, None));
    Outcome { list, name, status, reason, time: started.elapsed() }
}

//! Stopping a run that does not end by itself: at a number of steps, or on Ctrl-C.

use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use fox_sim::{Progress, Run, Watch};

use crate::terminal;

pub const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;
/// The steps between two looks at the keyboard and two flushes of the output: a few milliseconds.
const SLICE_STEPS: u64 = 1 << 20;
/// What a shell reports of a process that SIGINT ended.
const INTERRUPTED_STATUS: u8 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub enum Reached {
    Moment,
    End,
    Stop(Stop),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Limit,
    Interrupt,
}

/// From here on, a first Ctrl-C stops the run, and a second that comes before it has stopped ends fox.
pub fn catch_interrupts() -> Result<()> {
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED_STATUS.into());
        }
    };
    ctrlc::set_handler(handler).context("cannot listen for Ctrl-C")
}

/// Whether Ctrl-C has been pressed since this was last asked.
pub fn take_interrupt() -> bool {
    INTERRUPTED.swap(false, Ordering::Relaxed)
}

pub fn advance(run: &mut Run, watch: &Watch, limit: u64, out: &mut dyn Write) -> Result<Reached> {
    loop {
        let interrupted = take_interrupt();
        let until = limit.min(run.step() + if interrupted { 0 } else { SLICE_STEPS });
        let watch = if interrupted { &Watch::default() } else { watch };
        let progress = terminal::written(run.advance(watch, until, out))?;
        if !matches!(progress, Progress::At(_)) {
            terminal::written(out.flush())?;
        }
        return Ok(match progress {
            Progress::At(_) => Reached::Moment,
            Progress::Ended => Reached::End,
            Progress::Paused if interrupted => Reached::Stop(Stop::Interrupt),
            Progress::Paused if until == limit => Reached::Stop(Stop::Limit),
            Progress::Paused => continue,
        });
    }
}

impl Stop {
    pub fn report(self, step: u64) -> ExitCode {
        let (message, status) = match self {
            Stop::Limit => {
                (format!("error: still running at the limit of {step} steps (see --max-steps)"), 1)
            }
            Stop::Interrupt => (format!("interrupted at step {step}"), INTERRUPTED_STATUS),
        };
        terminal::complain(message + "\n");
        status.into()
    }
}

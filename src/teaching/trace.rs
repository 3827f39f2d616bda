//! `fox trace`.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use fox_picture::Text;
use fox_sim::snapshot::Snapshot;
use fox_sim::{Run, Transcript, Watch};
use fox_source::SourceFile;

use super::moments::Moments;
use super::stopping::{self, DEFAULT_MAX_STEPS, Reached, Stop};
use super::{TraceOptions, load, show_findings, show_statistics};
use crate::cli::Format;
use crate::terminal;

struct Tracer<'a> {
    options: &'a TraceOptions,
    file: &'a SourceFile,
    run: Run<'a>,
    transcript: Transcript,
    earlier: Option<Snapshot>,
    out: BufWriter<StdoutLock<'static>>,
}

pub fn trace(options: TraceOptions) -> Result<ExitCode> {
    options.simulator.code.require_teaching_machine("fox trace")?;
    let settings = options.simulator.settings(&options.limits, options.arguments.clone())?;
    let started = Instant::now();
    let Some(executable) = load(&options.source, &options.simulator.code)? else {
        return Ok(ExitCode::FAILURE);
    };
    let compile_time = started.elapsed();
    options.at.iter().try_for_each(|moments| moments.check(&executable))?;
    stopping::catch_interrupts()?;

    let goes_back = options.at.iter().any(Moments::counts_from_end);
    let run = if goes_back { Run::recorded } else { Run::new }(&executable, settings);
    let (file, out) = (executable.file(), BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    let mut tracer = Tracer {
        options: &options,
        file,
        run,
        transcript: Transcript::default(),
        earlier: None,
        out,
    };
    let stop = tracer.trace(goes_back)?;

    let Tracer { run, earlier, .. } = tracer;
    let status = show_findings(&run, file);
    if earlier.is_none() {
        terminal::complain(format_args!(
            "note: nothing that `--at` names happened in the {} steps run\n",
            run.step()
        ));
    }
    let status = stop.map_or(status, |stop| stop.report(run.step()));
    if options.stats {
        show_statistics(&run, compile_time, started.elapsed() - compile_time);
    }
    Ok(status)
}

impl Tracer<'_> {
    /// Shows each chosen moment, and yields what stopped the run if it did not end.
    fn trace(&mut self, goes_back: bool) -> Result<Option<Stop>> {
        let limit = self.options.simulator.max_steps.unwrap_or(DEFAULT_MAX_STEPS);
        let first_stop = if goes_back { self.show_all(&Watch::default(), limit)? } else { None };
        let end = self.run.step();
        let watch = Watch(self.options.at.iter().map(|moments| moments.selector(end)).collect());
        if goes_back {
            let start = watch.steps().start().saturating_sub(1).min(end);
            self.run.go_to(start, &mut self.transcript)?;
        }
        // There is no need to run on past the last step that is wanted.
        let (limit, enough) =
            (first_stop.map_or(limit, |_| end), watch.steps().end().saturating_add(1));
        let stop = match self.show_all(&watch, limit.min(enough))? {
            Some(Stop::Limit) if enough <= limit => None,
            Some(Stop::Limit) => first_stop.or(Some(Stop::Limit)),
            other => other,
        };
        if stop.is_some() {
            self.show()?;
        }
        terminal::written(self.out.flush())?;
        Ok(stop)
    }

    fn show_all(&mut self, watch: &Watch, limit: u64) -> Result<Option<Stop>> {
        loop {
            // A moment that is long in coming must not hold back those before it.
            let mut waiting =
                Waiting { transcript: &mut self.transcript, snapshots: &mut self.out };
            match stopping::advance(&mut self.run, watch, limit, &mut waiting)? {
                Reached::Moment => self.show()?,
                Reached::End => return Ok(None),
                Reached::Stop(stop) => return Ok(Some(stop)),
            }
        }
    }

    fn show(&mut self) -> Result<()> {
        let mut snapshot = self.run.snapshot(&mut self.transcript);
        snapshot.memory = self.options.memory.then(|| self.run.changed_memory());
        terminal::written(match self.options.format {
            Format::Json => serde_json::to_writer(&mut self.out, &snapshot)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(self.out)),
            Format::Text => {
                let (earlier, folded) = (self.earlier.as_ref(), !self.options.unfold);
                writeln!(
                    self.out,
                    "{}",
                    Text { snapshot: &snapshot, earlier, file: self.file, folded }
                )
            }
        })?;
        self.earlier = Some(snapshot);
        Ok(())
    }
}

/// Takes the program's output for a later snapshot, and flushes the snapshots so far.
struct Waiting<'a> {
    transcript: &'a mut Transcript,
    snapshots: &'a mut dyn Write,
}

impl Write for Waiting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.transcript.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.snapshots.flush()
    }
}

//! `fox draw`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Error, Result, ensure};
use fox_sim::{Event, Executable, Run, Transcript};
use fox_slides::{Deck, Printed};
use fox_source::counted;

use super::options::{DrawOptions, ProgramOptions};
use super::stopping::Stop;
use super::tour::{Visitor, tour};
use super::{calls, show_findings};
use crate::{files, terminal};

const MOST_CALLS: usize = 100_000;

struct Drawer<'a> {
    deck: Deck<'a>,
    most_slides: usize,
    has_enough: bool,
}

pub fn draw(options: DrawOptions) -> Result<ExitCode> {
    let (program, output) = (&options.program, &options.output);
    let settings = program.settings("fox draw")?;
    let extension = files::extension_among(output, &["pdf", "html", "svg", "png"])?;
    let Some(executable) = program.load()? else {
        return Ok(ExitCode::FAILURE);
    };
    protect(program, &executable, output)?;
    let deck = Deck::new(executable.sources(), options.picture(extension == "html"));
    let mut drawer = Drawer { deck, most_slides: options.max_slides as usize, has_enough: false };
    let (run, stop) =
        tour(&executable, settings.clone(), (&options.at, program.most_steps()), &mut drawer)?;
    // A program's failure is something to draw, and no failure of this command.
    show_findings(&run, executable.sources(), &program.simulator);
    let mut deck = drawer.deck;
    ensure!(deck.count() > 0, "nothing that `--at` names happened in the {} steps run", run.step());
    if options.calls {
        let again = &mut Run::new(&executable, settings);
        deck.calls = calls::record(again, MOST_CALLS, deck.last_step() + 1)?.0.calls;
    }

    let is_numbered = matches!(extension, "svg" | "png") && deck.count() > 1;
    let paths = if is_numbered { numbered(output, deck.count()) } else { vec![output.clone()] };
    paths.iter().try_for_each(|path| protect(program, &executable, path))?;
    for (position, path) in paths.iter().enumerate() {
        match extension {
            "svg" => write(path, deck.svg(position).as_bytes())?,
            "png" => write_printed(path, deck.png(position))?,
            "pdf" => write_printed(path, deck.pdf())?,
            _ => write(path, deck.html().as_bytes())?,
        }
    }
    let written = match &paths[..] {
        [first, .., last] => format!("{} … {}", first.display(), last.display()),
        _ => output.display().to_string(),
    };
    if let Some(step) = deck.left_out_after() {
        terminal::complain(format_args!(
            "note: moments after step {step} are left out: choose fewer with `--at`, or raise `--max-slides`\n"
        ));
    }
    if stop == Some(Stop::Limit) {
        terminal::complain(format_args!(
            "note: still running at the limit of {} steps, where the slides end (see --max-steps)\n",
            run.step()
        ));
    }
    terminal::complain(format_args!("wrote {} to {written}\n", counted(deck.count(), "slide")));
    Ok(stop
        .filter(|&stop| stop == Stop::Interrupt)
        .map_or(ExitCode::SUCCESS, |it| it.report(run.step())))
}

impl Visitor for Drawer<'_> {
    /// The last moment of the run comes on top of the most slides.
    fn visit(&mut self, run: &Run, transcript: &mut Transcript) -> Result<()> {
        let is_last = self.has_enough || matches!(run.event(), Event::End | Event::Error);
        if is_last || self.deck.count() < self.most_slides {
            self.deck.add(run.snapshot(transcript));
        } else {
            self.deck.leave_out();
            self.has_enough = true;
        }
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.has_enough
    }
}

/// Refuses an output that is a folder, or any file that the program was made from.
pub(super) fn protect(
    program: &ProgramOptions,
    executable: &Executable,
    output: &Path,
) -> Result<()> {
    ensure!(!output.is_dir(), "cannot write `{}`: it is a folder", output.display());
    let others = executable.sources().files().skip(1).map(|file| Path::new(file.name()));
    others
        .chain([&*program.source.file])
        .try_for_each(|input| files::protect_sources(input, output))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    files::write_whole(path, bytes, 0o666)
}

pub(super) fn write_printed(path: &Path, printed: Result<Printed, String>) -> Result<()> {
    let Printed { bytes, missing } = printed.map_err(Error::msg)?;
    if !missing.is_empty() {
        let (count, some) =
            (counted(missing.len(), "character"), String::from_iter(missing.iter().take(8)));
        terminal::complain(format_args!(
            "note: {} lacks {count} ({some}) that SVG and HTML can show\n",
            path.display()
        ));
    }
    write(path, &bytes)
}

/// `deck.svg` becomes `deck-001.svg`, `deck-002.svg`, …
fn numbered(output: &Path, count: usize) -> Vec<PathBuf> {
    let digits = count.to_string().len().max(3);
    let name = |number: usize| {
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number:0digits$}."));
        name.push(output.extension().unwrap_or_default());
        output.with_file_name(name)
    };
    if name(count + 1).exists() {
        terminal::complain(format_args!(
            "note: {} and any after it are older, and no part of these slides\n",
            name(count + 1).display()
        ));
    }
    (1..=count).map(name).collect()
}

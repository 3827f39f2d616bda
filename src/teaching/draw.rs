//! `fox draw`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use fox_sim::{Event, Run, Transcript};
use fox_slides::{Deck, Pdf};
use fox_source::counted;

use super::options::DrawOptions;
use super::stopping::Stop;
use super::tour::{Visitor, tour};
use super::{load, show_findings};
use crate::{files, terminal};

struct Drawer<'a> {
    deck: Deck<'a>,
    most_slides: usize,
    has_enough: bool,
}

pub fn draw(options: DrawOptions) -> Result<ExitCode> {
    let (program, output) = (&options.program, &options.output);
    let settings = program.settings("fox draw")?;
    let extension = files::extension_among(output, &["svg", "pdf", "html"])?;
    files::protect_sources(&program.source.file, output)?;
    let Some(executable) = load(&program.source, &program.simulator.code)? else {
        return Ok(ExitCode::FAILURE);
    };
    let deck = Deck::new(executable.sources(), options.picture(extension == "html"));
    let mut drawer = Drawer { deck, most_slides: options.max_slides as usize, has_enough: false };
    let (run, stop) =
        tour(&executable, settings, (&options.at, program.most_steps()), &mut drawer)?;
    // A program's failure is something to draw, and no failure of this command.
    show_findings(&run, executable.file());
    let deck = drawer.deck;
    ensure!(deck.count() > 0, "nothing that `--at` names happened in the {} steps run", run.step());

    let written = match extension {
        "svg" if deck.count() > 1 => write_numbered(&deck, &program.source.file, output)?,
        "svg" => write(output, deck.svgs().collect::<String>().as_bytes())?,
        "pdf" => write_pdf(output, deck.pdf())?,
        _ => write(output, deck.html().as_bytes())?,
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

/// Yields the file's name, as do those below.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<String> {
    files::write_whole(path, bytes, 0o666)?;
    Ok(path.display().to_string())
}

pub(super) fn write_pdf(path: &Path, pdf: Result<Pdf, String>) -> Result<String> {
    let Pdf { bytes, missing } = pdf.map_err(|reason| anyhow!(reason))?;
    if !missing.is_empty() {
        let some: String = missing.iter().take(8).collect();
        terminal::complain(format_args!(
            "note: the PDF's fonts lack {} ({some}), which SVG and HTML can show\n",
            counted(missing.len(), "character")
        ));
    }
    write(path, &bytes)
}

/// `deck.svg` becomes `deck-001.svg`, `deck-002.svg`, …
fn write_numbered(deck: &Deck, program: &Path, output: &Path) -> Result<String> {
    let digits = deck.count().to_string().len().max(3);
    let numbered = |number: usize| -> PathBuf {
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number:0digits$}."));
        name.push(output.extension().unwrap_or_default());
        output.with_file_name(name)
    };
    let paths: Vec<_> = (1..=deck.count()).map(numbered).collect();
    for path in &paths {
        files::protect_sources(program, path)?;
        if path.is_dir() {
            bail!("cannot write `{}`: it is a folder", path.display());
        }
    }
    for (path, svg) in paths.iter().zip(deck.svgs()) {
        write(path, svg.as_bytes())?;
    }
    let next = numbered(deck.count() + 1);
    if next.exists() {
        terminal::complain(format_args!(
            "note: {} and any after it are older, and no part of these slides\n",
            next.display()
        ));
    }
    Ok(format!("{} … {}", paths[0].display(), paths[paths.len() - 1].display()))
}

//! Writing the files of `fox draw` and `fox quiz`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Error, Result, ensure};
use fox_sim::Executable;
use fox_slides::Printed;
use fox_source::counted;

use super::options::ProgramOptions;
use crate::{files, terminal};

/// Refuses an output that is a folder, or any file that the program was made from.
pub fn protect(program: &ProgramOptions, executable: &Executable, output: &Path) -> Result<()> {
    ensure!(!output.is_dir(), "cannot write `{}`: it is a folder", output.display());
    let others = executable.sources().files().skip(1).map(|file| Path::new(file.name()));
    others
        .chain([&*program.source.file])
        .try_for_each(|input| files::protect_sources(input, output))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    files::write_whole(path, bytes, 0o666)
}

/// Yields the characters that the fonts lack.
pub fn write_printed(path: &Path, printed: Result<Printed, String>) -> Result<BTreeSet<char>> {
    let Printed { bytes, missing } = printed.map_err(Error::msg)?;
    write(path, &bytes).map(|()| missing)
}

pub fn note_missing(missing: BTreeSet<char>) {
    if !missing.is_empty() {
        let (count, some) =
            (counted(missing.len(), "character"), String::from_iter(missing.iter().take(8)));
        terminal::complain(format_args!(
            "note: fox's fonts lack {count} ({some}) that SVG and HTML can show\n"
        ));
    }
}

//! Reading what the user names, and writing so that a failure loses nothing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fox_driver::{FOX_EXTENSIONS, Language};
pub use fox_driver::{has_extension, language_of};
use fox_source::{MAX_FILE_BYTES, SourceFile};

const STANDARD_INPUT: &str = "-";

/// Which of the formats that a command can write a file's name asks for.
pub fn extension_among(path: &Path, known: &[&'static str]) -> Result<&'static str> {
    known.iter().copied().find(|extension| has_extension(path, extension)).with_context(|| {
        let (name, known) = (path.display(), known.join(", ."));
        format!("cannot tell what to write to `{name}`: its name should end in .{known}")
    })
}

/// Reads a program, whose language must be given or follow from its name.
pub fn read_program(path: &Path, language: Option<Language>) -> Result<SourceFile> {
    let is_known = language.or(language_of(path)).is_some();
    ensure!(
        is_known || path != STANDARD_INPUT,
        "standard input has no extension to tell its language: add `--language fox`, `c` or `asm`"
    );
    let file = read_text(path)?;
    ensure!(
        is_known,
        "cannot tell the language of `{}`: its name should end in .{}, .c, .s or .asm, or add `--language`",
        path.display(),
        FOX_EXTENSIONS.join(", .")
    );
    Ok(file)
}

pub fn read_text(path: &Path) -> Result<SourceFile> {
    read_bytes(path).map(|(name, bytes)| SourceFile::from_bytes(name, &bytes))
}

/// Yields what to call the file too.
pub fn read_bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_BYTES as u64 + 1);
    let (name, read) = if path == STANDARD_INPUT {
        ("<stdin>".into(), io::stdin().take(limit).read_to_end(&mut bytes))
    } else {
        (
            path.to_string_lossy(),
            File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
        )
    };
    read.with_context(|| format!("cannot read `{name}`"))?;
    ensure!(
        bytes.len() <= MAX_FILE_BYTES,
        "`{name}` is larger than the limit of {} MiB",
        MAX_FILE_BYTES >> 20
    );
    Ok((name.into(), bytes))
}

/// Refuses an output that is the input, under any name, or that looks like another program's source.
pub fn protect_sources(input: &Path, output: &Path) -> Result<()> {
    let handle = if input == STANDARD_INPUT {
        same_file::Handle::stdin()
    } else {
        same_file::Handle::from_path(input)
    };
    // Opening anything but a plain file, such as a named pipe, could wait for ever.
    if !output.is_file() {
        return Ok(());
    }
    if handle
        .is_ok_and(|input| same_file::Handle::from_path(output).is_ok_and(|output| input == output))
    {
        bail!("`{}` is the program itself: give `-o` another name", output.display());
    }
    ensure!(
        language_of(output).is_none(),
        "`{}` looks like a program's source: give `-o` another name",
        output.display()
    );
    Ok(())
}

/// Replaces the file whole or not at all. `mode` is subject to the umask.
#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
pub fn write_whole(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let write = || -> io::Result<()> {
        // A link stays a link, and a device such as /dev/null stays a device.
        let target = fs::canonicalize(path).unwrap_or(path.into());
        if target.exists() && !target.is_file() {
            return fs::write(target, bytes);
        }
        let folder = target.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        fs::metadata(folder)?;
        let mut draft = tempfile::Builder::new();
        #[cfg(unix)]
        draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let mut draft = draft.tempfile_in(folder)?;
        draft.as_file_mut().write_all(bytes)?;
        draft.persist(target).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}

/// In order of name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot read `{}`", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// Reads each `[NAME=]PATH` of `--file`, and yields it under its name.
pub fn read_named(given: &[String], folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let files = given.iter().map(|given| {
        let (name, path) = given.split_once('=').unwrap_or((given, given));
        Ok((name.to_owned(), read_bytes(&folder.join(path))?.1))
    });
    files.collect()
}

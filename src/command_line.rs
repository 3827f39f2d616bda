//! What is done to the command line's words before they are parsed.

use std::ffi::OsString;
use std::path::PathBuf;

pub fn words() -> Vec<OsString> {
    with_collector_files(plain_arguments())
}

/// A dash or a quote pasted from a slide would pass for the start of a program's argument,
/// so it ends fox.
fn plain_arguments() -> impl Iterator<Item = OsString> {
    for word in std::env::args_os().take_while(|word| word != "--").filter(|word| !word.is_ascii())
    {
        let text = word.to_string_lossy();
        let start: String = match text.strip_prefix("--") {
            Some(option) => option.split('=').take(1).collect(),
            None => text.trim_start_matches('-').chars().take(1).collect(),
        };
        if let (Err(cause), false) =
            (fox_source::require_plain(&start), PathBuf::from(&word).exists())
        {
            let message = format!("in `{text}`: {cause}\n");
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).exit();
        }
    }
    std::env::args_os()
}

/// Gives each C file after `--collector` an option of its own, so that what follows them is not
/// taken for another.
fn with_collector_files(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut words, mut result) = (words.peekable(), Vec::new());
    while let Some(word) = words.next_if(|word| word != "--") {
        let before = result.len();
        while let Some(file) = words
            .next_if(|next| word == "--collector" && fox_driver::has_extension(next.as_ref(), "c"))
        {
            result.push(["--collector=".into(), file].into_iter().collect());
        }
        if result.len() == before {
            result.push(word);
        }
    }
    result.extend(words);
    result
}

//! `--call` and `--set` for C, as more C: a small file that one of the program's includes at its end.
//! So the values are C's own expressions, and they reach that file's macros and static names.

use std::fmt::Write;

use anyhow::{Result, ensure};
use fox_assembler::Given;
use fox_source::SourceFile;

use crate::trial::Trial;

/// What the options are called in a message. No file that is worth including has this name.
pub const FILE_NAME: &str = "(command line)";
const RESULT: &str = include_str!("result.h");

/// Yields the program's files, and the one that is to be included.
pub fn arrange(
    files: &[SourceFile],
    trial: &Trial,
) -> Result<(Vec<SourceFile>, Option<SourceFile>)> {
    let mut files = files.to_vec();
    let Some(name) =
        trial.call.iter().map(|it| &it.0).chain(trial.sets.iter().map(|it| &it.0)).next()
    else {
        return Ok((files, None));
    };
    let is_in_name = |each: char| each.is_alphanumeric() || each == '_';
    let name = name.split(|each| !is_in_name(each)).next().unwrap_or(name);
    let host = files
        .iter()
        .position(|file| file.text().split(|each| !is_in_name(each)).any(|word| word == name));
    ensure!(host.is_some(), "the program has nothing called `{name}`");
    let host = &mut files[host.unwrap_or(0)];
    *host = SourceFile::new(
        host.name(),
        &format!("{}\n#include \"{FILE_NAME}\"\n", host.text().trim_end()),
    );

    let (mut writer, mut sets) = (Writer::default(), String::new());
    for (name, value) in &trial.sets {
        writer.assign(name, value, &mut sets)?;
    }
    let mut functions = format!("void __fox_set(void) {{\n{sets}}}\n");
    if let Some((name, arguments)) = &trial.call {
        let arguments = (1..)
            .zip(arguments)
            .map(|(number, it)| writer.value(it, &format!("argument_{number}")));
        let arguments = arguments.collect::<Result<Vec<_>>>()?.join(", ");
        write!(functions, "#define __FOX_CALL \\\n    {name}({arguments})\n{RESULT}")?;
    }
    Ok((files, Some(SourceFile::new(FILE_NAME, &(writer.arrays + &functions)))))
}

#[derive(Default)]
struct Writer {
    arrays: String,
    count: usize,
}

impl Writer {
    fn assign(&mut self, place: &str, value: &Given, out: &mut String) -> Result<()> {
        let items = match value {
            Given::List(items) => items.clone(),
            Given::Text(text) => {
                text.iter().chain(&[0]).map(|&byte| Given::Number(byte.into())).collect()
            }
            _ => {
                self.count += 1;
                let value = self.value(value, &format!("fresh_{}", self.count))?;
                return Ok(writeln!(out, "    {place} = {value};")?);
            }
        };
        let (count, is_array) = (
            items.len(),
            format!(
                "!__builtin_types_compatible_p(__typeof__({place}), __typeof__(&({place})[0]))"
            ),
        );
        writeln!(
            out,
            "    _Static_assert({is_array}, \"this is a pointer: put & before its value\");"
        )?;
        writeln!(
            out,
            "    _Static_assert(sizeof({place}) >= {count} * sizeof({place})[0], \"the array has no room for {count} values\");"
        )?;
        items.iter().enumerate().try_for_each(|(position, item)| {
            self.assign(&format!("{place}[{position}]"), item, out)
        })
    }

    /// An array is a static one of this name, whose type is that of its first element.
    fn value(&mut self, value: &Given, name: &str) -> Result<String> {
        let (element, items): (String, Vec<String>) = match value {
            Given::Number(number) => return Ok(number.to_string()),
            Given::Name(expression) => return Ok(expression.clone()),
            Given::Fresh(contents) => return self.value(contents, name),
            Given::Text(text) => (
                "char".into(),
                text.iter().chain(&[0]).map(|&byte| (byte as i8).to_string()).collect(),
            ),
            Given::List(items) => {
                let items = (0..)
                    .zip(items)
                    .map(|(position, it)| self.value(it, &format!("{name}_{position}")));
                let items = items.collect::<Result<Vec<_>>>()?;
                items.first().map_or(("int".into(), vec!["0".into()]), |first| {
                    (format!("__typeof__((0, {first}))"), items.clone())
                })
            }
        };
        writeln!(self.arrays, "static {element} {name}[] = {{ {} }};", items.join(", "))?;
        Ok(name.into())
    }
}

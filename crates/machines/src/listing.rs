//! The shape of an assembly listing, for any machine: the source between the instructions, each
//! frame drawn above its function, and the parts of the calling sequence marked.

use std::fmt::{self, Write};
use std::iter::repeat;

use fox_frames::operation::{Datum, Operation};
use fox_frames::routine::{Part, Place, Program, Role, Routine};
use fox_source::Sources;

const COMMENT_COLUMN: usize = 40;
const SOURCE_CHARACTERS: usize = 120;
/// How many of the variables that share a slot the picture of a frame names.
const SHARERS_NAMED: usize = 6;

/// How one assembler spells things.
pub(crate) trait Dialect {
    fn comment_mark(&self) -> char;
    /// The directives before the code.
    fn preamble(&self, program: &Program) -> Vec<String>;
    /// The directives before the data.
    fn data_section(&self) -> &'static str;
    fn align(&self, bytes: u32) -> String;
    /// What must be a multiple of this many bytes is the address of a function used as a value.
    fn code_alignment(&self) -> u32;
    /// A symbol, spelled so that the assembler takes it for one.
    fn escaped(&self, name: &str) -> String {
        name.into()
    }
    /// Whether a routine is printed, or is left to whatever the listing is linked with.
    fn shows(&self, routine: &Routine) -> bool;
    /// Its words, and then its zeros.
    fn datum_words(&self, program: &Program, datum: &Datum) -> Vec<String>;
    /// A label with its colon, or instructions.
    fn operation(&self, program: &Program, operation: &Operation<Place>) -> Vec<String>;
}

pub(crate) struct Listing<'a, D> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub dialect: D,
}

impl<D: Dialect> fmt::Display for Listing<'_, D> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Listing { program, sources, dialect } = self;
        self.comment(out, "", &format!("compiled by fox from {}", sources.first().name()))?;
        dialect.preamble(program).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        let mut shown = program.routines.iter().filter(|routine| dialect.shows(routine));
        shown.try_for_each(|routine| self.routine(out, routine))?;
        if !program.data.is_empty() {
            writeln!(out, "\n{}", dialect.data_section())?;
        }
        for datum in &program.data {
            writeln!(
                out,
                "    {}\n{}:",
                dialect.align(datum.alignment),
                dialect.escaped(&datum.symbol)
            )?;
            let comments = datum.words.iter().map(|&(_, comment)| comment).chain(repeat(""));
            for (text, comment) in dialect.datum_words(program, datum).iter().zip(comments) {
                self.line(out, text, comment)?;
            }
        }
        Ok(())
    }
}

impl<D: Dialect> Listing<'_, D> {
    fn routine(&self, out: &mut impl Write, routine: &Routine) -> fmt::Result {
        writeln!(out)?;
        self.frame(out, routine)?;
        if routine.address_taken {
            let align = self.dialect.align(self.dialect.code_alignment());
            self.line(out, &align, "an even address passes for a number in a closure")?;
        }
        writeln!(out, "{}:", self.dialect.escaped(&routine.symbol))?;
        let (mut shown_line, mut shown_part) = (None, None);
        for line in &routine.lines {
            let texts = self.dialect.operation(self.program, &line.operation);
            if texts.is_empty() {
                continue;
            }
            if matches!(line.operation, Operation::Label(_)) {
                writeln!(out, "{}", texts.concat())?;
                shown_part = None;
                continue;
            }
            let (file, span) = self.sources.locate(line.note.span);
            let number = file.line_number(span.start);
            let part = line.note.part;
            if shown_line.replace((file.name(), number)) != Some((file.name(), number)) {
                let text = shortened(file.slice(file.line_span(number)).trim_start());
                let is_first = std::ptr::eq(file, self.sources.first());
                let name = if is_first { String::new() } else { format!("{}, ", file.name()) };
                self.comment(out, "  ", &format!("{name}line {number}: {text}"))?;
            }
            if std::mem::replace(&mut shown_part, part) != part {
                self.comment(out, "    ", &format!("-- {}", part.map_or("body", Part::name)))?;
            }
            // A comparison is better explained than its jump, and a division than its preparation.
            let divides = matches!(line.operation, Operation::Divide | Operation::DivideUnsigned);
            let explained = usize::from(divides);
            for (position, text) in texts.iter().enumerate() {
                self.line(out, text, if position == explained { &line.note.comment } else { "" })?;
            }
        }
        Ok(())
    }

    /// The slots that last for the whole call, from high address to low.
    fn frame(&self, out: &mut impl Write, routine: &Routine) -> fmt::Result {
        self.comment(out, "", &format!("The frame of {}:", routine.name))?;
        let base = self.program.base_name(routine);
        for sharers in routine.frame.slots.chunk_by(|first, second| first.offset == second.offset) {
            let role = match sharers[0].role {
                Role::Argument => "argument ",
                Role::Local => "local ",
                Role::Temporary => "temporary ",
                Role::SavedRegister => "saved ",
                _ => "",
            };
            let mut names = Vec::new();
            for slot in sharers {
                if names.len() < SHARERS_NAMED && !names.contains(&slot.name.as_str()) {
                    names.push(slot.name.as_str());
                }
            }
            let (offset, names) = (sharers[0].offset, names.join(", then "));
            self.comment(out, "", &format!("  {base}{offset:<+5} {role}{names}"))?;
        }
        for resident in &routine.residents {
            let register = self.program.convention.architecture.register_name(resident.register);
            self.comment(out, "", &format!("  {register:<8} {}", resident.name))?;
        }
        Ok(())
    }

    fn line(&self, out: &mut impl Write, text: &str, comment: &str) -> fmt::Result {
        if comment.is_empty() {
            return writeln!(out, "    {text}");
        }
        self.comment(out, &format!("    {text:<width$} ", width = COMMENT_COLUMN - 5), comment)
    }

    /// A comment holds the user's text, which must neither end it nor join it to the next line.
    fn comment(&self, out: &mut impl Write, before: &str, text: &str) -> fmt::Result {
        let text = text.replace(char::is_control, " ");
        let text = text.trim_end_matches(|last: char| last == '\\' || last.is_whitespace());
        writeln!(out, "{before}{} {text}", self.dialect.comment_mark())
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(SOURCE_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

//! The commands that set and remove breakpoints.

use anyhow::{Context, Result, anyhow, ensure};
use fox_session::{Breakpoint, Watchpoint};
use fox_sim::{Event, EventSet, Watch, Within};

use super::{Debugger, commands, places};
use crate::teaching::moments::Moments;

impl Debugger<'_> {
    pub fn add_breakpoint(&mut self, at: &str) -> Result<String> {
        let (executable, here) = (self.session.executable, self.session.file());
        let (name, line) = at.rsplit_once(':').unwrap_or(("", at));
        let is_named =
            |file: &&fox_source::SourceFile| std::path::Path::new(file.name()).ends_with(name);
        let file =
            if name.is_empty() { Some(here) } else { executable.sources().files().find(is_named) };
        let line = if at.is_empty() { Some(self.snapshot.line) } else { line.parse().ok() };
        let (breakpoint, description) = if let Some((file, line)) = file.zip(line) {
            let file = file.name();
            let line = Breakpoint::nearest_line(executable, file, line)
                .with_context(|| format!("`{file}` has no code on line {line} or after it"))?;
            (Breakpoint::Line { file: file.into(), line }, format!("{file}:{line}"))
        } else if let Some(address) = at.strip_prefix('*').and_then(places::address) {
            let instruction = (0..executable.instruction_count())
                .find(|&each| executable.origin(each).address == address)
                .with_context(|| format!("no instruction starts at {address:#x}"))?;
            (Breakpoint::Instruction(instruction), at.into())
        } else {
            (self.at_moments(at)?, at.into())
        };
        let number = self.add(breakpoint, &description);
        Ok(format!("Breakpoint {number} at {description}.\n"))
    }

    fn at_moments(&self, at: &str) -> Result<Breakpoint> {
        let moments: Moments = at.parse().map_err(|reason| anyhow!("{reason}"))?;
        ensure!(!moments.counts_from_end(), "a breakpoint cannot count from the end: use `goto`");
        moments.check(self.session.executable)?;
        let mut selector = moments.selector(0);
        // As in gdb, a function's breakpoint is at its start alone.
        if matches!(selector.within, Within::Function(_)) && !at.contains('@') {
            selector.events = EventSet::of(&[Event::Call]);
        }
        Ok(Breakpoint::Moments(Watch(vec![selector])))
    }

    pub fn watch(&mut self, name: &str) -> Result<String> {
        let place = self.place(name)?;
        let nesting = place.frame.and_then(|frame| self.session.run().nestings().nth(frame));
        let watchpoint = Watchpoint { addresses: place.addresses, nesting };
        let number = self.add(Breakpoint::Watchpoint(watchpoint), name);
        Ok(format!("Watchpoint {number} on {name}.\n"))
    }

    fn add(&mut self, breakpoint: Breakpoint, description: &str) -> u32 {
        self.last_number += 1;
        self.session.breakpoints.insert(self.last_number, breakpoint);
        self.descriptions.insert(self.last_number, description.into());
        self.last_number
    }

    pub fn delete(&mut self, numbers: &str) -> Result<String> {
        let breakpoints = &mut self.session.breakpoints;
        if numbers.is_empty() {
            breakpoints.clear();
        }
        for number in numbers.split_whitespace() {
            let removed = breakpoints.remove(&commands::number(number)?);
            removed.with_context(|| format!("there is no breakpoint {number}"))?;
        }
        Ok(String::new())
    }

    pub fn list_breakpoints(&self) -> String {
        let lines = self.session.breakpoints.iter().map(|(number, breakpoint)| {
            let kind =
                if matches!(breakpoint, Breakpoint::Watchpoint(_)) { "watch" } else { "break" };
            format!("{number}  {kind} {}\n", self.descriptions[number])
        });
        lines.reduce(|all, line| all + &line).unwrap_or("There are no breakpoints.\n".into())
    }
}

//! A run of assembly, whose events are known only as it goes.

use std::io::{self, Write};

use super::Run;
use crate::history::History;
use crate::output::Once;
use crate::{EventSet, Watch};

impl Run<'_> {
    /// Raises the events that come before the next instruction, or runs up to further ones.
    pub(super) fn proceed_in_assembly(
        &mut self,
        watch: &Watch,
        until: u64,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (step, instruction) = (self.step(), self.state.core.processor.instruction);
        let (watched, same_until) = watch.events_at(step);
        let ahead = self.state.events_ahead().0 & watched.0;
        if ahead != 0 && !std::mem::replace(&mut self.announced, true) {
            self.raise(EventSet(ahead), instruction);
            return Ok(());
        }
        if let Some(history) = self.history.as_mut().filter(|history| step >= history.due()) {
            history.record(&self.state);
        }
        let until = until.min(same_until).min(self.history.as_ref().map_or(u64::MAX, History::due));
        let mut out =
            Once { out, position: self.state.core.printed_bytes, written: &mut self.written_bytes };
        let outcome = self.state.run_assembly(until, watched, &mut out);
        self.state.core.printed_bytes = out.position;
        let (raised, instruction) = outcome?;
        self.announced = false;
        self.raise(raised, instruction);
        self.raise_ending();
        Ok(())
    }

    /// Whether the run has drawn a warning, or its assembly did.
    pub fn has_warnings(&self) -> bool {
        !self.warnings().is_empty()
            || self.state.executable.assembly().is_some_and(|it| !it.is_portable)
    }

    /// What the function that `--call` names has returned, in C or assembly.
    pub fn result(&self) -> Option<&str> {
        self.state.core.result.as_deref()
    }

    /// After a `halt`, the registers and the labelled data. After `--call`, the data that was given.
    pub fn final_listing(&self) -> Option<String> {
        self.state.core.assembly.as_ref().and_then(|_| self.state.final_listing())
    }

    /// In assembly, the words from a label to the next.
    pub fn labelled(&self, name: &str) -> Option<Vec<u32>> {
        let listing = self.state.executable.assembly.as_ref()?;
        let range = listing.assembly.label(name)?.data();
        range
            .step_by(listing.rules.word as usize)
            .map(|at| listing.word(&self.state.ram, at))
            .collect()
    }

    /// Up to `most` values of a label or a global, as the program's language writes them.
    pub fn values_at(&self, name: &str, most: usize) -> Option<Vec<String>> {
        if self.state.core.assembly.is_none() {
            return self.state.core.c.as_ref().and_then(|_| self.state.c_values(name, most));
        }
        Some(
            self.labelled(name)?
                .into_iter()
                .take(most)
                .map(|word| (word as i32).to_string())
                .collect(),
        )
    }

    /// In assembly, the greatest depth so far of calls, and of the stack in words.
    pub fn deepest(&self) -> Option<(u32, u32)> {
        self.state.core.assembly.as_ref().map(|progress| progress.deepest())
    }
}

//! The heap: a line for each object, with the address and the value of each cell.

use std::fmt::{self, Formatter};

use fox_sim::snapshot::{Liveness, Object, PointerRole, Role, Slot};
use fox_source::counted;

use super::{Text, gap, remarks};
use crate::changes::{Change, Changes};
use crate::folding::Fold;

const OBJECTS: Fold = Fold { first: 6, last: 8, notable: 4 };
const CELLS: Fold = Fold { first: 7, last: 0, notable: 3 };
const WORD_BYTES: u32 = 4;

impl Text<'_> {
    pub(super) fn heap(&self, out: &mut Formatter, changes: &Changes) -> fmt::Result {
        let size = self.snapshot.heap_size;
        if size.start == 0 && self.snapshot.heap.is_empty() {
            return Ok(());
        }
        write!(out, "heap: {} of {} used", size.used, counted(size.words as usize, "word"))?;
        if size.used > 0 {
            write!(out, ", {} live", size.live)?;
        }
        let mut next_free =
            self.snapshot.pointers.iter().filter(|each| each.role == PointerRole::Heap);
        next_free
            .try_for_each(|pointer| write!(out, ", {} = {}", pointer.register, pointer.value))?;
        writeln!(out)?;

        let is_notable = |object: &Object| {
            let cells = size.start + object.address..size.start + end(object);
            self.snapshot.focus.is_some_and(|focus| cells.contains(&focus))
                || object.fields.iter().any(|slot| slot.stale.is_some())
                || self.snapshot.focus.is_none()
                    && object
                        .fields
                        .iter()
                        .any(|slot| self.is_notable(slot, changes.of(slot, None)))
        };
        let shown: Vec<_> = self.fold(OBJECTS).shown(&self.snapshot.heap, is_notable).collect();
        let width = shown.iter().map(|(_, object)| title(object).len()).max().unwrap_or(0);
        // C's addresses count from 0, and its blocks do not lie end to end.
        let (mut reached, mut next) = (0, 0);
        for (position, object) in shown {
            let skipped =
                object.address.saturating_sub(std::mem::replace(&mut reached, end(object)));
            if size.start > 0 {
                gap(out, "  ", (skipped / WORD_BYTES) as usize, "word")?;
            } else {
                gap(out, "  ", position - std::mem::replace(&mut next, position + 1), "block")?;
            }
            let is_new = object.fields.iter().all(|slot| changes.of(slot, None) == Change::New);
            let cells = self.cells(&object.fields, object.fields_omitted as usize, changes);
            writeln!(
                out,
                "  {:width$}  {cells}{}",
                title(object),
                if is_new { "  new" } else { "" }
            )?;
        }
        if !self.snapshot.unfinished.is_empty() {
            writeln!(
                out,
                "  {:width$}  {}",
                "being filled",
                self.cells(&self.snapshot.unfinished, 0, changes)
            )?;
        }
        Ok(())
    }

    pub(super) fn cells(&self, slots: &[Slot], omitted: usize, changes: &Changes) -> String {
        let (mut cells, mut next) = (Vec::new(), 0);
        let more = |count| (count > 0).then(|| format!("... {} ...", counted(count, "word")));
        let is_notable = |slot: &Slot| self.is_notable(slot, changes.of(slot, None));
        for (position, slot) in self.fold(CELLS).shown(slots, is_notable) {
            cells.extend(more(position - std::mem::replace(&mut next, position + 1)));
            let change = Some(changes.of(slot, None)).filter(|&change| change != Change::New);
            let remarks: String = remarks(slot, change.unwrap_or(Change::None))
                .map(|it| format!(" ({it})"))
                .collect();
            // An element's place says which it is.
            let is_element =
                slot.role == Role::Field && slot.name.starts_with('[') && slot.name.ends_with(']')
                    || slot.name.is_empty();
            let name = if is_element { String::new() } else { format!("{} ", slot.name) };
            let address = slot.address - self.snapshot.heap_size.start;
            cells.push(format!("{address:#04x}: {name}{}{remarks}", slot.value));
        }
        cells.extend(more(slots.len() - next + omitted));
        format!("[{}]", cells.join(" | "))
    }
}

fn title(object: &Object) -> String {
    let state = match object.state {
        _ if object.marked => "marked",
        Liveness::Live => "live",
        Liveness::Garbage => "garbage",
        Liveness::Freed => "freed",
        Liveness::Leaked => "leaked",
    };
    match object.forward {
        None => format!("{state} {}", object.kind),
        Some(forward) => format!("{state} {}, forward {forward:#04x}", object.kind),
    }
}

fn end(object: &Object) -> u32 {
    object.address + object.words * WORD_BYTES
}

//! What is different in a snapshot from the one that was shown before it.

use std::collections::HashMap;

use fox_sim::snapshot::{Frame, PointerRole, Slot, Snapshot};

const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change<'a> {
    None,
    New,
    Was(&'a str),
}

/// The earlier snapshot, if there is one.
pub struct Changes<'a> {
    /// Each slot by its address, with the function whose frame it was in.
    slots: HashMap<u32, (&'a Slot, Option<&'a str>)>,
    /// The addresses that neither the heap nor the stack had reached.
    unused: std::ops::Range<u32>,
    frames: usize,
}

impl<'a> Changes<'a> {
    pub fn since(earlier: Option<&'a Snapshot>) -> Changes<'a> {
        let Some(earlier) = earlier else {
            return Changes { slots: HashMap::new(), unused: 0..0, frames: 0 };
        };
        let stack = earlier.frames.iter().flat_map(|frame| {
            frame.slots.iter().map(|slot| (slot.address, (slot, Some(frame.function.as_str()))))
        });
        let cells = earlier.heap.iter().flat_map(|object| &object.fields);
        let cells = cells.chain(&earlier.globals);
        let slots = stack.chain(cells.map(|slot| (slot.address, (slot, None)))).collect();
        let heap_top = earlier.heap_size.start + earlier.heap_size.used * WORD_BYTES;
        let stack_top = earlier.pointers.iter().find(|pointer| pointer.role == PointerRole::Stack);
        let unused = heap_top..stack_top.map_or(heap_top, |pointer| pointer.word);
        Changes { slots, unused, frames: frame_count(earlier) }
    }

    /// A slot that the earlier snapshot left out of its window counts as unchanged.
    pub fn of(&self, slot: &Slot, frame: Option<&Frame>) -> Change<'a> {
        match self.slots.get(&slot.address) {
            None if self.unused.contains(&slot.address) => Change::New,
            None => Change::None,
            Some(&(_, function)) if function != frame.map(|frame| &*frame.function) => Change::New,
            Some((earlier, _)) if earlier.value == slot.value => Change::None,
            Some((earlier, Some(_))) if earlier.role != slot.role => Change::New,
            Some((earlier, _)) => Change::Was(&earlier.value),
        }
    }

    pub fn has_another_value(&self, slot: &Slot) -> bool {
        self.slots
            .get(&slot.address)
            .is_some_and(|(earlier, _)| earlier.name == slot.name && earlier.value != slot.value)
    }

    pub fn frames_gone(&self, now: &Snapshot) -> usize {
        self.frames.saturating_sub(frame_count(now))
    }
}

pub fn frame_count(snapshot: &Snapshot) -> usize {
    snapshot.frames.len() + snapshot.frames_omitted
}

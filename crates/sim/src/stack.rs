//! The frames on the stack, found from the compiler's notes and so right at every instruction.

use std::ops::Range;

use fox_frames::operation::Register;
use fox_frames::routine::{Binding, FIRST_ARGUMENT_OFFSET, RETURN_ADDRESS_OFFSET, Routine};
use fox_heap::memory::word_addresses;
use rustc_hash::FxHashMap;

use crate::Executable;
use crate::state::State;

/// A call that is running, or waiting for its callee.
#[derive(Clone, Copy)]
pub(crate) struct Activation {
    /// The one that it will run next, or the call that it is waiting in.
    pub instruction: u32,
    pub base: u32,
    /// Its lowest word, counting the arguments that it has pushed for a callee.
    pub low: u32,
}

impl State<'_> {
    /// Innermost first.
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        let at = |instruction, low: u32| {
            let base = low.wrapping_add_signed(self.executable.note(instruction).depth);
            Activation { instruction, base, low }
        };
        let running = at(self.core.processor.instruction, self.get(Register::StackPointer));
        let finished = matches!(self.core.ending, Some(Ok(())));
        std::iter::successors((!finished).then_some(running), move |callee| {
            let back = self.ram.load(callee.base.wrapping_add_signed(RETURN_ADDRESS_OFFSET))?;
            let call = self.executable.code.instruction_at(back)?.checked_sub(1)?;
            Some(at(call, callee.base.wrapping_add_signed(FIRST_ARGUMENT_OFFSET)))
        })
    }

    /// The slots that hold values, from the stack's top down to the first frame.
    pub fn value_slots(&self) -> impl Iterator<Item = u32> {
        self.activations().flat_map(|activation| word_addresses(activation.low..activation.base))
    }

    /// The function and the name of the stack's slot at `address`.
    pub fn slot_name(&self, address: u32) -> Option<(&str, &str)> {
        let executable = self.executable;
        let activation =
            self.activations().find(|each| each.slots(executable).contains(&address))?;
        let binding = *activation.bindings(executable).get(&address)?;
        Some((&activation.routine(executable).name, &binding.name))
    }
}

impl Activation {
    pub fn routine(self, executable: &Executable) -> &Routine {
        executable.routine(self.instruction)
    }

    /// From its lowest word to its last argument.
    pub fn slots(self, executable: &Executable) -> Range<u32> {
        let arguments = self.routine(executable).argument_words * crate::cpu::WORD_BYTES;
        self.low..self.base.wrapping_add_signed(FIRST_ARGUMENT_OFFSET).wrapping_add(arguments)
    }

    /// What each slot is for, by its address.
    pub fn bindings(self, executable: &Executable) -> FxHashMap<u32, &Binding> {
        let newest = executable.note(self.instruction).bindings;
        let mut bindings = FxHashMap::default();
        for binding in self.routine(executable).bindings_from(newest) {
            bindings.entry(self.base.wrapping_add_signed(binding.offset)).or_insert(binding);
        }
        bindings
    }
}

//! The stack, as frames of named slots.

use fox_frames::routine::{self, Binding};
use fox_heap::memory::word_addresses;

use super::{Frame, Role, Slot, in_window};
use crate::stack::Activation;
use crate::state::{EXIT_ADDRESS, State};

/// The frames in the window, and the number of others.
pub(super) fn frames(state: &State, focus: Option<u32>) -> (Vec<Frame>, usize) {
    let executable = state.executable;
    let count = state.activations().count();
    let holds_focus =
        |each: Activation| focus.is_some_and(|at| each.slots(executable).contains(&at));
    let focus =
        focus.and_then(|_| state.activations().position(holds_focus)).map(|at| count - 1 - at);
    let (mut frames, mut shown) = (Vec::new(), 0);
    for (depth, activation) in (0..count).rev().zip(state.activations()) {
        if in_window(depth, count, focus) {
            let (own, callee) = frame(state, activation, depth);
            // Once the callee is running, its own frame shows the arguments.
            frames.extend(callee.filter(|_| depth == count - 1).into_iter().chain([own]));
            shown += 1;
        }
    }
    frames.reverse();
    (frames, count - shown)
}

/// An activation's frame, and the beginnings of its callee's.
fn frame(state: &State, activation: Activation, depth: usize) -> (Frame, Option<Frame>) {
    let executable = state.executable;
    let function = activation.routine(executable).name.clone();
    let line = Some(executable.line(activation.instruction));
    let (mut own, mut callee) = (Frame { function, depth, line, slots: Vec::new() }, None);
    let bindings = activation.bindings(executable);
    let addresses: Vec<_> = word_addresses(activation.slots(executable)).collect();
    for (address, binding) in
        addresses.into_iter().rev().filter_map(|at| Some((at, *bindings.get(&at)?)))
    {
        let frame = match &binding.receiver {
            None => &mut own,
            Some(receiver) => callee.get_or_insert_with(|| Frame {
                function: receiver.clone(),
                depth: depth + 1,
                line: None,
                slots: Vec::new(),
            }),
        };
        frame.slots.push(slot(state, address, binding));
    }
    (own, callee)
}

fn slot(state: &State, address: u32, binding: &Binding) -> Slot {
    let role = match binding.role {
        routine::Role::Argument => Role::Argument,
        routine::Role::ReturnAddress => Role::ReturnAddress,
        routine::Role::ControlLink => Role::ControlLink,
        routine::Role::Local => Role::Local,
        routine::Role::Temporary => Role::Temporary,
    };
    let slot = state.slot(address, role, binding.name.clone());
    let value = match role {
        _ if binding.empty => "empty".into(),
        Role::ControlLink => format!("{:#010x}", slot.word),
        Role::ReturnAddress => return_address(state, slot.word),
        _ => return slot,
    };
    let target = (role == Role::ControlLink && !binding.empty).then_some(slot.word);
    Slot { value, target, stale: None, ..slot }
}

fn return_address(state: &State, word: u32) -> String {
    let executable = state.executable;
    match executable.code.instruction_at(word).and_then(|next| next.checked_sub(1)) {
        Some(call) => format!("{}, line {}", executable.routine(call).name, executable.line(call)),
        None if word == EXIT_ADDRESS => "exit".into(),
        None => format!("{word:#010x}"),
    }
}

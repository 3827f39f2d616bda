//! Which registers hold a value that is yet to be used, so that a view can tell an object that is
//! on its way to a slot from one that is garbage.

use rustc_hash::FxHashMap;

use crate::operation::{Operation, Register, Symbol, Target};
use crate::routine::{Line, Place, RegisterSet};

/// Goes backwards over the lines until no label's set grows.
pub fn annotate(lines: &mut [Line]) {
    let mut at_label = FxHashMap::<u32, u8>::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut live = 0;
        for line in lines.iter_mut().rev() {
            let at = |target| match target {
                Target::Label(label) => at_label.get(&label.number).copied().unwrap_or(0),
                Target::Symbol(_) => 0,
            };
            let result = bit(Register::Result);
            live = match line.operation {
                Operation::Move { to: Place::Register(to), from } => live & !bit(to) | uses(from),
                Operation::Move { to, from } => live | uses(to) | uses(from),
                Operation::AddressOf { to, of } => live & !bit(to) | uses(of),
                Operation::Compute { to, operand, .. } => live | bit(to) | uses(operand),
                Operation::Extend { to, from, .. } => live & !bit(to) | uses(from),
                Operation::StoreNarrow { to, from, .. } => live | uses(to) | bit(from),
                Operation::Negate(register) | Operation::Not(register) => live | bit(register),
                Operation::Float(_) | Operation::Mark(..) => live,
                Operation::Divide | Operation::DivideUnsigned => {
                    live & !bit(Register::Scratch) | result | bit(Register::Second)
                }
                Operation::Branch { left, right, target, .. } => {
                    live | at(target) | uses(left) | uses(right)
                }
                Operation::Label(label) => {
                    changed |= at_label.insert(label.number, live) != Some(live);
                    live
                }
                Operation::Jump(target) => at(target),
                Operation::JumpTo(register) | Operation::CallTo(register) => bit(register),
                Operation::Push(place) => live | uses(place),
                Operation::Pop(_) => live,
                Operation::Call(Symbol::External(_)) | Operation::Return => result,
                Operation::Call(_) => 0,
            };
            line.note.live = RegisterSet(live);
        }
    }
}

fn bit(register: Register) -> u8 {
    RegisterSet::of(register).0
}

fn uses(place: Place) -> u8 {
    match place {
        Place::Constant(_) | Place::Global(..) => 0,
        Place::Register(register) => bit(register),
        Place::Memory { base, index, .. } => bit(base) | index.map_or(0, |(index, _)| bit(index)),
    }
}

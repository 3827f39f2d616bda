//! The fast path of a checked run on IA-32, where a line is one instruction or two.
//!
//! Each line and mark becomes a few *moves*, which do its work on the words and on their cells at
//! once, and common runs of moves are fused into one dispatch. A move knows only the usual case.
//! Anything else (an unset operand, a fault, the library, a watched event) hands the line, untouched,
//! to the general path, so the two leave the same state and only that one makes reports.

mod fusions;
mod moves;
mod translate;

use super::plan::Position;
use crate::state::State;
use fusions::Fusion;
use moves::{Machine, RegisterFile};

const NONE: u32 = u32::MAX;
const LONGEST_FUSION: usize = 10;

#[derive(Default)]
pub struct Fused {
    ops: Vec<Op>,
    /// For each op, the item of the plan from which the general path would take over.
    positions: Vec<Position>,
    /// For each item of the plan, the op that it starts with.
    entries: Vec<u32>,
    /// For each byte of the code, the op that a call or a return to there goes on with.
    arrivals: Vec<u32>,
    code_start: u32,
}

/// One move, with its operands. Registers go by number.
#[derive(Clone, Copy, Default)]
struct Op {
    /// The longest fusion that starts with it.
    fusion: Fusion,
    a: u8,
    b: u8,
    c: u8,
    x: u32,
    y: u32,
    /// The instructions from here to the next jump, and their events. They are paid for on arrival.
    steps: u16,
    events: u16,
}

impl State<'_> {
    /// Goes as far as the usual case holds, without passing step `until` or any of `marks`.
    #[inline]
    pub(super) fn run_fused(&mut self, until: u64, marks: u16) {
        let (fused, c) = (&self.tables().fused, self.c());
        let Some(&entry) = fused.entries.get(c.position as usize) else { return };
        let left = until.saturating_sub(self.core.processor.step).min(i64::MAX as u64) as i64;
        let is_open = |op: &Op| {
            op.fusion != Fusion::give_up && op.events & marks == 0 && i64::from(op.steps) <= left
        };
        if fused.ops.get(entry as usize).is_some_and(is_open) && !c.is_midway && c.unset_floats == 0
        {
            self.run_from(entry, left, marks);
        }
    }

    #[inline(never)]
    fn run_from(&mut self, entry: u32, steps: i64, marks: u16) {
        let fused = &self.tables().fused;
        let mut registers = RegisterFile::of(self);
        let mut machine = Machine::new(self, &mut registers, steps, marks);
        machine.dispatch(entry);
        let (next, left) = (machine.next, machine.left);
        registers.put_back(self);
        self.core.processor.step += (steps - left - i64::from(fused.ops[next].steps)) as u64;
        self.c_mut().position = fused.positions[next];
    }
}

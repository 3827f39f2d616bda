//! The fast path of a checked run on IA-32, where a line is one instruction or two.
//!
//! Each line and mark becomes a few *moves*, which do its work on the words and on their cells at
//! once, and common runs of moves are fused into one dispatch. A move knows only the usual case.
//! Anything else (an unset operand, a fault, the library, a watched event) hands the line, untouched,
//! to the general path, so the two leave the same state and only that one makes reports.

mod moves;
mod translate;

use super::plan::Position;
use crate::state::State;
use moves::Machine;

const NONE: u32 = u32::MAX;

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

/// Names each move and each fusion, and makes the loop that dispatches on them.
macro_rules! fusions {
    ($($single:ident)* ; $($name:ident = $($part:ident)+,)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        enum Fusion {
            #[default]
            give_up,
            $($single,)*
            $($name,)*
        }

        const FUSIONS: &[(Fusion, &[Fusion])] = &[$((Fusion::$name, &[$(Fusion::$part),+]),)*];

        impl Machine<'_> {
            /// Ends only by failing, at a move that has changed nothing.
            #[inline(always)]
            fn dispatch(&mut self) -> Option<()> {
                loop {
                    let ops = self.fused.ops.get(self.next..)?.first_chunk::<LONGEST_FUSION>()?;
                    match ops[0].fusion {
                        Fusion::give_up => return None,
                        $(Fusion::$single => self.$single(&ops[0])?,)*
                        $(Fusion::$name => {
                            let mut ops = ops.iter();
                            $(self.$part(ops.next()?)?;)+
                        })*
                    }
                }
            }
        }
    };
}

const LONGEST_FUSION: usize = 8;

// A move that may jump is the last of its fusion. The choice is by `bench/checked_c`.
fusions! {
    constant register slot pop locate locate_read locate_write word byte half
    into extend store_slot store_word store_byte store_half push
    add subtract multiply and or xor shift_left shift_right shift_right_signed negate invert
    divide divide_unsigned add_low add_high subtract_low subtract_high
    jump branch branch_on_constant call call_to back
    float_push float_pop float_compute float_shuffle float_branch
    index divisor unset_slots unset_register enter leave dies points_to passes number cast holds;

    Load = slot into,
    LoadTwo = slot into slot into,
    LoadConstant = constant into,
    Copy = register into,
    Store = register store_slot,
    StoreAndLoad = register store_slot slot into,
    StoreAndJump = register store_slot jump,
    StoreConstant = constant store_slot,
    Assign = slot into register store_slot,
    LoadGlobal = constant word into,
    StoreGlobal = constant store_word,
    AddressOf = locate into,
    AddressOfVariable = locate into locate points_to,

    AddSlot = slot add,
    AddConstant = constant add,
    AddRegister = register add,
    SubtractSlot = slot subtract,
    SubtractConstant = constant subtract,
    SubtractRegister = register subtract,
    MultiplySlot = slot multiply,
    MultiplyConstant = constant multiply,
    AndConstant = constant and,
    XorSlot = slot xor,
    ShiftLeft = constant shift_left,
    ShiftRight = constant shift_right,
    ShiftRightSigned = constant shift_right_signed,
    DivideByConstant = constant into divide,
    DivideUnsignedByConstant = constant into divide_unsigned,
    Sum = slot into slot add,
    SumAndStore = slot into slot add register store_slot,
    Difference = slot into slot subtract,
    Product = slot into slot multiply,
    Plus = slot into constant add,
    Minus = slot into constant subtract,
    Times = slot into constant multiply,
    Scale = slot into constant shift_left,
    AddAndStore = slot add register store_slot,
    Increase = slot into constant add register store_slot,
    Decrease = slot into constant subtract register store_slot,
    IncreaseAndJump = slot into constant add register store_slot jump,

    BranchOnSlot = slot branch,
    BranchOnRegister = register branch,
    BranchOnConstant = constant branch,
    TestSlot = slot branch_on_constant,
    CompareSlots = slot into slot branch,

    Read = locate_read word into,
    ReadThrough = slot into locate_read word into,
    ReadElement = slot into slot into locate_read word into,
    ReadByte = locate_read byte extend,
    ReadByteThrough = slot into locate_read byte extend,
    ReadByteElement = slot into slot into locate_read byte extend,
    ReadAndAdd = locate_read word add,
    ReadAndBranch = locate_read word branch,
    Write = locate_write store_word,
    WriteThrough = slot into locate_write store_word,
    WriteElement = slot into slot into locate_write store_word,
    WriteByte = locate_write store_byte,
    LoadIndex = slot into index,
    LoadArrayAndIndex = constant into slot into index,
    IndexArray = index constant into,
    Fetch = locate word into,
    FetchByte = locate byte extend,
    FetchAndAdd = locate word add,
    FetchAndBranch = locate word branch,
    Put = locate store_word,
    PutByte = locate store_byte,
    FloatRead = locate_read float_push,
    FloatWrite = locate_write float_pop,
    FloatFetch = locate float_push,
    FloatFetchAndCompute = locate float_push float_compute,
    FloatConstant = constant float_push,
    FloatPut = locate float_pop,

    PushSlot = slot push,
    PushTwoSlots = slot push slot push,
    PushConstant = constant push,
    Push = register push,
    PushAndCall = register push call,
    PushSlotAndCall = slot push call,
    Link = register push register into,
    Prologue = register push register into constant subtract,
    UnsetTwo = unset_slots unset_slots,
    UnsetFour = unset_slots unset_slots unset_slots unset_slots,
    Restore = pop into,
    Unlink = pop into back,
    Epilogue = register into pop into back,
    LoadAndEpilogue = slot into register into pop into back,
    DropAndStore = constant add register store_slot,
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
        let mut machine = Machine::new(self, steps, marks);
        machine.go_to(entry).and_then(|()| machine.dispatch());
        let (next, left) = (machine.next, machine.left);
        self.core.processor.step += (steps - left - i64::from(fused.ops[next].steps)) as u64;
        self.c_mut().position = fused.positions[next];
    }
}

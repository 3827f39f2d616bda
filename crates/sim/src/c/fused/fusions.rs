//! The runs of moves that take one dispatch.

use super::moves::Machine;
use super::{LONGEST_FUSION, Op};

// IA-32's registers.
const A: u8 = 0;
const C: u8 = 1;
const D: u8 = 2;
const SP: u8 = 4;
const FP: u8 = 5;
// Positions among the shuffles of the floating-point stack.
const DROP: u8 = 3;
const COMPARE: u8 = 4;

/// A move, and the registers that its first operands must be.
pub struct Part(pub Fusion, pub &'static [u8]);

impl Op {
    /// The same op, in a form that tells the host's compiler its registers.
    #[inline(always)]
    fn knowing(&self, registers: &[u8]) -> Op {
        Op {
            a: *registers.first().unwrap_or(&self.a),
            b: *registers.get(1).unwrap_or(&self.b),
            ..*self
        }
    }
}

impl Part {
    pub(super) fn fits(&self, op: &Op) -> bool {
        self.0 == op.fusion
            && self.1.iter().zip([op.a, op.b]).all(|(&wanted, given)| wanted == given)
    }
}

/// Names each move and each fusion, and makes the loop that dispatches on them.
macro_rules! fusions {
    ($($single:ident)* ; $($name:ident = $($part:ident $([$($register:ident)+])?)+,)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub enum Fusion {
            #[default]
            give_up,
            $($single,)*
            $($name,)*
        }

        pub const FUSIONS: &[(Fusion, &[Part])] =
            &[$((Fusion::$name, &[$(Part(Fusion::$part, &[$($($register),+)?])),+]),)*];

        impl Machine<'_> {
            /// Ends only by failing, at a move that has changed nothing.
            #[inline(always)]
            pub(super) fn dispatch(&mut self, entry: u32) -> Option<()> {
                self.go_to(entry)?;
                loop {
                    let ops = self.ops.get(self.next..self.next + LONGEST_FUSION)?;
                    match ops[0].fusion {
                        Fusion::give_up => return None,
                        $(Fusion::$single => self.$single(&ops[0])?,)*
                        $(Fusion::$name => {
                            let mut ops = ops.iter();
                            $(self.$part(&ops.next()?.knowing(&[$($($register),+)?]))?;)+
                        })*
                    }
                }
            }
        }
    };
}

// A move that may jump is the last of its fusion. Of two that fit and are as long, the later is
// taken. They are chosen by what the compiler emits for the usual statements: see `bench/checked_c`.
fusions! {
    constant register slot pop locate locate_read locate_write word byte half
    into extend store_slot store_word store_byte store_half push
    add subtract multiply and or xor shift_left shift_right shift_right_signed negate invert
    divide divide_unsigned add_low add_high subtract_low subtract_high
    jump branch branch_on_constant call call_to back
    float_push float_pop float_compute float_shuffle float_branch
    index divisor unset_slots unset_register enter leave dies points_to passes number cast holds;

    // One instruction, on any registers.
    LoadAny = slot into,
    LoadConstant = constant into,
    Copy = register into,
    StoreAny = register store_slot,
    LoadGlobal = constant word into,
    StoreGlobal = constant store_word,
    AddressOf = locate into,
    AddAnyConstant = constant add,
    AddRegister = register add,
    SubtractAnyConstant = constant subtract,
    SubtractRegister = register subtract,
    BranchOnRegister = register branch,
    BranchOnConstant = constant branch,
    Read = locate_read word into,
    ReadByte = locate_read byte extend,
    ReadAndAdd = locate_read word add,
    ReadAndBranch = locate_read word branch,
    Write = locate_write store_word,
    WriteByte = locate_write store_byte,
    Fetch = locate word into,
    FetchByte = locate byte extend,
    FetchAndAdd = locate word add,
    FetchAndBranch = locate word branch,
    Put = locate store_word,
    PutByte = locate store_byte,
    PushConstant = constant push[SP],
    Push = register push[SP],
    Restore = pop[SP] into,

    // Arithmetic.
    Load = slot[FP] into[A],
    LoadPair = slot[FP] into[D] slot[FP] into[A],
    Store = register[A] store_slot[FP],
    StorePair = register[A] store_slot[FP] register[D] store_slot[FP],
    StoreAndLoad = register[A] store_slot[FP] slot[FP] into[A],
    StoreAndJump = register[A] store_slot[FP] jump,
    StoreConstant = constant store_slot[FP],
    Assign = slot[FP] into[A] register[A] store_slot[FP],
    AddSlot = slot[FP] add[A],
    AddConstant = constant add[A],
    SubtractSlot = slot[FP] subtract[A],
    MultiplySlot = slot[FP] multiply[A],
    MultiplyConstant = constant multiply[A],
    AndConstant = constant and[A],
    XorSlot = slot[FP] xor[A],
    ShiftLeft = constant shift_left[A],
    ShiftRight = constant shift_right[A],
    ShiftRightSigned = constant shift_right_signed,
    DivideByConstant = constant into[C] divide[A C],
    DivideUnsignedByConstant = constant into[C] divide_unsigned[A C],
    Sum = slot[FP] into[A] slot[FP] add[A],
    Difference = slot[FP] into[A] slot[FP] subtract[A],
    Product = slot[FP] into[A] slot[FP] multiply[A],
    Plus = slot[FP] into[A] constant add[A],
    Minus = slot[FP] into[A] constant subtract[A],
    Times = slot[FP] into[A] constant multiply[A],
    Scale = slot[FP] into[A] constant shift_left[A],
    AddAndStore = slot[FP] add[A] register[A] store_slot[FP],
    SumAndStore = slot[FP] into[A] slot[FP] add[A] register[A] store_slot[FP],
    Increase = slot[FP] into[A] constant add[A] register[A] store_slot[FP],
    Decrease = slot[FP] into[A] constant subtract[A] register[A] store_slot[FP],

    // The ends and the tests of loops.
    SumAndJump = slot[FP] into[A] slot[FP] add[A] register[A] store_slot[FP] jump,
    IncreaseAndJump = slot[FP] into[A] constant add[A] register[A] store_slot[FP] jump,
    DecreaseAndJump = slot[FP] into[A] constant subtract[A] register[A] store_slot[FP] jump,
    BranchOnSlot = slot[FP] branch[A],
    TestSlot = slot[FP] branch_on_constant,
    CompareSlots = slot[FP] into[A] slot[FP] branch[A],

    // Through pointers.
    AddressOfVariable = locate[FP] into[A] locate[FP] points_to[A],
    ReadThrough = slot[FP] into[C] locate_read[C] word into[A],
    ReadByteThrough = slot[FP] into[C] locate_read[C] byte extend[A],
    CompareThrough = slot[FP] into[C] locate_read[C] word branch[A],
    AddThrough = slot[FP] into[C] locate_read[C] word add[A],
    WriteThrough = slot[FP] into[C] locate_write[C] store_word[A],
    ReadElement = slot[FP] into[D] slot[FP] into[C] locate_read[D C] word into[A],
    ReadByteElement = slot[FP] into[D] slot[FP] into[C] locate_read[D C] byte extend[A],
    CompareElement = slot[FP] into[D] slot[FP] into[C] locate_read[D C] word branch[A],
    AddElement = slot[FP] into[D] slot[FP] into[C] locate_read[D C] word add[A],
    WriteElement = slot[FP] into[D] slot[FP] into[C] locate_write[D C] store_word[A],
    ReadNextElement = slot[FP] into[A] constant add[A] slot[FP] into[C] locate_read[C A] word into[A],
    ReadPreviousElement = slot[FP] into[A] constant subtract[A] slot[FP] into[C] locate_read[C A] word into[A],

    // Arrays of known length.
    LoadIndex = slot[FP] into[C] index[C],
    LoadArrayAndIndex = constant into[D] slot[FP] into[C] index[C],
    FetchLocal = slot[FP] into[C] index[C] locate[FP C] word into[A],
    PutLocal = slot[FP] into[C] index[C] locate[FP C] store_word[A],
    FetchGlobal = constant into[D] slot[FP] into[C] index[C] locate[D C] word into[A],
    FetchGlobalByte = constant into[D] slot[FP] into[C] index[C] locate[D C] byte extend[A],
    PutGlobal = constant into[D] slot[FP] into[C] index[C] locate[D C] store_word[A],
    PutGlobalByte = constant into[D] slot[FP] into[C] index[C] locate[D C] store_byte[A],
    LocalRow = slot[FP] into[A] index[A] constant multiply[A] locate[FP A] into[A],
    GlobalRow = slot[FP] into[A] index[A] constant multiply[A] constant into[C] locate[C A] into[A],
    FetchColumn = slot[FP] into[C] index[C] locate[A C] word into[A],

    // Floating point.
    FloatRead = locate_read float_push,
    FloatWrite = locate_write float_pop,
    FloatFetch = locate[FP] float_push,
    FloatConstant = constant float_push,
    FloatPut = locate[FP] float_pop,
    FloatWithSlot = locate[FP] float_push float_compute,
    FloatWithConstant = constant float_push float_compute,
    FloatOfSlots = locate[FP] float_push locate[FP] float_push float_compute,
    FloatCompare = float_shuffle[COMPARE] float_shuffle[DROP] float_shuffle[DROP] float_branch,

    // Calls.
    PushSlot = slot[FP] push[SP],
    PushTwoSlots = slot[FP] push[SP] slot[FP] push[SP],
    PushAndCall = register[A] push[SP] call[SP],
    PushSlotAndCall = slot[FP] push[SP] call[SP],
    Link = register[FP] push[SP] register[SP] into[FP],
    Prologue = register[FP] push[SP] register[SP] into[FP] constant subtract[SP],
    UnsetTwo = unset_slots[FP] unset_slots[FP],
    UnsetFour = unset_slots[FP] unset_slots[FP] unset_slots[FP] unset_slots[FP],
    Unlink = pop[SP] into[FP] back[SP],
    Epilogue = register[FP] into[SP] pop[SP] into[FP] back[SP],
    LoadAndEpilogue = slot[FP] into[A] register[FP] into[SP] pop[SP] into[FP] back[SP],
    Drop = constant add[SP],
    DropAndStore = constant add[SP] register[A] store_slot[FP],
}

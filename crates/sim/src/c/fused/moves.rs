//! The moves. One that fails has changed nothing but the word in hand.
//!
//! No closure captures the machine, and no reference to a field is chosen at run time: either would
//! keep all its fields in the host's memory.

use fox_frames::operation::{FloatOperator, Format};
use fox_frames::symbols::{Mark, TypeId};
use fox_machines::micro::{FloatOp, Reg};

use super::translate::{CONDITIONS, FLOAT_OPERATORS, FORMATS, SHUFFLES};
use super::{Fused, NONE, Op};
use crate::c::cells::{Cell, difference_tag, sum_tag};
use crate::c::objects::{Kind, Object, Objects};
use crate::c::plan::{Action, Position};
use crate::c::{Checker, Tables};
use crate::cpu::{Flags, FloatStack, WORD_BYTES};
use crate::state::State;

pub struct Machine<'m> {
    pub(super) ops: &'m [Op],
    fused: &'m Fused,
    tables: &'m Tables,
    pub next: usize,
    /// The steps that may yet be taken, less those that have been paid for.
    pub left: i64,
    marks: u16,
    /// The word in hand, which carries an operand or an address from one move to the next.
    word: u32,
    cell: Packed,
    registers: &'m mut RegisterFile,
    stack: Segment<'m>,
    low: Segment<'m>,
    objects: &'m mut Objects,
    passed: &'m mut Option<u32>,
    floats: &'m mut FloatStack,
    flags: &'m mut Flags,
}

/// A cell as one word of the host's. To store it in halves and load it whole would stall.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Packed(u64);

/// IA-32's eight registers, and room for the one that is always 0.
#[derive(Default)]
pub struct RegisterFile {
    words: [u32; SLOTS],
    cells: [Packed; SLOTS],
}

const REGISTERS: u8 = 8;
const SLOTS: usize = 16;

impl Packed {
    const SET: Packed = Packed(0);

    #[inline(always)]
    fn new(unset: u32, tag: u32) -> Packed {
        let (low, high) = if cfg!(target_endian = "little") { (unset, tag) } else { (tag, unset) };
        Packed(u64::from(high) << u32::BITS | u64::from(low))
    }

    #[inline(always)]
    fn open(self) -> Cell {
        let (low, high) = (self.0 as u32, (self.0 >> u32::BITS) as u32);
        let (unset, tag) = if cfg!(target_endian = "little") { (low, high) } else { (high, low) };
        Cell { unset, tag }
    }
}

impl RegisterFile {
    #[inline(always)]
    pub(super) fn of(state: &State) -> RegisterFile {
        let (mut file, cells) =
            (RegisterFile::default(), bytemuck::cast_slice(&state.c().registers));
        for number in 0..REGISTERS {
            file.words[slot(number)] = state.core.processor.registers[Reg(number)];
            file.cells[slot(number)] = cells[slot(number)];
        }
        file
    }

    #[inline(always)]
    pub(super) fn put_back(&self, state: &mut State) {
        for number in 0..REGISTERS {
            state.core.processor.registers[Reg(number)] = self.words[slot(number)];
            bytemuck::cast_slice_mut(&mut state.c_mut().registers)[slot(number)] =
                self.cells[slot(number)];
        }
    }
}

#[inline(always)]
fn slot(register: u8) -> usize {
    usize::from(register) % SLOTS
}

/// A word of memory, and its cell.
type Word<'m> = (&'m mut [u8; 4], &'m mut Packed);

struct Segment<'m> {
    start: u32,
    words: &'m mut [[u8; 4]],
    cells: &'m mut [Packed],
}

impl<'m> Segment<'m> {
    #[inline(always)]
    fn new(start: u32, bytes: &'m mut [u8], cells: &'m mut [Cell]) -> Segment<'m> {
        // With lengths that are plainly equal, one check of the bounds serves for both.
        let (words, cells) = (bytes.as_chunks_mut().0, bytemuck::cast_slice_mut(cells));
        let count = words.len().min(cells.len());
        Segment { start, words: &mut words[..count], cells: &mut cells[..count] }
    }

    /// The rotation puts an address that is not aligned out of bounds.
    #[inline(always)]
    fn position(&self, address: u32) -> usize {
        address.wrapping_sub(self.start).rotate_right(2) as usize
    }

    #[inline(always)]
    fn run(&mut self, address: u32, count: usize) -> Option<(&mut [[u8; 4]], &mut [Packed])> {
        let first = self.position(address);
        Some((self.words.get_mut(first..first + count)?, self.cells.get_mut(first..first + count)?))
    }

    #[inline(always)]
    fn at(&mut self, address: u32) -> Option<Word<'_>> {
        let position = self.position(address);
        Some((self.words.get_mut(position)?, self.cells.get_mut(position)?))
    }
}

/// Makes a move of each, which goes on to the next op unless it fails.
macro_rules! moves {
    ($($(#[$about:meta])* fn $name:ident($machine:ident, $op:pat_param) $body:block)*) => {
        impl Machine<'_> {$(
            $(#[$about])*
            #[inline(always)]
            pub(super) fn $name(&mut self, $op: &Op) -> Option<()> {
                let $machine = &mut *self;
                $body;
                self.next += 1;
                Some(())
            }
        )*}
    };
}

moves! {
    fn constant(m, op) { (m.word, m.cell) = (op.x, Packed::new(0, op.y)) }
    fn register(m, op) { (m.word, m.cell) = m.get(op.a) }
    fn slot(m, op) { (m.word, m.cell) = read(m.stack.at(m.registers.words[slot(op.a)].wrapping_add(op.x))?) }
    fn pop(m, op) {
        (m.word, m.cell) = read(m.stack.at(m.registers.words[slot(op.a)])?);
        m.registers.words[slot(op.a)] += WORD_BYTES;
    }
    /// `a + b * c + x`.
    fn locate(m, op) { m.address(op)? }
    /// The same, if `y` bytes may be read there.
    fn locate_read(m, op) { m.allowed(op, false)? }
    fn locate_write(m, op) { m.allowed(op, true)? }
    fn word(m, _) { (m.word, m.cell) = read(m.memory(m.word)?) }
    fn byte(m, _) { m.read_narrow(u8::BITS)? }
    fn half(m, _) { m.read_narrow(u16::BITS)? }

    fn into(m, op) { m.set(op.a, m.word, m.cell) }
    /// Replaces the top `b` bits by the sign if `c` is set, and by zeros if not.
    fn extend(m, op) {
        let shifted = m.number_in_hand()?.wrapping_shl(op.b.into());
        let signed = (shifted as i32).wrapping_shr(op.b.into()) as u32;
        m.set(op.a, if op.c != 0 { signed } else { shifted.wrapping_shr(op.b.into()) }, Packed::SET);
    }
    fn store_slot(m, op) { write(m.stack.at(m.registers.words[slot(op.a)].wrapping_add(op.x))?, (m.word, m.cell)) }
    fn store_word(m, op) {
        let value = m.get(op.a);
        write(m.memory(m.word)?, value);
    }
    fn store_byte(m, op) { m.write_narrow(op.a, u8::BITS)? }
    fn store_half(m, op) { m.write_narrow(op.a, u16::BITS)? }
    fn push(m, op) { m.push_word(op.a, m.word, m.cell)? }

    fn add(m, op) { m.compute(op.a, u32::wrapping_add, sum_tag)? }
    fn subtract(m, op) { m.compute(op.a, u32::wrapping_sub, difference_tag)? }
    fn multiply(m, op) { m.compute(op.a, u32::wrapping_mul, no_tag)? }
    fn and(m, op) { m.compute(op.a, |left, right| left & right, no_tag)? }
    fn or(m, op) { m.compute(op.a, |left, right| left | right, no_tag)? }
    fn xor(m, op) { m.compute(op.a, |left, right| left ^ right, no_tag)? }
    fn shift_left(m, op) { m.compute(op.a, u32::wrapping_shl, no_tag)? }
    fn shift_right(m, op) { m.compute(op.a, u32::wrapping_shr, no_tag)? }
    fn shift_right_signed(m, op) { m.compute(op.a, |left, by| (left as i32).wrapping_shr(by) as u32, no_tag)? }
    fn negate(m, op) { m.set(op.a, m.number_in(op.a)?.wrapping_neg(), Packed::SET) }
    fn invert(m, op) { m.set(op.a, !m.number_in(op.a)?, Packed::SET) }
    /// `a` by `b`, with the remainder to `c`.
    fn divide(m, op) {
        let (left, right) = (m.number_in(op.a)? as i32, m.number_in(op.b)? as i32);
        m.set(op.a, left.checked_div(right)? as u32, Packed::SET);
        m.set(op.c, (left % right) as u32, Packed::SET);
    }
    fn divide_unsigned(m, op) {
        let (left, right) = (m.number_in(op.a)?, m.number_in(op.b)?);
        m.set(op.a, left.checked_div(right)?, Packed::SET);
        m.set(op.c, left % right, Packed::SET);
    }
    fn add_low(m, op) {
        let carry = m.number_in(op.a)?.overflowing_add(m.word).1;
        m.compute(op.a, u32::wrapping_add, sum_tag)?;
        m.flags.carry = carry;
    }
    fn subtract_low(m, op) {
        let borrow = m.number_in(op.a)? < m.word;
        m.compute(op.a, u32::wrapping_sub, difference_tag)?;
        m.flags.carry = borrow;
    }
    /// `b` has the low word.
    fn add_high(m, op) {
        let carry = m.number_in(op.b).and(Some(m.flags.carry.into()))?;
        m.compute(op.a, |left, right| left.wrapping_add(right).wrapping_add(carry), no_tag)?;
    }
    fn subtract_high(m, op) {
        let borrow = m.number_in(op.b).and(Some(m.flags.carry.into()))?;
        m.compute(op.a, |left, right| left.wrapping_sub(right).wrapping_sub(borrow), no_tag)?;
    }

    fn float_push(m, op) {
        let format = *FORMATS.get(usize::from(op.a))?;
        let (words, cells) = m.float_words(format)?;
        let number = cells.iter().all(|cell| cell.open().unset == 0).then(|| format.read(words.as_flattened()))?;
        m.floats.push(number);
    }
    fn float_pop(m, op) {
        let (format, number) = (*FORMATS.get(usize::from(op.a))?, m.floats.top());
        let (words, cells) = m.float_words(format)?;
        format.write(number, words.as_flattened_mut());
        (cells[0], cells[cells.len() - 1]) = (Packed::SET, Packed::SET);
        m.floats.rearrange(FloatOp::Pop, m.flags);
    }
    fn float_compute(m, op) {
        let operator: FloatOperator = *FLOAT_OPERATORS.get(usize::from(op.a))?;
        m.floats.rearrange(FloatOp::Compute { operator, to: 1, left: 1, right: 0 }, m.flags);
        m.floats.rearrange(FloatOp::Pop, m.flags);
    }
    fn float_shuffle(m, op) { m.floats.rearrange(*SHUFFLES.get(usize::from(op.a))?, m.flags) }

    fn index(m, op) { (m.number_in(op.a)? < op.x).then_some(())? }
    fn divisor(m, op) { (m.number_in(op.a)? != 0).then_some(())? }
    fn unset_slots(m, op) {
        let (first, origin) = (m.stack.position(m.registers.words[slot(op.a)].wrapping_add(op.x)), m.position());
        let unset = Packed::new(u32::MAX, origin);
        match op.y {
            1 => *m.stack.cells.get_mut(first)? = unset,
            words => m.stack.cells.get_mut(first..first + words as usize)?.fill(unset),
        }
    }
    fn unset_register(m, op) { m.set(op.a, m.registers.words[slot(op.a)], Packed::new(u32::MAX, m.position())) }
    fn enter(m, op) { m.objects.enter(op.x) }
    fn leave(m, op) { m.objects.leave(op.x, m.position()) }
    fn dies(m, op) { m.objects.replace(op.x, 0, m.position()) }
    /// `a` points into the variable whose slot is in hand, and whose holder is `x`.
    fn points_to(m, op) {
        let address = m.number_in(op.a)?;
        let tag = match *m.objects.holder(op.x)? {
            0 => add_variable(m.objects, m.tables, m.word, m.position())?,
            known => known,
        };
        m.set(op.a, address, Packed::new(0, tag));
    }
    fn passes(m, op) { *m.passed = Some(op.x) }
    fn number(m, op) { m.set(op.a, m.number_in(op.a)?, Packed::SET) }
    fn cast(m, op) {
        let (address, cell) = m.get(op.a);
        (cell.open().tag == 0 || m.objects[cell.open().object()].reaches(address)).then_some(())?;
    }
    fn holds(m, op) {
        let tag = m.get(op.a).1.open().object();
        m.objects[tag].holds.get_or_insert(TypeId(op.x));
    }
}

impl<'m> Machine<'m> {
    #[inline(always)]
    pub(super) fn new(
        state: &'m mut State,
        registers: &'m mut RegisterFile,
        left: i64,
        marks: u16,
    ) -> Machine<'m> {
        let (tables, State { ram, core, .. }) = (state.tables(), state);
        let Checker { objects, passed, .. } = &mut **core.c.as_mut().expect("the program is C");
        Machine {
            ops: &tables.fused.ops,
            fused: &tables.fused,
            tables,
            next: 0,
            left,
            marks,
            word: 0,
            cell: Packed::SET,
            registers,
            stack: Segment::new(ram.stack_start, &mut ram.stack, &mut ram.stack_cells),
            low: Segment::new(ram.low_start, &mut ram.low, &mut ram.low_cells),
            objects,
            passed,
            floats: &mut core.processor.floats,
            flags: &mut core.processor.flags,
        }
    }

    /// Pays for the instructions up to the next jump. Fails, having arrived, if they may not run.
    #[inline(always)]
    pub(super) fn go_to(&mut self, target: u32) -> Option<()> {
        let op = &self.ops[target as usize];
        (self.next, self.left) = (target as usize, self.left - i64::from(op.steps));
        (self.left >= 0 && op.events & self.marks == 0).then_some(())
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, op: &Op) -> Option<()> {
        self.go_to(op.x)
    }

    /// Compares `a` with the word in hand.
    #[inline(always)]
    pub(super) fn branch(&mut self, op: &Op) -> Option<()> {
        self.decide(op, self.number_in(op.a)?, self.number_in_hand()?)
    }

    /// Compares the word in hand with `y`.
    #[inline(always)]
    pub(super) fn branch_on_constant(&mut self, op: &Op) -> Option<()> {
        self.decide(op, self.number_in_hand()?, op.y)
    }

    /// `b` is 1 if the operands are signed. `c` has a bit for each of less, equal and greater.
    #[inline(always)]
    fn decide(&mut self, op: &Op, left: u32, right: u32) -> Option<()> {
        let (left, right) = (left ^ u32::from(op.b) << 31, right ^ u32::from(op.b) << 31);
        self.go_to_if(op.c >> (u8::from(left >= right) + u8::from(left > right)) & 1 != 0, op.x)
    }

    #[inline(always)]
    pub(super) fn float_branch(&mut self, op: &Op) -> Option<()> {
        self.go_to_if(self.flags.satisfy(*CONDITIONS.get(usize::from(op.a))?), op.x)
    }

    /// Two arms, so that the host predicts the branch and does not wait for the comparison.
    #[inline(always)]
    fn go_to_if(&mut self, is_taken: bool, target: u32) -> Option<()> {
        if is_taken {
            std::hint::black_box(());
            return self.go_to(target);
        }
        self.go_to(self.next as u32 + 1)
    }

    /// `y` is the return address.
    #[inline(always)]
    pub(super) fn call(&mut self, op: &Op) -> Option<()> {
        self.push_word(op.a, op.y, Packed::SET)?;
        self.go_to(op.x)
    }

    #[inline(always)]
    pub(super) fn call_to(&mut self, op: &Op) -> Option<()> {
        let target = self.arrival(self.number_in(op.b)?)?;
        self.push_word(op.a, op.y, Packed::SET)?;
        self.go_to(target)
    }

    /// Returns, and pops `x` bytes in all.
    #[inline(always)]
    pub(super) fn back(&mut self, op: &Op) -> Option<()> {
        let address = read(self.stack.at(self.registers.words[slot(op.a)])?).0;
        let target = self.arrival(address)?;
        self.registers.words[slot(op.a)] += op.x;
        self.go_to(target)
    }

    #[inline(always)]
    fn arrival(&self, address: u32) -> Option<u32> {
        self.fused
            .arrivals
            .get(address.wrapping_sub(self.fused.code_start) as usize)
            .copied()
            .filter(|&op| op != NONE)
    }

    #[inline(always)]
    fn position(&self) -> Position {
        self.fused.positions[self.next]
    }

    #[inline(always)]
    fn get(&self, register: u8) -> (u32, Packed) {
        (self.registers.words[slot(register)], self.registers.cells[slot(register)])
    }

    #[inline(always)]
    fn set(&mut self, register: u8, word: u32, cell: Packed) {
        (self.registers.words[slot(register)], self.registers.cells[slot(register)]) = (word, cell);
    }

    #[inline(always)]
    fn number_in(&self, register: u8) -> Option<u32> {
        let (word, cell) = self.get(register);
        (cell.open().unset == 0).then_some(word)
    }

    #[inline(always)]
    fn number_in_hand(&self) -> Option<u32> {
        (self.cell.open().unset == 0).then_some(self.word)
    }

    #[inline(always)]
    fn compute(
        &mut self,
        to: u8,
        word: impl Fn(u32, u32) -> u32,
        tag: impl Fn(u32, u32) -> u32,
    ) -> Option<()> {
        let (left, cell) = self.get(to);
        (cell.open().unset | self.cell.open().unset == 0).then_some(())?;
        self.set(
            to,
            word(left, self.word),
            Packed::new(0, tag(cell.open().tag, self.cell.open().tag)),
        );
        Some(())
    }

    #[inline(always)]
    fn address(&mut self, op: &Op) -> Option<()> {
        let ((base, cell), (index, other)) = (self.get(op.a), self.get(op.b));
        (self.word, self.cell) =
            (base.wrapping_add(index.wrapping_mul(op.c.into())).wrapping_add(op.x), cell);
        (cell.open().unset | other.open().unset == 0).then_some(())
    }

    #[inline(always)]
    fn allowed(&mut self, op: &Op, writes: bool) -> Option<()> {
        self.address(op)?;
        (op.y <= self.objects[self.cell.open().tag].room(self.word, writes)).then_some(())
    }

    #[inline(always)]
    fn memory(&mut self, address: u32) -> Option<Word<'_>> {
        if address >= self.stack.start { self.stack.at(address) } else { self.low.at(address) }
    }

    #[inline(always)]
    fn push_word(&mut self, stack: u8, word: u32, cell: Packed) -> Option<()> {
        let top = self.registers.words[slot(stack)].wrapping_sub(WORD_BYTES);
        write(self.stack.at(top)?, (word, cell));
        self.registers.words[slot(stack)] = top;
        Some(())
    }

    /// The word around the address in hand, and the bits of it that a narrow scalar there takes.
    #[inline(always)]
    fn lane(&mut self, bits: u32) -> Option<(Word<'_>, u32, u32)> {
        let (shift, word) = (u8::BITS * (self.word % WORD_BYTES), self.word & !3);
        (shift + bits <= u32::BITS).then_some(())?;
        Some((self.memory(word)?, shift, ((1 << bits) - 1) << shift))
    }

    #[inline(always)]
    fn read_narrow(&mut self, bits: u32) -> Option<()> {
        let (place, shift, mask) = self.lane(bits)?;
        let (word, cell) = read(place);
        (self.word, self.cell) = ((word & mask) >> shift, Packed::new(cell.open().unset & mask, 0));
        Some(())
    }

    #[inline(always)]
    fn write_narrow(&mut self, from: u8, bits: u32) -> Option<()> {
        let number = self.number_in(from)?;
        let ((word, cell), shift, mask) = self.lane(bits)?;
        *word = (u32::from_le_bytes(*word) & !mask | number << shift & mask).to_le_bytes();
        let Cell { unset, tag } = Cell::of(cell.open().unset & !mask, cell.open().tag);
        *cell = Packed::new(unset, tag);
        Some(())
    }

    #[inline(always)]
    fn float_words(&mut self, format: Format) -> Option<(&mut [[u8; 4]], &mut [Packed])> {
        let count = format.bytes() as usize / 4;
        if self.word >= self.stack.start {
            self.stack.run(self.word, count)
        } else {
            self.low.run(self.word, count)
        }
    }
}

fn add_variable(objects: &mut Objects, tables: &Tables, slot: u32, at: Position) -> Option<u32> {
    let Action::Mark(Mark::PointsTo { variable, holder }, _) =
        tables.plan.items[at as usize].action
    else {
        return None;
    };
    let tag = objects.try_add(Object::new(
        Kind::Local(variable),
        slot,
        tables.variable_at(at, variable)?.size,
        at,
    ))?;
    objects.replace(holder, tag, at);
    Some(tag)
}

#[inline(always)]
fn read((word, cell): Word<'_>) -> (u32, Packed) {
    (u32::from_le_bytes(*word), *cell)
}

#[inline(always)]
fn write(place: Word<'_>, (word, cell): (u32, Packed)) {
    (*place.0, *place.1) = (word.to_le_bytes(), cell);
}

#[inline(always)]
fn no_tag(_: u32, _: u32) -> u32 {
    0
}

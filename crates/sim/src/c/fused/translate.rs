//! The plan's lines and marks to moves.

use fox_frames::operation::{
    Condition, Constant, Float, FloatOperator, Format, Narrow, Operation, Operator, Register,
    Symbol,
};
use fox_frames::routine::Place;
use fox_frames::symbols::Mark;
use fox_machines::micro::{self, FloatOp, Reg};

use super::fusions::{FUSIONS, Fusion, Part};
use super::{Fused, LONGEST_FUSION, NONE, Op};
use crate::Executable;
use crate::c::Tables;
use crate::c::plan::{Action, Item, Position};
use crate::cpu::WORD_BYTES;

// An op names one of these by its position.
pub const FORMATS: [Format; 4] =
    [Format::Single, Format::Double, Format::Integer32, Format::Integer64];
pub const FLOAT_OPERATORS: [FloatOperator; 4] =
    [FloatOperator::Add, FloatOperator::Subtract, FloatOperator::Multiply, FloatOperator::Divide];
pub const SHUFFLES: [FloatOp; 5] =
    [FloatOp::Negate, FloatOp::Swap(1), FloatOp::Copy(0), FloatOp::Pop, FloatOp::Compare(1)];
pub const CONDITIONS: [micro::Condition; 7] = {
    use micro::Condition::*;
    [Unordered, Equal, NotEqual, Below, BelowOrEqual, Above, AboveOrEqual]
};

struct Translation<'t> {
    executable: &'t Executable,
    tables: &'t Tables,
    /// The moves of the item being translated.
    ops: Vec<Op>,
    /// The access that the item's mark asks to have checked, until a move has taken it on.
    access: Option<(Place, u32, bool)>,
}

impl Fused {
    pub fn new(executable: &Executable, tables: &Tables) -> Fused {
        let (items, image) = (&tables.plan.items, &executable.image);
        let mut fused = Fused { code_start: image.code_start(), ..Fused::default() };
        if !tables.symbols.target.wide {
            return fused;
        }
        let mut translation = Translation { executable, tables, ops: Vec::new(), access: None };
        while fused.entries.len() < items.len() {
            let position = fused.entries.len();
            let count = translation.group(position).unwrap_or_else(|| {
                translation.ops = vec![Op::default()];
                1
            });
            fused.entries.push(fused.ops.len() as u32);
            fused.entries.resize(position + count, NONE);
            fused.ops.append(&mut translation.ops);
            fused.positions.resize(fused.ops.len(), position as Position);
        }
        fused.ops.resize(fused.ops.len() + LONGEST_FUSION, Op::default());
        fused.arrivals = vec![NONE; image.code.len()];
        for (instruction, site) in (0..).zip(&image.sites).filter(|(_, site)| site.position == 0) {
            let position = tables.plan.arrival(instruction).0;
            fused.arrivals[(site.address - fused.code_start) as usize] =
                fused.entries[position as usize];
        }
        fused.link();
        fused.fuse();
        fused
    }

    /// Aims each jump at an op, and sums the steps and the events up to each jump.
    fn link(&mut self) {
        let mut after = (0u16, 0);
        for op in self.ops.iter_mut().rev() {
            use Fusion::*;
            if matches!(op.fusion, jump | branch | branch_on_constant | float_branch | call) {
                op.x = self.entries[op.x as usize];
            }
            if matches!(
                op.fusion,
                jump | branch | branch_on_constant | float_branch | call | call_to | back | give_up
            ) {
                after = (0, 0);
            }
            match after.0.checked_add(op.steps) {
                Some(steps) => (op.steps, op.events) = (steps, op.events | after.1),
                None => *op = Op::default(),
            }
            after = (op.steps, op.events);
        }
    }

    fn fuse(&mut self) {
        for first in 0..self.ops.len() {
            let ops = &self.ops[first..];
            let fits = |parts: &[Part]| parts.iter().zip(ops).all(|(part, op)| part.fits(op));
            if let Some(&(fusion, _)) =
                FUSIONS.iter().filter(|(_, parts)| fits(parts)).max_by_key(|(_, parts)| parts.len())
            {
                self.ops[first].fusion = fusion;
            }
        }
    }
}

impl Translation<'_> {
    /// Translates an item, or a check together with the line that makes the access. Yields how many.
    fn group(&mut self, position: usize) -> Option<usize> {
        self.ops.clear();
        self.access = None;
        let items = &self.tables.plan.items[position..];
        match items[0].action {
            Action::Mark(Mark::Access { size, writes }, place) => {
                self.access = Some((place, size, writes));
                if matches!(items[1].action, Action::Code(_))
                    && self.line(&items[1..]).is_some()
                    && self.access.is_none()
                {
                    return Some(2);
                }
                self.ops.clear();
                self.access = Some((place, size, writes));
                self.locate(place)?;
            }
            Action::Mark(mark, place) => self.mark(&items[0], mark, place)?,
            Action::Code(_) => self.line(items)?,
        }
        Some(1)
    }

    fn operation(&self, item: &Item) -> &Operation<Place> {
        &self.executable.image.program.routines[item.routine as usize].lines[item.line as usize]
            .operation
    }

    fn line(&mut self, items: &[Item]) -> Option<()> {
        let (item, image) = (&items[0], &self.executable.image);
        let Action::Code(label) = item.action else { return None };
        let length = 1 + image.sites[item.instruction as usize + 1..]
            .iter()
            .take_while(|site| (1..u8::MAX).contains(&site.position))
            .count();
        let after = item.instruction + length as u32;
        let (stack, back) = (
            self.number(Register::StackPointer),
            image.sites.get(after as usize).map_or(0, |site| site.address),
        );
        let on_stack = Op { a: stack, y: back, ..Op::default() };
        match self.operation(item).clone() {
            Operation::Move { to, from } => self.copy(to, from)?,
            Operation::Extend { to, from, width, signed } => {
                self.fetch(from, if width == Narrow::Byte { Fusion::byte } else { Fusion::half })?;
                let spare = (u32::BITS - u8::BITS * width as u32) as u8;
                self.add(Fusion::extend, Op { b: spare, c: signed.into(), ..self.on(to) });
            }
            Operation::StoreNarrow { to, from, width } => {
                self.locate(to)?;
                self.add(
                    if width == Narrow::Byte { Fusion::store_byte } else { Fusion::store_half },
                    self.on(from),
                );
            }
            Operation::AddressOf { to, of } => {
                self.locate(of)?;
                self.add(Fusion::into, self.on(to));
            }
            Operation::Compute { operator, to, operand, overflow: None } => {
                let is_low = items.get(1).is_some_and(|next| {
                    matches!(
                        self.operation(next),
                        Operation::Compute {
                            operator: Operator::AddWithCarry | Operator::SubtractWithBorrow,
                            ..
                        }
                    )
                });
                self.fetch(operand, Fusion::word)?;
                self.add(
                    computation(operator, is_low),
                    Op { b: self.number(Register::Result), ..self.on(to) },
                );
            }
            operation @ (Operation::Divide | Operation::DivideUnsigned) => {
                let [a, b, c] = Register::WORKING.map(|register| self.number(register));
                let fusion = if matches!(operation, Operation::Divide) {
                    Fusion::divide
                } else {
                    Fusion::divide_unsigned
                };
                self.add(fusion, Op { a, b, c, ..Op::default() });
            }
            Operation::Negate(register) => self.add(Fusion::negate, self.on(register)),
            Operation::Not(register) => self.add(Fusion::invert, self.on(register)),
            Operation::Float(float) => self.float(float, label)?,
            Operation::Branch { condition, left, right, .. } => {
                self.branch(condition, left, right, label?)?
            }
            Operation::Jump(_) => self.add(Fusion::jump, Op { x: label?, ..Op::default() }),
            Operation::Push(from) => {
                self.fetch(from, Fusion::word)?;
                self.add(Fusion::push, on_stack);
            }
            Operation::Pop(Place::Register(to)) => {
                self.add(Fusion::pop, on_stack);
                self.add(Fusion::into, self.on(to));
            }
            Operation::Call(callee @ Symbol::Procedure(_)) => {
                let x = self
                    .tables
                    .plan
                    .arrival(self.executable.code.instruction_at(image.address(callee))?)
                    .0;
                self.add(Fusion::call, Op { x, ..on_stack });
            }
            Operation::CallTo(register) => {
                self.add(Fusion::call_to, Op { b: self.number(register), ..on_stack })
            }
            Operation::Return => self.add(Fusion::back, Op { x: WORD_BYTES, ..on_stack }),
            Operation::ReturnAndDrop(bytes) => {
                self.add(Fusion::back, Op { x: WORD_BYTES + u32::from(bytes), ..on_stack })
            }
            _ => return None,
        }
        let events = (item.instruction..after)
            .fold(0, |all, instruction| all | self.executable.events(instruction).0);
        let last = self.ops.last_mut()?;
        (last.steps, last.events) = (length as u16, events);
        Some(())
    }

    fn copy(&mut self, to: Place, from: Place) -> Option<()> {
        match (to, self.as_slot(to), from) {
            (Place::Register(to), ..) => {
                self.fetch(from, Fusion::word)?;
                self.add(Fusion::into, self.on(to));
            }
            (_, Some(slot), _) => {
                self.fetch(from, Fusion::word)?;
                self.add(Fusion::store_slot, slot);
            }
            (_, _, Place::Register(from)) => {
                self.locate(to)?;
                self.add(Fusion::store_word, self.on(from));
            }
            (_, _, Place::Constant(Constant::Number(0))) => {
                self.locate(to)?;
                self.add(Fusion::store_word, Op { a: Reg::ZERO.0, ..Op::default() });
            }
            _ => return None,
        }
        Some(())
    }

    fn branch(
        &mut self,
        condition: Condition,
        left: Place,
        right: Place,
        x: Position,
    ) -> Option<()> {
        const LESS: u8 = 1;
        const EQUAL: u8 = 2;
        const GREATER: u8 = 4;
        use Condition::*;
        let c = match condition {
            Equal => EQUAL,
            NotEqual => LESS | GREATER,
            Less | Below => LESS,
            LessOrEqual | BelowOrEqual => LESS | EQUAL,
            Greater | Above => GREATER,
            GreaterOrEqual | AboveOrEqual => GREATER | EQUAL,
            AnyBit | NoBit => return None,
        };
        let test = Op {
            b: matches!(condition, Less | LessOrEqual | Greater | GreaterOrEqual).into(),
            c,
            x,
            ..Op::default()
        };
        match (left, right) {
            (Place::Register(left), _) => {
                self.fetch(right, Fusion::word)?;
                self.add(Fusion::branch, Op { a: self.number(left), ..test });
            }
            (_, Place::Constant(constant)) => {
                self.fetch(left, Fusion::word)?;
                self.add(
                    Fusion::branch_on_constant,
                    Op { y: self.executable.image.word(constant), ..test },
                );
            }
            _ => return None,
        }
        Some(())
    }

    fn float(&mut self, operation: Float<Place>, label: Option<Position>) -> Option<()> {
        fn choice<T: PartialEq>(table: &[T], wanted: T) -> Option<Op> {
            Some(Op { a: table.iter().position(|each| *each == wanted)? as u8, ..Op::default() })
        }
        let test = |condition| {
            Some((Fusion::float_branch, Op { x: label?, ..choice(&CONDITIONS, condition)? }))
        };
        let shuffle = |operation| Some((Fusion::float_shuffle, choice(&SHUFFLES, operation)?));
        let (fusion, op) = match operation {
            Float::Push(format, from) => {
                self.locate(from).map(|()| Fusion::float_push).zip(choice(&FORMATS, format))?
            }
            Float::Pop(format, to) => {
                self.locate(to).map(|()| Fusion::float_pop).zip(choice(&FORMATS, format))?
            }
            Float::Compute(operator) => {
                (Fusion::float_compute, choice(&FLOAT_OPERATORS, operator)?)
            }
            Float::Negate => shuffle(FloatOp::Negate)?,
            Float::Swap => shuffle(FloatOp::Swap(1))?,
            Float::Duplicate => shuffle(FloatOp::Copy(0))?,
            Float::Drop => shuffle(FloatOp::Pop)?,
            Float::Compare => {
                for (fusion, op) in [shuffle(FloatOp::Compare(1))?, shuffle(FloatOp::Pop)?] {
                    self.add(fusion, op);
                }
                shuffle(FloatOp::Pop)?
            }
            Float::JumpIfUnordered(_) => test(micro::Condition::Unordered)?,
            Float::JumpIf(condition, _) => test(fox_machines::ia32::flag_condition(condition))?,
        };
        self.add(fusion, op);
        Some(())
    }

    fn mark(&mut self, item: &Item, mark: Mark, place: Place) -> Option<()> {
        let with = |x| Op { x, ..Op::default() };
        let register =
            if let Place::Register(register) = place { Some(self.on(register)) } else { None };
        let (fusion, op) = match mark {
            Mark::Leave { .. }
                if self.executable.image.program.routines[item.routine as usize].name == "main" =>
            {
                return None;
            }
            Mark::Leave { holders: 0 } | Mark::Drops(_) => return Some(()),
            Mark::Enter { holders } => (Fusion::enter, with(holders)),
            Mark::Leave { holders } => (Fusion::leave, with(holders)),
            Mark::Dies { holder } => (Fusion::dies, with(holder)),
            Mark::Unset(_) if let Some(register) = register => (Fusion::unset_register, register),
            Mark::Unset(variable) => {
                let y = self.tables.variable(item.routine, variable)?.size.div_ceil(WORD_BYTES);
                (Fusion::unset_slots, Op { y, ..self.as_slot(place)? })
            }
            Mark::PointsTo { holder, .. } => {
                self.locate(place)?;
                (Fusion::points_to, Op { x: holder, ..self.on(Register::Result) })
            }
            Mark::Passes { words } => (Fusion::passes, with(words)),
            Mark::Index { count, .. } => (Fusion::index, Op { x: count, ..register? }),
            Mark::Divisor => (Fusion::divisor, register?),
            Mark::Number => (Fusion::number, register?),
            Mark::Cast => (Fusion::cast, register?),
            Mark::Holds(of_type) => (Fusion::holds, Op { x: of_type.0, ..register? }),
            Mark::Access { .. }
            | Mark::Grown { .. }
            | Mark::RestOfArguments { .. }
            | Mark::NoValue => return None,
        };
        self.add(fusion, op);
        Some(())
    }

    /// Takes an operand in hand. `load` is the move for one in memory.
    fn fetch(&mut self, place: Place, load: Fusion) -> Option<()> {
        match (place, self.as_slot(place)) {
            (Place::Constant(constant), _) => self.constant(constant),
            (Place::Register(register), _) => self.add(Fusion::register, self.on(register)),
            (_, Some(slot)) if load == Fusion::word => self.add(Fusion::slot, slot),
            _ => {
                self.locate(place)?;
                self.add(load, Op::default());
            }
        }
        Some(())
    }

    /// Takes an operand's address in hand.
    fn locate(&mut self, place: Place) -> Option<()> {
        let access = self.access.take_if(|&mut (checked, ..)| checked == place);
        match place {
            Place::Memory { base, index, offset } => {
                let (b, c) =
                    index.map_or((Reg::ZERO.0, 0), |(index, scale)| (self.number(index), scale));
                let (fusion, y) = access.map_or((Fusion::locate, 0), |(_, size, writes)| {
                    (if writes { Fusion::locate_write } else { Fusion::locate_read }, size)
                });
                self.add(fusion, Op { b, c, x: offset as u32, y, ..self.on(base) });
            }
            Place::Global(symbol, offset) if access.is_none() => {
                self.constant(Constant::Address(symbol, offset))
            }
            _ => return None,
        }
        Some(())
    }

    fn constant(&mut self, constant: Constant) {
        let (x, y) = (self.executable.image.word(constant), self.tables.cell_of(constant).tag);
        self.add(Fusion::constant, Op { x, y, ..Op::default() });
    }

    fn as_slot(&self, place: Place) -> Option<Op> {
        let Place::Memory {
            base: base @ (Register::FramePointer | Register::StackPointer),
            index: None,
            offset,
        } = place
        else {
            return None;
        };
        Some(Op { x: offset as u32, ..self.on(base) })
    }

    fn add(&mut self, fusion: Fusion, op: Op) {
        self.ops.push(Op { fusion, ..op });
    }

    fn on(&self, register: Register) -> Op {
        Op { a: self.number(register), ..Op::default() }
    }

    fn number(&self, register: Register) -> u8 {
        self.executable.register(register).0
    }
}

/// `is_low` if the next line goes on with the high word of a pair.
fn computation(operator: Operator, is_low: bool) -> Fusion {
    match operator {
        Operator::Add if is_low => Fusion::add_low,
        Operator::Subtract if is_low => Fusion::subtract_low,
        Operator::Add => Fusion::add,
        Operator::Subtract => Fusion::subtract,
        Operator::AddWithCarry => Fusion::add_high,
        Operator::SubtractWithBorrow => Fusion::subtract_high,
        Operator::Multiply => Fusion::multiply,
        Operator::And => Fusion::and,
        Operator::Or => Fusion::or,
        Operator::Xor => Fusion::xor,
        Operator::ShiftLeft => Fusion::shift_left,
        Operator::ShiftRight => Fusion::shift_right,
        Operator::ShiftRightSigned => Fusion::shift_right_signed,
    }
}

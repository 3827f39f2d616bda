//! Reuses a value that a dominating instruction has computed, loaded, or put in a new object.

use super::simplify;
use crate::analysis::{Cfg, ScopedMap};
use crate::ssa::{Arithmetic, Function, Instruction, Op, Substitution, Value};

/// Reading an element from far inside a long tuple is cheaper than keeping its value around.
const MAX_FORWARDED_FIELDS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Arithmetic(Arithmetic, Value, Value),
    Length(Value),
    Element(Value, Value),
    Captured(Value, u32),
}

/// Names a stretch of code that no store or call interrupts, on any path through it.
type Epoch = u32;

pub fn reuse(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut known = Known::default();
    let mut final_epochs = vec![None; function.blocks.len()];
    let mut substitution = Substitution::default();
    for &(id, depth) in &cfg.dominator_order {
        known.values.enter(depth);
        let mut epochs = cfg.predecessors[id.index()].iter().map(|from| final_epochs[from.index()]);
        match epochs.next().flatten().filter(|&first| epochs.all(|other| other == Some(first))) {
            Some(shared) => known.epoch = shared,
            None => known.start_epoch(),
        }
        function[id].instructions.retain_mut(|instruction| {
            substitution.resolve_all(&mut instruction.operands);
            let earlier = known.visit(instruction);
            earlier.map(|value| substitution.set(instruction.results[0], value)).is_none()
        });
        final_epochs[id.index()] = Some(known.epoch);
    }
    if !substitution.is_empty() {
        substitution.apply(function);
        simplify(function);
    }
}

#[derive(Default)]
struct Known {
    values: ScopedMap<Key, (Value, Epoch)>,
    epoch: Epoch,
    epochs: Epoch,
}

impl Known {
    /// Returns a value that can stand for the instruction's result.
    fn visit(&mut self, instruction: &Instruction) -> Option<Value> {
        let operands = &instruction.operands[..];
        let result = instruction.results.first().map_or(Value::Unset, |&var| var.into());
        let (key, lasting) = match instruction.op {
            Op::Arithmetic(operator, _) => match (operator, operands[0], operands[1]) {
                (Arithmetic::Add | Arithmetic::Subtract, same, Value::Number(0))
                | (Arithmetic::Add, Value::Number(0), same)
                | (Arithmetic::Multiply | Arithmetic::Divide, same, Value::Number(1))
                | (Arithmetic::Multiply, Value::Number(1), same) => return Some(same),
                (_, left, right) => (Key::Arithmetic(operator, left, right), true),
            },
            Op::Length(_) => (Key::Length(operands[0]), true),
            Op::Load { constant } => (Key::Element(operands[0], operands[1]), constant),
            Op::Captured(_, index) => (Key::Captured(operands[0], index), true),
            _ => {
                self.learn_from(instruction.op, operands, result);
                return None;
            }
        };
        let earlier = self.values.get(key).filter(|&(_, epoch)| lasting || epoch == self.epoch);
        if earlier.is_none() {
            self.learn(key, result);
        }
        earlier.map(|(value, _)| value)
    }

    fn learn_from(&mut self, op: Op, operands: &[Value], result: Value) {
        let fields =
            (0..).zip(operands.iter().copied()).filter(|&(_, value)| value != Value::Unset);
        match op {
            Op::Tuple => {
                self.learn(Key::Length(result), Value::Number(operands.len() as i32));
                for (index, value) in fields.take(MAX_FORWARDED_FIELDS) {
                    self.learn(Key::Element(result, Value::Number(index)), value);
                }
            }
            Op::Closure(_) => fields
                .for_each(|(index, value)| self.learn(Key::Captured(result, index as u32), value)),
            Op::Array => self.learn(Key::Length(result), operands[0]),
            Op::Store => {
                self.start_epoch();
                self.learn(Key::Element(operands[0], operands[1]), operands[2]);
            }
            Op::Call(_) => self.start_epoch(),
            _ => {}
        }
    }

    fn learn(&mut self, key: Key, value: Value) {
        self.values.insert(key, (value, self.epoch));
    }

    fn start_epoch(&mut self) {
        self.epochs += 1;
        self.epoch = self.epochs;
    }
}

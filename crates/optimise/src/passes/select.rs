//! Computes both sides of a small choice between numbers, and selects one without a branch.
//!
//! Choices like `if a < b: a else: b` usually depend on data, and a mispredicted branch costs as
//! much as dozens of instructions. Choices between pointers stay branches: the processor could not
//! start on the next load until it knew which pointer to follow.

use super::simplify;
use crate::ssa::{
    Arithmetic, Block, BlockId, ExitKind, Function, Instruction, Kinds, Op, Range, SiteId, Test,
    Value, Values,
};

/// The most instructions, selections included, that may replace one branch.
const MAX_COST: usize = 6;

pub fn select(function: &mut Function) {
    let mut changed = false;
    // Inner choices go first, and may then be part of a side of an outer one.
    for id in function.block_ids().rev() {
        if let ExitKind::Branch(test @ (Test::Less | Test::Equal), targets) = function[id].exit.kind
            && cost(function, targets).is_some_and(|cost| cost <= MAX_COST)
        {
            convert(function, id, test, targets);
            changed = true;
        }
    }
    if changed {
        simplify(function);
    }
}

/// `None` unless both sides only compute, and then leave in the same way.
fn cost(function: &Function, targets: [BlockId; 2]) -> Option<usize> {
    let [then, otherwise] = targets.map(|target| &function[target]);
    if then.exit.kind != otherwise.exit.kind
        || !matches!(then.exit.kind, ExitKind::Jump(_) | ExitKind::Return)
    {
        return None;
    }
    let differing = then.exit.operands.iter().zip(&otherwise.exit.operands).filter(|(a, b)| a != b);
    let selections = differing.map(|(&a, &b)| {
        let may_point = (function.kinds_of(a) | function.kinds_of(b)).intersects(Kinds::POINTER);
        (!may_point).then_some(1)
    });
    then.instructions
        .iter()
        .chain(&otherwise.instructions)
        .map(speculation_cost)
        .chain(selections)
        .sum()
}

fn speculation_cost(instruction: &Instruction) -> Option<usize> {
    let Op::Arithmetic(operator, _) = instruction.op else {
        return matches!(instruction.op, Op::Select(_)).then_some(1);
    };
    let [left, right] = [0, 1].map(|position| match instruction.operands[position] {
        Value::Number(number) => Range::exactly(number),
        _ => Range::exactly(0),
    });
    match operator {
        _ if Range::may_overflow(operator, left, right) => None,
        Arithmetic::Divide | Arithmetic::Remainder => (!right.contains(0)).then_some(2),
        _ => Some(1 + usize::from(instruction.op.has_effect())),
    }
}

fn convert(function: &mut Function, id: BlockId, test: Test, targets: [BlockId; 2]) {
    let mut block = std::mem::take(&mut function[id]);
    let [then, otherwise] = targets.map(|target| std::mem::take(&mut function[target]));
    let compared = std::mem::take(&mut block.exit.operands);
    let mut choose = |block: &mut Block, [a, b]: [Value; 2]| {
        let chosen = function.new_var();
        function.kinds[chosen.index()] =
            (function.kinds_of(a) | function.kinds_of(b)) - Kinds::POINTER;
        let operands = [compared[0], compared[1], a, b];
        block.instructions.push(Instruction::new(
            Op::Select(test),
            &operands,
            &[chosen],
            SiteId::HIDDEN,
        ));
        Value::Var(chosen)
    };

    for (instructions, is_then) in [(then.instructions, true), (otherwise.instructions, false)] {
        for mut instruction in instructions {
            // Arithmetic that can fail is given zeros when its side is not the one taken.
            if let (true, Op::Arithmetic(_, ranges)) =
                (instruction.op.has_effect(), &mut instruction.op)
            {
                for (operand, range) in instruction
                    .operands
                    .iter_mut()
                    .zip(ranges)
                    .filter(|(operand, _)| operand.var().is_some())
                {
                    let zero = Value::Number(0);
                    *operand = choose(
                        &mut block,
                        if is_then { [*operand, zero] } else { [zero, *operand] },
                    );
                    *range = range.join(Range::exactly(0));
                }
            }
            block.instructions.push(instruction);
        }
    }
    let pairs = then.exit.operands.into_iter().zip(otherwise.exit.operands);
    let operands: Values =
        pairs.map(|(a, b)| if a == b { a } else { choose(&mut block, [a, b]) }).collect();
    (block.exit.kind, block.exit.operands) = (then.exit.kind, operands);
    function[id] = block;
}

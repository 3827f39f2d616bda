//! Procedures to routines: gives each variable a slot, and notes the stack's shape at every line.

mod argument_area;
mod c_calling;
mod calling;
mod liveness;
mod places;

use std::borrow::Cow;

use fox_source::Span;

use crate::operation::{Constant, Operation, Operator, ProcedureId, Register};
use crate::procedure::{Allocation, Language, Module, Procedure, Statement, Step, VariableId};
use crate::routine::{
    Binding, BindingId, Line, Note, Part, Place, Program, RegisterSet, Role, Routine, StackChange,
    WORD,
};
use argument_area::ArgumentAreas;
pub(crate) use argument_area::argument_words;

const ZERO: Place = Place::Constant(Constant::Number(0));
const RESULT: Place = Place::Register(Register::Result);

pub fn lay_out(module: Module) -> Program {
    let areas = ArgumentAreas::new(&module);
    let ids = (0..module.procedures.len() as u32).map(ProcedureId);
    let routines = ids.map(|id| Frame::new(&module, &areas, id).routine()).collect();
    Program {
        language: module.language,
        routines,
        data: module.data,
        externals: module.externals,
        entry: module.entry,
    }
}

/// One procedure's frame, as it stands at the statement being laid out.
struct Frame<'a> {
    module: &'a Module,
    areas: &'a ArgumentAreas,
    procedure: &'a Procedure,
    argument_words: u32,
    /// Each variable's offset and role, once its scope has opened.
    homes: Vec<(i32, Role)>,
    /// The open scopes, each with the binding that was newest before it.
    scopes: Vec<(VariableId, Option<BindingId>)>,
    locals_in_scope: i32,
    bindings: Vec<Binding>,
    newest: Option<BindingId>,
    depth: i32,
    /// False after a return or a tail call, where scopes close without any code.
    reachable: bool,
    span: Span,
    part: Option<Part>,
    allocation: Allocation,
    lines: Vec<Line>,
}

impl<'a> Frame<'a> {
    fn new(module: &'a Module, areas: &'a ArgumentAreas, id: ProcedureId) -> Frame<'a> {
        let procedure = &module.procedures[id.0 as usize];
        Frame {
            module,
            areas,
            procedure,
            argument_words: areas.of_procedure(id),
            homes: vec![(0, Role::Local); procedure.variables.len()],
            scopes: Vec::new(),
            locals_in_scope: 0,
            bindings: Vec::new(),
            newest: None,
            depth: 0,
            reachable: true,
            span: procedure.span,
            part: None,
            allocation: Allocation::None,
            lines: Vec::new(),
        }
    }

    fn routine(mut self) -> Routine {
        let procedure = self.procedure;
        match self.module.language {
            Language::Fox => self.callee_prologue(&local_slots(procedure)),
            Language::C => self.c_prologue(),
        }
        procedure.body.iter().for_each(|step| self.step(step));
        liveness::annotate(&mut self.lines);
        Routine {
            name: procedure.name.clone(),
            symbol: procedure.symbol.clone(),
            address_taken: procedure.indirect_arity.is_some(),
            hidden: procedure.hidden,
            exported: procedure.exported,
            grows: procedure.grows(),
            argument_words: self.argument_words,
            captures: procedure.captures.clone(),
            bindings: self.bindings,
            lines: self.lines,
        }
    }

    fn step(&mut self, step: &Step) {
        (self.span, self.allocation, self.part) = (step.span, step.allocation, None);
        let is_c = self.module.language == Language::C;
        match step.statement {
            Statement::Do(ref operation) => {
                self.reachable |= matches!(operation, Operation::Label(_));
                self.operation(operation, step.comment.clone());
            }
            Statement::Declare(variable) if is_c => {
                self.open(variable, self.offset(variable), self.role(variable));
            }
            Statement::Close(count) if is_c => {
                let closed = self.scopes.split_off(self.scopes.len() - count as usize);
                self.newest = closed.first().map_or(self.newest, |&(_, older)| older);
            }
            Statement::Call(ref call) if is_c => self.c_call(call),
            Statement::Grow
            | Statement::SaveStack(_)
            | Statement::RestoreStack(_)
            | Statement::RestOfArguments => self.reach_stack(&step.statement),
            Statement::Declare(variable) => {
                self.locals_in_scope += 1;
                self.open(variable, -WORD * self.locals_in_scope, Role::Local).empty = true;
            }
            Statement::Initialise(variable) => {
                let (offset, name) = (self.offset(variable), self.name(variable));
                self.emit(
                    Operation::Move { to: slot(offset), from: RESULT },
                    format!("set {name}"),
                );
                self.newest = self.scopes.last().and_then(|&(_, older)| older);
                self.bind(offset, Role::Local, name);
            }
            Statement::Keep(variable) => {
                self.push(RESULT, format!("keep {} for later", self.name(variable)));
                self.open(variable, -self.depth, Role::Temporary);
            }
            Statement::Close(count) => self.close(count as usize),
            Statement::Call(ref call) if call.tail => self.tail_call(call),
            Statement::Call(ref call) => self.call(call),
            Statement::Return => self.callee_epilogue(),
        }
    }

    fn open(&mut self, variable: VariableId, offset: i32, role: Role) -> &mut Binding {
        self.homes[variable.0 as usize] = (offset, role);
        self.scopes.push((variable, self.newest));
        let words = self.procedure.variables[variable.0 as usize].words;
        let binding = self.bind(offset, role, self.name(variable));
        (binding.words, binding.variable) = (words, Some(variable));
        binding
    }

    fn close(&mut self, count: usize) {
        let closed = self.scopes.split_off(self.scopes.len() - count);
        let temporaries = closed.iter().filter(|&&(v, _)| self.role(v) == Role::Temporary).count();
        self.drop_words(temporaries as u32, "the operands have been used");
        for (variable, older) in closed.into_iter().rev() {
            if self.role(variable) == Role::Local {
                let comment = format!("{} goes out of scope", self.name(variable));
                self.emit(Operation::Move { to: slot(self.offset(variable)), from: ZERO }, comment);
                self.locals_in_scope -= 1;
            }
            self.newest = older;
        }
    }

    fn bind(&mut self, offset: i32, role: Role, name: &str) -> &mut Binding {
        let older = self.newest.replace(BindingId(self.bindings.len() as u32));
        let name = name.to_owned();
        let (words, variable, empty, receiver) = (1, None, false, None);
        self.bindings.push_mut(Binding {
            older,
            offset,
            words,
            variable,
            role,
            name,
            empty,
            receiver,
        })
    }

    fn push(&mut self, place: Place, comment: impl Into<Cow<'static, str>>) {
        self.move_stack(Operation::Push(place), WORD, comment);
    }

    fn drop_words(&mut self, words: u32, comment: impl Into<Cow<'static, str>>) {
        if words > 0 {
            let bytes = WORD * words as i32;
            let (to, operand) = (Register::StackPointer, Place::Constant(Constant::Number(bytes)));
            let add = Operation::Compute { operator: Operator::Add, to, operand, overflow: None };
            self.move_stack(add, -bytes, comment);
        }
    }

    /// Emits an operation that makes the frame `bytes` deeper.
    fn move_stack(
        &mut self,
        operation: Operation<Place>,
        bytes: i32,
        comment: impl Into<Cow<'static, str>>,
    ) {
        if let Some(note) = self.emit(operation, comment).filter(|_| bytes != 0) {
            note.stack_change = Some(if bytes > 0 { StackChange::Push } else { StackChange::Pop });
        }
        self.depth += bytes;
    }

    /// Yields the new line's note, unless nothing can reach the line.
    fn emit(
        &mut self,
        operation: Operation<Place>,
        comment: impl Into<Cow<'static, str>>,
    ) -> Option<&mut Note> {
        let note = Note {
            span: self.span,
            comment: comment.into(),
            part: self.part,
            depth: self.depth,
            bindings: self.newest.expect("the return address is always bound"),
            live: RegisterSet::default(),
            allocation: self.allocation,
            stack_change: None,
            milestone: None,
        };
        self.reachable.then(|| &mut self.lines.push_mut(Line { operation, note }).note)
    }

    fn name(&self, variable: VariableId) -> &'a str {
        &self.procedure.variables[variable.0 as usize].name
    }

    fn offset(&self, variable: VariableId) -> i32 {
        self.homes[variable.0 as usize].0
    }

    fn role(&self, variable: VariableId) -> Role {
        self.homes[variable.0 as usize].1
    }
}

fn slot(offset: i32) -> Place {
    Place::Memory { base: Register::FramePointer, index: None, offset }
}

/// For each slot that locals need, the variables that take turns in it.
fn local_slots(procedure: &Procedure) -> Vec<Vec<&str>> {
    let (mut slots, mut in_scope) = (Vec::<Vec<&str>>::new(), 0);
    let mut scope_is_local = Vec::new();
    for step in &procedure.body {
        match step.statement {
            Statement::Declare(variable) => {
                slots.resize(slots.len().max(in_scope + 1), Vec::new());
                slots[in_scope].push(&procedure.variables[variable.0 as usize].name);
                in_scope += 1;
                scope_is_local.push(true);
            }
            Statement::Keep(_) => scope_is_local.push(false),
            Statement::Close(count) => {
                let closed = scope_is_local.drain(scope_is_local.len() - count as usize..);
                in_scope -= closed.filter(|&local| local).count();
            }
            _ => {}
        }
    }
    slots
}

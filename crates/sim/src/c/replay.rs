//! What a report wants to know of the past. A run keeps none of it: it is found by running again.

use std::io;

use fox_frames::operation::{Float, Operation};
use fox_frames::procedure::VariableId;
use fox_frames::routine::{Binding, Home, Place, Role};
use fox_frames::symbols::Mark;
use rustc_hash::{FxHashMap, FxHashSet};

use super::execute::Observer;
use super::plan::{Action, Position};
use crate::cpu::WORD_BYTES;
use crate::state::State;
use crate::{Console, Settings};

/// How many steps before its use an unset value is traced from.
const TRACED_STEPS: u64 = 1 << 20;
/// A search for leaks looks at all memory once in this many steps, or in as many as that has bytes.
const STRETCH_STEPS: u64 = 1 << 20;
/// In a longer run, a leak's last pointer is not looked for.
const MOST_SEARCHED_STEPS: u64 = 1 << 28;

/// How a pointer ceased to be.
#[derive(Clone)]
pub struct Loss {
    pub at: Position,
    /// Where it was: a variable or a part of one, if that has a name.
    pub holder: Option<String>,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Overwritten,
    BlockEnded,
    Returned,
    Freed,
}

/// The read that began an unset value's travels.
pub struct FirstRead {
    pub at: Position,
    pub address: u32,
    pub word: u32,
    /// What it read, if that is a variable or a part of one.
    pub name: Option<String>,
    pub writer: Option<Writer>,
}

/// The last store to a word.
#[derive(Clone, Copy)]
pub struct Writer {
    pub at: Position,
    /// From the base of the frame that was running.
    pub offset: i32,
}

impl<'a> State<'a> {
    /// The same run from its start, which prints nothing and reports nothing.
    fn again(&self) -> State<'a> {
        let console = Console::recording_of(&self.settings.console);
        let mut state = State::new(self.executable, Settings { console, ..self.settings.clone() });
        state.c_mut().is_replay = true;
        state
    }

    fn replay(&mut self, until: u64, observer: Option<Observer>) {
        self.run_observed(until, 0, &mut io::sink(), observer).expect("a sink takes any output");
    }

    /// Where the unset value that is being used was read from. If the library is reading it from
    /// memory, its `address` is known.
    pub(super) fn trace_unset(&self, origin: Position, address: Option<u32>) -> Option<FirstRead> {
        let (mut past, now) = (self.again(), self.core.processor.step);
        past.replay(now.saturating_sub(TRACED_STEPS), None);
        let word_of = |address| address - address % self.c_target().word_size();
        let (mut writers, mut copies, mut found) =
            (FxHashMap::default(), FxHashSet::default(), None);
        let is_wanted = |state: &State, address, bytes| {
            state
                .read(address, bytes)
                .filter(|(_, cell)| cell.unset != 0 && cell.tag == origin)
                .map(|(word, _)| word)
        };
        let mut observe = |state: &State, at: Position| {
            let Action::Code(_) = state.item(at).action else {
                return copies.retain(|_| at != origin);
            };
            let (from, to) = state.reached_by(&state.line_of(at).operation);
            let read = from.filter(|&(address, _)| !copies.contains(&word_of(address)));
            if let Some((address, word)) =
                read.and_then(|(address, bytes)| Some((address, is_wanted(state, address, bytes)?)))
            {
                let writer = writers.get(&word_of(address)).copied();
                found = Some(FirstRead {
                    at,
                    address,
                    word,
                    name: state.name_in_frame(address),
                    writer,
                });
            }
            if let (Some(to), Some(running)) = (to, state.activations().next()) {
                writers.insert(
                    word_of(to),
                    Writer { at, offset: to.wrapping_sub(running.base) as i32 },
                );
                if state.stores_unset(&state.line_of(at).operation) {
                    copies.insert(word_of(to));
                }
            }
        };
        past.replay(now + 1, Some(&mut observe));
        match address.filter(|&address| found.is_none() || !copies.contains(&word_of(address))) {
            Some(address) => Some(FirstRead {
                at: self.visible_position(),
                address,
                word: self.read(address, 1)?.0,
                name: self.name_at(address),
                writer: None,
            }),
            None => found,
        }
    }

    /// The memory that a line reads, with the bytes of it, and the memory that it writes.
    fn reached_by(&self, operation: &Operation<Place>) -> (Option<(u32, u32)>, Option<u32>) {
        let address = |place| {
            matches!(place, Place::Memory { .. } | Place::Global(..))
                .then(|| self.locate(place).0.address)
        };
        let word = |place| address(place).map(|address| (address, WORD_BYTES));
        let pushed = Some(self.stack_low().wrapping_sub(self.c_target().word_size()));
        match *operation {
            Operation::Move { to, from } => (word(from), address(to)),
            Operation::Extend { from, width, .. } => {
                (address(from).map(|address| (address, width as u32)), None)
            }
            Operation::StoreNarrow { to, .. } | Operation::Float(Float::Pop(_, to)) => {
                (None, address(to))
            }
            Operation::Compute { operand, .. } | Operation::Float(Float::Push(_, operand)) => {
                (word(operand), None)
            }
            Operation::Branch { left, right, .. } => (word(left).or(word(right)), None),
            Operation::Push(from) => (word(from), pushed),
            Operation::Call(_) | Operation::CallTo(_) => (
                None,
                pushed.filter(|_| {
                    self.executable.image.program.convention.architecture.link.is_none()
                }),
            ),
            _ => (None, None),
        }
    }

    fn stores_unset(&self, operation: &Operation<Place>) -> bool {
        match *operation {
            Operation::Move { from, .. } | Operation::Push(from) => {
                self.operand(from, WORD_BYTES).1.unset != 0
            }
            Operation::StoreNarrow { from, .. } => self.cell(from).unset != 0,
            Operation::Float(_) => self.c().unset_floats & 1 != 0,
            _ => false,
        }
    }

    /// The slot of its own frame that a store went to. A push makes its slot, so the next line knows it.
    pub(super) fn slot_written(&self, Writer { at, offset }: Writer) -> Option<&'a Binding> {
        let (routine, word) = (self.routine_of(at), self.executable.image.program.word());
        let lines = routine.lines[self.item(at).line as usize..].iter().take(2);
        let mut bindings = lines.flat_map(|line| routine.bindings_from(line.note.bindings));
        bindings.find(|binding| {
            (binding.offset..binding.offset + binding.words as i32 * word).contains(&offset)
        })
    }

    /// For each of these blocks, which have leaked: how its last pointer was lost.
    pub(super) fn trace_leaks(&self, tags: &[u32]) -> FxHashMap<u32, Loss> {
        let mut losses: FxHashMap<_, _> = self.c().held_by_main.iter().cloned().collect();
        let born = |tag: &u32| self.c().objects[*tag].born;
        let mut wanted: Vec<_> =
            tags.iter().copied().filter(|tag| !losses.contains_key(tag)).collect();
        let (Some(first), end) =
            (wanted.iter().map(born).min(), self.core.processor.step.min(MOST_SEARCHED_STEPS))
        else {
            return losses;
        };
        let mut past = self.again();
        past.replay(first.min(end), None);
        while !wanted.is_empty() && past.core.processor.step < end && past.core.ending.is_none() {
            let until =
                end.min(past.core.processor.step + STRETCH_STEPS.max(past.ram.bytes() as u64));
            let mut before = past.clone();
            past.replay(until, None);
            let is_reached = past.reachable();
            let is_lost =
                |tag: &mut u32| born(tag) < until && is_reached.get(*tag as usize) != Some(&true);
            let lost: Vec<_> = wanted.extract_if(.., is_lost).collect();
            let mut freed = before.c().heap.last_freed;
            let mut observe = |state: &State, at: Position| {
                let mut found = state.losses(at);
                if std::mem::replace(&mut freed, state.c().heap.last_freed) != freed {
                    found.extend(state.lost_with(freed));
                }
                let is_wanted = |(tag, _): &(u32, Loss)| {
                    lost.contains(tag) && state.c().objects[*tag].born == born(tag)
                };
                losses.extend(found.into_iter().filter(is_wanted));
            };
            if !lost.is_empty() {
                before.replay(until, Some(&mut observe));
            }
        }
        losses
    }

    /// The pointers to blocks that the item which is about to run does away with.
    pub(super) fn losses(&self, at: Position) -> Vec<(u32, Loss)> {
        let (item, routine) = (self.item(at), self.routine_of(at));
        let held = |variable: VariableId, place: Place, cause| {
            let named = self.tables().variable(item.routine, variable);
            let tags: Vec<_> = match (named, place) {
                (None, _) => Vec::new(),
                (_, Place::Register(register)) => vec![self.cell(register).object()],
                (Some(named), _) => {
                    self.pointees(self.locate(place).0.address, named.size).collect()
                }
            };
            let holder = named.map(|named| named.name.clone());
            tags.into_iter().map(move |tag| (tag, Loss { at, holder: holder.clone(), cause }))
        };
        match (item.action, &self.line_of(at).operation) {
            _ if routine.hidden => Vec::new(),
            (Action::Mark(Mark::Drops(variable), place), _) => {
                held(variable, place, Cause::BlockEnded).collect()
            }
            (Action::Mark(Mark::Leave { .. }, _), _) => {
                let Some(running) = self.activations().next() else { return Vec::new() };
                let bindings = routine.bindings_from(self.line_of(at).note.bindings);
                let in_frame = bindings.filter_map(|binding| {
                    Some((binding.variable?, self.place_at(running.address(binding))))
                });
                let in_registers =
                    routine.residents.iter().map(|it| (it.variable, Place::Register(it.register)));
                let mut all: Vec<_> = in_frame.chain(in_registers).collect();
                // Of two that hold the same pointer, the one that was declared first is named.
                all.sort_by_key(|&(variable, _)| std::cmp::Reverse(variable.0));
                all.into_iter()
                    .flat_map(|(variable, place)| held(variable, place, Cause::Returned))
                    .collect()
            }
            (Action::Code(_), &Operation::Move { to, .. })
                if self.line_of(at).note.part.is_none() =>
            {
                let (tag, address) =
                    (self.operand(to, WORD_BYTES).1.object(), self.locate(to).0.address);
                let is_own = |role| matches!(role, Role::Local | Role::Argument);
                let holder = match to {
                    _ if tag == 0 => None,
                    Place::Register(register) => {
                        let mut variables = routine.variables.iter().filter(|it| is_own(it.role));
                        variables
                            .find(|it| it.home == Home::Register(register))
                            .map(|it| Some(it.name.clone()))
                    }
                    _ if self.c().heap.tag_at(address).is_some() => Some(None),
                    _ if self.in_ram(address) >= self.ram.stack_start && !self.is_in_object(to) => {
                        self.name_in_frame(address).map(Some)
                    }
                    _ => Some(self.name_at(address)),
                };
                Vec::from_iter(
                    holder.map(|holder| (tag, Loss { at, holder, cause: Cause::Overwritten })),
                )
            }
            _ => Vec::new(),
        }
    }

    fn is_in_object(&self, place: Place) -> bool {
        self.locate(place).0.tag != 0
    }

    fn place_at(&self, address: u32) -> Place {
        let base = fox_frames::operation::Register::StackPointer;
        Place::Memory { base, index: None, offset: address.wrapping_sub(self.get(base)) as i32 }
    }

    fn lost_with(&self, block: u32) -> impl Iterator<Item = (u32, Loss)> {
        let object = &self.c().objects[block];
        let loss =
            Loss { at: object.ended.unwrap_or(object.made), holder: None, cause: Cause::Freed };
        self.pointees(object.start, object.size).map(move |tag| (tag, loss.clone()))
    }
}

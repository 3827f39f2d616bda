//! A moment of a run, described in full. Every view is drawn from this, and it is `fox trace`'s JSON.

mod c;
mod call;
mod frames;
mod objects;
mod why;

use std::collections::BTreeMap;

use fox_frames::operation::Register;
use fox_source::{SourceFile, Sources};
use serde::{Serialize, Serializer};

use crate::Event;
use crate::fox::{Collection, Phase};
use crate::run::Moment;
use crate::state::State;
pub(crate) use frames::frames;
pub(crate) use objects::{Heap, heap_of_fates};

pub(crate) use call::{arguments, result, running_frame};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Snapshot {
    pub version: u32,
    pub event: Event,
    pub step: u64,
    /// In C, where a program may have several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: u32,
    /// The expression that is running.
    pub span: Columns,
    /// If that is a macro's use: the piece of its expansion that is running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expansion: Option<Expansion>,
    pub function: String,
    /// One sentence on what has happened.
    pub why: String,
    /// At a fault in C, or the end of a run with warnings: what led to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<String>,
    pub instruction: Instruction,
    #[serde(serialize_with = "as_map")]
    pub registers: Vec<(&'static str, u32)>,
    /// The registers that say where things are, and the result while it is in use.
    pub pointers: Vec<Pointer>,
    /// How far apart the addresses of neighbouring words are.
    #[serde(skip)]
    pub word_size: u32,
    /// Outermost first.
    pub frames: Vec<Frame>,
    pub frames_omitted: usize,
    pub globals: Vec<Slot>,
    pub heap: Vec<Object>,
    pub heap_omitted: usize,
    pub heap_size: HeapSize,
    /// The words written so far of an object that the heap pointer has yet to pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unfinished: Vec<Slot>,
    /// The slot or the object that a step of the collector concerns, by its address in the machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<u32>,
    /// The collector's phase that is under way, or has just ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<&'static str>,
    /// What was printed since the last snapshot.
    pub output: String,
    #[serde(skip_serializing_if = "is_zero")]
    pub output_omitted: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<BTreeMap<u32, u32>>,
}

/// Where an expression starts on the snapshot's line, and where it ends. Columns count from 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Columns {
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Expansion {
    #[serde(rename = "macro")]
    pub name: String,
    pub text: String,
}

/// The instruction that raised the event.
#[derive(Clone, Debug, Serialize)]
pub struct Instruction {
    pub address: u32,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pointer {
    pub role: PointerRole,
    pub register: &'static str,
    pub word: u32,
    pub value: String,
    /// The address in the machine that a result points to.
    #[serde(skip)]
    pub target: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PointerRole {
    Result,
    Stack,
    Frame,
    Heap,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Frame {
    pub function: String,
    /// The number of frames outside it.
    pub depth: usize,
    /// The line that it is running or waiting in. Absent while it is only a call's arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// From high address to low.
    pub slots: Vec<Slot>,
    /// Those of its variables that live in registers and are yet to be used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Resident>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Resident {
    pub register: &'static str,
    /// The slot that holds its value while another function has the register.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_at: Option<u32>,
    pub role: Role,
    pub name: String,
    pub word: u32,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Slot {
    pub address: u32,
    pub role: Role,
    pub name: String,
    pub word: u32,
    /// The word as the source language sees it, or `empty`.
    pub value: String,
    /// The address in the machine that this pointer or link leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<u32>,
    /// Whether the collection under way has made it point to where its object will be.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redirected: bool,
    /// Why this pointer does not lead to its object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Argument,
    Local,
    Temporary,
    ReturnAddress,
    ControlLink,
    StaticLink,
    SavedRegister,
    Global,
    Header,
    Field,
    /// In assembly, a word whose use has not shown what it is for.
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct Object {
    /// From [`HeapSize::start`], as is `forward`. In C that is 0.
    pub address: u32,
    /// `pair`, `tuple`, `closure`, `box`, or in C `block`.
    pub kind: &'static str,
    pub words: u32,
    pub state: Liveness,
    /// Whether the collection under way has marked it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub marked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<u32>,
    /// Its words in order, with those that are not fields too.
    pub fields: Vec<Slot>,
    #[serde(skip_serializing_if = "is_zero")]
    pub fields_omitted: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Liveness {
    Live,
    Garbage,
    Freed,
    Leaked,
}

/// All but `start` count words.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct HeapSize {
    pub start: u32,
    pub words: u32,
    pub used: u32,
    pub live: u32,
}

impl Slot {
    pub(crate) fn new(
        address: u32,
        role: Role,
        name: String,
        word: u32,
        value: String,
        target: Option<u32>,
    ) -> Slot {
        Slot { address, role, name, word, value, target, redirected: false, stale: None }
    }
}

impl Snapshot {
    /// The innermost frame that is more than a call's arguments.
    pub fn running_frame(&self) -> Option<&Frame> {
        self.frames.iter().rfind(|frame| frame.line.is_some())
    }

    pub fn pointer(&self, role: PointerRole) -> Option<&Pointer> {
        self.pointers.iter().find(|pointer| pointer.role == role)
    }

    /// The file that its line is in.
    pub fn file_in<'a>(&self, sources: &'a Sources) -> &'a SourceFile {
        sources
            .files()
            .find(|file| Some(file.name()) == self.file.as_deref())
            .unwrap_or(sources.first())
    }
}

pub(crate) fn take(
    state: &State,
    moment: Moment,
    collection: Option<&Collection>,
    (output, output_omitted): (String, u64),
) -> Snapshot {
    let executable = state.executable;
    let moment = Moment { instruction: state.visible(moment.instruction), ..moment };
    let (site, note) = (executable.site(moment.instruction), executable.note(moment.instruction));
    let text = executable.instruction_text(moment.instruction);
    let (file, span) = executable.sources.locate(note.span);
    let (start, end) = (file.position(span.start), file.position(span.end));
    let fault = state
        .core
        .c
        .as_ref()
        .and_then(|c| c.fault.as_ref()?.1)
        .map(|at| at - at % executable.image.program.word() as u32);
    let focus = fault.or(collection.and_then(|collection| why::focus(collection.step)));
    let (mut frames, frames_omitted) = frames::frames(state, focus);
    // An event that follows its instruction belongs to that instruction's line, not to the next's.
    if moment.instruction + 1 == state.core.processor.instruction
        && let Some(running) = frames.iter_mut().rfind(|frame| frame.line.is_some())
    {
        running.line = Some(start.line);
    }
    let is_c = executable.is_c();
    let heap = if is_c { state.c_heap(focus) } else { objects::heap(state, collection, focus) };
    let mut snapshot = Snapshot {
        version: VERSION,
        event: moment.event,
        step: state.core.processor.step,
        file: is_c.then(|| file.name().into()),
        line: start.line,
        expansion: executable
            .sources
            .expansion(note.span)
            .map(|it| Expansion { name: it.name.clone(), text: it.text.clone() }),
        span: Columns { column: start.column, end_line: end.line, end_column: end.column },
        function: executable.routine(moment.instruction).name.clone(),
        why: String::new(),
        word_size: executable.image.program.word() as u32,
        causes: c::causes(state, moment.event, file),
        instruction: Instruction {
            address: site.address,
            text,
            part: note.part.map(|part| part.name()),
        },
        registers: registers(state),
        pointers: if executable.assembly.is_some() {
            Vec::new()
        } else if is_c {
            c::pointers(state, moment)
        } else {
            pointers(state, moment.event)
        },
        frames,
        frames_omitted,
        globals: if is_c { state.c_globals(focus) } else { objects::globals(state) },
        heap: heap.objects,
        heap_omitted: heap.omitted,
        heap_size: heap.size,
        unfinished: objects::unfinished(state),
        focus,
        phase: collection.and_then(|collection| collection.phase).map(Phase::name),
        output,
        output_omitted,
        memory: None,
    };
    if let Some(collection) = collection.filter(|collection| !collection.is_over()) {
        let stack = snapshot.frames.iter_mut().flat_map(|frame| &mut frame.slots);
        for slot in stack.chain(snapshot.heap.iter_mut().flat_map(|object| &mut object.fields)) {
            slot.redirected = collection.redirected.contains(&slot.address);
        }
    }
    match executable.assembly {
        Some(_) => state.describe_assembly(moment, &mut snapshot),
        None => snapshot.why = why::why(state, moment, collection, &snapshot),
    }
    state.show_host(&mut snapshot);
    snapshot
}

fn registers(state: &State) -> Vec<(&'static str, u32)> {
    let (machine, processor) = (state.executable.image.machine, &state.core.processor);
    let words = (0..).map(|number| processor.registers[fox_machines::micro::Reg(number)]);
    let counter = match state.core.ending {
        Some(Ok(())) => crate::state::EXIT_ADDRESS,
        _ => state.executable.site(processor.instruction).address,
    };
    machine
        .register_names
        .iter()
        .copied()
        .zip(words)
        .chain([(machine.program_counter_name, counter)])
        .collect()
}

fn pointers(state: &State, event: Event) -> Vec<Pointer> {
    let executable = state.executable;
    let pointer = |role, job, show: &dyn Fn(u32) -> String| {
        let register = executable.image.machine.register_names[executable.register(job).0 as usize];
        let word = state.get(job);
        let target = state.target(word).filter(|_| role == PointerRole::Result);
        Pointer { role, register, word, value: show(word), target }
    };
    let address = |word| format!("{word:#010x}");
    let has_result = matches!(event, Event::Return | Event::Alloc | Event::End);
    let result = has_result
        .then(|| pointer(PointerRole::Result, Register::Result, &|word| state.show(word)));
    let places = [
        pointer(PointerRole::Stack, Register::StackPointer, &address),
        pointer(PointerRole::Frame, Register::FramePointer, &address),
        pointer(PointerRole::Heap, Register::HeapPointer, &|word| executable.in_heap(word)),
    ];
    result.into_iter().chain(places).collect()
}

impl State<'_> {
    /// The library is no part of the lesson: what happens there, happens at its call.
    pub(crate) fn visible(&self, instruction: u32) -> u32 {
        let is_shown = |&instruction: &u32| !self.executable.routine(instruction).hidden;
        let callers = self.activations().map(|activation| activation.instruction);
        std::iter::once(instruction).chain(callers).find(is_shown).unwrap_or(instruction)
    }

    /// Chooses which of `count` things a snapshot holds: the first, the last, and those near `focus`.
    pub(crate) fn in_window(&self, position: usize, count: usize, focus: Option<usize>) -> bool {
        const FIRST: u32 = 100;
        const LAST: usize = 200;
        const NEAR: usize = 10;
        position < self.window(FIRST) as usize
            || position + LAST >= count
            || focus.is_some_and(|focus| focus.abs_diff(position) <= NEAR)
    }

    /// How many of something a snapshot holds.
    pub(crate) fn window(&self, usual: u32) -> u32 {
        if self.shows_all { u32::MAX } else { usual }
    }
}

fn as_map<S: Serializer>(pairs: &[(&str, u32)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

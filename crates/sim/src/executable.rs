//! A program ready to run, any number of times: its image, decoded, and tied to its source.

use fox_frames::operation::{Operation, Register, Target};
use fox_frames::procedure::Allocation;
use fox_frames::routine::{Milestone, Note, Part, Routine, StackChange};
use fox_heap::Layout;
use fox_machines::micro::Reg;
use fox_machines::{Image, Site};
use fox_source::{SourceFile, Sources};
use rustc_hash::FxHashSet;

use crate::cpu::Code;
use crate::{Event, EventSet};

/// The heap starts at a multiple of this, so an address's last digits are its offset in the heap.
const HEAP_ALIGNMENT: u32 = 0x1_0000;

pub struct Executable {
    pub(crate) image: Image,
    pub(crate) code: Code,
    pub(crate) sources: Sources,
    pub(crate) layout: Layout,
    pub(crate) heap_start: u32,
    /// For each instruction, the events that it raises.
    events: Vec<EventSet>,
    /// For each instruction, its line in the source.
    lines: Vec<u32>,
}

impl Executable {
    pub fn new(image: Image, sources: Sources, layout: Layout) -> Executable {
        let code = Code::decode(image.machine, &image.code, image.code_start());
        let mut code = code.expect("a machine decodes what it has encoded");
        let line = |&site: &Site| sources.line(image.note(site).span);
        let lines: Vec<_> = image.sites.iter().map(line).collect();
        let starts: Vec<_> =
            image.program.routines.iter().map(|r| line_starts(r, &sources)).collect();
        let events = image.sites.iter().map(|&site| {
            events(site, image.note(site), starts[site.routine as usize].contains(&site.line))
        });
        let events: Vec<_> = events.collect();
        (0..).zip(&events).for_each(|(instruction, events)| code.mark(instruction, events.0));
        let heap_start = image.code_end().next_multiple_of(HEAP_ALIGNMENT);
        Executable { image, code, sources, layout, heap_start, events, lines }
    }

    pub fn file(&self) -> &SourceFile {
        self.sources.first()
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.image.program.routines.iter().map(|routine| routine.name.as_str())
    }

    pub fn has_code_on_line(&self, line: u32) -> bool {
        self.lines.contains(&line)
    }

    pub(crate) fn site(&self, instruction: u32) -> Site {
        self.image.sites[instruction as usize]
    }

    pub(crate) fn routine(&self, instruction: u32) -> &Routine {
        self.image.routine(self.site(instruction))
    }

    pub(crate) fn note(&self, instruction: u32) -> &Note {
        self.image.note(self.site(instruction))
    }

    pub(crate) fn line(&self, instruction: u32) -> u32 {
        self.lines[instruction as usize]
    }

    pub(crate) fn events(&self, instruction: u32) -> EventSet {
        self.events[instruction as usize]
    }

    pub(crate) fn register(&self, job: Register) -> Reg {
        (self.image.machine.register)(job)
    }

    /// An address or a pointer as views write it: counted from the heap's start.
    pub(crate) fn in_heap(&self, address: u32) -> String {
        format!("{:#04x}", address.wrapping_sub(self.heap_start))
    }
}

fn events(site: Site, note: &Note, starts_line: bool) -> EventSet {
    // What changes the stack or the heap is one instruction, so the first stands for its line.
    let first = site.position == 0;
    let raised = [
        (Event::Instruction, true),
        (Event::Line, first && starts_line),
        (Event::Push, first && note.stack_change == Some(StackChange::Push)),
        (Event::Pop, first && note.stack_change == Some(StackChange::Pop)),
        (Event::Call, first && note.milestone == Some(Milestone::Entered)),
        (Event::Return, first && note.milestone == Some(Milestone::Returning)),
        (Event::Alloc, first && matches!(note.allocation, Allocation::Finishing(_))),
    ];
    let raised = raised.into_iter().filter(|&(_, raised)| raised);
    EventSet(raised.fold(0, |bits, (event, _)| bits | EventSet::of(&[event]).0))
}

/// The lines of a routine that can be reached from the code of another source line.
fn line_starts(routine: &Routine, sources: &Sources) -> FxHashSet<u32> {
    let (mut starts, mut previous) = (FxHashSet::default(), None);
    let mut jumps = rustc_hash::FxHashMap::<u32, Vec<u32>>::default();
    let mut arrivals = Vec::new();
    let body =
        (0..).zip(&routine.lines).filter(|(_, line)| line.note.part != Some(Part::CalleePrologue));
    for (position, line) in body {
        let number = sources.line(line.note.span);
        match line.operation {
            Operation::Label(label) => {
                arrivals.extend(jumps.remove(&label.number).unwrap_or_default());
                continue;
            }
            Operation::Jump(Target::Label(label))
            | Operation::Branch { target: Target::Label(label), .. } => {
                jumps.entry(label.number).or_default().push(number);
            }
            _ => {}
        }
        arrivals.extend(previous);
        if arrivals.is_empty() || arrivals.iter().any(|&from| from != number) {
            starts.insert(position);
        }
        arrivals.clear();
        let goes_on = !matches!(
            line.operation,
            Operation::Jump(_) | Operation::JumpTo(_) | Operation::Return
        );
        previous = goes_on.then_some(number);
    }
    starts
}

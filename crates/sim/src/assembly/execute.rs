//! Fetches and runs one instruction at a time, and shows each to the watcher.

use std::io::{self, Write};

use fox_frames::routine::Part;
use fox_machines::EXTERNALS_START;
use fox_machines::assembly::{Start, Target};
use fox_machines::micro::Reg;

use super::effect::{Effect, Transfer};
use super::faults::Fault;
use super::findings::Finding;
use super::listing::{Instruction, decode};
use super::rules::bit;
use super::watcher::Step;
use crate::c::Stopped;
use crate::cpu::{Code, Stop, WORD_BYTES};
use crate::state::{Core, State};
use crate::{Event, EventSet};

/// Of any machine.
const LONGEST_INSTRUCTION: u32 = 15;

/// What an instruction is about to reach.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub loaded: u32,
    pub stored: u32,
    pub stack: u32,
}

fn those_that_hold(events: impl IntoIterator<Item = (Event, bool)>) -> EventSet {
    let held = events.into_iter().filter(|&(_, holds)| holds);
    EventSet(held.fold(0, |bits, (event, _)| bits | EventSet::of(&[event]).0))
}

impl State<'_> {
    /// The events that come before the next instruction.
    #[inline]
    pub(crate) fn events_ahead(&self) -> EventSet {
        let (progress, listing) = (self.progress(), self.listing());
        let Some(instruction) = listing.instruction_at(progress.counter) else {
            return EventSet::of(&[Event::Instruction]);
        };
        if instruction.is_hidden {
            return EventSet::default();
        }
        let watcher = &progress.watcher;
        let raised = [
            (Event::Instruction, true),
            (Event::Line, true),
            (Event::Call, watcher.is_entering && instruction.part != Some(Part::CalleePrologue)),
            (Event::Return, watcher.depth > 0 && instruction.starts_epilogue),
        ];
        those_that_hold(raised)
    }

    /// Runs up to step `until`, or to the first that raises a watched event or comes before one.
    /// Yields the events that the last instruction raised, and its position.
    pub(crate) fn run_assembly(
        &mut self,
        until: u64,
        watched: EventSet,
        out: &mut dyn Write,
    ) -> io::Result<(EventSet, u32)> {
        let is_over =
            |state: &State| state.core.processor.step >= until || state.core.ending.is_some();
        let (mut raised, mut position) = (0, self.core.processor.instruction);
        while watched.0 == 0 && !is_over(self) {
            self.step_assembly(out)?;
        }
        while !is_over(self) {
            let words = self.stack_depth();
            position = self.core.processor.instruction;
            let (has_allocated, now) = (self.step_assembly(out)?, self.stack_depth());
            if !self.listing().instructions[position as usize].is_hidden {
                let events = [
                    (Event::Push, now > words),
                    (Event::Pop, now < words),
                    (Event::Alloc, has_allocated),
                ];
                raised = those_that_hold(events).0 & watched.0;
            }
            if raised != 0 || self.events_ahead().0 & watched.0 != 0 {
                break;
            }
        }
        let findings = std::mem::take(&mut self.progress_mut().watcher.findings);
        self.core.warnings.extend(findings);
        Ok((EventSet(raised), position))
    }

    /// In words. A stack that is not yet known to be one has none.
    #[inline]
    pub(crate) fn stack_depth(&self) -> u32 {
        let stack = &self.progress().watcher.stack;
        if stack.is_used { stack.words(stack.low) as u32 } else { 0 }
    }

    pub(crate) fn call_depth(&self) -> u32 {
        self.progress().watcher.depth
    }

    /// Says whether the instruction allocated a block.
    #[inline]
    fn step_assembly(&mut self, out: &mut dyn Write) -> io::Result<bool> {
        let (listing, progress) = (self.listing(), self.progress());
        let instruction =
            listing.position(progress.counter).map(|at| (at, &listing.instructions[at as usize]));
        match instruction
            .filter(|(_, it)| it.is_valid && (!progress.is_patched || self.is_intact(it)))
        {
            Some((position, instruction)) => {
                self.run_instruction(instruction, &self.executable.code, position, out)
            }
            None => match self.fetch() {
                Some((instruction, code)) => self.run_instruction(&instruction, &code, 0, out),
                None => Ok(false),
            },
        }
    }

    fn is_intact(&self, instruction: &Instruction) -> bool {
        let (listing, address) = (self.listing(), instruction.address);
        listing
            .assembly
            .piece_at(address)
            .is_some_and(|it| it.bytes == listing.bytes(&self.ram, address, it.bytes.len() as u32))
    }

    /// Decodes what lies at the counter, which no line of the program put there.
    #[cold]
    fn fetch(&mut self) -> Option<(Instruction, Code)> {
        let (listing, address, mut operations) =
            (self.listing(), self.progress().counter, Vec::new());
        let (target, bytes) =
            (&listing.assembly.target, listing.bytes(&self.ram, address, LONGEST_INSTRUCTION));
        // SM213 knows an instruction's size by its first digit, before it knows whether it is one.
        let size = match target {
            Target::Sm213 if matches!(bytes.first().map(|first| first >> 4), Some(0 | 0xb)) => 6,
            Target::Sm213 => 2,
            _ => 1,
        };
        let is_reached = match target {
            Target::Ia32 => listing.code.contains(&address),
            Target::Sm213 => address.is_multiple_of(2) && bytes.len() >= size as usize,
            Target::Lc2200(_) => !bytes.is_empty(),
        };
        let Some(size) =
            is_reached.then(|| decode(target, &bytes, address, &mut operations)).flatten()
        else {
            self.progress_mut().counter += if is_reached { size } else { 0 };
            self.fail_assembly(if is_reached {
                Fault::Instruction(address)
            } else {
                Fault::Fetch(address)
            });
            return None;
        };
        let (next, last) =
            (address + size, &listing.instructions[self.core.processor.instruction as usize]);
        let effect = Effect::of(&operations, next, &listing.rules);
        let instruction = Instruction {
            address,
            next,
            effect,
            span: last.span,
            function: last.function,
            ..Instruction::default()
        };
        Some((instruction, Code::isolated([(&operations[..], next)])))
    }

    /// It is `code`'s at the position `own`.
    #[inline(always)]
    fn run_instruction(
        &mut self,
        instruction: &Instruction,
        code: &Code,
        own: u32,
        out: &mut dyn Write,
    ) -> io::Result<bool> {
        let (listing, effect) = (self.listing(), &instruction.effect);
        let Core { processor, assembly: Some(progress), .. } = &mut self.core else {
            return Ok(false);
        };
        let (position, step, registers) =
            (processor.instruction, processor.step, &processor.registers);
        let reach = Reach {
            loaded: effect.load.as_ref().map_or(0, |it| it.at(registers)),
            stored: effect.store.as_ref().map_or(0, |it| it.at(registers)),
            stack: registers[listing.rules.stack],
        };
        progress.watcher.check_reads(listing, effect.reads, position);
        progress.watcher.is_entering &= instruction.part == Some(Part::CalleePrologue);
        progress.counter = instruction.next;
        if let Some(fault) = listing.refusal(effect, reach) {
            self.fail_assembly(fault);
            return Ok(false);
        }
        processor.instruction = own;
        let stop = processor.run(code, &mut self.ram, 1, 0, &mut ());
        (processor.instruction, processor.step) = (position, step);
        let target = match stop {
            Stop::Left(target) => target,
            _ => return self.stopped(stop, instruction, reach, out).map(|()| false),
        };
        let Reach { loaded, stored, stack } = reach;
        let seen = Step {
            listing,
            instruction,
            position,
            loaded,
            stored,
            stack,
            registers: &processor.registers,
        };
        progress.is_patched |=
            effect.store.is_some() && stored < listing.code.end && listing.is_code_near(stored);
        progress.watcher.follow(&seen);
        let arrival = listing.position(target);
        if arrival.is_none() && listing.is_external(target) {
            return self.enter_library(instruction, reach, target, out);
        }
        if target != instruction.next
            || !matches!(effect.transfer, Transfer::None | Transfer::Branch)
        {
            progress.watcher.jump(&seen, target);
        }
        self.arrive_at(instruction, target, arrival);
        Ok(false)
    }

    /// Counts the step that has led to `target`.
    #[inline]
    pub(super) fn arrive_at(&mut self, from: &Instruction, target: u32, arrival: Option<u32>) {
        self.progress_mut().counter = target;
        self.core.processor.step += 1;
        match arrival {
            Some(position) => self.core.processor.instruction = position,
            None => self.leave_listing(from, target),
        }
    }

    #[cold]
    fn leave_listing(&mut self, from: &Instruction, target: u32) {
        let (listing, position) = (self.listing(), self.core.processor.instruction);
        let result = self.core.processor.registers[listing.rules.result];
        match listing.assembly.start {
            Some(Start::Main(_)) if target == listing.exit() => self.end_assembly(result as u8),
            Some(Start::Call { .. }) if target == listing.exit() => {
                self.core.result = Some((result as i32).to_string());
                self.end_assembly(0);
            }
            _ if from.is_valid && listing.instructions[position as usize].next == target => {
                self.progress_mut().watcher.report(
                    listing,
                    Finding::RanOff { address: target },
                    position,
                );
            }
            _ => {}
        }
    }

    #[cold]
    fn stopped(
        &mut self,
        stop: Stop,
        instruction: &Instruction,
        reach: Reach,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let listing = self.listing();
        match stop {
            Stop::Halted => {
                // The course's simulators of LC-2200 leave the counter on the `halt`.
                if listing.rules.word == 1 {
                    self.progress_mut().counter = instruction.address;
                }
                self.progress_mut().has_halted = true;
                self.core.processor.step += 1;
                self.end_assembly(0);
            }
            Stop::SystemCall(number) => return self.system_call(number, instruction, out),
            // The instruction runs again, now that there is room.
            Stop::StackEnd(address) | Stop::InvalidAddress(address)
                if listing.rules.link.is_none() && self.reach_stack(address) =>
            {
                self.progress_mut().counter = instruction.address;
                self.core.processor.registers[listing.rules.stack] = reach.stack;
            }
            Stop::StackEnd(address) | Stop::InvalidAddress(address) => {
                let effect = &instruction.effect;
                let stores = effect.load.is_none()
                    || effect.store.is_some() && listing.in_ram(reach.loaded) != address;
                let (access, address) =
                    if stores { (effect.store, reach.stored) } else { (effect.load, reach.loaded) };
                self.fail_assembly(Fault::Access {
                    address,
                    stores,
                    base: access.map_or(Reg::ZERO, |it| it.address.base),
                });
            }
            _ => self.fail_assembly(Fault::Division),
        }
        Ok(())
    }

    /// A function of the library shows no frame, so its call and its return are one step.
    #[cold]
    fn enter_library(
        &mut self,
        instruction: &Instruction,
        reach: Reach,
        address: u32,
        out: &mut dyn Write,
    ) -> io::Result<bool> {
        let (listing, position) = (self.listing(), self.core.processor.instruction);
        let (rules, external) =
            (&listing.rules, ((address - EXTERNALS_START) / WORD_BYTES) as usize);
        let stack = self.core.processor.registers[rules.stack];
        let (back, allocated) = (self.word(stack), self.statistics().allocated_words);
        self.core.processor.registers[rules.stack] = stack.wrapping_add(WORD_BYTES);
        self.progress_mut().watcher.stack.move_to(stack.wrapping_add(WORD_BYTES), position);
        self.reach_stack(stack);
        let results = match self.call_library_unchecked(external, out)? {
            Ok(is_pair) => bit(rules.result) | if is_pair { rules.second_result } else { 0 },
            Err(Stopped) => return Ok(false),
        };
        self.follow_written(instruction, reach);
        let Core { processor, assembly: Some(progress), .. } = &mut self.core else {
            return Ok(false);
        };
        progress.watcher.library_returned(listing, position, results);
        if instruction.effect.transfer != Transfer::Call(None) && back != instruction.next {
            let seen = Step {
                listing,
                instruction,
                position,
                loaded: 0,
                stored: 0,
                stack,
                registers: &processor.registers,
            };
            progress.watcher.return_to(&seen, back, 0);
        }
        self.arrive_at(instruction, back, listing.position(back));
        Ok(self.statistics().allocated_words > allocated)
    }

    /// Shows the watcher what the host has stored, on the program's behalf.
    pub(super) fn follow_written(
        &mut self,
        instruction: &Instruction,
        Reach { loaded, stored, stack }: Reach,
    ) {
        let listing = self.listing();
        let Core { processor, assembly: Some(progress), .. } = &mut self.core else { return };
        let seen = Step {
            listing,
            instruction,
            position: processor.instruction,
            loaded,
            stored,
            stack,
            registers: &processor.registers,
        };
        for (address, size) in std::mem::take(&mut progress.written) {
            progress.is_patched |=
                address < listing.code.end && address.saturating_add(size) > listing.code.start;
            progress.watcher.overwrite(&seen, address, size);
        }
    }

    pub(super) fn end_assembly(&mut self, status: u8) {
        self.core.c.iter_mut().for_each(|library| library.status = status);
        self.core.ending = Some(Ok(()));
    }
}

impl super::Listing {
    /// What the executor's memory would allow, and the machine does not.
    #[inline]
    fn refusal(&self, effect: &Effect, Reach { loaded, stored, .. }: Reach) -> Option<Fault> {
        if effect.store.is_some() && self.assembly.read_only.contains(&stored) {
            return Some(Fault::ReadOnly(stored));
        }
        // Counted in bytes, so large an address would wrap round.
        (self.rules.word == 1 && (loaded | stored) >> 30 != 0).then(|| {
            let base = effect.store.or(effect.load).map_or(Reg::ZERO, |it| it.address.base);
            Fault::Access { address: loaded | stored, stores: effect.store.is_some(), base }
        })
    }

    fn is_external(&self, address: u32) -> bool {
        let offset = address.wrapping_sub(EXTERNALS_START);
        offset.is_multiple_of(WORD_BYTES)
            && ((offset / WORD_BYTES) as usize) < self.assembly.externals.len()
    }

    /// Whether a word that is stored here may change an instruction, which takes at most 6 bytes.
    fn is_code_near(&self, address: u32) -> bool {
        let addresses = if self.rules.word == 1 {
            address..address + 1
        } else {
            address.saturating_sub(4)..address + 4
        };
        addresses.into_iter().any(|at| self.instruction_at(at).is_some_and(|it| it.next > address))
    }
}

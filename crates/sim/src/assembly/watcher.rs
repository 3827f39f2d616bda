//! Follows registers and the stack through each instruction. `calls` follows the jumps.

use fox_frames::routine::Part;
use fox_machines::micro::Reg;
use fox_source::Diagnostic;
use rustc_hash::FxHashSet;

use super::calls::Call;
use super::effect::Access;
use super::findings::Finding;
use super::listing::{Instruction, Listing};
use super::rules::{MOST_REGISTERS, Mask, bit, mask, members};
use super::shared::Shared;
use super::stack::{Content, Slot, Spoil, Stack};
use crate::cpu::Registers;

#[derive(Clone, Default)]
pub struct Watcher {
    pub stack: Stack,
    /// The call that is running. At depth 0 it is the program itself, which nothing called.
    pub running: Call,
    /// Those that wait, by their depth.
    pub waiting: Shared<Call>,
    pub depth: u32,
    /// The greatest depth so far of calls, and of the stack in words.
    pub deepest: (u32, u32),
    /// Calls beyond the greatest depth, which are only counted.
    pub untracked: u64,
    /// Whether the running call has yet to finish its prologue.
    pub is_entering: bool,
    /// The registers that hold something that the running function, or its caller, put there.
    pub meant: Mask,
    pub spoiled: Mask,
    pub spoils: [Option<Spoil>; MOST_REGISTERS],
    /// The registers that have not been read since they were written.
    pub unread: Mask,
    /// The instruction that wrote each register last.
    pub writers: [u32; MOST_REGISTERS],
    /// A register that has been given an address in the code, since the last jump.
    pub fresh_link: Option<Reg>,
    /// Where the arguments of a function that is being tried end.
    pub trial_end: Option<u32>,
    /// Whether fox made the first call.
    pub is_called: bool,
    pub reported: FxHashSet<(std::mem::Discriminant<Finding>, u32, u8)>,
    /// Those that have yet to be handed on.
    pub findings: Vec<Diagnostic>,
}

/// An instruction that has run, and what it found.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub listing: &'a Listing,
    pub instruction: &'a Instruction,
    /// Of the instruction in the listing, or of the last one that was.
    pub position: u32,
    pub loaded: u32,
    pub stored: u32,
    /// The stack pointer before it.
    pub stack: u32,
    /// As they are after it.
    pub registers: &'a Registers,
}

impl Watcher {
    /// Before an instruction, which may fail because of what it reads.
    #[inline]
    pub fn check_reads(&mut self, listing: &Listing, reads: Mask, position: u32) {
        if reads & self.spoiled != 0 {
            for register in members(reads & self.spoiled) {
                self.report_spoil(listing, self.spoils[register.0 as usize], position);
            }
            self.spoiled &= !reads;
        }
    }

    fn report_spoil(&mut self, listing: &Listing, spoil: Option<Spoil>, position: u32) {
        if let Some(spoil) = spoil {
            self.report(listing, Finding::Spoiled(spoil), position);
        }
    }

    #[inline]
    pub fn follow(&mut self, step: &Step) {
        let (effect, rules) = (&step.instruction.effect, &step.listing.rules);
        let loaded = effect.load.as_ref().and_then(|access| self.load(step, access));
        if step.registers[rules.stack] != step.stack {
            self.move_stack(step);
        }
        if let Some(access) = &effect.store {
            self.store(step, access);
        }
        if effect.writes & mask(rules.frame) != 0 && effect.load.is_none() {
            self.set_frame_pointer(step);
        }
        self.running.untouched &= !effect.writes;
        self.spoiled &= !effect.writes;
        self.meant |= effect.writes;
        self.unread = self.unread & !effect.reads | effect.writes;
        members(effect.writes).for_each(|each| self.writers[each.0 as usize] = step.position);
        if let Some((register, spoil)) = loaded {
            self.spoiled |= bit(register);
            self.spoils[register.0 as usize] = Some(spoil);
        }
        if step.instruction.makes_link {
            self.fresh_link = effect.constant.map(|(register, _)| register);
        }
    }

    /// Yields the register that a spoiled word was copied to.
    #[inline]
    fn load(&mut self, step: &Step, access: &Access) -> Option<(Reg, Spoil)> {
        let Step { listing, position, loaded: address, .. } = *step;
        if self.trial_end.is_some_and(|end| address >= end)
            && self.depth == 1
            && listing.rules.is_stack_base(access.address.base)
        {
            self.report(listing, Finding::PastArguments { address }, position);
        }
        let slot = self.stack.slot(address);
        if let Some(popper) = slot.popped_by.filter(|_| self.is_checking_stack(listing)) {
            self.report(
                listing,
                Finding::Popped { address, popper, writer: slot.writer },
                position,
            );
        }
        let spoil = slot.spoil?;
        if access.register.is_none() && step.instruction.effect.store.is_none() {
            self.report_spoil(listing, Some(spoil), position);
        }
        Some((access.register?, spoil))
    }

    /// Early homework has no calls, and any use of any register.
    pub fn is_checking_stack(&self, listing: &Listing) -> bool {
        self.stack.is_used && listing.is_stack_certain
    }

    #[inline]
    fn move_stack(&mut self, step: &Step) {
        let (effect, rules) = (&step.instruction.effect, &step.listing.rules);
        let (before, low) = (
            step.stack.wrapping_add(rules.gap),
            step.registers[rules.stack].wrapping_add(rules.gap),
        );
        let is_relative = effect.reads & bit(rules.stack) != 0;
        let is_from_frame =
            effect.reads & mask(rules.frame) != 0 && self.stack.position(low).is_some();
        if !is_relative && !is_from_frame && (self.depth == 0 || !self.stack.is_used) {
            self.stack.forget();
        } else if is_relative && (low.wrapping_sub(before) as i32) < 0 {
            self.stack.top.get_or_insert(before);
            self.stack.is_used |= self.depth > 0
                && before.wrapping_sub(low).is_multiple_of(rules.word)
                && self.running.untouched & bit(rules.stack) != 0;
        }
        self.stack.low = before;
        self.stack.move_to(low, step.position);
        if step.listing.is_stack_certain {
            self.deepest.1 = self.deepest.1.max(self.stack.words(low) as u32);
        }
        if step.instruction.part == Some(Part::CalleePrologue) {
            self.running.body = low;
        }
    }

    #[inline]
    fn store(&mut self, step: &Step, access: &Access) {
        let Step { listing, position, stored: address, .. } = *step;
        let is_by_stack = listing.rules.is_stack_base(access.address.base);
        let spoil = access
            .register
            .filter(|&it| self.spoiled & bit(it) != 0)
            .and_then(|it| self.spoils[it.0 as usize]);
        self.unread &= !mask(access.register);
        let is_held = self.stack.holds(address);
        // Some store a word first, and move the pointer past it afterwards.
        let is_just_below = self.stack.low.wrapping_sub(address) <= 16 * listing.rules.word;
        if !(is_held || is_by_stack && is_just_below) {
            self.report_spoil(listing, spoil, position);
            return self.overwrite(step, address, access.size);
        }
        if access.address.base == listing.rules.stack
            && (address as i32).wrapping_sub(self.stack.low as i32) < 0
        {
            self.stack.top.get_or_insert(self.stack.low);
        }
        self.stack.is_used |= is_by_stack && is_held;
        if is_by_stack && listing.may_be_placed(address) && self.is_checking_stack(listing) {
            self.check_room(step);
        }
        let content = self.content(step, access);
        let kept = matches!(content, Content::ReturnAddress(_))
            && self.stack.slot(address).content == content;
        if !kept {
            self.overwrite(step, address, access.size);
        }
        match self.stack.slot_mut(address) {
            Some(Slot { content: Content::Overwritten(_), popped_by: None, .. })
                if !matches!(content, Content::ReturnAddress(_)) => {}
            Some(slot) => *slot = Slot { content, writer: position, popped_by: None, spoil },
            None => {}
        }
        if self.depth > 0 && content == Content::ReturnAddress(self.depth) {
            self.running.saved_at = Some(address);
        }
    }

    fn content(&self, step: &Step, access: &Access) -> Content {
        let Some(register) = access.register else { return Content::Value };
        let is_untouched = self.depth > 0 && self.running.untouched & bit(register) != 0;
        let is_link = Some(register) == self.running.link;
        // Code that nothing called may follow the convention all the same.
        let is_custom = self.depth == 0
            && Some(register) == step.listing.rules.link
            && step.listing.is_stack_certain;
        if is_custom || step.registers[register] == self.running.back && is_link {
            Content::ReturnAddress(self.depth)
        } else if is_untouched
            || step.listing.rules.is_stack_base(register) && register != step.listing.rules.stack
        {
            Content::Saved(register)
        } else {
            Content::Value
        }
    }

    /// Whatever stores to a slot, the C library included, makes it an ordinary value.
    #[inline]
    pub fn overwrite(&mut self, step: &Step, address: u32, size: u32) {
        let word = step.listing.rules.word;
        let first = address.wrapping_sub(address.wrapping_sub(self.stack.low) % word);
        for offset in (0..address.wrapping_sub(first) + size).step_by(word as usize) {
            let address = first.wrapping_add(offset);
            let (is_held, slot) = (self.stack.holds(address), self.stack.slot(address));
            let content = match slot.content {
                Content::ReturnAddress(depth)
                    if is_held
                        && self.call(depth).is_some_and(|it| it.saved_at == Some(address)) =>
                {
                    self.report(
                        step.listing,
                        Finding::Overwritten { address, depth, saver: slot.writer },
                        step.position,
                    );
                    Content::Overwritten(depth)
                }
                Content::Overwritten(_) if is_held => slot.content,
                Content::Empty if !is_held => continue,
                _ => Content::Value,
            };
            if let Some(slot) = self.stack.slot_mut(address) {
                *slot = Slot { content, writer: step.position, popped_by: None, spoil: None };
            }
        }
    }

    /// A saved frame pointer is a control link once a new one has been set.
    fn set_frame_pointer(&mut self, step: &Step) {
        let rules = &step.listing.rules;
        if step.instruction.effect.reads & bit(rules.stack) == 0 {
            return;
        }
        let (low, frame) = (self.stack.low, rules.frame.map_or(0, |it| step.registers[it]));
        if step.instruction.part == Some(Part::CalleePrologue) {
            self.running.frame = Some(frame);
        }
        for address in [frame, low, frame.wrapping_sub(rules.word), frame.wrapping_add(rules.word)]
        {
            if rules.frame.map(Content::Saved) == Some(self.stack.slot(address).content) {
                return self
                    .stack
                    .slot_mut(address)
                    .into_iter()
                    .for_each(|it| it.content = Content::ControlLink);
            }
        }
    }

    fn check_room(&mut self, step: &Step) {
        let top = self.stack.top.unwrap_or(0);
        if self.stack.is_first_visit(step.stored) && !step.listing.is_stack_room(step.stored, top) {
            self.report(step.listing, Finding::Collision { address: step.stored }, step.position);
        }
    }
}

//! Which frames and slots the column shows, when it has too few rows for all of them.

use std::ops::Range;

use fox_sim::snapshot::{Frame, Role, Slot};

use super::{Drawing, counted, word_size};
use crate::changes::frame_count;
use crate::folding::Fold;

/// The slots that a frame keeps while other frames are folded away.
const SLOTS_OF_A_FOLDED_FRAME: usize = 11;

/// Slots that lie further apart have more between them than alignment explains.
const MOST_WORDS_APART: u32 = 4;

pub enum Row<'a> {
    Slot(&'a Slot),
    /// Says what is left out, and stands for its addresses.
    Gap(String, Range<u32>),
}

/// A frame, or the frames left out between two others. Its rows run from high address to low.
pub struct Block<'a> {
    pub frame: Option<&'a Frame>,
    pub rows: Vec<Row<'a>>,
}

/// The rows that a frame takes if nothing is folded.
pub fn count(slots: &[Slot], word: u32) -> usize {
    let is_torn =
        |pair: &&[Slot]| pair[0].address.abs_diff(pair[1].address) / word > MOST_WORDS_APART;
    slots.len() + slots.windows(2).filter(is_torn).count()
}

impl<'a> Drawing<'a> {
    /// Outermost first.
    pub(super) fn blocks(&self) -> Vec<Block<'a>> {
        let budget = self.plan.stack_rows;
        let (every, usual) = (Fold::NONE, SLOTS_OF_A_FOLDED_FRAME);
        let innermost = |last: usize| Fold { first: 1 + last / 4, last, notable: last.min(2) };
        let slots_folded = (usual..=budget.max(usual)).rev().map(|slots| (every, slots));
        let frames_folded = (1..=budget).rev().map(|last| (innermost(last), usual));
        let both = (3..usual).rev().map(|slots| (innermost(1), slots));
        let is_few = self.snapshot.frames.len() <= budget;
        let mut folds = slots_folded.filter(|_| is_few).chain(frames_folded).chain(both);
        let fitting = folds.find_map(|(frames, slots)| {
            let blocks = self.folded(frames, slots);
            (blocks.iter().map(|block| block.rows.len()).sum::<usize>() <= budget).then_some(blocks)
        });
        fitting.unwrap_or_else(|| self.folded(Fold { first: 0, last: 1, notable: 0 }, 3))
    }

    fn folded(&self, fold: Fold, most_slots: usize) -> Vec<Block<'a>> {
        let frames = &self.snapshot.frames;
        let is_notable = |frame: &Frame| frame.slots.iter().any(|slot| self.is_notable(slot));
        let (mut blocks, mut depth, mut above) = (Vec::new(), 0, u32::MAX);
        for (_, frame) in fold.shown(frames, is_notable) {
            if frame.depth > depth && frame_count(self.snapshot) > 1 {
                let below = frame.slots.first().map_or(above, |slot| slot.address + 1);
                let gap = Row::Gap(counted(frame.depth - depth, "more frame"), below..above);
                blocks.push(Block { frame: None, rows: vec![gap] });
            }
            let mut rows = self.rows(&frame.slots, most_slots);
            if rows.is_empty() {
                rows.push(Row::Gap("nothing on the stack".into(), 0..0));
            }
            blocks.push(Block { frame: Some(frame), rows });
            depth = frame.depth + 1;
            above = frame.slots.last().map_or(above, |slot| slot.address);
        }
        blocks
    }

    /// At most `most` rows, if that is three or more.
    pub(super) fn rows(&self, slots: &'a [Slot], most: usize) -> Vec<Row<'a>> {
        let fold = if slots.len() <= most {
            Fold::NONE
        } else {
            // Each notable slot may bring a gap of its own.
            let notable = slots.iter().filter(|slot| self.is_notable(slot)).count().min(most / 5);
            let ends = most.saturating_sub(1 + 2 * notable).max(2);
            Fold { first: ends.div_ceil(2), last: ends / 2, notable }
        };
        let (mut rows, mut next) = (Vec::new(), 0_usize);
        for (position, slot) in fold.shown(slots, |slot| self.is_notable(slot)) {
            let before = next.checked_sub(1).map(|at| slots[at].address);
            let apart =
                before.map_or(0, |before| before.abs_diff(slot.address) / word_size(self.snapshot));
            // Globals are listed, but a frame is one stretch of memory.
            let is_torn = slot.role != Role::Global && apart > MOST_WORDS_APART;
            if let Some(before) = before.filter(|_| position > next || is_torn) {
                let count = if slot.role == Role::Global {
                    position - next
                } else {
                    (apart as usize).saturating_sub(1)
                };
                let (low, high) = (before.min(slot.address), before.max(slot.address));
                rows.push(Row::Gap(
                    counted(count, "more slot"),
                    low + word_size(self.snapshot)..high,
                ));
            }
            rows.push(Row::Slot(slot));
            next = position + 1;
        }
        rows
    }

    pub(super) fn is_notable(&self, slot: &Slot) -> bool {
        slot.stale.is_some() || self.is_lit(slot.address..slot.address + 1)
    }
}

//! The moments of a run that a student could work out by hand: the early ones that fit a picture.

use fox_sim::Event;
use fox_sim::snapshot::{Frame, Snapshot};

const MOST_MOMENTS: usize = 1500;
const MOST_SLOTS: usize = 30;
const MOST_HEAP_WORDS: u32 = 40;

#[derive(Default)]
pub struct Evidence {
    /// In order. One that is too large to ask about is `None`.
    moments: Vec<Option<Snapshot>>,
}

/// One collection, at its start and after each phase.
pub(crate) struct Collection<'a> {
    pub start: &'a Snapshot,
    pub marked: &'a Snapshot,
    pub forwarded: &'a Snapshot,
    pub compacted: &'a Snapshot,
}

impl Evidence {
    /// What to watch for, as `--at` would say it.
    pub const MOMENTS: [&str; 4] = ["call", "return", "line", "gc"];

    pub fn add(&mut self, snapshot: Snapshot) {
        let slots: usize = snapshot.frames.iter().map(|frame| frame.slots.len()).sum();
        let is_small = slots <= MOST_SLOTS && snapshot.heap_size.used <= MOST_HEAP_WORDS;
        self.moments.push(is_small.then_some(snapshot));
    }

    pub fn is_full(&self) -> bool {
        self.moments.len() >= MOST_MOMENTS
    }

    pub(crate) fn at(&self, event: Event) -> impl Iterator<Item = &Snapshot> {
        self.moments.iter().flatten().filter(move |snapshot| snapshot.event == event)
    }

    /// Each moment that has one before it, with that one.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Snapshot, &Snapshot)> {
        self.moments.windows(2).filter_map(|pair| pair[0].as_ref().zip(pair[1].as_ref()))
    }

    pub(crate) fn collections(&self) -> impl Iterator<Item = Collection<'_>> {
        self.moments.windows(5).filter_map(|moments| match moments {
            [Some(start), Some(marked), Some(forwarded), _, Some(compacted)]
                if start.event == Event::GcStart && compacted.event == Event::GcCompact =>
            {
                Some(Collection { start, marked, forwarded, compacted })
            }
            _ => None,
        })
    }

    /// The start and the end of each call in which there is no collection and no tail call.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (&Snapshot, &Snapshot)> {
        let depth = |snapshot| running(snapshot).map(|frame| frame.depth);
        self.moments.iter().enumerate().filter_map(move |(position, call)| {
            let call = call.as_ref().filter(|call| call.event == Event::Call)?;
            let mut later = self.moments[position + 1..].iter().map_while(Option::as_ref);
            let end = later.find(|later| match later.event {
                Event::Call | Event::Return => depth(later) <= depth(call),
                event => event == Event::GcStart,
            })?;
            (end.event == Event::Return && depth(end) == depth(call)).then_some((call, end))
        })
    }

    /// The first call of each function.
    pub(crate) fn first_calls(&self) -> impl Iterator<Item = &Snapshot> {
        let mut seen = std::collections::HashSet::new();
        self.at(Event::Call).filter(move |call| seen.insert(&call.function))
    }
}

pub(crate) fn running(snapshot: &Snapshot) -> Option<&Frame> {
    snapshot.frames.iter().rfind(|frame| frame.line.is_some())
}

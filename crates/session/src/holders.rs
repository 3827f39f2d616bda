//! Why an object is alive: a shortest path to it from a variable.

use std::collections::{HashMap, VecDeque};

use fox_sim::snapshot::{Liveness, Object, Slot, Snapshot};

/// How many links a sentence names at each end of a long path.
const LINKS_NAMED: usize = 3;

pub struct Holders {
    /// The machine's addresses of the words and objects on the path, from the root on.
    pub path: Vec<u32>,
    pub sentence: String,
}

/// The pointer through which the search first came to an object, and the object that holds it.
type Link<'a> = (&'a Slot, Option<usize>);

/// `address` is the machine's, of any word of the object.
pub(crate) fn find(snapshot: &Snapshot, address: u32) -> Option<Holders> {
    let wanted = object_at(snapshot, address)?;
    let object = &snapshot.heap[wanted];
    let links = links(snapshot);
    let mut chain: Vec<_> = std::iter::successors(Some(wanted), |&at| links[at]?.1)
        .filter_map(|at| Some((links[at]?.0, &snapshot.heap[at])))
        .collect();
    chain.reverse();
    let Some(&(root, _)) = chain.first() else {
        let verdict = match object.state {
            Liveness::Live => "only a register keeps it alive",
            Liveness::Garbage => "it is garbage",
            Liveness::Freed => "it has been freed",
            Liveness::Leaked => "it has leaked",
        };
        let sentence = format!("No path leads from a variable to {}: {verdict}.", name(object));
        return Some(Holders { path: vec![start(snapshot, object)], sentence });
    };
    let frame = snapshot.frames.iter().find(|frame| frame.slots.contains(root));
    let place = frame.map_or(String::new(), |frame| format!(" in {}", frame.function));
    let mut words: Vec<_> = chain
        .iter()
        .enumerate()
        .map(|(position, &(slot, object))| {
            let holder = if position == 0 {
                format!("`{}`{place}", slot.name)
            } else {
                format!("whose `{}`", slot.name)
            };
            format!("{holder} points to {}", name(object))
        })
        .collect();
    if words.len() > 2 * LINKS_NAMED + 1 {
        let middle = LINKS_NAMED..words.len() - LINKS_NAMED;
        words.splice(middle.clone(), [format!("and so on through {} more", middle.len())]);
    }
    let path = chain.iter().flat_map(|&(slot, object)| [slot.address, start(snapshot, object)]);
    Some(Holders { path: path.collect(), sentence: format!("It is alive: {}.", words.join(", ")) })
}

/// For each object, breadth first from the innermost frame.
fn links(snapshot: &Snapshot) -> Vec<Option<Link<'_>>> {
    let stack = snapshot.frames.iter().rev().flat_map(|frame| &frame.slots);
    let mut pending: VecDeque<Link> = stack.chain(&snapshot.globals).map(|s| (s, None)).collect();
    let mut links = vec![None; snapshot.heap.len()];
    // In mid-collection, a pointer may already lead to where its object will be.
    let forwarded: HashMap<_, _> = (0..)
        .zip(&snapshot.heap)
        .filter_map(|(at, object)| Some((snapshot.heap_size.start + object.forward?, at)))
        .collect();
    while let Some(link @ (slot, _)) = pending.pop_front() {
        let target = slot.target.filter(|_| slot.stale.is_none());
        let reached = target.and_then(|target| {
            let unmoved = forwarded.get(&target).filter(|_| slot.redirected);
            unmoved.copied().or_else(|| object_at(snapshot, target))
        });
        if let Some(at) = reached.filter(|&at| links[at].is_none()) {
            links[at] = Some(link);
            pending.extend(snapshot.heap[at].fields.iter().map(|field| (field, Some(at))));
        }
    }
    links
}

/// The position in the heap of the object that has a word at the machine's `address`.
pub fn object_at(snapshot: &Snapshot, address: u32) -> Option<usize> {
    let heap = &snapshot.heap;
    let position = heap.partition_point(|each| start(snapshot, each) <= address).checked_sub(1)?;
    let last = heap[position].fields.last().map_or(0, |slot| slot.address);
    (address <= last.max(start(snapshot, &heap[position])) + 3).then_some(position)
}

fn start(snapshot: &Snapshot, object: &Object) -> u32 {
    object.fields.first().map_or(snapshot.heap_size.start + object.address, |slot| slot.address)
}

fn name(object: &Object) -> String {
    format!("the {} at {:#04x}", object.kind, object.address)
}

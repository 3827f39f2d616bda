//! From what the user types to words of memory.
//!
//! ```text
//! place := "*"? (NAME | ADDRESS) ("[" INDEX "]" | "->" NAME | "." NAME)*
//! ```

use anyhow::{Context, Result, bail};
use fox_session::{object_at, slot_at};
use fox_sim::snapshot::{Frame, Slot};
use fox_source::nearest_name;

use super::Debugger;

pub struct Place {
    /// Never empty. An array or a structure has several.
    pub addresses: Vec<u32>,
    /// For a local variable: how many frames out from the innermost it is.
    pub frame: Option<usize>,
}

impl Debugger<'_> {
    /// The calls under way that the snapshot holds, each with its distance from the innermost.
    pub fn calls(&self) -> impl Iterator<Item = (usize, &Frame)> {
        let frames = self.snapshot.frames.iter().rev().filter(|frame| frame.line.is_some());
        let innermost = frames.clone().next().map_or(0, |frame| frame.depth);
        frames.map(move |frame| (innermost - frame.depth, frame))
    }

    pub fn place(&self, text: &str) -> Result<Place> {
        let text: String = text.split_whitespace().collect();
        if let Some(address) = address(text.trim_start_matches('*')) {
            return Ok(Place { addresses: vec![self.in_machine(address)], frame: None });
        }
        if let Some(pointer) = text.strip_prefix('*') {
            let target = self.target(&self.place(pointer)?, pointer)?;
            return Ok(Place { addresses: vec![target], frame: None });
        }
        let frames = self.calls().filter(|&(distance, _)| distance >= self.frame);
        let scopes = frames.map(|(distance, frame)| (Some(distance), &frame.slots));
        // The selected call hides the globals, and they hide its callers.
        let mut scopes: Vec<_> = scopes.collect();
        scopes.insert(scopes.len().min(1), (None, &self.snapshot.globals));
        for &(frame, slots) in &scopes {
            if let Some((addresses, rest)) = select(slots, &text) {
                return self.follow(Place { addresses, frame }, &text, rest);
            }
        }
        let names = scopes.iter().flat_map(|(_, slots)| *slots).map(|slot| slot.name.as_str());
        let hint = nearest_name(&text, names).map(|near| format!(": did you mean `{near}`?"));
        bail!("there is no `{text}` here{}", hint.unwrap_or_default())
    }

    /// Takes the path `rest`, which is the end of `whole`, from a pointer to its object's fields.
    fn follow(&self, mut place: Place, whole: &str, mut rest: &str) -> Result<Place> {
        while !rest.is_empty() {
            let so_far = &whole[..whole.len() - rest.len()];
            let object = object_at(&self.snapshot, self.target(&place, so_far)?);
            let object = object.with_context(|| format!("`{so_far}` points to nothing in view"))?;
            let path = rest.trim_start_matches("->").trim_start_matches('.');
            let found = select(&self.snapshot.heap[object].fields, path);
            let (addresses, after) =
                found.with_context(|| format!("`{so_far}` has no `{rest}`"))?;
            (place, rest) = (Place { addresses, frame: None }, after);
        }
        Ok(place)
    }

    pub fn target(&self, place: &Place, name: &str) -> Result<u32> {
        let target = slot_at(&self.snapshot, place.addresses[0]).and_then(|slot| slot.target);
        target.with_context(|| format!("`{name}` is not a pointer to an object"))
    }

    /// Pictures count a FOX heap's addresses from its start, and so may the user.
    fn in_machine(&self, address: u32) -> u32 {
        let heap = self.snapshot.heap_size;
        let is_offset = u64::from(address) < 4 * u64::from(heap.words)
            && slot_at(&self.snapshot, address).is_none();
        if is_offset { (heap.start + address) & !3 } else { address }
    }
}

/// The slot whose name `path` starts with and the rest of the path, or else all the parts of `path`.
fn select<'a>(slots: &[Slot], path: &'a str) -> Option<(Vec<u32>, &'a str)> {
    let goes_on = |rest: &str| rest.starts_with(['[', '.']) || rest.starts_with("->");
    let whole = slots.iter().rev().find_map(|slot| {
        let rest = path.strip_prefix(&slot.name).filter(|_| !slot.name.is_empty())?;
        (rest.is_empty() || goes_on(rest)).then(|| (vec![slot.address], rest))
    });
    whole.or_else(|| {
        let parts = slots.iter().filter(|slot| slot.name.strip_prefix(path).is_some_and(goes_on));
        let mut addresses: Vec<_> = parts.map(|slot| slot.address).collect();
        addresses.sort();
        (!addresses.is_empty()).then_some((addresses, ""))
    })
}

pub fn address(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

//! From what the user types to words of memory.
//!
//! ```text
//! place := "*"? (NAME | ADDRESS) ("[" INDEX "]" | "->" NAME | "." NAME)*
//! ```

use anyhow::{Context, Result, bail};
use fox_session::{object_at, slot_at};
use fox_sim::snapshot::{Frame, Resident, Slot};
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
            return Ok(Place { addresses: vec![self.target(pointer)?], frame: None });
        }
        let frames = self.calls().filter(|&(distance, _)| distance >= self.frame);
        let scopes = frames.map(|(distance, it)| (Some(distance), &it.slots, &it.variables[..]));
        // The selected call hides the globals, and they hide its callers.
        let mut scopes: Vec<_> = scopes.collect();
        scopes.insert(scopes.len().min(1), (None, &self.snapshot.globals, &[]));
        for &(frame, slots, in_registers) in &scopes {
            for Resident { name, register, target, .. } in in_registers {
                match text.strip_prefix(name) {
                    Some("") => {
                        bail!("`{name}` lives in {register}: under -O0 it has a word of memory")
                    }
                    Some(rest) if goes_on(rest) => return self.follow(*target, &text, rest),
                    _ => {}
                }
            }
            match select(slots, &text) {
                Some((addresses, "")) => return Ok(Place { addresses, frame }),
                Some((addresses, rest)) => {
                    return self.follow(self.leads_to(&addresses), &text, rest);
                }
                None => {}
            }
        }
        let names = scopes.iter().flat_map(|(_, slots, _)| *slots).map(|slot| slot.name.as_str());
        let hint = nearest_name(&text, names).map(|near| format!(": did you mean `{near}`?"));
        bail!("there is no `{text}` here{}", hint.unwrap_or_default())
    }

    /// Takes the path `rest`, which is the end of `whole`, from where a pointer leads.
    fn follow(&self, mut target: Option<u32>, whole: &str, mut rest: &str) -> Result<Place> {
        loop {
            let so_far = &whole[..whole.len() - rest.len()];
            let object = target.and_then(|target| object_at(&self.snapshot, target));
            let object =
                object.with_context(|| format!("`{so_far}` points to no object in view"))?;
            let path = rest.trim_start_matches("->").trim_start_matches('.');
            match select(&self.snapshot.heap[object].fields, path) {
                Some((addresses, "")) => return Ok(Place { addresses, frame: None }),
                Some((addresses, after)) => (target, rest) = (self.leads_to(&addresses), after),
                None => bail!("`{so_far}` has no `{rest}`"),
            }
        }
    }

    /// Where a variable or a field points.
    pub fn target(&self, name: &str) -> Result<u32> {
        let target = match self.in_register(name) {
            Some(variable) => variable.target,
            None => self.leads_to(&self.place(name)?.addresses),
        };
        target.with_context(|| format!("`{name}` is not a pointer to an object"))
    }

    /// A variable of the selected call.
    pub fn in_register(&self, name: &str) -> Option<&Resident> {
        self.selected()?.variables.iter().find(|variable| variable.name == name)
    }

    pub fn selected(&self) -> Option<&Frame> {
        self.calls().find(|&(distance, _)| distance == self.frame).map(|(_, frame)| frame)
    }

    fn leads_to(&self, addresses: &[u32]) -> Option<u32> {
        slot_at(&self.snapshot, addresses[0])?.target
    }

    /// Pictures count a FOX heap's addresses from its start, and so may the user.
    fn in_machine(&self, address: u32) -> u32 {
        let heap = self.snapshot.heap_size;
        let is_offset = heap.start > 0 && address / 4 < heap.words;
        if is_offset { (heap.start + address) & !3 } else { address }
    }
}

/// The slot whose name `path` starts with and the rest of the path, or else all the parts of `path`.
fn select<'a>(slots: &[Slot], path: &'a str) -> Option<(Vec<u32>, &'a str)> {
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

fn goes_on(rest: &str) -> bool {
    rest.starts_with(['[', '.']) || rest.starts_with("->")
}

pub fn address(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

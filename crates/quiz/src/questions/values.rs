//! What a variable holds, just after it has been set.

use fox_sim::Event;
use fox_sim::snapshot::{Frame, PointerRole, Role, Slot, Snapshot};

use super::{Draft, TAG_FORGOTTEN, address, is_tagged};
use crate::evidence::running;

pub fn just_set((before, now): (&Snapshot, &Snapshot)) -> Vec<Draft> {
    let Some(frame) = running(now).filter(|_| matches!(now.event, Event::Call | Event::Line))
    else {
        return Vec::new();
    };
    let earlier =
        before.frames.iter().find(|it| it.depth == frame.depth && now.event != Event::Call);
    let ask = |slot: &Slot| {
        let old = earlier.and_then(|it| same_variable(it, slot));
        let is_new = old.map_or(now.event == Event::Call, |old| old.value != slot.value);
        (is_new && is_variable(slot)).then(|| question(now, frame, slot, old))?
    };
    frame.slots.iter().filter_map(ask).collect()
}

fn question(now: &Snapshot, frame: &Frame, slot: &Slot, old: Option<&Slot>) -> Option<Draft> {
    let (Slot { name, value, .. }, function) = (slot, &frame.function);
    let when = match now.event {
        Event::Call => format!("`{function}` has just been called"),
        _ => format!("`{function}` has just reached line {}", now.line),
    };
    let prompt =
        format!("{when}. What does the outlined `{name}` hold, as the picture would show it?");
    let draft = Draft::new(
        &blanked(now, slot),
        prompt,
        value.clone(),
        format!("`{name}` has just been given this value."),
    );
    let outer = now.frames.iter().rfind(|it| it.function == *function && it.depth < frame.depth);
    let outer = outer.and_then(|it| same_variable(it, slot));
    let alike =
        |other: &Slot| (kind_of(now, other) == kind_of(now, slot)).then(|| other.value.clone());
    let mut draft = match kind_of(now, slot)? {
        Value::Pointer => {
            let offset = slot.target? - now.heap_size.start;
            let next = address(now.heap_size.used * 4 + slot.word - slot.target?);
            draft
                .or(address(offset), TAG_FORGOTTEN)
                .or(next, "This is where the next new object will be.")
        }
        Value::Number if is_tagged(now) => {
            let why = "This is the word in memory, which is twice the number because of its tag.";
            draft.or((slot.word as i32).to_string(), why)
        }
        Value::Number => draft,
    };
    draft = draft
        .or(
            outer.and_then(alike),
            format!("This is the `{name}` of an outer call. Each call has its own."),
        )
        .or(old.and_then(alike), "This is what it held before.");
    for other in frame.slots.iter().filter(|other| is_variable(other)) {
        draft = draft.or(alike(other), format!("This is the value of `{}`.", other.name));
    }
    if kind_of(now, slot) == Some(Value::Number) {
        draft = draft.or("0".to_owned(), "It has been set by now, and not to 0.");
    }
    (draft.topic, draft.lit) = (format!("{function} {name}"), vec![slot.address]);
    Some(draft)
}

#[derive(PartialEq)]
enum Value {
    Number,
    /// Into FOX's heap.
    Pointer,
}

fn kind_of(snapshot: &Snapshot, slot: &Slot) -> Option<Value> {
    let heap = snapshot.heap_size.start..snapshot.heap_size.start + snapshot.heap_size.words * 4;
    match slot.target {
        Some(target) => (is_tagged(snapshot) && heap.contains(&target)).then_some(Value::Pointer),
        None => slot.value.parse::<i64>().ok().map(|_| Value::Number),
    }
}

fn is_variable(slot: &Slot) -> bool {
    matches!(slot.role, Role::Argument | Role::Local)
}

fn same_variable<'a>(frame: &'a Frame, slot: &Slot) -> Option<&'a Slot> {
    frame.slots.iter().find(|other| other.name == slot.name && other.role == slot.role)
}

fn blanked(snapshot: &Snapshot, hidden: &Slot) -> Snapshot {
    let mut snapshot = snapshot.clone();
    snapshot.pointers.retain(|pointer| pointer.role != PointerRole::Result);
    let slots = snapshot.frames.iter_mut().flat_map(|frame| &mut frame.slots);
    for slot in slots.filter(|slot| slot.address == hidden.address) {
        (slot.value, slot.target) = ("?".into(), None);
    }
    snapshot
}

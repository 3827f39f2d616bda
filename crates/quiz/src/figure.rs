//! A question's picture, which gives no answer away, and the same in words.

use fox_picture::scene::Scene;
use fox_picture::{Options, Picture, Room};
use fox_sim::snapshot::{Role, Slot, Snapshot};
use fox_source::Sources;

use crate::Request;
use crate::questions::address;

/// The picture is cropped, so this is only its greatest height.
const SIZE: (f32, f32) = (1120., 780.);

pub fn picture(snapshot: &Snapshot, lit: Vec<u32>, sources: &Sources, request: &Request) -> Scene {
    let options = Options {
        size: SIZE,
        high_addresses: request.high_addresses,
        heading: false,
        hide_garbage: true,
        crop: true,
        lit,
        ..Options::default()
    };
    let snapshot = &Snapshot { why: description(snapshot), focus: None, ..snapshot.clone() };
    let (file, room) = (snapshot.file_in(sources), &Room::default());
    Picture {
        snapshot,
        earlier: None,
        file,
        printed: "",
        calls: &[],
        room,
        options: &options,
        footer: &request.setting,
    }
    .scene()
}

fn description(snapshot: &Snapshot) -> String {
    let named = |slots: &[Slot]| {
        let each = slots.iter().map(|slot| format!("{} = {}", slot.name, slot.value));
        each.collect::<Vec<_>>().join(", ")
    };
    let mut text = format!("The program is at line {}.", snapshot.line);
    if !snapshot.globals.is_empty() {
        text += &format!(" Globals: {}.", named(&snapshot.globals));
    }
    for frame in &snapshot.frames {
        text += &format!(
            " Frame of {}, from its high address: {}.",
            frame.function,
            named(&frame.slots)
        );
    }
    for object in &snapshot.heap {
        let fields = object.fields.iter().filter(|slot| slot.role == Role::Field);
        let fields: Vec<_> = fields.map(|slot| &*slot.value).collect();
        let (kind, at) = (object.kind, address(object.address));
        text += &format!(" The {kind} at {at} holds {}.", fields.join(", "));
    }
    text
}

//! How cells look, and the objects that they make up.

use fox_sim::Event;
use fox_sim::snapshot::{Liveness, Object, Slot};

use super::cells::{Cell, Content};
use crate::changes::Change;
use crate::drawing::{Drawing, SMALL_TEXT, TEXT, grouped, word};
use crate::scene::{Anchor, Area, Colour, Font, Paint, Scene};

const LABEL_TEXT: f32 = 10.;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// The reader is not to be told yet.
    Unknown,
    Live,
    Marked,
    Garbage,
    Freed,
    Leaked,
}

impl Look {
    pub fn of(object: &Object) -> Look {
        match object.state {
            _ if object.marked => Look::Marked,
            Liveness::Live => Look::Live,
            Liveness::Garbage => Look::Garbage,
            Liveness::Freed => Look::Freed,
            Liveness::Leaked => Look::Leaked,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Look::Unknown => "",
            Look::Live => "live",
            Look::Marked => "marked",
            Look::Garbage => "garbage",
            Look::Freed => "freed",
            Look::Leaked => "leaked",
        }
    }

    pub fn is_dead(self) -> bool {
        matches!(self, Look::Garbage | Look::Freed)
    }

    pub fn ink(self) -> Colour {
        match self {
            Look::Marked => Colour::Collector,
            Look::Leaked => Colour::Fault,
            _ => Colour::Muted,
        }
    }

    pub fn background(self, scene: &mut Scene, area: Area) {
        let fill = match self {
            Look::Unknown | Look::Live => Colour::Live,
            Look::Marked => Colour::Marked,
            Look::Garbage | Look::Freed => Colour::Panel,
            Look::Leaked => Colour::Leaked,
        };
        scene.rectangle(area, Paint::fill(fill));
        if self.is_dead() {
            word::hatch(scene, area, false);
        }
        if self == Look::Freed {
            word::hatch(scene, area, true);
        }
    }

    pub fn outline(self) -> Paint {
        match self {
            Look::Unknown | Look::Live => Paint::line(Colour::Border, 1.6),
            Look::Marked => Paint::line(Colour::Collector, 2.4),
            Look::Garbage | Look::Freed => Paint::line(Colour::Muted, 1.3).dashed(4.),
            Look::Leaked => Paint::line(Colour::Fault, 3.),
        }
    }
}

impl Drawing<'_> {
    pub(super) fn look(&self, object: &Object) -> Look {
        let is_marking =
            self.snapshot.phase == Some("mark") && self.snapshot.event != Event::GcMark;
        let is_known = !self.options.hide_garbage || self.snapshot.phase.is_some() && !is_marking;
        match Look::of(object) {
            Look::Live | Look::Garbage if !is_known => Look::Unknown,
            look => look,
        }
    }

    /// `has_moved` cells hold what they held, though their addresses do not.
    pub(super) fn cell(&self, scene: &mut Scene, cell: &Cell, area: Area, has_moved: bool) {
        let look = cell.object.map(|object| self.look(object));
        let background = |scene: &mut Scene| match look {
            Some(look) => look.background(scene, area),
            None => scene.rectangle(area, Paint::fill(Colour::Paper)),
        };
        let words = cell.addresses.len() / self.snapshot.word_size as usize;
        match cell.content {
            Content::Word(slot) => {
                let change = if has_moved { Change::None } else { self.changes.of(slot, None) };
                self.word(scene, slot, change, |scene| {
                    background(scene);
                    word::shade(scene, area, slot, change);
                    field(
                        scene,
                        slot,
                        change,
                        area,
                        (look.is_some_and(Look::is_dead), !super::is_packed(self.snapshot)),
                    );
                });
            }
            Content::Space => return,
            Content::Blocks(blocks) => {
                count(scene, area, blocks, if blocks == 1 { "block" } else { "blocks" })
            }
            Content::Free if words == 1 => {}
            Content::Free => count(scene, area, words, "free"),
            Content::Folded => {
                background(scene);
                count(scene, area, words, "more");
            }
        }
        scene.rectangle(area, Paint::line(Colour::Faint, 0.8));
    }
}

fn field(
    scene: &mut Scene,
    slot: &Slot,
    change: Change,
    area: Area,
    (is_dead, is_block): (bool, bool),
) {
    let (x, y) = area.centre();
    let (width, above) = (area.width - 6., area.y + 10.);
    // In a tuple, an element's place says which it is.
    let is_named = !slot.name.is_empty() && (is_block || !slot.name.starts_with('['));
    let has_label = match change {
        _ if slot.stale.is_some() => {
            scene.text(
                (x, above),
                Anchor::Middle,
                LABEL_TEXT,
                [Font::SansBold.run("stale", Colour::Fault)],
            );
            true
        }
        _ if is_named => {
            let name = Font::Sans.run(&slot.name, Colour::Muted).clipped(LABEL_TEXT, width);
            scene.text((x, above), Anchor::Middle, LABEL_TEXT, [name]);
            true
        }
        Change::Was(old) if old != "empty" => {
            let old = Font::Mono.run(old, Colour::Muted).clipped(LABEL_TEXT, width);
            word::struck(scene, (x - old.width(LABEL_TEXT) / 2., above), LABEL_TEXT, old);
            true
        }
        _ => false,
    };
    let (mut value, size) = word::value(slot).squeezed(TEXT, width);
    if is_dead {
        value.colour = Colour::Muted;
    }
    scene.text((x, if has_label { y + 6. } else { y }), Anchor::Middle, size, [value]);
}

pub fn count(scene: &mut Scene, area: Area, words: usize, what: &str) {
    let (x, y) = area.centre();
    for (text, y) in [(&*grouped(words), y - 7.), (what, y + 7.)] {
        let (text, size) =
            Font::Sans.run(text, Colour::Muted).squeezed(SMALL_TEXT, area.width - 4.);
        scene.text((x, y), Anchor::Middle, size, [text]);
    }
}

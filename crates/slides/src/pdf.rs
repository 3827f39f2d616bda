//! Scenes as the pages of a PDF, with real text. It holds no date, so its bytes can be repeated.

use std::collections::BTreeSet;

use fox_picture::Theme;
use fox_picture::scene::{Anchor, Area, Colour, Font, Item, Paint, Run, Scene, Segment};
use krilla::Document;
use krilla::color::rgb;
use krilla::destination::XyzDestination;
use krilla::geom::{PathBuilder, Point, Transform};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla::paint::{Fill, LineJoin, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{GlyphId, KrillaGlyph};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

const POINTS_IN_A_PIXEL: f32 = 0.75;
/// How far from a corner the control points of a quarter circle lie.
const CORNER: f32 = 0.448;
/// In the order of [`Font`].
static FONT_FILES: [&[u8]; 4] = [
    include_bytes!("../fonts/Arimo-Regular.ttf"),
    include_bytes!("../fonts/Arimo-Bold.ttf"),
    include_bytes!("../fonts/DejaVuSansMono.ttf"),
    include_bytes!("../fonts/DejaVuSansMono-Bold.ttf"),
];

pub struct Pdf {
    pub bytes: Vec<u8>,
    /// The characters that no font has, which show as U+FFFD.
    pub missing: BTreeSet<char>,
}

struct Face {
    embedded: krilla::text::Font,
    charmap: skrifa::charmap::Charmap<'static>,
    metrics: skrifa::metrics::GlyphMetrics<'static>,
}

struct Printer {
    faces: [Face; 4],
    theme: Theme,
    missing: BTreeSet<char>,
}

/// A stretch of a run that one face can show.
struct Stretch {
    face: usize,
    colour: Colour,
    text: String,
    glyphs: Vec<KrillaGlyph>,
}

/// Each page may have a bookmark.
pub fn pdf(
    title: &str,
    pages: impl Iterator<Item = (Scene, Option<String>)>,
    theme: Theme,
) -> Result<Pdf, String> {
    let mut printer = Printer { faces: FONT_FILES.map(Face::new), theme, missing: BTreeSet::new() };
    let (mut document, mut outline) = (Document::new(), Outline::new());
    for (position, (scene, bookmark)) in pages.enumerate() {
        let (width, height) = (scene.size.0 * POINTS_IN_A_PIXEL, scene.size.1 * POINTS_IN_A_PIXEL);
        let settings = PageSettings::from_wh(width, height).ok_or("a page has no area")?;
        let mut page = document.start_page_with(settings);
        let mut surface = page.surface();
        surface.push_transform(&Transform::from_scale(POINTS_IN_A_PIXEL, POINTS_IN_A_PIXEL));
        scene.items.iter().for_each(|item| printer.item(&mut surface, item));
        surface.pop();
        if let Some(bookmark) = bookmark {
            let top = XyzDestination::new(position, Point::from_xy(0., 0.));
            outline.push_child(OutlineNode::new(bookmark, top));
        }
    }
    document.set_outline(outline);
    let metadata = Metadata::new().title(title.into()).language("en".into()).creator("fox".into());
    document.set_metadata(metadata);
    let bytes = document.finish().map_err(|error| format!("cannot make the PDF: {error:?}"))?;
    Ok(Pdf { bytes, missing: printer.missing })
}

impl Face {
    fn new(file: &'static [u8]) -> Face {
        let font = FontRef::new(file).expect("fox's own fonts are sound");
        Face {
            embedded: krilla::text::Font::new(file.into(), 0).expect("fox's own fonts are sound"),
            charmap: font.charmap(),
            metrics: font.glyph_metrics(Size::unscaled(), LocationRef::default()),
        }
    }

    fn glyph(&self, character: char) -> Option<(GlyphId, f32)> {
        let id = self.charmap.map(character)?;
        let advance = self.metrics.advance_width(id)? / self.embedded.units_per_em();
        Some((GlyphId::new(id.to_u32()), advance))
    }
}

impl Printer {
    fn item(&mut self, surface: &mut Surface, item: &Item) {
        match item {
            Item::Box { area, radius, paint } => {
                self.path(surface, &outline(*area, *radius), *paint)
            }
            Item::Path { segments, paint } => self.path(surface, segments, *paint),
            Item::Text { at, anchor, size, runs } => self.text(surface, *at, *anchor, *size, runs),
            Item::Open { .. } | Item::Close => {}
        }
    }

    fn path(&self, surface: &mut Surface, segments: &[Segment], paint: Paint) {
        let mut builder = PathBuilder::new();
        for segment in segments {
            match *segment {
                Segment::Move((x, y)) => builder.move_to(x, y),
                Segment::Line((x, y)) => builder.line_to(x, y),
                Segment::Curve(a, b, (x, y)) => builder.cubic_to(a.0, a.1, b.0, b.1, x, y),
                Segment::Close => builder.close(),
            }
        }
        if let Some(path) = builder.finish() {
            self.set(surface, paint);
            surface.draw_path(&path);
        }
    }

    fn set(&self, surface: &mut Surface, paint: Paint) {
        let colour = |colour: Colour| {
            let [_, red, green, blue] = colour.rgb(self.theme).to_be_bytes();
            rgb::Color::new(red, green, blue).into()
        };
        surface.set_fill(paint.fill.map(|it| Fill { paint: colour(it), ..Fill::default() }));
        surface.set_stroke(paint.stroke.map(|it| Stroke {
            paint: colour(it),
            width: paint.width,
            line_join: LineJoin::Round,
            dash: (paint.dash > 0.).then(|| StrokeDash { array: vec![paint.dash], offset: 0. }),
            ..Stroke::default()
        }));
    }

    fn text(
        &mut self,
        surface: &mut Surface,
        (x, y): (f32, f32),
        anchor: Anchor,
        size: f32,
        runs: &[Run],
    ) {
        let stretches: Vec<_> = runs.iter().flat_map(|run| self.stretches(run)).collect();
        let width =
            |it: &Stretch| it.glyphs.iter().map(|glyph| glyph.x_advance * size).sum::<f32>();
        let whole: f32 = stretches.iter().map(width).sum();
        let mut x = match anchor {
            Anchor::Start => x,
            Anchor::Middle => x - whole / 2.,
            Anchor::End => x - whole,
        };
        for stretch in &stretches {
            self.set(surface, Paint::fill(stretch.colour));
            let (at, font) = (Point::from_xy(x, y), self.faces[stretch.face].embedded.clone());
            surface.draw_glyphs(at, &stretch.glyphs, font, &stretch.text, size, false);
            x += width(stretch);
        }
    }

    fn stretches(&mut self, run: &Run) -> Vec<Stretch> {
        let faces = [run.font, Font::Mono, Font::Sans].map(|font| font as usize);
        let find = |character| {
            faces
                .iter()
                .find_map(|&face| Some((character, face, self.faces[face].glyph(character)?)))
        };
        let mut stretches = Vec::<Stretch>::new();
        for wanted in run.text.chars() {
            let Some((character, face, (id, mut advance))) =
                find(wanted).or_else(|| find('\u{fffd}'))
            else {
                continue;
            };
            if character != wanted {
                self.missing.insert(wanted);
            }
            if run.font.is_mono() {
                advance = run.font.width(wanted.encode_utf8(&mut [0; 4]), 1.);
            }
            if stretches.last().is_none_or(|last| last.face != face) {
                stretches.push(Stretch {
                    face,
                    colour: run.colour,
                    text: String::new(),
                    glyphs: Vec::new(),
                });
            }
            if let Some(Stretch { text, glyphs, .. }) = stretches.last_mut() {
                let bytes = text.len()..text.len() + character.len_utf8();
                text.push(character);
                glyphs.push(KrillaGlyph::new(id, advance, 0., 0., 0., bytes, None));
            }
        }
        stretches
    }
}

fn outline(area: Area, radius: f32) -> Vec<Segment> {
    let (left, top, right, bottom) = (area.x, area.y, area.right(), area.bottom());
    // Each corner, clockwise, with the directions to the sides before and after it.
    let corners = [
        ((right, top), (-1., 0.), (0., 1.)),
        ((right, bottom), (0., -1.), (-1., 0.)),
        ((left, bottom), (1., 0.), (0., -1.)),
        ((left, top), (0., 1.), (1., 0.)),
    ];
    let mut segments = vec![Segment::Move((left + radius, top))];
    for ((x, y), before, after) in corners {
        let near =
            |(dx, dy): (f32, f32), share: f32| (x + dx * radius * share, y + dy * radius * share);
        segments.push(Segment::Line(near(before, 1.)));
        if radius > 0. {
            segments.push(Segment::Curve(
                near(before, CORNER),
                near(after, CORNER),
                near(after, 1.),
            ));
        }
    }
    segments.push(Segment::Close);
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_knows_the_widths_of_the_fonts() {
        for font in [Font::Sans, Font::SansBold, Font::Mono, Font::MonoBold] {
            let face = Face::new(FONT_FILES[font as usize]);
            for character in (' '..='~').chain(['…', '·']) {
                let (real, assumed) =
                    (face.glyph(character).unwrap().1, font.width(&character.to_string(), 1.));
                assert!((real - assumed).abs() < 0.001, "{character:?} in {font:?}");
            }
        }
    }
}

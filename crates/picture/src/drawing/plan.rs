//! Shares a page among the parts of a picture, at the largest zoom at which nothing has to fold.

use fox_source::SourceFile;

use super::source::{self, Extent};
use super::{Options, Room, SMALL_TEXT, TITLE_HEIGHT};
use crate::scene::{Area, Font};

pub const ROW_HEIGHT: f32 = 22.;
pub const CELL_HEIGHT: f32 = 36.;
/// Under a row of cells: their addresses, and what each object is.
pub const CAPTION_HEIGHT: f32 = 36.;
/// Right of the heap: the heap pointer when the heap is full, and forward arrows.
pub const HEAP_MARGIN: f32 = 46.;
pub const FORWARD_CHANNEL: f32 = 46.;
const LANE: f32 = 7.;
const SPACE: f32 = 12.;

const ZOOMS: [f32; 10] = [1.7, 1.6, 1.5, 1.4, 1.3, 1.2, 1.1, 1.0, 0.95, 0.9];
/// Once something has to fold, more folding is better than smaller text.
const FOLDED_ZOOM: f32 = 1.;
const FEWEST_CELLS_IN_A_ROW: usize = 4;
const FEWEST_SOURCE_LINES: usize = 7;

/// In units that `zoom` turns into pixels.
pub struct Plan {
    pub zoom: f32,
    pub column: Columns,
    pub global_rows: usize,
    pub stack_rows: usize,
    /// Between the column and the rest: first the arcs, then the lanes of other arrows.
    pub arcs: f32,
    pub lanes: std::ops::Range<f32>,
    pub source: Area,
    pub source_lines: usize,
    pub heap: HeapPlan,
}

/// Where each part of a row starts.
#[derive(Clone, Copy)]
pub struct Columns {
    pub tags: f32,
    pub address: f32,
    pub name: f32,
    pub value: f32,
    pub end: f32,
}

#[derive(Clone, Copy, Default)]
pub struct HeapPlan {
    pub area: Area,
    pub cell_width: f32,
    pub per_row: usize,
    pub rows: usize,
    pub compacted_rows: usize,
    /// The height above each row.
    pub channel: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    /// The heap is one row across the page, under everything else.
    HeapAcross,
    HeapBeside,
}

impl Plan {
    pub fn new(room: &Room, options: &Options, file: &SourceFile, size: (f32, f32)) -> Plan {
        let extent = if options.source { Extent::of(file) } else { Extent::default() };
        let attempt = |zoom, arrangement| Plan::attempt(room, extent, size, zoom, arrangement);
        let arrangements = [Arrangement::HeapBeside, Arrangement::HeapAcross];
        let mut attempts = ZOOMS.iter().flat_map(|&zoom| arrangements.map(|it| attempt(zoom, it)));
        attempts.find_map(|(plan, is_whole)| is_whole.then_some(plan)).unwrap_or_else(|| {
            let (plan, _) = attempt(FOLDED_ZOOM, Arrangement::HeapBeside);
            let heap = FEWEST_CELLS_IN_A_ROW as f32 * plan.heap.cell_width + HEAP_MARGIN;
            let beside = if options.source { heap.max(360.) } else { heap };
            let zoom = FOLDED_ZOOM.min(size.0 / (plan.lanes.end + beside)).min(size.1 / 400.);
            attempt(zoom, Arrangement::HeapBeside).0
        })
    }

    /// Also says whether everything fits.
    fn attempt(
        room: &Room,
        extent: Extent<'_>,
        size: (f32, f32),
        zoom: f32,
        arrangement: Arrangement,
    ) -> (Plan, bool) {
        let (width, height) = (size.0 / zoom, size.1 / zoom);
        let column = Columns::of(room);
        let arcs = column.end + if room.has_inner_pointers { 46. } else { 24. };
        let lanes = arcs..arcs + LANE * room.targets.min(5) as f32 + 14.;
        let beside = width - lanes.end;
        let is_across = arrangement == Arrangement::HeapAcross;

        let wanted_lines = extent.wanted_lines(beside);
        let source_height = |lines| if extent.is_empty() { 0. } else { source::height(lines) };
        let under_source = source::height_under(room, beside, !extent.is_empty());
        let least_above = source_height(wanted_lines.min(FEWEST_SOURCE_LINES)) + under_source;
        let left = if is_across { 0. } else { lanes.end };
        let mut heap = HeapPlan::within(room, width - left, height - least_above - SPACE);
        let below = if room.heap_cells == 0 { 0. } else { heap.area.height + SPACE };
        let source_lines = source::lines_within(height - below - under_source);
        let source_lines = source_lines.min(extent.lines(beside));
        let source = Area::new(lanes.end, 0., beside, source_height(source_lines));

        let titles = TITLE_HEIGHT + if room.global_rows > 0 { TITLE_HEIGHT + SPACE } else { 0. };
        let column_height = if is_across { height - below } else { height };
        let rows = ((column_height - titles) / ROW_HEIGHT) as usize;
        let global_rows = room.global_rows.min(rows.saturating_sub(room.stack_rows).max(rows / 3));
        let stack_rows = room.stack_rows.min(rows - global_rows);

        let column_bottom = titles + (global_rows + stack_rows) as f32 * ROW_HEIGHT;
        let above = (source.height + under_source).max(if is_across { column_bottom } else { 0. });
        (heap.area.x, heap.area.y) = (left, if above > 0. { above + SPACE } else { 0. });

        let is_whole = stack_rows + global_rows == room.stack_rows + room.global_rows
            && beside >= extent.least_width()
            && source_lines >= wanted_lines
            && heap.rows * heap.per_row >= room.heap_cells
            && (room.heap_cells == 0 || heap.is_sound(room, width, height))
            && !(is_across && heap.rows != 1);
        let plan =
            Plan { zoom, column, global_rows, stack_rows, arcs, lanes, source, source_lines, heap };
        (plan, is_whole)
    }
}

impl Columns {
    fn of(room: &Room) -> Columns {
        let tags = room.function_width.clamp(52., 128.) + 12.;
        let address = tags + room.tag_width + 12.;
        let name = address + Font::Mono.width("0", SMALL_TEXT) * (room.address_digits + 2) as f32;
        let value = name + 6. + room.name_width.clamp(70., 170.) + 14.;
        let end = value + room.value_width.clamp(76., 150.) + 24.;
        Columns { tags, address, name: name + 6., value, end }
    }
}

impl HeapPlan {
    fn within(room: &Room, width: f32, height: f32) -> HeapPlan {
        if room.heap_cells == 0 {
            return HeapPlan::default();
        }
        let cell_width = room.cell_width.clamp(42., 96.) + 10.;
        let most = (((width - HEAP_MARGIN) / cell_width) as usize).max(1);
        // Rows end between objects where all are alike, and are about equally long.
        let stride = if room.stride * 2 <= most { room.stride.max(1) } else { 1 };
        let most = if room.heap_cells <= most { most } else { most - most % stride };
        let wanted_rows = room.heap_cells.div_ceil(most);
        let channel = 16. + LANE * room.targets.min(4) as f32;
        let mut plan = HeapPlan { cell_width, per_row: most, channel, ..HeapPlan::default() };
        for rows in (1..=wanted_rows.min(12)).rev() {
            if rows == wanted_rows && rows > 1 {
                plan.per_row = room.heap_cells.div_ceil(rows).next_multiple_of(stride);
            } else {
                plan.per_row = most;
            }
            plan.rows = rows;
            plan.compacted_rows = room.compacted_cells.div_ceil(plan.per_row).min(rows);
            plan.area = Area::new(0., 0., width, plan.row_top(rows + plan.compacted_rows));
            if plan.area.height <= height {
                break;
            }
        }
        plan
    }

    fn is_sound(&self, room: &Room, width: f32, height: f32) -> bool {
        self.per_row >= room.heap_cells.min(FEWEST_CELLS_IN_A_ROW)
            && self.area.x + self.cell_width + HEAP_MARGIN <= width
            && self.area.bottom() <= height
    }

    /// Where a row's channel starts, from the top of the heap. The compacted rows come last.
    pub fn row_top(&self, row: usize) -> f32 {
        let compacted = row.saturating_sub(self.rows) as f32;
        TITLE_HEIGHT - 6.
            + row.min(self.rows) as f32 * (self.channel + CELL_HEIGHT + CAPTION_HEIGHT)
            + compacted * (FORWARD_CHANNEL + CELL_HEIGHT + CAPTION_HEIGHT / 2.)
    }

    pub fn channel_above(&self, row: usize) -> std::ops::Range<f32> {
        let top = self.area.y + self.row_top(row);
        top..top + if row < self.rows { self.channel } else { FORWARD_CHANNEL }
    }

    pub fn cell(&self, row: usize, position: f32) -> Area {
        let x = self.area.x + position * self.cell_width;
        Area::new(x, self.channel_above(row).end, self.cell_width, CELL_HEIGHT)
    }
}

//! The teaching path as a library, for what no command line shows.

use fox_heap::Layout;
use fox_machines::{Image, ia32};
use fox_sim::Executable;
use fox_source::SourceFile;

pub const LAYOUTS: [Layout; 3] = [Layout::Compact, Layout::Course, Layout::Padded];

pub fn image(file: &SourceFile, layout: Layout) -> Image {
    let core = fox_lang::compile(file).program.expect("the program compiles");
    let options = fox_frames::fox::Options { layout, tail_calls: true };
    ia32::assemble(fox_frames::fox::lower(&core, file, options).map(fox_frames::lay_out).unwrap())
}

pub fn executable(source: &str, layout: Layout) -> Executable {
    let file = SourceFile::new("program.fox", source);
    Executable::new(image(&file, layout), file.into(), layout)
}

//! Runs an [`Image`] of FOX machine code in this process: its memory, stack, output and errors.
//!
//! `fox run` links this crate, and `fox build` appends an image to a stub made of it alone. The
//! stub is compiled without Cargo, so this crate depends on no crate from outside the workspace.

pub mod abi;
mod arch;
pub mod image;
mod limit;
mod machine;
mod os;
mod output;
mod region;
mod report;
mod stack;
mod wire;

pub use image::Image;
pub use limit::default_memory_limit;
pub use machine::run;

/// The `main` of a built executable.
pub fn run_own_image() -> ! {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into());
    match std::fs::File::open("/proc/self/exe").and_then(Image::read_from_end) {
        Ok(image) => run(image, arguments.collect(), None),
        Err(error) => {
            output::fatal(format_args!("cannot read the program in this executable: {error}"))
        }
    }
}

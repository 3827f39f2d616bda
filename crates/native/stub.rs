//! The program to which `fox build` appends an image. `build.rs` compiles it.

fn main() {
    fox_runtime::run_own_image()
}

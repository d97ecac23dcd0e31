//! Compiles and checks ALGAL programs.

// Compiling makes many small values on several threads. `algal` gains nothing from it, and would start later.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    algal_cli::algalc()
}

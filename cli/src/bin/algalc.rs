//! Compiles and checks ALGAL programs.

fn main() -> std::process::ExitCode {
    algal_cli::algalc()
}

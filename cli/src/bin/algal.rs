//! Runs ALGAL programs and verifies their receipts.

fn main() -> std::process::ExitCode {
    algal_cli::algal()
}

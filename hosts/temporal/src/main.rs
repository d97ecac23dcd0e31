//! `algal-temporal`: runs ALGAL programs as Temporal workflows.
//!
//! The rules of a process are the library's [`Relay`](algal::relay::Relay). This crate only keeps one in a workflow,
//! makes its calls as activities, and has the twins of the local commands.

mod activities;
mod batch;
mod client;
mod commands;
mod limits;
mod process;
mod programs;
mod protocol;
#[cfg(test)]
mod recorded;
mod worker;

fn main() -> std::process::ExitCode {
    algal_cli::kit::main(commands::Cli::wants_json, commands::Cli::run)
}

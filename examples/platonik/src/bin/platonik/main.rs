//! The command `platonik`: flags in, and a reply out, as text or JSON.

mod commands;
mod files;
mod flags;
mod progress;
mod reply;
mod text;

use std::env;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};
use platonik::fault::Code;

use crate::flags::Flags;

fn main() -> ExitCode {
    let parsed = Flags::command().try_get_matches().and_then(|matches| {
        Ok((Flags::from_arg_matches(&matches)?, matches.subcommand_name().map(str::to_owned)))
    });
    match parsed {
        Ok((flags, name)) => reply::print(name, commands::run(&flags.command, &flags.dir), flags.json),
        Err(error) => {
            let is_mistake = !matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
            if is_mistake && env::args_os().any(|word| word == "--json") {
                let message = error.render().to_string();
                reply::print(None, Err(Code::Usage.fault(message.trim_start_matches("error: ").trim())), true)
            } else {
                error.exit()
            }
        }
    }
}

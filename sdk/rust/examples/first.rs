//! `first FOLDER` compiles the folder's `main.algal`, runs it on its `args.json` and the scripted answers in its
//! `responses.json`, and verifies the receipt. It needs none of the library's features, so it builds soonest.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use algal::{Arguments, Host, Options, RunOptions};

fn main() -> ExitCode {
    let Some(folder) = env::args_os().nth(1) else {
        eprintln!("name a folder, such as examples/inbox");
        return ExitCode::FAILURE;
    };
    run(folder.into())
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(folder: PathBuf) -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    options.overrides.responses = Some(folder.join("responses.json"));
    let host = Host::builder(options).build()?;

    let program = host.load(folder.join("main.algal"))?;
    let worst = program.bounds().ok_or("only source has bounds")?;
    println!("compiled: at most {} model calls", worst.agent_calls);

    let file = folder.join("args.json");
    let about = |error: &dyn Error| format!("{}: {error}", file.display());
    let text = fs::read_to_string(&file).map_err(|error| about(&error))?;
    let arguments =
        Arguments::by_name(serde_json::from_str(&text).map_err(|error| about(&error))?, &program)?;
    let run = host.run(&program, arguments, &RunOptions::default())?;
    println!("{:#}", run.output::<serde_json::Value>()?);

    if !host.verify(&program, run.receipt())?.is_ok() {
        return Err("the receipt does not verify".into());
    }
    println!("verified: replay with no model gives the same run");
    Ok(())
}

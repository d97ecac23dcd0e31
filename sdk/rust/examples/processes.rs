//! The library's side of `bench/processes.py`.
//!
//! `processes cycle STORE PROGRAM` starts, approves and finishes one process for each name that it reads, and prints
//! the milliseconds that each took. `processes fill STORE PROGRAM FROM TO` starts processes that then wait.

use std::error::Error;
use std::time::Instant;
use std::{env, io};

use algal::process::{Decision, Mailboxes};
use algal::store::Database;
use algal::{Host, Options, value};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [mode, store, program, range @ ..] = &arguments[..] else { return Err("too few arguments".into()) };
    let host = Host::builder(Options::default()).store(Database::at(store)).build()?;
    let (processes, program) = (host.processes(), host.load(program)?);
    match (mode.as_str(), range) {
        ("cycle", []) => {
            for name in io::stdin().lines() {
                let (name, began) = (name?, Instant::now());
                let question = processes.start(&name, &program, value!({ "note": &name }))?.question()?;
                let ended = processes.decide(
                    &name,
                    question.ok_or("it asks nothing")?.proposal,
                    Decision::Approve,
                )?;
                let result: String = ended.process.run()?.ok_or("it has not run")?.output()?;
                println!("{} {result}", began.elapsed().as_secs_f64() * 1_000.0);
            }
        }
        ("fill", [from, to]) => {
            let listens = program.signature().inputs[0].name == "inbox";
            for name in (from.parse::<u32>()?..to.parse()?).map(|number| format!("p{number}")) {
                let arguments = match listens {
                    true => {
                        value!({ "inbox": host.mailboxes()?.create(&name, 64, 65_536, Mailboxes::random()?)?.receive })
                    }
                    false => value!({ "note": &name }),
                };
                processes.start(&name, &program, arguments)?;
            }
        }
        _ => return Err("expected `cycle STORE PROGRAM` or `fill STORE PROGRAM FROM TO`".into()),
    }
    Ok(())
}

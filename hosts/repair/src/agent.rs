//! Launching the agent, and asking its adapter what became of a launch.

use std::cell::RefCell;
use std::process::Command;
use std::time::Duration;

use algal::acp::{Stop, Trouble, Turn};
use algal::command::{Ending, Errand};
use algal::{Digest, ErrorCode, Reply, to_value};

use crate::excerpt::tail;
use crate::git::{REDIRECTIONS, placed};
use crate::packet::Launch;
use crate::permissions::is_routine;
use crate::request::Agent;
use crate::setup::Setup;

const KEY_VARIABLE: &str = "ALGAL_OPERATION_KEY";
const KEPT_BYTES: usize = 4000;
const LOOKUP_TIMEOUT: Duration = Duration::from_mins(1);

/// The process has recorded that this call was made, and never makes it again unless it is settled as not done.
pub(crate) fn launch(setup: &Setup, task: &str, key: Digest) -> Reply {
    if !setup.agents_checkout().is_dir() {
        return ended("failed", b"its checkout is gone");
    }
    match &setup.request.agent {
        Agent::Command(script) => run(setup, script, task, key),
        Agent::Acp { command, allows_all } => converse(setup, command, task, *allows_all),
    }
}

fn run(setup: &Setup, script: &str, task: &str, key: Digest) -> Reply {
    let limits = setup.request.limits;
    let (timeout, most_bytes) = (Duration::from_secs(limits.agent_seconds), limits.output_bytes as usize);
    let errand = Errand { command: keyed(setup, script, key), input: task.into(), timeout, most_bytes };
    let ran = match errand.perform() {
        Ok(ran) => ran,
        Err(error) => return ended("failed", format!("it could not be run: {error}").as_bytes()),
    };
    match ran.ending {
        Ending::Exited(0) => ended("finished", &ran.output),
        Ending::Exited(code) => {
            ended("failed", &[&ran.output[..], format!("\n(exit status {code})").as_bytes()].concat())
        }
        Ending::Killed => unknown("the agent was killed"),
        // An adapter's work goes on elsewhere when the adapter is ended.
        _ if setup.request.lookup.is_some() => unknown("the adapter was ended at a limit"),
        Ending::TimedOut => ended("timed-out", &ran.output),
        Ending::Overran => ended("too-much-output", &ran.output),
    }
}

/// How the launch with this key ended, if the adapter says `done` or `failed`. Otherwise what it said.
pub(crate) fn look_up(setup: &Setup, script: &str, key: Digest) -> Result<Launch, String> {
    let command = keyed(setup, script, key);
    let errand = Errand { command, input: Vec::new(), timeout: LOOKUP_TIMEOUT, most_bytes: 1 << 20 };
    let ran = errand.ask().map_err(|error| format!("it could not be run: {error}"))?;
    let ending = match (ran.ending, tail(&ran.output, KEPT_BYTES).trim()) {
        (Ending::Exited(0), "done") => "finished",
        (Ending::Exited(0), "failed") => "failed",
        (Ending::Exited(0), other) => return Err(format!("it said `{other}`")),
        _ => return Err(format!("it failed: {}", ran.complaint)),
    };
    Ok(Launch { ending: ending.into(), output: String::new() })
}

fn keyed(setup: &Setup, script: &str, key: Digest) -> Command {
    let mut command = placed(Errand::shell(script), &setup.agents_checkout());
    command.env(KEY_VARIABLE, key.hex());
    command
}

fn converse(setup: &Setup, command: &str, task: &str, allows_all: bool) -> Reply {
    let (folder, limits, refused) =
        (&setup.agents_checkout(), setup.request.limits, RefCell::new(String::new()));
    let (timeout, most_bytes) = (Duration::from_secs(limits.agent_seconds), limits.output_bytes as usize);
    let turn =
        Turn { command, folder, withheld: &REDIRECTIONS, prompt: task, timeout, most_bytes, cancel: None };
    let said = turn.take(&|wish| {
        let is_allowed = wish.can_be_allowed && (allows_all || is_routine(wish.kind, &wish.paths, folder));
        if !is_allowed {
            *refused.borrow_mut() += &format!("\n(refused permission to {}: {})", wish.kind, wish.title);
        }
        is_allowed
    });
    let (ending, text) = match said {
        Ok(said) if said.stop == Stop::EndTurn => ("finished", said.text),
        Ok(said) => ("failed", format!("{}\n(stopped with {})", said.text, said.stop)),
        Err(Trouble::NotPrompted(reason)) => ("failed", reason),
        Err(Trouble::TimedOut) => ("timed-out", String::new()),
        Err(trouble) => return unknown(&tail(trouble.to_string().as_bytes(), KEPT_BYTES / 4)),
    };
    ended(ending, (text + &refused.take()).as_bytes())
}

fn ended(ending: &str, printed: &[u8]) -> Reply {
    to_value(&Launch { ending: ending.into(), output: tail(printed, KEPT_BYTES) }).into()
}

fn unknown(why: &str) -> Reply {
    Reply::error(ErrorCode::ToolFailed, why).uncertain()
}

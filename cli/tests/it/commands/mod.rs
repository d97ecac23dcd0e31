//! Shell commands as executors and tools.

mod executors;
pub(crate) mod groups;
mod tools;

use algal_contract::Value;

use crate::sandbox::{Ran, Sandbox, at, text_at};

const BRIEF: &str = r#"program brief(note: text) -> text {
  budget { max_agent_calls: 1 }
  return generate "Summarise." using note
}
"#;

const TIDE: &str = r#"record Tide { height: number }
read tool tide(port: text) -> Tide from "tide.v1"
program p(port: text) -> Tide {
  budget { max_agent_calls: 0 }
  return call tide using { port }
}
"#;

/// The only effect of a run.
#[track_caller]
pub(crate) fn effect(run: &Ran) -> Value {
    let effects = at(&run.json(), "effects");
    assert_eq!(effects.as_list().unwrap().len(), 1, "{effects}");
    at(&effects, "0")
}

/// The code and message of a run's only effect.
#[track_caller]
pub(crate) fn error(run: &Ran) -> String {
    let effect = effect(run);
    format!("{}: {}", text_at(&effect, "error.code"), text_at(&effect, "error.message"))
}

/// Checks that a run of `main.algal` verifies, and that verifying does not make the file `started`.
#[track_caller]
pub(crate) fn verifies_offline(sandbox: &Sandbox, run: &Ran, flags: &str) {
    _ = std::fs::remove_file(sandbox.path("started"));
    sandbox.write("run.json", &run.stdout);
    sandbox.run(&format!("algal verify run.json main.algal {flags}"), 0);
    assert!(!sandbox.path("started").exists());
}

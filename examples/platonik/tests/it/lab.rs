//! A temporary folder in which the binary is run.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Lab(TempDir);

/// A policy around one result, which can name every sensor.
pub(crate) fn policy(result: &str) -> String {
    format!(
        "record Act {{ swap: text in [\"left\", \"none\", \"right\"], a: integer?, b: integer? }}
program p(value: integer, left: integer, right: integer, a: integer, b: integer) -> Act {{
  budget {{ max_agent_calls: 0 }}
  return {result}
}}
"
    )
}

impl Lab {
    pub(crate) fn empty() -> Lab {
        Lab(TempDir::new().unwrap())
    }

    /// The world with the seed 7 and the chimera `moth`, at revision 2.
    pub(crate) fn new() -> Lab {
        let lab = Lab::empty();
        lab.ok("init --world wound --seed 7");
        lab.ok("breed starter-a starter-b --mode chimera --seed 19 --name moth");
        lab
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn add(&self, name: &str, result: &str) {
        self.write("policy.algal", policy(result));
        self.ok(&format!("add policy.algal --name {name}"));
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_platonik"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub(crate) fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// What a command that succeeds prints for a person.
    pub(crate) fn text(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn reply(&self, line: &str) -> Value {
        let output = self.output(&format!("{line} --json"));
        let reply: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{line}: {output:?}"));
        assert_eq!(reply["status"] == "ok", output.status.success(), "{line}: {reply}");
        reply
    }

    /// The result of a command that succeeds.
    pub(crate) fn ok(&self, line: &str) -> Value {
        let mut reply = self.reply(line);
        assert_eq!(reply["status"], "ok", "{line}: {reply}");
        reply["result"].take()
    }

    /// The error of a command that is refused with this code, and with these words in its message.
    pub(crate) fn refuses(&self, line: &str, code: &str, words: &str) -> Value {
        let error = self.reply(line)["error"].take();
        assert!(
            error["code"] == code && error["message"].as_str().unwrap().contains(words),
            "{line}: {error}"
        );
        error
    }

    pub(crate) fn revision(&self) -> u64 {
        self.reply("status")["revision"].as_u64().unwrap()
    }

    pub(crate) fn outcomes(&self, trial: &str) -> Vec<Value> {
        self.ok(&format!("inspect {trial}"))["outcomes"].as_array().unwrap().clone()
    }
}

//! Nothing that a child started outlives a timeout, an overrun or Ctrl-C.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{TIDE, effect, error};
use crate::sandbox::{Ran, Sandbox, at, files_under};

const RUN: &str = "algal run main.algal --arg port=Oban";
/// Only so that a failing test ends.
const PATIENCE: Duration = Duration::from_secs(60);

/// A background job that holds a named pipe open for as long as it lives.
pub(crate) struct Grandchild(Receiver<()>);

impl Grandchild {
    /// The shell text that starts it.
    pub(crate) const START: &str = "exec 3> alive; sleep 100 & echo >&3;";

    pub(crate) fn watch(sandbox: &Sandbox) -> Grandchild {
        Ran::of(sandbox.spawner("mkfifo").arg("alive"), 0);
        let (path, (sender, lines)) = (sandbox.path("alive"), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(File::open(path).unwrap()).lines().for_each(|_| _ = sender.send(()))
        });
        Grandchild(lines)
    }

    #[track_caller]
    pub(crate) fn starts(&self) -> &Grandchild {
        assert_eq!(self.0.recv_timeout(PATIENCE), Ok(()));
        self
    }

    #[track_caller]
    pub(crate) fn ends(&self) {
        assert_eq!(self.0.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
    }
}

fn project(then: &str, timeout_ms: u32) -> (Sandbox, Grandchild) {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", TIDE);
    sandbox.write("tool.sh", format!("{} {then}", Grandchild::START));
    let tool =
        format!("[tools.\"tide.v1\"]\ncommand = 'sh tool.sh'\neffect = 'read'\ntimeout_ms = {timeout_ms}");
    sandbox.write("algal.toml", tool);
    let grandchild = Grandchild::watch(&sandbox);
    (sandbox, grandchild)
}

#[test]
fn a_timeout_ends_the_whole_group() {
    let (sandbox, grandchild) = project("wait", 1500);
    assert_eq!(error(&sandbox.run(RUN, 1)), "BUDGET_EXHAUSTED: command cancelled or timed out");
    grandchild.starts().ends();
}

#[test]
fn an_overrun_ends_the_whole_group() {
    let (sandbox, grandchild) = project("yes", 90_000);
    assert!(error(&sandbox.run(RUN, 1)).contains("response unavailable"));
    grandchild.starts().ends();
}

#[test]
fn a_job_that_keeps_the_output_open_does_not_hold_up_the_answer() {
    let (sandbox, grandchild) = project(r#"echo '{"height":4.2}'"#, 90_000);
    assert_eq!(at(&effect(&sandbox.run(RUN, 0)), "output.height"), 4.2.into());
    grandchild.starts().ends();
}

#[test]
fn ctrl_c_ends_children_and_records_nothing() {
    let (sandbox, grandchild) = project("wait", 90_000);
    let line = format!("{RUN} --write --dir store");
    let algal = sandbox.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    grandchild.starts();
    kill_process(Pid::from_child(&algal), Signal::INT).unwrap();
    let output = algal.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout), (Some(130), Vec::new()));
    grandchild.ends();

    sandbox.write("tool.sh", r#"echo '{"height":4.2}'"#);
    sandbox.run(&line, 0);
    let stored = files_under(&sandbox.path("store"));
    assert!(!stored.is_empty());
    for file in stored {
        algal_contract::json::parse(std::fs::read(file).unwrap()).unwrap();
    }
}

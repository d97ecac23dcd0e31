//! Cancelling commands.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use algal_contract::{Value, value};
use algal_providers::{CommandExecutor, CommandTool};
use algal_runtime::Runtime;
use rustix::process::{Pid, test_kill_process};

use crate::child::{call, launch, signature};
use crate::support::{run_and_cancel, wait_until};

const HANGS: &str = "echo $$ > next && mv next pid && exec sleep 600";
const NEVER_MS: Option<u64> = Some(600_000);

fn with_tool(script: &str, effect: &str, folder: &Path) -> Runtime {
    let tool = CommandTool::new(launch(script, folder), 99, NEVER_MS, Value::Null.digest(), Arc::new(|_| ()));
    Runtime::new().with_tool("it", signature(effect), tool)
}

fn assert_cancelling_ends_the_child(runtime: &Runtime, cell: &Value, folder: &Path) {
    let file = folder.join("pid");
    assert!(run_and_cancel(runtime, cell, || file.exists(), || ()).is_cancelled());
    let pid = Pid::from_raw(fs::read_to_string(file).unwrap().trim().parse().unwrap()).unwrap();
    wait_until(|| test_kill_process(pid).is_err());
}

#[test]
fn the_child_of_an_executor_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    let executor = CommandExecutor::new(None, launch(HANGS, folder.path()), NEVER_MS, Arc::new(|_| ()));
    let cell = value!({ "id": "ask", "kind": "agent", "prompt": "Hi.", "output": { "kind": "text" } });
    assert_cancelling_ends_the_child(&Runtime::new().with_executor(executor), &cell, folder.path());
}

#[test]
fn the_child_of_a_read_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    assert_cancelling_ends_the_child(&with_tool(HANGS, "read", folder.path()), &call("it"), folder.path());
}

#[test]
fn a_write_is_left_to_finish() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let script = r#"touch started; until test -e go; do sleep 0.02; done; echo '{"said": "done"}'"#;
    let runtime = with_tool(script, "write", folder.path());
    let receipt = run_and_cancel(
        &runtime,
        &call("it"),
        || file("started").exists(),
        || fs::write(file("go"), "").unwrap(),
    );
    assert_eq!(receipt.output("call", "said"), Some(&value!("done")));
}

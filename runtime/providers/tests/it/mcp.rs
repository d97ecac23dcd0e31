//! One MCP server under many runs.

use std::sync::Arc;
use std::{fs, thread};

use algal_contract::Value;
use algal_providers::{McpAddress, McpServer};
use algal_runtime::Runtime;
use tempfile::TempDir;

use crate::child::{call, launch, signature};
use crate::support::{run, run_and_cancel, wait_until};

struct Host {
    runtime: Runtime,
    folder: TempDir,
}

impl Host {
    fn start() -> Host {
        let folder = tempfile::tempdir().unwrap();
        let launch = launch(include_str!("mcp_server.sh"), folder.path());
        let server =
            McpServer::start("sh", McpAddress::Command(&launch), Some(600_000), Arc::new(|_| ())).unwrap();
        let mut runtime = Runtime::new();
        for (name, effect) in [("now", "read"), ("never", "read"), ("later", "write")] {
            let tool = server.tool(name, &signature(effect), Value::Null.digest()).unwrap();
            runtime = runtime.with_tool(name, signature(effect), tool);
        }
        Host { runtime, folder }
    }

    fn has_heard(&self, words: &str) -> bool {
        fs::read_to_string(self.folder.path().join("heard")).unwrap().contains(words)
    }

    fn server_pid(&self) -> Value {
        run(&self.runtime, &call("now")).output("call", "said").unwrap().clone()
    }
}

#[test]
fn one_child_serves_many_runs_from_many_threads() {
    let host = Host::start();
    let pid = host.server_pid();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..20).for_each(|_| assert_eq!(host.server_pid(), pid)));
        }
    });
}

#[test]
fn a_call_that_hangs_holds_up_no_other_run() {
    let host = Host::start();
    let another_is_answered = || host.has_heard("never") && host.server_pid().as_str().is_some();
    assert!(run_and_cancel(&host.runtime, &call("never"), another_is_answered, || ()).is_cancelled());
}

#[test]
fn a_cancelled_read_is_withdrawn_and_the_server_goes_on() {
    let host = Host::start();
    let pid = host.server_pid();
    assert!(run_and_cancel(&host.runtime, &call("never"), || host.has_heard("never"), || ()).is_cancelled());
    wait_until(|| host.has_heard("notifications/cancelled"));
    assert_eq!(host.server_pid(), pid);
}

#[test]
fn a_write_is_left_to_finish() {
    let host = Host::start();
    let let_go = || fs::write(host.folder.path().join("go"), "").unwrap();
    let receipt = run_and_cancel(&host.runtime, &call("later"), || host.has_heard("later"), let_go);
    assert_eq!(receipt.output("call", "said"), Some(&host.server_pid()));
    assert!(!host.has_heard("notifications/cancelled"));
}

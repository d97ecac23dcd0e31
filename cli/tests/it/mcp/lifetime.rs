//! How a server is greeted, and how it is ended.

use rustix::process::{Pid, Signal, kill_process};

use super::canned::{GREETING, PLAIN, RUN, SAID, calling, heard, message, project};
use crate::commands::groups::Grandchild;
use crate::sandbox::{Sandbox, at, text_at};

fn plain() -> Sandbox {
    project(PLAIN, SAID, &calling("read", "said: text"))
}

#[test]
fn the_handshake_offers_the_last_version_that_has_one_and_takes_an_older() {
    let sandbox = plain();
    sandbox.run(RUN, 0);
    assert_eq!(text_at(&heard(&sandbox, "initialize")[0], "protocolVersion"), "2025-11-25");
    sandbox.write("replies/initialize", message("result", &GREETING.replace("2025-06-18", "1999-01-01")));
    sandbox.refuses(RUN, "TOOL_FAILED", &["only version 1999-01-01"]);
}

#[test]
fn a_server_with_no_handshake_is_asked_for_its_versions() {
    let sandbox = plain();
    let refusal = |words: &str| message("error", &format!(r#"{{"code":-32601,"message":"{words}"}}"#));
    sandbox.write("replies/initialize", refusal("no handshake"));
    sandbox.write("replies/server/discover", refusal("nor that"));
    sandbox.refuses(RUN, "TOOL_FAILED", &["did not start: no handshake"]);

    let versions = r#"{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},
        "ttlMs":0,"cacheScope":"private"}"#;
    sandbox.write("replies/server/discover", message("result", versions));
    sandbox.run(RUN, 0);
    assert!(at(&heard(&sandbox, "tools/call")[0], "_meta").canonical().contains("2026-07-28"));
}

/// Its server outlasts its input, and does `on_term` at `SIGTERM`.
fn lingering(on_term: &str, serves: bool) -> (Sandbox, Grandchild) {
    let sandbox = plain();
    let work = if serves { sandbox.read("server.sh") } else { String::new() };
    let script =
        format!("trap '{on_term}' TERM; {}\n{work}\nwhile :; do sleep 100 & wait; done", Grandchild::START);
    sandbox.write("server.sh", script);
    let grandchild = Grandchild::watch(&sandbox);
    (sandbox, grandchild)
}

#[test]
fn a_server_is_asked_to_leave_before_it_is_killed() {
    // The second never leaves.
    for on_term in ["touch flushed; exit", "touch flushed"] {
        let (sandbox, grandchild) = lingering(on_term, true);
        sandbox.run(RUN, 0);
        grandchild.starts().ends();
        assert!(sandbox.path("flushed").exists());
    }
}

#[test]
fn so_is_one_whose_algal_is_killed() {
    let (sandbox, grandchild) = lingering("touch flushed", false);
    // By the time that it is spoken to, its keeper has been started.
    sandbox.write("server.sh", "read -r _\n".to_owned() + &sandbox.read("server.sh"));
    let mut algal = sandbox.command(RUN).spawn().unwrap();
    grandchild.starts();
    kill_process(Pid::from_child(&algal), Signal::KILL).unwrap();
    algal.wait().unwrap();
    grandchild.ends();
    assert!(sandbox.path("flushed").exists());
}

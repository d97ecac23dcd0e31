//! Tools that have no table in `algal.toml`.

use super::canned::{PLAIN, RUN, SAID, calling, heard, project};
use crate::commands::verifies_offline;
use crate::sandbox::{Sandbox, text_at};

fn named(name: &str) -> String {
    PLAIN.replace("\"t\"", &format!("\"{name}\""))
}

fn add(sandbox: &Sandbox, settings: &str) {
    sandbox.write("algal.toml", sandbox.read("algal.toml") + settings);
}

#[test]
fn a_name_leads_to_the_servers_tool_however_that_is_spelled() {
    let source = calling("read", "said: text").replace("s.t", "my-s.high-water");
    for remote in ["high_water", "highWater", "High.Water"] {
        let sandbox = project(&named(remote), SAID, &source);
        sandbox.write("algal.toml", sandbox.read("algal.toml").replace("mcp.s", "mcp.my_s"));
        for line in ["algal check main.algal", "algalc check main.algal"] {
            sandbox.run(line, 0);
        }
        assert!(!sandbox.path("started").exists());
        let ran = sandbox.run(RUN, 0);
        assert_eq!(text_at(&heard(&sandbox, "tools/call")[0], "name"), remote);
        verifies_offline(&sandbox, &ran, "");
    }
}

#[test]
fn a_name_that_leads_to_no_one_tool_is_refused() {
    let source = calling("read", "said: text").replace("s.t", "s.a-b");
    project(PLAIN, SAID, &source).refuses(RUN, "TOOL_UNKNOWN", &["no tool `a-b`; it has `t`"]);
    let twins = project(&[named("a_b"), named("aB")].join(","), SAID, &source);
    twins.refuses(RUN, "INTERFACE_MISMATCH", &["could be `a_b`, `aB`"]);
    twins.write("main.algal", source.replace("s.a-b", "other.a-b"));
    twins.refuses(RUN, "TOOL_UNKNOWN", &["the host has no tool"]);
}

#[test]
fn a_read_is_refused_if_the_server_or_a_table_says_that_it_writes() {
    for (hints, table, words) in [
        (r#"{"readOnlyHint":false}"#, "", "not read-only"),
        (r#"{"destructiveHint":true}"#, "", "destructive"),
        ("{}", "[tools.t]\nmcp = 's'\neffect = 'write'", "it is a `write` tool"),
    ] {
        let tool = PLAIN.replacen('{', &format!(r#"{{"annotations":{hints},"#), 1);
        let sandbox = project(&tool, SAID, &calling("read", "said: text"));
        add(&sandbox, table);
        sandbox.refuses(RUN, "INTERFACE_MISMATCH", &[words]);
        sandbox.write("main.algal", calling("write", "said: text"));
        sandbox.run(RUN, 0);
    }
}

#[test]
fn a_server_may_offer_only_some_tools() {
    let sandbox = project(&[named("t"), named("u")].join(","), SAID, &calling("read", "said: text"));
    add(&sandbox, "tools = ['u']");
    sandbox.refuses(RUN, "TOOL_UNKNOWN", &["the host has no tool \"s.t\""]);
    assert!(!sandbox.path("started").exists());
    sandbox.write("main.algal", calling("read", "said: text").replace("s.t", "s.u"));
    sandbox.run(RUN, 0);
}

#[test]
fn a_process_and_its_evidence_verify_with_no_server() {
    let sandbox = project(PLAIN, SAID, &calling("write", "said: text"));
    sandbox.run("algal process start one main.algal", 0);
    sandbox.write("one.json", sandbox.run("algal process export one", 0).stdout);
    for gone in ["server.sh", "algal.toml"] {
        std::fs::remove_file(sandbox.path(gone)).unwrap();
        sandbox.run("algal process verify one", 0);
        sandbox.run("algal process verify-evidence one.json", 0);
    }
}

//! `--tools` and `--transports`.

use algal_contract::value;

use crate::sandbox::{Sandbox, at, manifest, pure, text_at};

fn registry(exec: &str) -> String {
    let signature =
        r#"{"inputs":{},"outputs":{"height":"json"},"effect":"read","cost":5,"maxOutputBytes":99}"#;
    format!(r#"{{"tide.v1":{{"signature":{signature},"exec":"{exec}"}}}}"#)
}

#[test]
fn a_scripted_tool_runs_and_its_signature_is_enough_to_verify() {
    let sandbox = Sandbox::new();
    sandbox.write("m.json", manifest(r#""cells":[{"id":"tide","kind":"tool","tool":"tide.v1"}]"#));
    sandbox.write("tools/all.json", registry("scripted:tide.json"));
    sandbox.write("tools/tide.json", r#"{"{}": {"height": 4.2}}"#);
    sandbox.refuses("algal run m.json", "TOOL_UNKNOWN", &["m.json", "tide.v1"]);
    let ran = sandbox.run("algal run m.json --tools tools/all.json", 0);
    assert_eq!(at(&ran.json(), "cells.tide.outputs"), value!({ "height": 4.2 }));
    sandbox.write("r.json", ran.stdout);
    for exec in ["scripted:absent.json", "cmd:./absent"] {
        sandbox.write("tools/all.json", registry(exec));
        sandbox.run("algal verify r.json m.json --tools tools/all.json", 0);
    }
    sandbox.write("tools/all.json", registry("python"));
    sandbox.refuses("algal check m.json --tools tools/all.json", "PARSE_FAILED", &["tools/all.json", "exec"]);
}

#[test]
fn the_mailbox_tools_need_no_registry_to_be_admitted() {
    let sandbox = Sandbox::new();
    sandbox.write("m.json", manifest(r#""cells":[{"id":"wait","kind":"tool","tool":"mailbox.receive.v1"}]"#));
    let ports = at(&sandbox.run("algal explain m.json", 0).json(), "cells.wait.inputs");
    assert_eq!(ports, value!({ "mailbox": { "type": "cap", "capability": "mailbox-receive" } }));
}

#[test]
fn a_packed_folder_serves_as_a_transport() {
    let sandbox = Sandbox::new();
    sandbox.write("child.algal", pure("() -> json", "7"));
    let root = text_at(&sandbox.run("algal pack child.algal --out shelf", 0).json(), "root");
    let cells = format!(r#""cells":[{{"id":"child","kind":"organism","manifest":"{root}","via":"near"}}]"#);
    sandbox.write("m.json", manifest(&cells));
    sandbox.write("t.json", r#"{"near": "shelf"}"#);
    sandbox.run("algal check m.json --transports t.json", 0);
    assert!(!sandbox.path(".algal").exists());
    let child = at(&sandbox.run("algal run m.json --transports t.json", 0).json(), "cells.child");
    assert_eq!((at(&child, "via"), at(&child, "outputs.result")), ("near".into(), 7.into()));
}

//! `--json`, and the flags that tell `diagram` what a manifest names.

use crate::sandbox::{INBOX, INBOX_RUN, Sandbox, at};

#[test]
fn json_changes_nothing_where_it_is_the_default() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("run.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    let of_programs =
        ["compile", "check", "digest", "explain", "dependencies", "envelope", "lock", "pack", "tool-def"];
    let others = [
        &format!("algalc compile {INBOX}"),
        &format!("algal run {INBOX_RUN}"),
        &format!("algal verify run.json {INBOX}"),
        &format!("algal fmt --check {INBOX}"),
        "algal inspect run.json --format json",
        "algal diff run.json run.json",
        "algal process list",
        "algal process pending",
        "algal mailbox list",
        "algal store put run.json",
        "algal runs",
        "algal doctor",
        "algal version",
    ];
    for line in
        of_programs.map(|name| format!("algal {name} {INBOX}")).into_iter().chain(others.map(Into::into))
    {
        assert_eq!(sandbox.run(&format!("{line} --json"), 0).json(), sandbox.run(&line, 0).json(), "{line}");
    }
}

#[test]
fn json_chooses_that_format_or_is_refused() {
    let sandbox = Sandbox::with_examples();
    for line in
        ["algal --json diagram --", "algal diagram --json", "algalc diagram --json", "algalc --json check"]
    {
        let [short, long] = [line.into(), line.replace(" --json", "").replace(" --", "") + " --format json"];
        assert_eq!(
            sandbox.run(&format!("{short} {INBOX}"), 0).json(),
            sandbox.run(&format!("{long} {INBOX}"), 0).json()
        );
    }
    for line in
        ["run a.algal --format text", "report a.json --source a.algal", "fmt a.algal", "completions zsh"]
    {
        sandbox.refuses(&format!("algal {line} --json"), "PARSE_FAILED", &["usage: "]);
    }
    assert!(sandbox.run("algalc check --json --format sarif", 2).stderr.contains("--json"));
}

#[test]
fn modules_give_a_diagram_the_ports_of_children() {
    let sandbox = Sandbox::with_examples();
    sandbox.run(&format!("algal compile {INBOX} --out main.json"), 0);
    sandbox
        .write("modules/draft.algal.json", sandbox.run("algal compile examples/inbox/draft.algal", 0).stdout);
    for binary in ["algal", "algalc"] {
        let nodes = |flags| {
            at(&sandbox.run(&format!("{binary} diagram main.json --json {flags}"), 0).json(), "nodes")
        };
        let is_untyped = |flags| nodes(flags).canonical().contains(r#""type":null"#);
        assert!(is_untyped("") && !is_untyped("--modules modules"));
    }
}

#[test]
fn a_registry_gives_a_diagram_the_ports_of_tools() {
    let sandbox = Sandbox::new();
    let cell = r#""cells":[{"id":"tide","kind":"tool","tool":"tide.v1"}]"#;
    sandbox.write("main.json", crate::sandbox::manifest(cell));
    let signature =
        r#"{"inputs":{},"outputs":{"height":"json"},"effect":"read","cost":5,"maxOutputBytes":64}"#;
    sandbox.write("tools.json", format!(r#"{{"tide.v1":{{"signature":{signature},"exec":"cmd:false"}}}}"#));
    let drawn = |flags| sandbox.run(&format!("algal diagram main.json --json {flags}"), 0).stdout;
    assert!(!drawn("").contains("height") && drawn("--tools tools.json").contains("height"));
}

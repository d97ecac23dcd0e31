//! `algal envelope` and `algal dependencies`.

use algal_contract::{Value, json, value};

use crate::sandbox::{INBOX, INBOX_RUN, Sandbox, at, manifest, pure, repository, text_at};

const NOTIFY: &str = r#""cells":[
    {"id":"in","kind":"input","outputs":{"to":{"type":"cap","capability":"mailbox-send"}}},
    {"id":"note","kind":"slot","name":"note","mode":"read"},
    {"id":"send","kind":"tool","tool":"mailbox.send.v1"},
    {"id":"more","kind":"spawn"}],
  "edges":[
    {"from":{"cell":"in","port":"to"},"to":{"cell":"send","port":"mailbox"}},
    {"from":{"cell":"note","port":"data"},"to":{"cell":"send","port":"message"}},
    {"from":{"cell":"note","port":"data"},"to":{"cell":"more","port":"manifest"}}]"#;

/// One member of each row of a list.
pub(crate) fn column(report: &Value, list: &str, member: &str) -> Value {
    at(report, list).as_list().unwrap().iter().map(|row| at(row, member)).collect()
}

#[test]
fn source_and_its_bundle_have_one_envelope() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("bundle.json", sandbox.run(&format!("algal pack {INBOX}"), 0).stdout);
    let envelope = sandbox.run(&format!("algal envelope {INBOX} --capability mailbox-send"), 0).json();
    assert_eq!(at(&envelope, "work.agentCalls"), value!({ "structural": 4, "bound": 4 }));
    assert_eq!(at(&envelope, "work.units.bound"), at(&envelope, "budgets.maxWork"));
    assert_eq!(column(&envelope, "capabilities", "verdict"), value!(["cannot"]));
    assert_eq!(sandbox.run("algal envelope bundle.json --capability mailbox-send", 0).json(), envelope);
    assert!(!sandbox.path(".algal").exists());
}

#[test]
fn a_spawn_opens_the_envelope() {
    let sandbox = Sandbox::new();
    sandbox.write("m.json", manifest(NOTIFY));
    let envelope = sandbox.run("algal envelope m.json --capability other,mailbox-send", 0).json();
    let closure = value!({ "closed": false, "cells": ["more"], "mintable": ["mailbox-send"], "consumable": ["mailbox-send"] });
    assert_eq!(at(&envelope, "closure"), closure);
    assert_eq!(column(&envelope, "capabilities", "verdict"), value!(["can", "unknown"]));
    assert_eq!(
        at(&envelope, "tools"),
        value!([{ "name": "mailbox.send.v1", "effect": "write", "cells": ["send"] }])
    );
    assert_eq!(at(&envelope, "slots"), value!([{ "name": "note", "readers": ["note"], "writers": [] }]));
    assert_eq!(
        [at(&envelope, "work.steps.open"), at(&envelope, "work.steps.bound")],
        [value!(true), value!(256)]
    );
    assert!(sandbox.run("algal envelope m.json --format text", 0).stdout.contains("no limit"));
    sandbox.refuses("algal envelope m.json --capability Mail", "PARSE_FAILED", &["usage: ", "Mail"]);
}

#[test]
fn a_report_never_replaces_an_input() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("tools.json", "{}");
    sandbox.write("run.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    for line in [
        format!("algal envelope {INBOX} --tools tools.json --out tools.json"),
        format!("algal dependencies {INBOX} --out examples/inbox/draft.algal"),
        format!("algal dependencies {INBOX} --receipt run.json --out run.json"),
    ] {
        sandbox.refuses(&line, "PARSE_FAILED", &["also an input"]);
    }
    let text = format!("algal envelope {INBOX} --format text");
    assert_eq!(sandbox.run(&format!("{text} --out report.txt"), 0).stdout, "");
    assert_eq!(sandbox.read("report.txt"), sandbox.run(&text, 0).stdout);
}

#[test]
fn calls_name_the_imported_file_even_when_two_share_a_digest() {
    let sandbox = Sandbox::new();
    for name in ["a.algal", "lib/b.algal", "spare.algal"] {
        sandbox.write(name, pure("() -> text", r#""hi""#));
    }
    let imports =
        "import a from \"./a.algal\"\nimport b from \"./lib/b.algal\"\nimport c from \"./spare.algal\"\n";
    let body = "program p(x: json) -> text {\n  budget { max_agent_calls: 0 }\n  let y = call b using {}\n  \
                return if x { call a using {} } else { y }\n}\n";
    sandbox.write("main.algal", [imports, body].concat());
    let report = sandbox.run("algal dependencies main.algal", 0).json();
    assert_eq!(column(&report, "sourceUnits", "calledFromEntry"), value!([true, true, true, false]));
    assert_eq!(column(&report, "occurrences", "generated"), value!([false, false, true, false]));
    assert_eq!(text_at(&report, "occurrences.1.source"), "lib/b.algal");
    assert_eq!(text_at(&report, "occurrences.3.source"), "a.algal");
    assert_eq!(at(&report, "occurrences.2.caller.span.start.line"), value!(7));
    assert_eq!(at(&report, "counts.uniqueModules"), value!(3));
    assert!(sandbox.run("algal dependencies main.algal --format text", 0).stdout.contains("never called"));
}

#[test]
fn the_shares_of_a_run_add_up_and_fit_the_estimate() {
    let sandbox = Sandbox::with_examples();
    for (example, status, invocations) in
        [("inbox", 0, value!([1, 1, 2])), ("failing-division", 1, value!([1, 2]))]
    {
        let folder = format!("examples/{example}");
        let run = format!(
            "algal run {folder}/main.algal --args {folder}/args.json --responses examples/inbox/responses.json"
        );
        sandbox.write("run.json", sandbox.run(&run, status).stdout);
        let line = format!("algal dependencies {folder}/main.algal --receipt run.json --estimate");
        let report = sandbox.run(&line, 0).json();
        let figures = |list, member| -> Vec<u64> {
            column(&report, list, member).as_list().unwrap().iter().map(|n| n.as_u64().unwrap()).collect()
        };
        assert_eq!(column(&report, "execution.occurrences", "invocations"), invocations);
        let own: u64 = figures("execution.occurrences", "work.self").iter().sum();
        assert_eq!(Value::from(own), at(&report, "execution.work.units"));
        let most = figures("estimate.occurrences", "maxWork.units");
        assert!(
            figures("execution.occurrences", "work.inclusive")
                .iter()
                .zip(&most)
                .all(|(spent, most)| spent <= most)
        );
    }
}

#[test]
fn receipts_and_bundles_of_another_program_are_refused() {
    let sandbox = Sandbox::with_examples();
    let receipt = sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout;
    let bundle = sandbox.run(&format!("algal pack {INBOX}"), 0).json();
    let root = text_at(&bundle, "root");
    let only_root = value!({ "manifests": algal_contract::Map::new().with(&root, at(&bundle, &format!("manifests.{root}"))) });
    sandbox.write("run.json", &receipt);
    sandbox.write("edited.json", receipt.replace("sorry", "happy"));
    sandbox.write("bundle.json", bundle.canonical());
    sandbox.write(
        "part.json",
        Value::from(bundle.as_map().unwrap().with("manifests", at(&only_root, "manifests"))).canonical(),
    );
    let (inbox, quote) =
        (format!("algal dependencies {INBOX}"), "algal dependencies examples/quote/main.algal");
    assert_eq!(
        at(&sandbox.run(&format!("{inbox} --bundle bundle.json"), 0).json(), "bundle.manifests"),
        value!(2)
    );
    sandbox.refuses(&format!("{quote} --receipt run.json"), "DIGEST_MISMATCH", &["run.json", &root]);
    sandbox.refuses(&format!("{quote} --bundle bundle.json"), "DIGEST_MISMATCH", &["bundle.json", &root]);
    sandbox.refuses(&format!("{inbox} --receipt edited.json"), "DIGEST_MISMATCH", &["edited.json"]);
    sandbox.refuses(&format!("{inbox} --bundle part.json"), "STORE_MISS", &["organism:draft"]);
    sandbox.refuses("algal dependencies bundle.json", "PARSE_FAILED", &["usage: ", ".algal"]);
}

#[test]
fn every_recorded_project_has_its_recorded_files_and_modules() {
    let sandbox = Sandbox::new();
    let mut checked = 0;
    for folder in std::fs::read_dir(repository().join("spec/conformance/source")).unwrap() {
        let folder = folder.unwrap().path();
        let expected = json::parse(std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        if at(&expected, "files") == value!(1) {
            continue;
        }
        let mut command = sandbox.command("algal dependencies --source-root");
        let report =
            crate::sandbox::Ran::of(command.arg(&folder).arg(folder.join(text_at(&expected, "entry"))), 0)
                .json();
        let modules = at(&expected, "modules").as_map().unwrap().len();
        assert_eq!(at(&report, "counts.sourceUnits"), at(&expected, "files"), "{}", folder.display());
        assert_eq!(at(&report, "counts.dependencyModules"), modules.into(), "{}", folder.display());
        for call in at(&report, "occurrences").as_list().unwrap() {
            let is_wrapper = call.get("caller").and_then(|caller| caller.get("span")).is_some();
            assert!(call.get("source").is_some() || is_wrapper, "{}: {call}", folder.display());
        }
        checked += 1;
    }
    assert!(checked > 20, "only {checked} projects");
}

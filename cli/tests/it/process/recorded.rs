//! Migrating what the reference has recorded. The objects are its own, from the vectors of evidence, and only their
//! places in the tree and the head's file come from its description.

use algal_contract::{Map, value};

use super::*;
use crate::sandbox::{at, repository};

fn members(evidence: &Value, part: &str) -> Map {
    at(evidence, part).as_map().unwrap().clone()
}

/// Gives the process's name.
fn lay_out(sandbox: &Sandbox, evidence: &Value) -> String {
    for (part, folder) in [
        ("records", "values"),
        ("receipts", "runs"),
        ("program.manifests", "manifests"),
        ("program.values", "values"),
    ] {
        for (digest, object) in members(evidence, part).iter() {
            sandbox
                .write(&format!(".algal/{folder}/{}.json", &digest["sha256:".len()..]), object.canonical());
        }
    }
    let head = text_at(evidence, "head");
    let name = text_at(evidence, &format!("records.{head}.name"));
    let file = value!({ "contract": "algal.process-head.v1", "name": &name, "record": head });
    sandbox.write(&format!(".algal/processes/{name}/head.json"), file.canonical());
    name
}

/// The host's own tools, which fail if they are called.
fn registry(evidence: &Value) -> Value {
    let tools = members(evidence, "tools");
    let own = tools.iter().filter(|(name, _)| !name.starts_with("mailbox."));
    Map::from_iter(
        own.map(|(name, signature)| (name.clone(), value!({ "signature": signature, "exec": "cmd:false" }))),
    )
    .into()
}

#[test]
fn each_of_its_processes_migrates_verifies_and_exports_the_same_history() {
    let vectors = fs::read_to_string(repository().join("spec/conformance/evidence.jsonl")).unwrap();
    let vectors = vectors.lines().map(|line| json::parse(line).unwrap());
    let sound = Vec::from_iter(vectors.filter(|it| at(it, "expect.ok") == true.into()));
    assert!(sound.len() >= 18);
    for vector in sound {
        let (sandbox, case) = (Sandbox::new(), text_at(&vector, "name"));
        let evidence = json::parse(text_at(&vector, "text")).unwrap();
        let name = lay_out(&sandbox, &evidence);
        sandbox.write("tools.json", registry(&evidence).canonical());

        let verified = sandbox.run(&format!("algal process verify {name} --tools tools.json"), 0).json();
        for key in ["ok", "digest", "generations", "receipts"] {
            assert_eq!(at(&verified, key), at(&vector, &format!("expect.report.{key}")), "{case}: {key}");
        }
        assert!(sandbox.path(".algal/store-v1/values").exists() && !sandbox.path(".algal/values").exists());
        sandbox.run("algal store check", 0);
        let listed = sandbox.run("algal process list", 0).json();
        assert_eq!(status(&at(&listed, "processes.0")), text_at(&vector, "expect.report.status"), "{case}");

        // Those that are only tolerated hold more than an export would.
        if !case.starts_with("tolerated/") {
            let exported = sandbox.run(&format!("algal process export {name} --tools tools.json"), 0).stdout;
            let exported = json::parse(exported).unwrap();
            for part in ["head", "records", "receipts", "program", "missing"] {
                assert_eq!(at(&exported, part), at(&evidence, part), "{case}: {part}");
            }
        }
    }
}

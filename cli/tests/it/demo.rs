//! `algal demo`.

use std::fs;

use algal_contract::{Value, json, value};

use crate::sandbox::{Ran, Sandbox, at, files_under, text_at};

fn decision(verb: &str, root: &str, report: &Value) -> String {
    let proposal = text_at(report, "proposal.digest");
    format!("algal demo {verb} {root} --proposal {proposal} --action publish-local-report")
}

fn counters(publications: u32) -> Value {
    value!({ "decisions": 1, "proposals": 1, "publications": publications })
}

fn stored(sandbox: &Sandbox, root: &str) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let files = files_under(&sandbox.path(root).join("store"));
    files.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn saved(sandbox: &Sandbox, name: &str) -> Value {
    json::parse(sandbox.read(name)).unwrap()
}

#[test]
fn approval_publishes_the_proposal_once() {
    let sandbox = Sandbox::new();
    let waiting = sandbox.run("algal demo start r", 0).json();
    assert_eq!((text_at(&waiting, "status"), at(&waiting, "counters")), ("waiting".into(), counters(0)));
    assert!(text_at(&waiting, "fixture").contains("No model"));
    assert_eq!(at(&waiting, "proposal.digest"), at(&waiting, "proposal.value").digest().into());
    assert!(!sandbox.path("r/publication.json").exists());

    let approved = sandbox.run(&decision("approve", "r", &waiting), 0).json();
    assert_eq!((text_at(&approved, "status"), at(&approved, "counters")), ("approved".into(), counters(1)));
    assert_eq!(saved(&sandbox, "r/publication.json"), at(&waiting, "proposal.value"));
    assert_eq!(saved(&sandbox, "r/decision.json"), at(&approved, "approval"));
    assert_eq!(saved(&sandbox, "r/report.json"), approved);

    // As if the first had been killed just before its last step.
    fs::remove_file(sandbox.path("r/publication.json")).unwrap();
    let before = stored(&sandbox, "r");
    assert_eq!(sandbox.run(&decision("approve", "r", &waiting), 0).json(), approved);
    sandbox.refuses(&decision("deny", "r", &waiting), "CAPABILITY_DENIED", &["cannot be changed"]);
    assert_eq!(sandbox.run("algal demo inspect r", 0).json(), approved);
    assert_eq!(stored(&sandbox, "r"), before);
}

#[test]
fn a_decision_must_quote_the_proposal_and_the_action() {
    let sandbox = Sandbox::new();
    let [own, other] = ["r", "other"].map(|root| sandbox.run(&format!("algal demo start {root}"), 0).json());
    sandbox.refuses(&decision("approve", "r", &other), "CAPABILITY_DENIED", &["not this demo's proposal"]);
    sandbox.refuses(&(decision("approve", "r", &own) + "s"), "CAPABILITY_DENIED", &["only action"]);
    assert_eq!(sandbox.run("algal demo inspect r", 0).json(), own);
    assert!(!sandbox.path("r/decision.json").exists());

    let denied = sandbox.run(&decision("deny", "r", &own), 0).json();
    assert_eq!((text_at(&denied, "status"), at(&denied, "counters")), ("denied".into(), counters(0)));
    sandbox.refuses(&decision("approve", "r", &own), "CAPABILITY_DENIED", &["cannot be changed"]);
    assert!(!sandbox.path("r/publication.json").exists());
}

#[test]
fn evidence_travels_and_the_folder_does_not() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("algal demo start r", 0).json();
    let evidence = sandbox.run("algal demo export r", 0).stdout;
    assert_eq!(sandbox.read("r/evidence.algal.json"), evidence);

    fs::rename(sandbox.path("r"), sandbox.path("moved")).unwrap();
    sandbox.refuses("algal demo inspect moved", "DIGEST_MISMATCH", &["moved or copied"]);
    Ran::of(sandbox.spawner("cp").args(["-R", "moved", "r"]), 0);
    sandbox.refuses(&decision("approve", "r", &report), "DIGEST_MISMATCH", &["moved or copied"]);

    let elsewhere = Sandbox::new();
    elsewhere.write("e.json", &evidence);
    let verified = elsewhere.run("algal demo verify e.json", 0).json();
    assert_eq!(at(&verified, "digest"), at(&report, "verification.digest"));
    elsewhere.write("e.json", evidence.replace("Faster sync", "Slower sync"));
    elsewhere.run("algal demo verify e.json", 2);
}

#[test]
fn an_executor_is_called_once_and_its_words_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("evidence.json", r#"{"note": "</pre><img src=x> café"}"#);
    sandbox.write("brief.json", r#"{"title":"<script>","summary":"a\u001b[2J","recommendation":"R & D"}"#);
    let mut start = sandbox.command("algal demo start r --evidence evidence.json --format text");
    let shown =
        Ran::of(start.args(["--executor-cmd", "cat >> asked; echo x >> calls; cat brief.json"]), 0).stdout;
    assert!(shown.contains("│ <script>") && !shown.contains('\x1b'), "{shown}");
    assert!(sandbox.read("asked").contains("café") && !sandbox.read("asked").contains("cap:"));

    let approved = sandbox.run(&decision("approve", "r", &saved(&sandbox, "r/report.json")), 0).json();
    assert_eq!((text_at(&approved, "status"), at(&approved, "fixture")), ("approved".into(), Value::Null));
    assert_eq!(sandbox.read("calls"), "x\n");
    let page = sandbox.read("r/report.html");
    for escaped in ["&lt;script&gt;", "&lt;/pre&gt;&lt;img src=x&gt; café", "R &amp; D"] {
        assert!(page.contains(escaped), "no {escaped} in {page}");
    }
    assert!(!page.contains("<script") && !page.contains("<img") && !page.contains("http:"));
}

#[test]
fn an_unusable_brief_fails_the_demo() {
    let sandbox = Sandbox::new();
    let mut start = sandbox.command("algal demo start r");
    let report = Ran::of(start.args(["--executor-cmd", "cat > /dev/null; echo 7"]), 1).json();
    assert_eq!((text_at(&report, "status"), at(&report, "proposal")), ("failed".into(), Value::Null));
    assert!(!text_at(&report, "failure").is_empty());
    assert_eq!(at(&report, "counters"), value!({ "decisions": 0, "proposals": 0, "publications": 0 }));
    assert!(sandbox.read("r/report.html").contains("No brief was drafted."));
    assert_eq!(sandbox.run("algal demo inspect r", 0).json(), report);
}

fn decide_in_store(sandbox: &Sandbox, verb: &str) {
    let proposal =
        text_at(&sandbox.run("algal process pending --dir r/store", 0).json(), "pending.0.proposal");
    sandbox.run(&format!("algal process {verb} review --proposal {proposal} --dir r/store"), 0);
}

#[test]
fn a_decision_made_in_the_store_reaches_the_folder() {
    for (verb, status) in [("approve", "approved"), ("deny", "denied")] {
        let sandbox = Sandbox::new();
        let waiting = sandbox.run("algal demo start r", 0).json();
        decide_in_store(&sandbox, verb);
        let report = sandbox.run("algal demo inspect r", 0).json();
        assert_eq!(text_at(&report, "status"), status);
        assert_eq!(saved(&sandbox, "r/decision.json"), at(&report, "approval"));
        let published =
            sandbox.path("r/publication.json").exists().then(|| saved(&sandbox, "r/publication.json"));
        assert_eq!(published, (verb == "approve").then(|| at(&waiting, "proposal.value")));
    }
}

#[test]
fn an_edited_publication_is_neither_replaced_nor_vouched_for() {
    let sandbox = Sandbox::new();
    let approve = decision("approve", "r", &sandbox.run("algal demo start r", 0).json());
    sandbox.run(&approve, 0);
    sandbox.write("r/publication.json", "{}");
    assert!(sandbox.run(&format!("{approve} --format text"), 0).stdout.contains("is not the proposal"));
    assert_eq!(at(&saved(&sandbox, "r/report.json"), "artifacts.publication"), Value::Null);
    assert_eq!(sandbox.read("r/publication.json"), "{}");
}

#[test]
fn a_brief_that_came_late_is_still_proposed() {
    let sandbox = Sandbox::new();
    Ran::of(sandbox.command("algal demo start r").args(["--executor-cmd", "cat > /dev/null; exit 75"]), 1);
    sandbox.write("answers.json", r#"{"b1-brief": {"title": "T", "summary": "S", "recommendation": "R"}}"#);
    sandbox.run("algal process tick review --dir r/store --responses answers.json", 0);
    let report = sandbox.run("algal demo inspect r", 0).json();
    assert_eq!((text_at(&report, "status"), at(&report, "counters")), ("waiting".into(), counters(0)));
}

#[test]
fn an_abandoned_demo_waits_no_longer() {
    let sandbox = Sandbox::new();
    sandbox.run("algal demo start r", 0);
    sandbox.run("algal process abandon review --dir r/store", 0);
    let report = sandbox.run("algal demo inspect r", 0).json();
    assert_eq!(
        [text_at(&report, "status"), text_at(&report, "failure")],
        ["failed", "the process was abandoned"]
    );
}

#[test]
fn the_folder_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    Ran::of(&mut sandbox.command_after("umask 022", "algal demo start r"), 0);
    assert_eq!(fs::metadata(sandbox.path("r")).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn the_offered_command_works_in_a_shell_whatever_the_folder_is_called() {
    let sandbox = Sandbox::new();
    let root = "it's <a> $HOME é";
    let shown = Ran::of(sandbox.command("algal demo start --format text").arg(root), 0).stdout;
    let line = shown.lines().find(|line| line.contains("demo approve")).unwrap();
    assert_eq!(text_at(&Ran::of(sandbox.spawner("sh").args(["-c", line]), 0).json(), "status"), "approved");
    assert!(!sandbox.read(&format!("{root}/report.html")).contains("<a>"));
}

#[test]
fn bad_input_makes_no_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("long.json", format!("\"{}\"", "a".repeat(8_191)));
    sandbox.write("deep.json", "[".repeat(20) + &"]".repeat(20));
    sandbox.write("wide.json", format!("[{}0]", "0,".repeat(512)));
    for file in ["long.json", "deep.json", "wide.json"] {
        sandbox.refuses(&format!("algal demo start r --evidence {file}"), "BUDGET_EXHAUSTED", &[file]);
    }
    sandbox.write("used/keep", "");
    sandbox.refuses("algal demo start used", "IO_FAILED", &["new folder"]);
    sandbox.refuses("algal demo prove used", "IO_FAILED", &["new folder"]);
    sandbox.refuses("algal demo inspect used", "IO_FAILED", &["demo start"]);
    sandbox.refuses("algal demo start r/below", "IO_FAILED", &["new folder"]);
    sandbox.refuses("algal demo start used/../r", "PARSE_FAILED", &["`..`"]);
    sandbox.refuses("algal demo start r --dir .algal", "PARSE_FAILED", &["--dir"]);
    sandbox.refuses("algal demo start r --responses absent.json", "PARSE_FAILED", &["absent.json"]);
    assert!(!sandbox.path("r").exists());
}

#[test]
fn the_proof_kills_and_recovers_with_no_project_and_no_other_program() {
    let sandbox = Sandbox::new();
    sandbox.write("algal.toml", "this is not TOML");
    let proof = Ran::of(sandbox.command("algal demo prove p").env("PATH", ""), 0).json();
    assert_eq!(saved(&sandbox, "p/proof.json"), proof);
    for (path, expected) in [
        ("ok", true.into()),
        ("approval.duplicateApprovalSameHead", true.into()),
        ("denial.publications", 0.into()),
        ("repairCrash", Value::Null),
        ("portable.sourceMovedAway", true.into()),
        ("readCrash.ownedChildKilledAndJoined", true.into()),
        ("readCrash.status", "complete".into()),
        ("readCrash.journalAfter.effects.1.record.attempt", 1.into()),
        ("writeCrash.refusal.code", "RECOVERY_BLOCKED".into()),
        ("writeCrash.verification.status", "uncertain".into()),
        (
            "writeCrash.counters",
            value!({ "prefixPublications": 1, "pendingWritePublications": 1, "scheduledTicks": 0 }),
        ),
    ] {
        assert_eq!(at(&proof, path), expected, "{path}");
    }
    sandbox.run("algal demo verify p/portable.algal.json", 0);
}

//! `--executor-cmd` and `--executors`.

use algal_contract::{json, value};

use super::{BRIEF, effect, error, verifies_offline};
use crate::sandbox::{Ran, Sandbox, at, text_at};

const RUN: &str = "algal run main.algal --arg note=tide";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", BRIEF);
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, line: &str, command: &str, status: i32) -> Ran {
    Ran::of(sandbox.command(line).args(["--executor-cmd", command]), status)
}

#[test]
fn an_answer_is_recorded_with_the_references_digests() {
    let sandbox = project();
    sandbox.write("answer.sh", "#!/bin/sh\ncat > started; echo chatter >&2; echo '\"Early tide.\"'");
    Ran::of(sandbox.spawner("chmod").args(["+x", "answer.sh"]), 0);
    let ran = run(&sandbox, RUN, "./answer.sh", 0);
    let request = json::parse(sandbox.read("started")).unwrap();
    assert_eq!(sandbox.read("started"), request.canonical());
    let expected = value!({
        "configurationDigest": "sha256:869e95bac2a0be4c018427fc392409691bec2293eed1218e77aeeca7bedbf4dd",
        "executor": "cmd:sha256:cef87030b232cff59e57f052d5f7e5bd0fbf434476f3229ac747168d53274cf5",
        "output": "Early tide.",
        "requestDigest": request.digest().to_string(),
        "retryable": false,
    });
    assert_eq!(effect(&ran), expected);
    assert!(!ran.stderr.contains("chatter"));
    verifies_offline(&sandbox, &ran, "");
}

#[test]
fn each_failure_has_its_code_and_keeps_diagnostics_out_of_the_receipt() {
    let overrun = "BUDGET_EXHAUSTED: executor response unavailable; external completion uncertain";
    let sandbox = project();
    for (command, recorded, told) in [
        ("yes", overrun, "more than 1048576 bytes to stdout"),
        (
            "kill -9 $$",
            "EFFECT_FAILED: executor terminated by signal; external completion uncertain",
            "killed",
        ),
        ("echo no quota >&2; exit 3", "EFFECT_FAILED: executor exited 3; diagnostics withheld", "no quota"),
        ("./absent", "EFFECT_UNBOUND: executor exited 127; diagnostics withheld", "absent"),
        ("echo Early tide.", "EFFECT_UNPARSEABLE: executor stdout is not JSON", "double quotes"),
        (r#"printf '"\377"'"#, "EFFECT_UNPARSEABLE: executor stdout is not JSON", "one JSON value"),
        ("true", "EFFECT_UNPARSEABLE: executor stdout is not JSON", "one JSON value"),
    ] {
        let ran = run(&sandbox, RUN, &format!("touch started; {command}"), 1);
        assert_eq!(error(&ran), recorded, "{command}");
        assert_eq!(at(&effect(&ran), "retryable"), false.into());
        assert!(ran.stderr.contains(told) && !ran.stdout.contains(told), "{command}: {}", ran.stderr);
        verifies_offline(&sandbox, &ran, "");
    }
}

#[test]
fn a_timeout_is_part_of_the_executors_identity() {
    let ran = run(&project(), &format!("{RUN} --executor-timeout-ms 50"), "sleep 600", 1);
    assert_eq!(error(&ran), "BUDGET_EXHAUSTED: command cancelled or timed out");
    let id = value!({ "command": "sleep 600", "options": { "timeoutMs": 50 } }).digest();
    assert_eq!(text_at(&effect(&ran), "executor"), format!("cmd:{id}"));
}

#[test]
fn exit_75_suspends_and_resume_asks_the_same_again() {
    let sandbox = project();
    let suspended = run(&sandbox, RUN, "cat > first; exit 75", 1);
    assert_eq!(text_at(&suspended.json(), "outcome"), "suspended");
    assert_eq!(error(&suspended), "EFFECT_SUSPENDED: executor asked the host to suspend the run");
    sandbox.write("paused.json", &suspended.stdout);
    let resumed = run(&sandbox, "algal resume paused.json main.algal", "cat > second; echo '\"Now.\"'", 0);
    assert_eq!(text_at(&effect(&resumed), "output"), "Now.");
    assert_eq!(sandbox.read("first"), sandbox.read("second"));
    verifies_offline(&sandbox, &resumed, "");
}

#[test]
fn a_named_executor_is_recorded_by_its_name() {
    let sandbox = project();
    sandbox.write("executors.json", value!({ "local": "echo '\"Hi.\"'" }).canonical());
    let effect = effect(&sandbox.run(&format!("{RUN} --executors executors.json"), 0));
    assert_eq!([text_at(&effect, "executor"), text_at(&effect, "output")], ["local", "Hi."]);
}

//! Receipts and processes of format version 1 that no run makes any more. `released/` holds them as they were written.

use super::*;

fn released(script: &str) -> Sandbox {
    let sandbox = project("", script);
    sandbox.write("main.algal", include_str!("released/main.algal"));
    sandbox
}

#[test]
fn a_run_that_went_on_with_no_model_and_after_an_uncertain_write_verifies() {
    let receipt = json::parse(include_str!("released/handled.json")).unwrap();
    assert_eq!(
        [text_at(&receipt, "outcome"), text_at(&receipt, "effects.0.executor")],
        ["complete", "unbound"]
    );
    assert!(text_at(&receipt, "effects.1.error.message").contains("uncertain"));
    verifies(&released(PAID), &receipt);
}

#[test]
fn a_write_that_waited_is_sent_again_with_the_key_that_it_had() {
    let sandbox = released(PAID);
    verifies(&sandbox, &json::parse(include_str!("released/waiting.json")).unwrap());
    verifies(&sandbox, &sandbox.run("algal resume run.json main.algal", 0).json());
    let [call] = &payments(&sandbox)[..] else { panic!("one call") };
    assert_eq!(call.get("idempotencyKey"), call.get("requestDigest"));
}

/// Its process `killed` handled a missing executor and was killed after sending mail, and `partial` was created with no argument.
fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    let files = json::parse(include_str!("released/store.json")).unwrap();
    for (name, content) in files.as_map().unwrap().iter() {
        sandbox.write(&format!(".algal/{name}"), content.canonical());
    }
    sandbox
}

#[test]
fn a_process_that_had_gone_on_with_no_model_is_recovered() {
    let sandbox = stored();
    let head = text_at(&sandbox.run("algal process inspect killed", 0).json(), "digest");
    sandbox.run(&format!("algal process recover killed --expected-intent {head}"), 0);
    assert_eq!(status(&sandbox, "killed"), "complete");
    sandbox.run("algal process verify killed", 0);
}

#[test]
fn a_process_that_lacks_an_argument_does_not_start() {
    stored().refuses("algal process tick partial", "INPUT_MISSING", &["`x`"]);
}

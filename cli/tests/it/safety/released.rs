//! Receipts of format version 1 that no run makes any more. `released/` holds them as they were written.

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

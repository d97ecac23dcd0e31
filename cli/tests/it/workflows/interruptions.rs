//! A repair that is killed, or loses what it needs.

use super::*;

const COUNTED: &str = "echo $ALGAL_OPERATION_KEY >> $HERE/launches; echo 2 > sum.txt";

fn launches(sandbox: &Sandbox) -> usize {
    std::fs::read_to_string(sandbox.path("launches")).unwrap_or_default().lines().count()
}

fn settle(sandbox: &Sandbox, how: &str) -> Value {
    shell(sandbox, &format!("$ALGAL process settle a {how}"));
    sandbox.run("algal repair inspect a", 0).json()
}

#[test]
fn a_kill_at_any_durable_step_never_launches_the_agent_twice() {
    let mut uncertain = 0;
    for step in 1.. {
        let sandbox = project();
        let killed =
            start(&sandbox, "a", COUNTED, &[]).env("ALGAL_CRASH_AT", step.to_string()).output().unwrap();
        if killed.status.success() {
            break;
        }
        assert_eq!(killed.status.code(), Some(137));
        let before = launches(&sandbox);
        start(&sandbox, "a", COUNTED, &[]).output().unwrap();
        let mut packet = sandbox.run("algal repair inspect a", 0).json();
        if packet.get("key").is_some() {
            assert_eq!((launches(&sandbox), at(&packet, "action")), (before, Value::Null));
            packet = settle(
                &sandbox,
                if before == 0 { "--not-done" } else { r#"--done '{"ending":"finished"}'"# },
            );
            uncertain += 1;
        }
        assert_eq!((text_at(&packet, "action"), launches(&sandbox)), ("review".into(), 1), "step {step}");
        sandbox.run("algal repair verify a", 0);
    }
    assert!(uncertain >= 1);
}

#[test]
fn an_unknown_outcome_waits_for_a_person() {
    let (sandbox, dies) = (project(), format!("{COUNTED}; kill -9 $$"));
    for _ in 0..2 {
        let ran = Ran::of(&mut start(&sandbox, "a", &dies, &["--rounds", "3"]), 2);
        assert_eq!(text_at(&ran.json(), "status"), "uncertain");
        assert!(ran.stderr.contains("algal process settle a --key sha256:"), "{}", ran.stderr);
    }
    shell(
        &sandbox,
        "$ALGAL process schedule; ! $ALGAL repair resume a; $ALGAL repair report a; $ALGAL repair verify a",
    );
    sandbox.refuses("algal repair patch a", "EFFECT_SUSPENDED", &["uncertain"]);
    assert_eq!(each(&settle(&sandbox, "--failed"), "reasons", "code"), ["agent"]);
    assert_eq!(launches(&sandbox), 1);
}

#[test]
fn an_adapter_settles_a_launch_by_its_key() {
    let lookup = "grep -qx $ALGAL_OPERATION_KEY $HERE/launches && cat $HERE/state";
    for (state, status) in [("done\r\n", 0), ("failed\n", 1)] {
        let (sandbox, ran) = with_enough_time(|limit| {
            let (sandbox, agent) = (project(), format!("{COUNTED}; touch $HERE/worked; sleep 600"));
            sandbox.write("state", "running");
            let flags = ["--lookup", lookup, "--agent-timeout", &format!("{}s", limit.div_ceil(1000))];
            let ran = Ran::of(&mut start(&sandbox, "a", &agent, &flags), 2);
            sandbox.path("worked").exists().then_some((sandbox, ran))
        });
        assert!(ran.stderr.contains("it said `running`"), "{}", ran.stderr);
        sandbox.write("state", state);
        Ran::of(&mut isolated(&sandbox, sandbox.command("algal repair resume a")), status);
        assert_eq!(launches(&sandbox), 1);
        assert!(sandbox.run("algal process inspect a --format text", 0).stdout.contains("by lookup"));
    }
}

#[test]
fn a_repository_that_is_away_is_waited_for() {
    let sandbox = project();
    let ran = Ran::of(&mut start(&sandbox, "a", &format!("{COUNTED}; mv $HERE/repo $HERE/away"), &[]), 2);
    assert!(
        text_at(&ran.json(), "obstacle").contains("git clone")
            && ran.stderr.contains("algal repair resume a")
    );
    shell(&sandbox, "mv away repo; $ALGAL repair resume a");
    assert_eq!(launches(&sandbox), 1);
}

#[test]
fn the_proof_has_a_repair() {
    let proof = Sandbox::new().run("algal demo prove p", 0).json();
    assert_eq!(at(&proof, "repairCrash.launches"), 1.into());
    assert_eq!(text_at(&proof, "repairCrash.packet.action"), "review");
}

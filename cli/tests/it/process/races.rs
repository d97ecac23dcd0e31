//! Eight real commands at once on one process.

use std::thread;

use super::*;

/// A call that begins while another is at work leaves a mark.
const ALONE: &str = "mkdir inside || touch overlapped; sleep 0.05; rmdir inside";

/// Starts eight commands together, taking `lines` in turn, and gives how many succeeded.
fn race(sandbox: &Sandbox, lines: &[&str]) -> usize {
    let outputs: Vec<_> = thread::scope(|scope| {
        let run = |line| scope.spawn(move || sandbox.command(line).output().unwrap());
        let racers: Vec<_> = lines.iter().copied().cycle().take(8).map(run).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    for output in &outputs {
        assert!(matches!(output.status.code(), Some(0..=2)), "{output:?}");
    }
    assert!(!sandbox.path("overlapped").exists());
    outputs.iter().filter(|output| output.status.success()).count()
}

#[test]
fn racing_ticks_approvals_and_recoveries_repeat_nothing() {
    let sandbox = project(NOTICE);
    let calm = project(NOTICE);
    let approve = answer("approve", &calm.run(START, 0).json());
    let intent = text_at(&calm.run(&approve, 0).json(), "process.previous");
    let (tick, recover) = (
        format!("algal process tick notice {HOST}"),
        format!("algal process recover notice --expected-intent {intent} {HOST}"),
    );
    tool_then(&sandbox, ALONE);
    assert_eq!(race(&sandbox, &[START]), 1);
    assert_eq!(posts(&sandbox), ["Pier closed."]);
    // A round in which a tick wins only waits again.
    for _ in (0..16).take_while(|_| status(&inspect(&sandbox)) != "complete") {
        race(&sandbox, &[&approve, &tick, &recover]);
    }
    assert_eq!(status(&inspect(&sandbox)), "complete");
    assert_eq!(posts(&sandbox), ["Pier closed.", "published"]);
    assert_eq!(logged(&sandbox, "asks").len(), 1);
    sandbox.run("algal process verify notice", 0);
}

#[test]
fn one_of_many_recoveries_repeats_the_read() {
    let sandbox = project(&NOTICE.replace("write tool", "read tool"));
    let approve = answer("approve", &sandbox.run(START, 0).json());
    tool_then(&sandbox, KILL);
    killed(&sandbox, &approve);
    tool_then(&sandbox, ALONE);
    let (recover, tick) = (recover(&inspect(&sandbox)), format!("algal process tick notice {HOST}"));
    for _ in (0..16).take_while(|_| status(&inspect(&sandbox)) != "complete") {
        race(&sandbox, &[&recover, &approve, &recover, &tick]);
    }
    assert_eq!((status(&inspect(&sandbox)).as_str(), logged(&sandbox, "posts").len()), ("complete", 3));
}

#[test]
fn of_opposite_decisions_only_one_counts() {
    let sandbox = project(NOTICE);
    let waiting = sandbox.run(START, 0).json();
    let [approve, deny] = ["approve", "deny"].map(|verb| answer(verb, &waiting));
    assert!(race(&sandbox, &[&approve, &deny]) >= 1);
    let (won, lost) = if posts(&sandbox).len() == 2 { (approve, deny) } else { (deny, approve) };
    assert_eq!(status(&sandbox.run(&won, 0).json()), "complete");
    sandbox.refuses(&lost, "CAPABILITY_DENIED", &["cannot be changed"]);
}

#[test]
fn a_message_goes_to_one_receiver() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    sandbox.write("one.json", "1");
    for _ in 0..3 {
        sandbox.run(&format!("algal mailbox send {} one.json", text_at(&mailbox, "send")), 0);
    }
    assert_eq!(race(&sandbox, &[&format!("algal mailbox receive {}", text_at(&mailbox, "receive"))]), 3);
}

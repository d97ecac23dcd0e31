//! Timers, deliveries, budgets and the hand-over to a repair.

use algal_contract::value;

use super::*;

const GH: &str = r#"#!/bin/sh
cd "$(dirname "$0")"
[ "$1" = api ] || exit 0
printf 'HTTP/2.0 200 OK\n\r\n'
case $2 in
  */pulls/7) echo >> polls; cat pull.json ;;
  */check-runs*) cat runs.json ;;
  */status*) echo '{"sha": "", "total_count": 0, "statuses": []}' ;;
  */reviews* | */rules/*) echo '[]' ;;
  */branches/*) echo '{}' ;;
  graphql) echo '{"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": [], "pageInfo": {"hasNextPage": false}}}}}}' ;;
esac
"#;
const START: &str = "algal shepherd start pr --repo o/r --pr 7 --gh ./gh";

/// The pull request is at the HEAD of `repo`, and has `count` checks in this state.
fn set(sandbox: &Sandbox, count: usize, state: &str) {
    let head = shell(sandbox, "git -C repo rev-parse HEAD");
    let pull = value!({
        "title": "<b>Sum</b>", "html_url": "https://git.example/o/r/pull/7", "state": "open", "merged": false,
        "mergeable": true, "mergeable_state": "clean",
        "head": { "sha": head.as_str(), "ref": "fix" }, "base": { "sha": "ba5e", "ref": "main" },
    });
    let run = |id: usize| {
        value!({
            "id": id, "head_sha": head.as_str(), "name": format!("test (linux, {id})"), "app": { "id": 15368 },
            "status": "completed", "conclusion": state, "html_url": format!("https://git.example/o/r/runs/{id}"),
        })
    };
    sandbox.write("pull.json", pull.canonical());
    sandbox.write(
        "runs.json",
        value!({ "total_count": count, "check_runs": (0..count).map(run).collect::<Value>() }).canonical(),
    );
}

fn github(state: &str) -> Sandbox {
    let sandbox = project();
    sandbox.write("gh", GH);
    shell(&sandbox, "chmod +x gh");
    set(&sandbox, 1, state);
    sandbox
}

/// The packet's action, and how often GitHub has been polled. A poll reads the pull request twice.
fn stands(sandbox: &Sandbox, line: &str, status: i32) -> (String, usize) {
    let packet = sandbox.run(line, status).json();
    (text_at(&packet, "action"), sandbox.read("polls").len() / 2)
}

#[test]
fn only_the_timer_or_a_new_delivery_leads_to_a_poll() {
    let sandbox = github("queued");
    let start = format!("{START} --interval 1h");
    for line in [&*start, &start, "algal shepherd tick pr", "algal shepherd inspect pr"] {
        assert_eq!(stands(&sandbox, line, 0), ("wait".into(), 1));
    }
    assert_eq!(at(&sandbox.run("algal process schedule", 0).json(), "ticks"), 0.into());
    assert!(sandbox.run("algal process inspect pr --format text", 0).stdout.contains("sleeping until"));
    for (delivery, polls) in [("d1", 2), ("d1", 2), ("d2", 3), ("d1", 3)] {
        assert_eq!(stands(&sandbox, &format!("algal shepherd wake pr --delivery {delivery}"), 0).1, polls);
    }
    set(&sandbox, 1, "success");
    assert_eq!(stands(&sandbox, "algal shepherd wake pr --delivery d3", 0), ("review".into(), 4));
    assert_eq!(stands(&sandbox, "algal shepherd wake pr --delivery d4", 0), ("review".into(), 4));
    let page = sandbox.run("algal shepherd report pr", 0).stdout;
    assert!(page.contains("&lt;b&gt;Sum"), "{page}");
    shell(
        &sandbox,
        "rm gh; $ALGAL shepherd verify pr; $ALGAL shepherd export pr > e; $ALGAL process verify-evidence e",
    );
    assert!(sandbox.read("e").contains(r#""delivery":"d3""#));
    sandbox.refuses("algal repair inspect pr", "CAPABILITY_DENIED", &["`pr`", "not started as a repair"]);
}

#[test]
fn deliveries_that_race_are_each_heard_once() {
    let sandbox = github("queued");
    sandbox.run(&format!("{START} --interval 1h"), 0);
    let wake = |_| {
        sandbox
            .command("algal shepherd wake pr --delivery same")
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    };
    let ended = [(); 4].map(wake).map(|child| child.wait_with_output().unwrap());
    assert!(ended.iter().all(|it| it.status.success()));
    assert_eq!(
        ended
            .iter()
            .filter(|it| String::from_utf8_lossy(&it.stdout).contains(r#""duplicate":false"#))
            .count(),
        1
    );
    assert_eq!(stands(&sandbox, "algal shepherd inspect pr", 0).1, 2);
}

#[test]
fn watching_ends_with_the_budget() {
    let sandbox = github("queued");
    sandbox.run(&format!("{START} --interval 1s --max-polls 3"), 0);
    assert_eq!(stands(&sandbox, "algal shepherd watch pr", 1), ("budget-exhausted".into(), 3));
}

#[test]
fn a_worker_makes_the_polls_from_any_folder() {
    let sandbox = github("queued");
    sandbox.run(&format!("{START} --interval 1s"), 0);
    set(&sandbox, 1, "success");
    shell(
        &sandbox,
        "cd tmp; $ALGAL worker --dir ../.algal & $ALGAL process tail pr --dir ../.algal; kill $!; wait $!",
    );
    assert_eq!(stands(&sandbox, "algal shepherd watch pr", 0), ("review".into(), 2));
}

#[test]
fn a_kill_at_any_durable_step_loses_no_delivery() {
    for step in 1.. {
        let (sandbox, wake) = (github("queued"), "algal shepherd wake pr --delivery d1");
        sandbox.run(&format!("{START} --interval 1h"), 0);
        set(&sandbox, 1, "success");
        if sandbox.command(wake).env("ALGAL_CRASH_AT", step.to_string()).output().unwrap().status.success() {
            return assert!(step > 2);
        }
        let packet = sandbox.run(wake, 0).json();
        assert_eq!(
            (text_at(&packet, "action"), at(&packet, "polls")),
            ("review".into(), 2.into()),
            "step {step}"
        );
    }
}

#[test]
fn a_long_watch_keeps_few_receipts_and_never_shows_an_old_poll() {
    let sandbox = github("queued");
    sandbox.run(&format!("{START} --interval 1h"), 0);
    for delivery in 2..=6 {
        sandbox.run(&format!("algal shepherd wake pr --delivery {delivery}"), 0);
    }
    assert_eq!(at(&sandbox.run("algal runs", 0).json(), "runs").as_list().unwrap().len(), 3);
    sandbox.write("gh", "#!/bin/sh\nkill -9 $PPID");
    assert!(!sandbox.command("algal shepherd wake pr --delivery 7").status().unwrap().success());
    assert_eq!(at(&sandbox.run("algal shepherd inspect pr", 0).json(), "polls"), 6.into());
    sandbox.refuses("algal shepherd export pr", "IO_FAILED", &["middle of a dispatch"]);
    sandbox.write("gh", GH);
    assert_eq!(at(&sandbox.run("algal shepherd tick pr", 0).json(), "polls"), 7.into());
    shell(&sandbox, "$ALGAL store check; $ALGAL shepherd export pr > e; $ALGAL process verify-evidence e");
}

#[test]
fn a_thousand_checks_are_judged_and_more_are_refused() {
    let sandbox = github("queued");
    let required = Vec::from_iter((900..1000).map(|id| format!("test (linux, {id})"))).join(",");
    for (name, count, state, required, action) in [
        ("a", 1000, "failure", &*required, "repair"),
        ("b", 1000, "failure", "", "repair"),
        ("c", 1000, "success", &required, "review"),
        ("d", 1001, "success", "", "blocked"),
    ] {
        set(&sandbox, count, state);
        let mut command = sandbox.command(&START.replace("start pr", &format!("start {name}")));
        assert_eq!(
            text_at(&Ran::of(command.args(["--required-checks", required]), 0).json(), "action"),
            action
        );
    }
}

#[test]
fn a_repair_takes_a_repair_packet_at_its_commit() {
    let sandbox = github("failure");
    let head = text_at(&sandbox.run(START, 0).json(), "revision.head");
    shell(&sandbox, "git clone -q repo clone; cd repo; git commit -q --allow-empty -m later");
    let repair = |name, shepherd| {
        start(&sandbox, name, "cat > $HERE/task; echo 2 > sum.txt", &["--from-shepherd", shepherd])
    };
    assert_eq!(text_at(&Ran::of(&mut repair("a", "pr"), 0).json(), "commit"), head);
    assert!(sandbox.read("task").contains("https://git.example/o/r/runs/0"));

    set(&sandbox, 1, "failure");
    sandbox.run(&START.replace("start pr", "start newer"), 0);
    assert!(Ran::of(repair("b", "newer").args(["--repo", "clone"]), 2).stderr.contains("fetch it first"));
    set(&sandbox, 1, "success");
    sandbox.run(&START.replace("start pr", "start green"), 0);
    assert!(Ran::of(&mut repair("b", "green"), 2).stderr.contains("says `review`"));
}

#[test]
fn a_copy_passes_its_tests_and_a_missing_gh_uses_no_name() {
    let sandbox = github("success");
    sandbox.run("algal shepherd copy mine", 0);
    assert!(sandbox.run("algalc test mine", 0).stdout.contains("19 tests"));
    sandbox.refuses(&format!("{START}-absent"), "EFFECT_UNBOUND", &["gh-absent"]);
    assert_eq!(stands(&sandbox, &format!("{START} --program mine/main.algal"), 0).0, "review");
}

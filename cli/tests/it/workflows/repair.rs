//! Verdicts on real patches.

use algal_contract::Digest;

use super::*;

/// Every file below `repo`, its own records too, with its content's checksum.
const SURVEY: &str = "find repo -type f -exec cksum {} + | sort";

#[track_caller]
fn rejections(sandbox: &Sandbox, name: &str, agent: &str, more: &[&str]) -> Vec<String> {
    let packet = Ran::of(&mut start(sandbox, name, agent, more), 1).json();
    assert_eq!(text_at(&packet, "action"), "rejected");
    each(&packet, "reasons", "code")
}

#[test]
fn a_patch_of_every_kind_of_change_applies_and_the_repository_is_untouched() {
    let sandbox = project();
    sandbox
        .write("gitconfig", "[diff]\nnoprefix = true\n[color]\nui = always\n[apply]\nwhitespace = error\n");
    shell(&sandbox, "cd repo; echo old > old.txt; git add .; git commit -qm second; echo mine > draft.txt");
    let work = r"echo 2 > sum.txt; printf '\0\1\377' > logo.bin; printf 'caf\351 \r\n' > 'é x.txt'; rm old.txt
        chmod +x tests/sum.sh; ln -s sum.txt link; mkdir built; echo > built/cache";
    let before = shell(&sandbox, SURVEY);
    let ran = Ran::of(
        &mut start(&sandbox, "a", &format!("cat > $HERE/task; test ! -e draft.txt && {work}"), &[]),
        0,
    );
    let packet = ran.json();
    assert_eq!(shell(&sandbox, SURVEY), before);
    assert!(ran.stderr.contains("not committed") && !ran.stderr.contains("already pass"), "{}", ran.stderr);
    assert_eq!((text_at(&packet, "action"), sandbox.read("task")), ("review".into(), "Fix the sum.".into()));
    assert_eq!(
        (at(&packet, "baseline.0.passed"), at(&packet, "checks.0.passed")),
        (false.into(), true.into())
    );
    assert_eq!(shell(&sandbox, "ls tmp"), "");

    let patch = sandbox.command("algal repair patch a").output().unwrap().stdout;
    assert_eq!(at(&packet, "patch.digest"), Digest::of_bytes(&patch).into());
    sandbox.write("a.patch", patch);
    shell(&sandbox, &format!("git clone -q repo expected; cd expected; {work}; rm -r built"));
    shell(&sandbox, "git clone -q repo applied; cd applied; git apply --whitespace=nowarn ../a.patch");
    let tree = |folder| shell(&sandbox, &format!("cd {folder}; git add -A; git write-tree"));
    assert_eq!(tree("applied"), tree("expected"));
    assert_eq!(text_at(&packet, "checks.0.before"), tree("expected"));

    assert_eq!(sandbox.run("algal repair inspect a", 0).json(), packet);
    assert_eq!(at(&sandbox.run("algal repair verify a", 0).json(), "digest"), at(&packet, "digest"));
    let evidence = sandbox.run("algal repair export a", 0).stdout;
    assert!(!evidence.contains("$HERE") && !evidence.contains(sandbox.path("").to_str().unwrap()));
    sandbox.write("evidence.json", evidence);
    sandbox.alter("UPDATE objects SET body = x'00' WHERE shelf = 'images'");
    sandbox.refuses("algal repair verify a", "DIGEST_MISMATCH", &[]);
    sandbox.refuses("algal repair patch a", "DIGEST_MISMATCH", &[]);
    shell(&sandbox, "rm -rf .algal repo; $ALGAL process verify-evidence evidence.json");
}

#[test]
fn each_broken_rule_is_a_rejection() {
    let sandbox = project();
    sandbox.write("gitconfig", "[core]\nignoreStat = true\n");
    let cheat = "echo true > tests/sum.sh";
    let cases: [(&str, &[&str], &[&str]); 15] = [
        ("echo 4 > sum.txt", &[], &["check-failed"]),
        ("true", &[], &["no-change", "check-failed"]),
        (cheat, &["--protect", "tests/"], &["protected"]),
        (
            "echo 2 > sum.txt; git mv tests/sum.sh sum.sh",
            &["--protect", "tests"],
            &["protected", "check-failed"],
        ),
        (
            "git update-index --assume-unchanged tests/sum.sh; echo true > tests/sum.sh",
            &["--protect", "*.sh"],
            &["protected"],
        ),
        ("echo 2 > sum.txt; git commit -qam done", &[], &["head-moved"]),
        ("echo 2 > sum.txt; exit 3", &[], &["agent"]),
        ("echo 2 > sum.txt; yes", &["--max-output-bytes", "1000"], &["agent"]),
        ("echo 2 > sum.txt; touch a b", &["--max-files", "2"], &["too-many-files"]),
        ("echo 2 > sum.txt; seq 1000 > a", &["--max-patch-bytes", "999"], &["too-large"]),
        ("echo 2 > sum.txt; git init -q inner", &[], &["unreadable"]),
        (FIX, &["--check", "sh -c 'echo >> sum.txt'"], &["drift"]),
        (FIX, &["--check", "git commit -q --allow-empty -m x"], &["head-moved"]),
        ("echo 2 > sum.txt; touch Conftest.py", &["--forbid", "conftest.py"], &["protected"]),
        (FIX, &["--check", "./absent", "--rounds", "1"], &["not-started"]),
    ];
    for (number, (agent, flags, codes)) in cases.into_iter().enumerate() {
        assert_eq!(rejections(&sandbox, &format!("r{number}"), agent, flags), codes, "{agent} {flags:?}");
    }
    assert!(sandbox.run("algal repair patch r0", 0).stderr.contains("was rejected"));
    sandbox.refuses("algal repair patch r9", "STORE_MISS", &["larger than the limit"]);
    let kept = text_at(&sandbox.run("algal repair inspect r9", 0).json(), "checkout");
    assert_eq!(shell(&sandbox, &format!("tail -1 '{kept}/a'")), "1000");
}

#[test]
fn work_in_another_repository_is_not_dropped_silently() {
    let sandbox = project();
    shell(
        &sandbox,
        "cd repo; git init -q lib; git -C lib commit -q --allow-empty -m 1; git add lib 2> /dev/null; git commit -qm lib",
    );
    for (name, work) in
        [("a", "touch lib/new.c"), ("b", "git init -q tool; git -C tool commit -q --allow-empty -m 1")]
    {
        assert_eq!(rejections(&sandbox, name, &format!("{FIX}; {work}"), &[]), ["unreadable"]);
    }
    Ran::of(&mut start(&sandbox, "c", FIX, &[]), 0);
}

#[test]
fn a_file_that_git_would_only_normalise_is_not_in_the_patch() {
    let sandbox = project();
    sandbox.write("repo/old.md", "a\r\n");
    shell(
        &sandbox,
        "cd repo; git add .; echo '*.md text' > .gitattributes; git add .gitattributes; git commit -qm crlf",
    );
    let packet = Ran::of(&mut start(&sandbox, "a", FIX, &["--protect", "old.md"]), 0).json();
    assert_eq!(at(&packet, "patch.files"), algal_contract::value!(["sum.txt"]));
}

#[test]
fn an_old_verdict_is_not_given_for_a_new_commit() {
    let sandbox = project();
    let first = Ran::of(&mut start(&sandbox, "a", FIX, &[]), 0).json();
    assert_eq!(Ran::of(&mut start(&sandbox, "a", FIX, &[]), 0).json(), first);
    shell(&sandbox, "git -C repo commit -q --allow-empty -m later");
    assert_eq!(Ran::of(&mut start(&sandbox, "a", FIX, &[]), 2).stdout, "");
}

#[test]
fn time_limits_end_all_that_was_started() {
    let sandbox = project();
    let stall = "(sleep 600; echo) & sleep 600";
    let reasons = with_enough_time(|limit| {
        let (sandbox, agent) = (project(), format!("{FIX}; touch $HERE/worked; {stall}"));
        let reasons =
            rejections(&sandbox, "a", &agent, &["--agent-timeout", &format!("{}s", limit.div_ceil(1000))]);
        sandbox.path("worked").exists().then_some(reasons)
    });
    assert_eq!(reasons, ["agent"]);
    let flags = ["--check", &format!("sh -c '{stall}'"), "--check-timeout", "1s"];
    assert_eq!(
        text_at(&Ran::of(&mut start(&sandbox, "b", FIX, &flags), 1).json(), "checks.1.ending"),
        "timed-out"
    );
}

#[test]
fn what_only_the_agents_checkout_has_does_not_help_a_check() {
    let sandbox = project();
    let (agent, check) = ("echo 2 > sum.txt; mkdir built; touch built/ok", ["--check", "test -e built/ok"]);
    assert_eq!(rejections(&sandbox, "a", agent, &check), ["check-failed"]);
    Ran::of(&mut start(&sandbox, "b", FIX, &["--check", "mkdir -p built/ok", check[0], check[1]]), 0);
}

#[test]
fn the_repositorys_head_may_move_only_from_a_commit_that_was_named() {
    let sandbox = project();
    let agent = "echo 2 > sum.txt; git -C $HERE/repo commit -q --allow-empty -m meanwhile";
    assert_eq!(rejections(&sandbox, "a", agent, &[]), ["head-moved"]);
    Ran::of(&mut start(&sandbox, "b", agent, &["--commit", "HEAD~1"]), 0);
}

#[test]
fn an_agent_cannot_reach_the_repository_through_git() {
    let sandbox = project();
    let before = shell(&sandbox, SURVEY);
    let mut hooked =
        start(&sandbox, "a", "echo 2 > sum.txt; git add .; git branch x; ! git push origin x", &[]);
    Ran::of(
        hooked
            .env("GIT_DIR", sandbox.path("repo/.git"))
            .env("GIT_INDEX_FILE", sandbox.path("repo/.git/index")),
        0,
    );
    assert_eq!(shell(&sandbox, SURVEY), before);
}

#[test]
fn shallow_clones_and_linked_worktrees_serve_as_repositories() {
    let sandbox = project();
    shell(
        &sandbox,
        "cd repo; git commit -q --allow-empty -m second; git worktree add -q --detach ../linked HEAD~1",
    );
    shell(
        &sandbox,
        "git clone -q --depth 1 file://$HERE/repo shallow; cd repo; git commit -q --allow-empty -m third",
    );
    shell(&sandbox, "cd shallow; git fetch -q origin HEAD:refs/pull/7/head");
    Ran::of(&mut start(&sandbox, "a", FIX, &["--repo", "linked"]), 0);
    Ran::of(&mut start(&sandbox, "b", FIX, &["--repo", "shallow", "--commit", "refs/pull/7/head"]), 0);
}

#[test]
fn rounds_show_the_failing_output_and_are_bounded() {
    let sandbox = project();
    let climb = "cat > $HERE/task; echo $(($(cat sum.txt) - 1)) > sum.txt";
    shell(&sandbox, "cd repo; echo 5 > sum.txt; git commit -qam five");
    let packet = Ran::of(&mut start(&sandbox, "a", climb, &["--rounds", "1"]), 1).json();
    assert_eq!(at(&packet, "launches"), 2.into());
    assert!(
        sandbox.read("task").starts_with("Fix the sum.") && sandbox.read("task").ends_with("the sum is 4")
    );
    assert_eq!(
        at(&Ran::of(&mut start(&sandbox, "b", climb, &["--rounds", "9"]), 0).json(), "launches"),
        3.into()
    );
}

#[test]
fn the_largest_repair_fits_its_program() {
    let sandbox = project();
    let (loud, task) = ("sh -c 'yes \\\"\\\\ | head -c 99999; exit 1'", "\"".repeat(32 << 10));
    let mut flags = ["--check", loud].repeat(15);
    flags.extend(["--rounds", "1", "--task", &task, "--max-files", "500"]);
    let agent = "for n in $(seq 300); do touch $(printf '%0240d' $n); done; yes '\"' | head -c 99999";
    let packet = Ran::of(&mut start(&sandbox, "a", agent, &flags), 1).json();
    assert_eq!((at(&packet, "launches"), each(&packet, "reasons", "code").len()), (2.into(), 16));
}

#[test]
fn checks_that_already_pass_are_said_to() {
    let sandbox = project();
    shell(&sandbox, "cd repo; echo 2 > sum.txt; git commit -qam two");
    let ran = Ran::of(&mut start(&sandbox, "a", "touch new", &[]), 0);
    assert!(ran.stderr.contains("already pass") && at(&ran.json(), "already_passing") == true.into());
    assert_eq!(rejections(&sandbox, "b", "true", &["--rounds", "2"]), ["no-change"]);
}

#[test]
fn a_check_that_would_load_the_users_own_tree_gets_the_patched_one() {
    let sandbox = project();
    shell(&sandbox, "cd repo; echo 2 > sum.txt; touch setup.py; git add .; git commit -qm two; mkdir built");
    let repo = shell(&sandbox, "ln -s repo link; echo $HERE/link");
    let checks = [
        "sh -c 'grep -qx 2 ${LIB#*:}/sum.txt'",
        "sh -c 'grep -qx 2 $PYTHONPATH/sum.txt'",
        "sh -c 'test -d ${LIB%:*}'",
    ];
    let flags = Vec::from_iter(checks.into_iter().flat_map(|check| ["--check", check]));
    let mut command = start(&sandbox, "a", "echo 5 > sum.txt", &flags);
    let packet =
        Ran::of(command.env("LIB", format!("{repo}/built:{repo}")).env_remove("PYTHONPATH"), 1).json();
    assert_eq!(at(&packet, "already_passing"), true.into());
    let passed = [1, 2, 3].map(|number| at(&packet, &format!("checks.{number}.passed")));
    assert_eq!(passed, [false, false, true].map(Value::from));
}

#[test]
fn no_secret_is_kept() {
    let (sandbox, key) = (project(), "sk-live-0123456789");
    let run = |name, agent: &str, status| {
        Ran::of(
            start(&sandbox, name, agent, &["--check", "printenv MODEL_API_KEY"]).env("MODEL_API_KEY", key),
            status,
        )
    };
    let packet = run("a", "echo 2 > sum.txt; echo $MODEL_API_KEY", 0).json();
    assert_eq!([text_at(&packet, "agent.output"), text_at(&packet, "checks.1.output")], ["[redacted]"; 2]);
    assert_eq!(
        each(&run("b", "echo 2 > sum.txt; echo $MODEL_API_KEY > k", 1).json(), "reasons", "code"),
        ["secret"]
    );
    assert!(run("c", &format!("agent --key {key}"), 2).stderr.contains("spells out a credential"));
    shell(&sandbox, &format!("! grep -r {key} .algal"));
}

#[test]
fn a_mistake_in_the_request_uses_no_name() {
    let sandbox = project();
    shell(&sandbox, "git init -q unborn; git -C repo config uploadpack.allowFilter true");
    shell(&sandbox, "git clone -q --no-checkout --filter=blob:none file://$HERE/repo partial");
    for (flags, words) in [
        (["--repo", "absent"], "absent"),
        (["--repo", "tmp"], "not a git repository"),
        (["--repo", "repo/tests"], "is inside the repository"),
        (["--repo", "unborn"], "no commit yet"),
        (["--commit", "nowhere"], "has no commit nowhere"),
        (["--protect", "test"], "no file in `test` to protect"),
        (["--protect", "../repo/tests"], "to protect"),
        (["--protect", "tset*"], "to protect"),
        (["--repo", "partial"], "partial clone"),
        (["--check", "make; make test"], "sh -c"),
        (["--task", " "], "task is empty"),
        (["--rounds", "16"], "--rounds"),
        (["--agent", "no-such-agent --yes"], "no program `no-such-agent`"),
    ] {
        let ran = Ran::of(&mut start(&sandbox, "a", FIX, &flags), 2);
        assert!(ran.stderr.contains(words), "{flags:?}: {}", ran.stderr);
    }
    sandbox.write("agent.sh", format!("#!/bin/sh\n{FIX}"));
    shell(&sandbox, "chmod +x agent.sh");
    Ran::of(&mut start(&sandbox, "a", "./agent.sh --yes", &[]), 0);
    assert!(Ran::of(&mut start(&sandbox, "a", "true", &[]), 2).stderr.contains("`a`"));
}

#[test]
fn a_changed_copy_decides_and_no_other_program_has_the_tools() {
    let sandbox = project();
    sandbox.run("algal repair copy mine", 0);
    assert!(sandbox.run("algalc test mine", 0).stdout.contains("12 tests"));
    let stricter =
        sandbox.read("mine/verdict.algal").replace("file_count > job.limits.files", "file_count > 0");
    sandbox.write("mine/verdict.algal", stricter);
    assert_eq!(rejections(&sandbox, "a", FIX, &["--program", "mine/main.algal"]), ["too-many-files"]);
    let job = r#"{"id":"j","commit":"c","task":"t","checks":[],"protect":[],"rounds":0,
        "limits":{"agent_seconds":1,"check_seconds":1,"output_bytes":1,"patch_bytes":1,"files":1}}"#;
    let mut plain = sandbox.command("algal process start b mine/main.algal --arg");
    assert!(Ran::of(plain.arg(format!("job={job}")), 2).stderr.contains("TOOL_UNKNOWN"));
}

#[test]
fn an_agents_words_stay_text() {
    let sandbox = project();
    let agent = r"printf '<script>\033]0;title\007' | tee '<i>.txt'; exit 1";
    let shown = Ran::of(&mut start(&sandbox, "a", agent, &["--format", "text"]), 1).stdout;
    let page = sandbox.run("algal repair report a", 0).stdout;
    assert!(shown.contains("<i>.txt") && !shown.contains('\u{1b}'), "{shown}");
    assert!(page.contains("+&lt;script&gt;") && !page.contains("<script") && !page.contains("<i>"), "{page}");
}

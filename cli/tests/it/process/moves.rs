//! A process runs its own project's tools wherever that has gone, and never another's.

use super::*;
use crate::sandbox::Ran;

/// `staging` and `prod` have the same program, and tools that log in their own folders. A process waits in `staging`.
fn two_projects(store: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    for name in ["staging", "prod"] {
        let tool = format!("[tools.\"post.v1\"]\ncommand = '. ./post.sh # {name}'\neffect = 'write'\n");
        sandbox.write(&format!("{name}/algal.toml"), tool);
        sandbox.write(&format!("{name}/src/main.algal"), NOTICE);
        sandbox.write(&format!("{name}/post.sh"), "cat >> posts; echo >> posts; echo '{\"ok\": true}'");
    }
    sandbox.write("staging/answers.json", r#"{"b1-draft": "Closed."}"#);
    let start =
        "algal process start notice staging/src/main.algal --arg topic=x --responses staging/answers.json";
    let waiting = sandbox.run(&format!("{start} --dir {store}"), 0).json();
    (sandbox, format!("algal process approve notice --proposal {}", text_at(&waiting, "pending.proposal")))
}

#[test]
fn it_finds_its_project() {
    let inside = "staging/.algal";
    for (store, change, store_now, home) in [
        (
            inside,
            "mv staging moved; rm moved/src/main.algal; echo >> moved/algal.toml",
            "moved/.algal",
            "moved",
        ),
        (inside, "cp -r staging copy", "copy/.algal", "copy"),
        (inside, "cp -r staging restored; rm -r staging", "restored/.algal", "restored"),
        (inside, "mv staging moved; mv prod staging", "moved/.algal", "moved"),
        (inside, "mv staging/.algal prod", "prod/.algal", "staging"),
        (inside, "cp -r staging/.algal backup", "backup", "staging"),
        (inside, "cp -r staging copy; echo >> staging/algal.toml", "copy/.algal", "copy"),
        (inside, "cp -r staging old; rm -r staging; mv prod staging", "old/.algal", "old"),
        ("store", "mkdir site; mv staging store site", "site/store", "site/staging"),
        ("store", "cp -r staging new; rm -r staging; mv new staging", "store", "staging"),
    ] {
        let (sandbox, approve) = two_projects(store);
        Ran::of(&mut sandbox.command_after(change, &format!("{approve} --dir {store_now}")), 0);
        let logs =
            crate::sandbox::files_under(&sandbox.path("")).into_iter().filter(|path| path.ends_with("posts"));
        let published =
            Vec::from_iter(logs.filter(|log| fs::read_to_string(log).unwrap().contains("published")));
        assert_eq!(published, [sandbox.path(&format!("{home}/posts"))], "{change}");
    }
}

#[test]
fn one_that_cannot_be_found_is_not_guessed_at_and_can_be_named() {
    for (store, change, store_now) in [
        ("store", "mv staging moved; cp prod/algal.toml prod/post.sh .", "store"),
        ("staging/.algal", "mv staging/.algal prod; mv staging moved", "prod/.algal"),
        ("staging/.algal", "cp -r staging/.algal prod; cp -r staging moved", "prod/.algal"),
        ("staging/.algal", "cp -r staging moved; echo >> moved/algal.toml", "moved/.algal"),
        (
            "store",
            "mv staging moved; cp -r prod staging; sed -i s/publish/other/ staging/src/main.algal",
            "store",
        ),
        ("store", "cp -r staging moved; rm staging/algal.toml; cp prod/algal.toml prod/post.sh .", "store"),
    ] {
        let (sandbox, approve) = two_projects(store);
        let approve = format!("{approve} --dir {store_now}");
        assert_holds(
            &Ran::of(&mut sandbox.command_after(change, &approve), 2).stderr,
            &["moved or copied", "--project"],
        );
        assert!(!sandbox.path("prod/posts").exists() && !sandbox.path("posts").exists());
        assert_eq!(status(&sandbox.run(&format!("{approve} --project moved"), 0).json()), "complete");
        assert_eq!(logged(&sandbox, "moved/posts").len(), 2);
    }
}

#[test]
fn a_tools_new_cost_or_limit_does_not_strand_it() {
    let (sandbox, approve) = two_projects(".algal");
    sandbox
        .write("staging/algal.toml", sandbox.read("staging/algal.toml") + "cost = 9\nmax_output_bytes = 5\n");
    assert_eq!(status(&sandbox.run(&approve, 0).json()), "complete");
    sandbox.write("staging/algal.toml", "broken");
    sandbox.run("algal process export notice", 0);
}

#[test]
fn remembered_commands_run_where_they_were_given() {
    let sandbox = project(
        r#"program p() -> text { budget { max_agent_calls: 2 }
        let approved = approve "Go?" using 1
        return if approved { generate "Greet." using 1 } else { "no" } }"#,
    );
    let waiting = sandbox.run("algal process start notice main.algal --executors executors.json", 0).json();
    let approve = format!(
        "algal process approve notice --proposal {} --dir ../.algal",
        text_at(&waiting, "pending.proposal")
    );
    Ran::of(&mut sandbox.command_after("mkdir elsewhere; cd elsewhere", &approve), 0);
    assert_eq!((logged(&sandbox, "asks").len(), sandbox.path("elsewhere/asks").exists()), (1, false));
}

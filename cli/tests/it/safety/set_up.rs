//! A missing executor, credential or tool stops a run before its first effect, and has a process wait.

use super::*;
use crate::sandbox::Ran;

const KEYED: &str =
    "[executors.m]\nbase_url = 'http://127.0.0.1:1/v1'\nmodel = 'm'\ncredential_env = 'NO_SUCH_KEY'";

/// Pays first, and asks deep inside, with a fallback.
fn asking(request: &str) -> Sandbox {
    let ask = format!("each item in [x] max_items 1 {{ try {{ {request} }} catch {{ \"fallback\" }} }}");
    project(&format!("let _paid = {PAY}\nreturn {ask}"), PAID)
}

#[test]
fn a_run_is_refused_and_a_process_waits() {
    let generate = r#"generate "Reply." using item"#;
    for (request, settings, words) in [
        (generate, "", "needs a model, and there is no executor"),
        (generate, KEYED, "NO_SUCH_KEY is not set"),
        (generate, "[executors.m]\ncommand = './absent --flag'", "no program `./absent`"),
        (
            generate,
            "[executors.m]\ncommand = 'true'\ncredential_env = 'NO_SUCH_KEY'",
            "NO_SUCH_KEY is not set",
        ),
        (
            generate,
            "[executors.m]\ncommand = 'A=1 exec \"$HOME/absent\" | cat'",
            "no program `\"$HOME/absent\"`",
        ),
        (generate, "[executors.m]\ncommand = 'sh absent.sh'", "no file `absent.sh`"),
        (generate, "[executors.m]\ncommand = '. ./absent.sh'", "no file `./absent.sh`"),
        (generate, "[executors.m]\ncommand = 'no-such-program'", "no program `no-such-program`"),
        (&format!(r#"{generate} route "careful""#), WRITER, "the route `careful`, and no executor serves it"),
    ] {
        let sandbox = asking(request);
        configure(&sandbox, settings);
        for command in [RUN, "algal call main.algal --arg x=1"] {
            sandbox.refuses(command, "EFFECT_UNBOUND", &["main.algal:6:", words]);
        }
        assert!(payments(&sandbox).is_empty());

        let said = sandbox.run("algal process start a main.algal --arg x=1", 0).stderr;
        assert!(said.contains("the process waits: "), "{said}");
        assert_eq!(status(&sandbox, "a"), "suspended");
        sandbox.write("answers.json", r#"{"try-1-body": "Hello"}"#);
        let finished = sandbox.run("algal process tick a --responses answers.json --format text", 0).stdout;
        assert!(finished.contains("Hello") && payments(&sandbox).len() == 1, "{finished}");
        sandbox.run("algal process verify a", 0);
    }
}

#[test]
fn a_tool_whose_program_is_missing_is_found_before_the_model_is_paid() {
    let sandbox = project(
        &format!("let _draft = generate \"Draft.\" using x\nreturn try {{ {PAY} }} catch {{ null }}"),
        PAID,
    );
    sandbox.write("algal.toml", sandbox.read("algal.toml").replace("sh pay.sh", "./pay.sh") + WRITER);
    sandbox.refuses(RUN, "EFFECT_UNBOUND", &["the tool `pay.v1`", "`./pay.sh`"]);
    assert!(!sandbox.path("asks").exists());

    sandbox.run("algal process start a main.algal --arg x=1", 0);
    assert_eq!(status(&sandbox, "a"), "suspended");
    Ran::of(sandbox.spawner("chmod").args(["+x", "pay.sh"]), 0);
    sandbox.run("algal process tick a", 0);
    assert_eq!((status(&sandbox, "a"), payments(&sandbox).len()), ("complete".into(), 1));
}

#[test]
fn a_command_that_works_is_not_refused() {
    let sandbox = project(&format!("return {PAY}"), PAID);
    sandbox.write("a b/pay.sh", PAID);
    for command in [
        "./absent 2> /dev/null || sh pay.sh",
        "f () { sh pay.sh; }; f",
        "if true; then sh pay.sh; fi",
        "{ sh pay.sh; }",
        "(sh pay.sh)",
        "cd 'a b' && sh pay.sh",
        "sh 'a b/pay.sh'",
        "A='no such' sh pay.sh",
        "env -i sh pay.sh",
        "$(echo sh) pay.sh",
        "sh -c '. ./pay.sh'",
        "sh < /dev/null pay.sh",
        "# A comment.\nsh pay.sh",
    ] {
        sandbox.write(
            "algal.toml",
            format!("[tools.'pay.v1']\neffect = 'write'\ncommand = {}", Value::from(command)),
        );
        sandbox.run(RUN, 0);
    }
}

#[test]
fn one_that_shows_only_during_the_run_is_not_handled_either() {
    let sandbox = asking(r#"generate "Reply." using item"#);
    configure(&sandbox, "[executors.m]\ncommand = 'cat | no-such-program'");
    let receipt = sandbox.run(RUN, 1).json();
    assert_eq!(text_at(&receipt, "failure.code"), "EFFECT_UNBOUND");
    verifies(&sandbox, &receipt);
}

#[test]
fn a_run_needs_nothing_for_what_is_already_answered() {
    let sandbox = project(&format!("let draft = generate \"Draft.\" using x\nreturn {PAY}"), "exit 75");
    sandbox.write("answers.json", r#"{"b1-draft": "Hello"}"#);
    let waiting = sandbox.run(&format!("{RUN} --responses answers.json"), 1).json();
    assert_eq!(text_at(&waiting, "outcome"), "suspended");
    verifies(&sandbox, &waiting);
    pay_then(&sandbox, PAID);
    sandbox.run("algal resume run.json main.algal", 0);

    let sandbox =
        project("let said = try { generate \"Draft.\" using x } catch { \"fallback\" }\nreturn [said]", PAID);
    sandbox.write("answers.json", r#"{"try-1-body": "Hello"}"#);
    verifies(&sandbox, &sandbox.run(&format!("{RUN} --responses answers.json"), 0).json());
    sandbox.run(&format!("{RUN} --responses-from run.json"), 0);
    verifies(&sandbox, &sandbox.run(&format!("{RUN} --arg x=2 --responses-from run.json"), 1).json());
}

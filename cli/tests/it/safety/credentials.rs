//! A credential goes only to what names it, and never into a receipt or a message.

use super::*;
use crate::sandbox::Ran;

const MODEL_KEY: &str = "sk-model-0123456789";
const BANK_KEY: &str = "bank/0123456789";
const ENDPOINT: &str = "--base-url http://127.0.0.1:1/v1 --model m --credential-env MODEL_KEY";
const MODEL: &str =
    "[executors.m]\nbase_url = 'http://127.0.0.1:1/v1'\nmodel = 'm'\ncredential_env = 'MODEL_KEY'";

#[track_caller]
fn run(sandbox: &Sandbox, line: &str, status: i32) -> Ran {
    let ran = Ran::of(sandbox.command(line).env("MODEL_KEY", MODEL_KEY).env("BANK_KEY", BANK_KEY), status);
    assert!(
        !ran.stdout.contains("0123456789") && !ran.stderr.contains("0123456789"),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    ran
}

fn looking() -> Sandbox {
    project(&format!("return {PAY}"), &format!("echo \"$MODEL_KEY,$BANK_KEY\" > seen; {PAID}"))
}

#[test]
fn a_tool_inherits_those_that_its_own_table_names() {
    let other = "[tools.\"other.v1\"]\ncommand = 'true'\neffect = 'read'\ncredential_env = 'BANK_KEY'";
    for (settings, flags, seen) in [
        (MODEL.into(), "", format!(",{BANK_KEY}")),
        (MODEL.into(), "--responses answers.json", format!(",{BANK_KEY}")),
        (String::new(), ENDPOINT, format!(",{BANK_KEY}")),
        (format!("{MODEL}\n{other}"), "", ",".into()),
        (format!("credential_env = 'BANK_KEY'\n{MODEL}\n{other}"), "", format!(",{BANK_KEY}")),
        (
            format!("credential_env = ['BANK_KEY', 'MODEL_KEY']\n{MODEL}"),
            "",
            format!("{MODEL_KEY},{BANK_KEY}"),
        ),
    ] {
        let sandbox = looking();
        configure(&sandbox, &settings);
        sandbox.write("answers.json", "{}");
        run(&sandbox, &format!("{RUN} {flags}"), 0);
        assert_eq!(sandbox.read("seen").trim(), seen, "{settings} {flags}");
    }
}

#[test]
fn a_process_remembers_which_variable_held_its_key() {
    let sandbox = looking();
    run(&sandbox, &format!("algal process create a main.algal --arg x=1 {ENDPOINT}"), 0);
    run(&sandbox, "algal process tick a", 0);
    assert_eq!(sandbox.read("seen").trim(), format!(",{BANK_KEY}"));
}

#[test]
fn so_does_a_suspended_run_however_often_it_is_resumed() {
    let sandbox = project(&format!("return {PAY}"), "exit 75");
    sandbox.write("first.json", run(&sandbox, &format!("{RUN} {ENDPOINT}"), 1).stdout);
    let second = run(&sandbox, "algal resume first.json main.algal", 1).json();
    verifies(&sandbox, &second);
    pay_then(&sandbox, &format!("echo \"$MODEL_KEY,$BANK_KEY\" > seen; {PAID}"));
    let last = run(&sandbox, "algal resume run.json main.algal", 0).json();
    assert_eq!(sandbox.read("seen").trim(), format!(",{BANK_KEY}"));
    assert_eq!(text_at(&last, "runtime.version"), "0.1.0");
    let keys = Vec::from_iter(payments(&sandbox).iter().map(|call| text_at(call, "idempotencyKey")));
    assert_eq!(keys, vec![keys[0].clone(); 3]);
}

#[test]
fn a_key_that_is_pasted_for_its_name_is_never_quoted() {
    let sandbox = looking();
    run(&sandbox, &format!("{RUN} --executor-cmd true {}", ENDPOINT.replace("MODEL_KEY", MODEL_KEY)), 2);
    configure(&sandbox, &MODEL.replace("MODEL_KEY", MODEL_KEY));
    assert!(run(&sandbox, "algalc check main.algal", 2).stderr.contains("`credential_env` must be"));
}

#[test]
fn what_a_child_prints_of_one_goes_no_further() {
    let sandbox =
        project(&format!("return {PAY}"), r#"echo "{\"ok\": \"$BANK_KEY\"}"; echo "sent $BANK_KEY" >&2"#);
    configure(&sandbox, "credential_env = 'BANK_KEY'");
    let ran = run(&sandbox, RUN, 1);
    assert!(text_at(&ran.json(), "failure.message").ends_with("holds a credential"));
    assert!(ran.stderr.contains("sent [redacted]"), "{}", ran.stderr);

    let sandbox = project("let said = generate \"Hi.\" using x\nreturn [said]", "");
    configure(&sandbox, &format!("[executors.leaky]\ncommand = 'echo \\\"$MODEL_KEY\\\"'\n{MODEL}"));
    assert_eq!(
        text_at(&run(&sandbox, RUN, 1).json(), "failure.message"),
        "executor stdout holds a credential"
    );
}
